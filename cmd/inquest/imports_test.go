package main

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/base/lazy"
)

const module = "github.com/inquest/inquest/"

// layerRow matches a row of the table of layers in the manual: a folder, its job, and what it must not import.
var layerRow = regexp.MustCompile("(?m)^\\| `([\\w/]+)` \\|[^|]*\\|([^|]*)\\|$")

// layer is a folder that may import only the layers below it.
type layer struct {
	folder string
	// avoids holds the lower layers that it must not import either, each in backquotes.
	avoids string
}

// documentedLayers returns the layers of docs/contributing/architecture.md, from the top.
func documentedLayers(t *testing.T) (layers []layer) {
	for _, row := range layerRow.FindAllStringSubmatch(readFile(t, "../../docs/contributing/architecture.md"), -1) {
		layers = append(layers, layer{folder: row[1], avoids: row[2]})
	}
	return layers
}

// onlyFor names who may import what reaches outside the process.
var onlyFor = map[string][]string{
	"k8s.io/client-go":                       {"collect"},
	"github.com/google/go-containerregistry": {"internal/images"},
	"net/http":                               {"cmd", "collect", "internal/app/serve", "internal/images"},
	"os":                                     {"cmd", "collect", "internal/app", "internal/base/archive", "internal/images", "internal/store"},
	"github.com/urfave/cli":                  {"cmd"},
	"testing":                                {},
}

func below(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

// Going by the binary's own dependencies also keeps the packages for tests out of it.
func TestImportRules(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", `{{if not .Standard}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	layers := documentedLayers(t)
	seen := map[int]bool{}
	for line := range strings.Lines(string(out)) {
		line, isOurs := strings.CutPrefix(line, module)
		if !isOurs {
			continue
		}
		words := strings.Fields(line)
		pkg, imports := words[0], words[1:]
		own := layerOf(layers, pkg)
		if seen[own] = true; own < 0 {
			t.Fatalf("%s is in the binary, but in no layer", pkg)
		}
		for _, imported := range imports {
			if !mayImport(layers, pkg, imported) {
				t.Errorf("%s may not import %s", pkg, imported)
			}
		}
	}
	for i, layer := range layers {
		if !seen[i] {
			t.Errorf("the layer %s is not in the binary", layer.folder)
		}
	}
}

func layerOf(layers []layer, pkg string) int {
	return slices.IndexFunc(layers, func(l layer) bool { return below(pkg, l.folder) })
}

func mayImport(layers []layer, pkg, imported string) bool {
	if ours, isOurs := strings.CutPrefix(imported, module); isOurs {
		own, other := layerOf(layers, pkg), layerOf(layers, ours)
		return other >= own && !strings.Contains(layers[own].avoids, "`"+layers[other].folder+"`")
	}
	// JSONPath and the types of a kubeconfig are the parts of client-go that reach no server.
	if imported == "k8s.io/client-go/util/jsonpath" || imported == "k8s.io/client-go/tools/clientcmd/api/v1" {
		return true
	}
	for restricted, allowed := range onlyFor {
		if below(imported, restricted) && !below(pkg, allowed...) {
			return false
		}
	}
	return true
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
