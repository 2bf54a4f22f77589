package inquest

import (
	"flag"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"
)

const apiFile = "testdata/api.txt"

var updateAPI = flag.Bool("update", false, "rewrite "+apiFile)

// TestExportedNames makes every change to the public API show in a review, as a change to testdata/api.txt.
func TestExportedNames(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, ".", "./analyze", "./bundle", "./report")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load the packages: %v", err)
	}
	var got []string
	for _, pkg := range loaded {
		got = append(got, exportedNames(pkg.Types)...)
	}
	slices.Sort(got)
	if *updateAPI {
		if err := os.WriteFile(apiFile, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(apiFile)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Fields(string(want)), got); diff != "" {
		t.Errorf("the exported names have changed (-listed +exported):\n%s\n"+
			"If users should have a new name, run: go test . -run TestExportedNames -update\n"+
			"The removal of a name needs an upgrade step in CHANGELOG.md.", diff)
	}
}

// exportedNames lists a package's constants, variables, functions, types and methods, but not its fields.
func exportedNames(pkg *types.Package) (names []string) {
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		qualified := pkg.Name() + "." + name
		names = append(names, qualified)
		named, isNamed := object.Type().(*types.Named)
		if !isNamed || named.Obj() != object {
			continue
		}
		for method := range named.Methods() {
			if method.Exported() {
				names = append(names, qualified+"."+method.Name())
			}
		}
	}
	return names
}
