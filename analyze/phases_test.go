package analyze_test

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

const internal = "github.com/inquest/inquest/analyze/internal/"

// phases are in order. Each may import those before it, and the helpers.
var (
	phases  = []string{"infer", "cluster", "suite", "deploy", "cause", "trace", "health", "notes", "meanwhile", "moment", "compare"}
	helpers = []string{"graph", "list", "ruletest", "when", "words"}
)

var loadPhases = sync.OnceValues(func() ([]*packages.Package, error) {
	const mode = packages.NeedName | packages.NeedImports | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	return packages.Load(&packages.Config{Mode: mode}, "./...")
})

func forEachPackage(t *testing.T, test func(pkg *packages.Package, name string)) {
	t.Helper()
	loaded, err := loadPhases()
	if err != nil || packages.PrintErrors(loaded) > 0 || len(loaded) < len(phases) {
		t.Fatalf("loaded %d packages: %v", len(loaded), err)
	}
	for _, pkg := range loaded {
		test(pkg, strings.TrimPrefix(pkg.PkgPath, internal))
	}
}

func phaseOf(name string) int {
	folder, _, _ := strings.Cut(name, "/")
	return slices.Index(phases, folder)
}

func TestPhasesImportOnlyEarlierOnes(t *testing.T) {
	forEachPackage(t, func(pkg *packages.Package, name string) {
		if pkg.Name == "analyze" {
			return
		}
		if phaseOf(name) < 0 && !slices.Contains(helpers, name) {
			t.Errorf("%s is neither a phase nor a helper", name)
		}
		for path := range pkg.Imports {
			imported, isOurs := strings.CutPrefix(path, internal)
			isOfATool := strings.HasPrefix(imported, "deploy/") || strings.HasPrefix(path, "github.com/fluxcd/")
			isLater := isOurs && phaseOf(imported) > phaseOf(name)
			knowsKubernetes := name == "graph" && strings.Contains(path, ".")
			if isLater || knowsKubernetes || isOfATool && !strings.HasPrefix(name, "deploy/") {
				t.Errorf("%s may not import %s", name, path)
			}
		}
	})
}

// Go has no read-only fields, so this stands in for the compiler.
func TestNoPhaseChangesWhatAnEarlierOneMade(t *testing.T) {
	forEachPackage(t, func(pkg *packages.Package, name string) {
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				assignment, ok := node.(*ast.AssignStmt)
				if !ok {
					continue
				}
				for _, target := range assignment.Lhs {
					owner, isOurs := strings.CutPrefix(sharedFieldOwner(pkg, target), internal)
					if isOurs && phaseOf(owner) >= 0 && phaseOf(owner) != phaseOf(name) {
						t.Errorf("%s changes a field of %s", pkg.Fset.Position(target.Pos()), owner)
					}
				}
			}
		}
	})
}

// sharedFieldOwner returns the package of a field that is reached through a pointer to that package's struct, or "".
func sharedFieldOwner(pkg *packages.Package, target ast.Expr) string {
	selector, ok := target.(*ast.SelectorExpr)
	if !ok || pkg.TypesInfo.Selections[selector] == nil {
		return ""
	}
	selection := pkg.TypesInfo.Selections[selector]
	holder := selection.Recv()
	for _, index := range selection.Index() {
		if pointer, ok := holder.(*types.Pointer); ok {
			holder = pointer.Elem()
			if named := holder.(*types.Named); named.Obj().Pkg() != pkg.Types {
				return named.Obj().Pkg().Path()
			}
		}
		holder = holder.Underlying().(*types.Struct).Field(index).Type()
	}
	return ""
}

func TestOnlyDeployersKnowTheirKinds(t *testing.T) {
	forbidden := []string{`"HelmRelease"`, `"Kustomization"`, `"Release"`, "kinds.HelmRelease", "kinds.Kustomization", "kinds.PlainRelease",
		`"Application"`, `"ApplicationSet"`, "kinds.Application", "kinds.ApplicationSet"}
	forEachPackage(t, func(pkg *packages.Package, name string) {
		if strings.HasPrefix(name, "deploy/") {
			return
		}
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				switch node.(type) {
				case *ast.BasicLit, *ast.SelectorExpr:
					if text := types.ExprString(node.(ast.Expr)); slices.Contains(forbidden, text) {
						t.Errorf("%s names %s", pkg.Fset.Position(node.Pos()), text)
					}
				}
			}
		}
	})
}
