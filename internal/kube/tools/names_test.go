package tools

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// mayNameDeployers lists the code that may name a deployer's kinds or fields, each with the reason.
var mayNameDeployers = map[string]string{
	"internal/kube/tools/":             "the descriptions",
	"internal/kube/kinds/deployers.go": "the rows that are made from them",
	"analyze/internal/deploy/":         "the readers of their statuses",
	"internal/kube/wording/":           "the table of wordings",
	"internal/kube/argolog/":           "the reader of Argo CD's log",
	"internal/kube/message/":           "parsers of their messages",
	"internal/ingest/paste/":           "parsers of their command lines' output",
	"report/internal/reporttest/":      "test data",
	"internal/testing/":                "test data",
	"internal/ingest/text/":            "readers of their tables and descriptions",
}

// deployerNames returns every way in which code could name a deployer's release kinds, and their marks and fields.
func deployerNames() (exact, parts []string) {
	for _, tool := range All {
		for _, kind := range tool.Kinds {
			if kind.IsSource {
				continue // an operator's resource may refer to a source
			}
			if kind != PlainRelease {
				exact = append(exact, kind.Name, kind.Group, "kinds."+kind.Name, "tools."+kind.Name)
			}
			parts = append(parts, kind.Heartbeat)
		}
		parts = slices.Concat(parts, tool.OwnerLabels, tool.OwnerAnnotations, tool.OtherAnnotations, tool.Operations, []string{tool.HookAnnotation})
		exact = append(exact, tool.Secrets.DroppedAnywhere...)
	}
	return exact, slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// nameIn returns the text of a string, a qualified name or a struct's field, or "".
func nameIn(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(node.Value)
		return text
	case *ast.SelectorExpr:
		return types.ExprString(node)
	case *ast.Field:
		if len(node.Names) > 0 {
			return "." + node.Names[0].Name
		}
	}
	return ""
}

func isAllowed(file string) bool {
	for prefix := range mayNameDeployers {
		if strings.HasPrefix(file, prefix) {
			return true
		}
	}
	return false
}

func TestNoOtherFolderNamesADeployersKindsOrFields(t *testing.T) {
	t.Chdir("../../..")
	exact, parts := deployerNames()
	files := token.NewFileSet()
	check := func(file string, _ fs.DirEntry, err error) error {
		isProduct := filepath.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go")
		if err != nil || !isProduct || isAllowed(filepath.ToSlash(file)) {
			return err
		}
		syntax, err := parser.ParseFile(files, file, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(syntax) {
			name := nameIn(node)
			holds := func(part string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(part)) }
			isKnownUse := slices.Contains(knownUses[filepath.ToSlash(filepath.Dir(file))], name)
			if !isKnownUse && (slices.Contains(exact, name) || slices.ContainsFunc(parts, holds)) {
				t.Errorf("%s names %q; ask the deployer's description instead", files.Position(node.Pos()), name)
			}
		}
		return nil
	}
	for _, folder := range []string{"analyze", "bundle", "cmd", "collect", "internal", "report"} {
		if err := filepath.WalkDir(folder, check); err != nil {
			t.Fatal(err)
		}
	}
}

// knownUses are the places where the product treats Flux's HelmRelease specially, by folder.
var knownUses = map[string][]string{
	// The evidence has a Go type for it.
	"bundle":               {"kinds.HelmRelease"},
	"internal/store/codec": {"kinds.HelmRelease"},
}
