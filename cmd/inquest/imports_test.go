package main

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/lazy"
)

const module = "github.com/inquest/inquest/"

var leaves = []string{"internal/digest", "internal/fields", "internal/kinds", "internal/kube", "internal/lazy", "internal/message", "internal/parallel", "internal/redact"}

// mayImport holds the layers of docs/contributing/architecture.md. A folder stands for the packages below it too.
var mayImport = map[string][]string{
	"internal/kinds":       {},
	"internal/kube":        {"internal/kinds", "internal/lazy"},
	"internal/parallel":    {},
	"internal/lazy":        {},
	"internal/fields":      {},
	"internal/digest":      {"internal/boundedyaml", "internal/kinds", "internal/kube", "internal/lazy", "internal/redact"},
	"internal/message":     {"internal/lazy"},
	"internal/redact":      {"internal/lazy"},
	"internal/archive":     {},
	"internal/boundedyaml": {},
	"fixtures":             {},
	"bundle":               append([]string{"internal/archive"}, leaves...),
	"collect":              append([]string{"bundle"}, leaves...),
	"analyze":              append([]string{"bundle"}, leaves...),
	"report":               append([]string{"analyze"}, leaves...),
	"internal/ingest":      append([]string{"bundle", "internal/archive", "internal/boundedyaml"}, leaves...),
	"internal/settings":    append([]string{"bundle"}, leaves...),
	"internal/images":      append([]string{"bundle", "internal/settings"}, leaves...),
	"internal/supervise":   {"internal/message", "internal/lazy", "internal/redact", "internal/workflow"},
	"internal/workflow":    append([]string{"bundle", "collect", "analyze", "report", "internal/archive", "internal/ingest", "internal/images", "internal/settings"}, leaves...),
}

// onlyFor names who may import what reaches outside the process.
var onlyFor = map[string][]string{
	"k8s.io/client-go":                       {"collect"},
	"github.com/google/go-containerregistry": {"internal/images"},
	"net/http":                               {"collect", "internal/images"},
	"os":                                     {"bundle", "collect", "internal/archive", "internal/images", "internal/supervise", "internal/workflow"},
	"github.com/urfave/cli":                  {},
}

func below(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

func layerOf(pkg string) string {
	for layer := range mayImport {
		if below(pkg, layer) {
			return layer
		}
	}
	return ""
}

// Going by the binary's own dependencies also keeps the packages for tests out of it.
func TestImportRules(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", `{{if not .Standard}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(out)) {
		pkg, ours := strings.CutPrefix(line, module)
		if !ours || below(strings.Fields(pkg)[0], "cmd") {
			continue
		}
		words := strings.Fields(pkg)
		pkg, imports := words[0], words[1:]
		layer := layerOf(pkg)
		if seen[layer] = true; layer == "" {
			t.Errorf("%s is in the binary, but in no layer", pkg)
		}
		for _, imported := range imports {
			if other, ours := strings.CutPrefix(imported, module); ours && !below(other, layer) && !below(other, mayImport[layer]...) || imported == "testing" {
				t.Errorf("%s may not import %s", pkg, imported)
			}
			for restricted, layers := range onlyFor {
				if below(imported, restricted) && imported != "k8s.io/client-go/util/jsonpath" && !slices.Contains(layers, layer) {
					t.Errorf("%s may not import %s", pkg, imported)
				}
			}
		}
	}
	for layer := range mayImport {
		if !seen[layer] {
			t.Errorf("the layer %s is not in the binary", layer)
		}
	}
}

func TestAnalysisAndReportsReadNoClock(t *testing.T) {
	for _, folder := range []string{"analyze", "report", "internal/kube"} {
		err := filepath.WalkDir("../../"+folder, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
				return err
			}
			if call := clockCall.FindString(readFile(t, file)); call != "" {
				t.Errorf("%s calls %s", file, call)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

var clockCall = regexp.MustCompile(`\b(time|metav1)\.(Now|Since|Until)\b`)

// The binary imports every package, so all of their patterns are declared here.
func TestEveryLazyPatternCompiles(t *testing.T) {
	expressions := lazy.Declared()
	if len(expressions) < 300 {
		t.Errorf("only %d are declared", len(expressions))
	}
	for _, expression := range expressions {
		if _, err := regexp.Compile(expression); err != nil {
			t.Error(err)
		}
	}
}
