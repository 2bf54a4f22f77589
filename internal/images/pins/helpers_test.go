package pins

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/internal/images/screen"
)

type files map[string]string

func digest(c string) string { return "sha256:" + strings.Repeat(c, 64) }

// write spells out #A, #B and #C as digests.
func (f files) write(t testing.TB, dir string) string {
	t.Helper()
	digests := strings.NewReplacer("#A", digest("a"), "#B", digest("b"), "#C", digest("c"))
	for name, content := range f {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(digests.Replace(content)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// with adds and replaces files. An empty one is removed.
func (f files) with(changes files) files {
	merged := files{}
	for _, layer := range []files{f, changes} {
		for name, content := range layer {
			if merged[name] = content; content == "" {
				delete(merged, name)
			}
		}
	}
	return merged
}

const stampRecipe = "\tIMAGE=$(REGISTRY)/app:v1@$$(cat digest) yq -i '.image = strenv(IMAGE)' values.yaml\n"

// healthy has one package, which the root builds.
var healthy = files{
	"Makefile":                      "build:\n\tmake -C pkg/app image\n",
	"pkg/app/Makefile":              "REGISTRY ?= example.test/org\nimage:\n\tdocker buildx build images/app --tag $(REGISTRY)/app:v1\n" + stampRecipe,
	"pkg/app/values.yaml":           "image: example.test/org/app:v1@#A\n",
	"pkg/app/images/app/Dockerfile": "FROM scratch\nCOPY src /src\n",
	"pkg/app/images/app/src/main":   "one\n",
}

func run(t testing.TB, dir string, options Options) *Result {
	t.Helper()
	result, err := Run(t.Context(), dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expect takes a line for each finding, "check place", and for each open question, "? check place".
func expect(t *testing.T, result *Result, want ...string) {
	t.Helper()
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprintf("%s %s", f.Check, place(f.Path, f.Line)))
	}
	for _, gap := range result.Unchecked {
		got = append(got, fmt.Sprintf("? %s %s", gap.Check, place(gap.Path, gap.Line)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s\n%s", diff, textOf(t, result))
	}
}

func textOf(t *testing.T, result *Result) string {
	t.Helper()
	var text strings.Builder
	if err := result.WriteText(&text, screen.Style{Verbose: true}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}
