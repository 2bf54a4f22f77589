package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
)

// longPods are enough for three pieces.
const longPods = 300

var filler = strings.Repeat("x", 8<<10)

func manyPods(format string) (items []string) {
	for i := range longPods {
		items = append(items, fmt.Sprintf(format, i/100, i, filler))
	}
	return items
}

const (
	podFields = `"metadata":{"namespace":"n%d","name":"p%d","annotations":{"a":"\"}]%s"}},"status":{"phase":"Running"}}`
	podAsYAML = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    namespace: n%d\n    name: p%d\n    annotations: {a: %s}\n"
)

// readLong reads pods.json behind so much other text that it is packed.
func readLong(t *testing.T, text string) *bundle.Evidence {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{"a.filler": strings.Repeat("filler\n", 17<<20/7), "pods.json": text} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := archive.DefaultMemory.Load(dir)
	if err != nil || !loaded[1].IsLong() {
		t.Fatalf("the list was not packed: %v", err)
	}
	evidence, err := read(loaded, "")
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}

func TestALongListReadsLikeAShortOne(t *testing.T) {
	items := strings.Join(manyPods(`{"apiVersion":"v1","kind":"Pod",`+podFields), ",")
	compact := `{"apiVersion":"v1","items":[` + items + `],"kind":"List"}`
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(compact), "", "    "); err != nil {
		t.Fatal(err)
	}
	yaml := "apiVersion: v1\nitems:\n" + strings.Join(manyPods(podAsYAML), "") + "kind: List\nmetadata:\n  resourceVersion: \"\"\n"
	kindless := strings.Join(manyPods("{"+podFields), ",")
	for name, text := range map[string]string{
		"compact":                 compact,
		"indented":                indented.String(),
		"with a mark and CRLF":    "\ufeff" + strings.ReplaceAll(indented.String(), "\n", "\r\n"),
		"typed":                   `{"kind":"PodList","apiVersion":"v1","metadata":{},"items":[` + kindless + `]}`,
		"one page of more":        `{"apiVersion":"v1","items":[` + items + `],"kind":"List","metadata":{"continue":"next"}}`,
		"followed by others":      compact + "\n" + release("r") + list("Pod", pod("z", "p")),
		"then typed at its end":   compact + `{"items":[` + strings.ReplaceAll(kindless, `"p`, `"q`) + `],"kind":"PodList"}`,
		"YAML":                    yaml,
		"YAML with CRLF":          strings.ReplaceAll(yaml, "\n", "\r\n"),
		"YAML that was cut short": yaml[:strings.LastIndex(yaml, "kind: List")],
		"two lists of YAML":       yaml + "---\n" + strings.ReplaceAll(yaml, "name: p", "name: q"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			long, short := readLong(t, text), files{"a.filler": "", "pods.json": strings.TrimPrefix(text, "\ufeff")}.read(t, "")
			if len(long.Pods) < longPods {
				t.Errorf("it has %d pods", len(long.Pods))
			}
			summary := func(e *bundle.Evidence) (lines []string) {
				for object := range e.All() {
					lines = append(lines, fmt.Sprint(object.Kind, object.Ref(), len(object.Annotations["a"])))
				}
				return append(lines, fmt.Sprint(e.Reads))
			}
			if diff := cmp.Diff(summary(short), summary(long)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestADamagedLongListVouchesForNothing(t *testing.T) {
	whole := `{"apiVersion":"v1","items":[` + strings.Join(manyPods(`{"apiVersion":"v1","kind":"Pod",`+podFields), ",") + `],"kind":"List"}`
	for name, text := range map[string]string{
		"cut in an item":      whole[:len(whole)*3/4],
		"cut after the items": strings.TrimSuffix(whole, `,"kind":"List"}`),
		"garbled":             strings.Replace(whole, `"name":"p200"`, `"name":secret`, 1),
		"a bad item":          strings.Replace(whole, `"name":"p200"`, `"name":"p200","creationTimestamp":"noon"`, 1),
		"an error after it":   whole + "\nerror: the connection was lost\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := readLong(t, text)
			vouches := slices.ContainsFunc(e.Reads, func(read bundle.Read) bool { return read.Outcome == bundle.OK })
			if len(e.Pods) < 200 || vouches || len(e.Reads) == 0 || strings.Contains(fmt.Sprint(e.Reads), "secret") {
				t.Errorf("it has %d pods and these reads: %+v", len(e.Pods), e.Reads)
			}
		})
	}
}
