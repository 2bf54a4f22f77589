package main

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestHelpFitsAHundredColumns(t *testing.T) {
	var check func(path []string, commands []*cli.Command)
	check = func(path []string, commands []*cli.Command) {
		path = path[:len(path):len(path)]
		help, _, _ := inquest(append(path, "--help")...)
		for line := range strings.SplitSeq(help, "\n") {
			if len(line) > 100 {
				t.Errorf("%v: %d columns: %s", path, len(line), line)
			}
		}
		for _, command := range commands {
			check(append(path, command.Name), command.Subcommands)
		}
	}
	check(nil, commands())
}

func TestMistakesAreExplained(t *testing.T) {
	t.Setenv("KUBECONFIG", kubeconfigFor(t, http.StatusNotFound))
	t.Chdir(t.TempDir())
	writeGateInput(t, "node.yaml", "apiVersion: v1\nkind: Node\nmetadata: {name: n1}\n")
	writeGateInput(t, "r5.partial/manifest.json", "{}")
	writeGateInput(t, "r6-2.partial/manifest.json", "{}")
	for _, test := range []struct {
		line   string
		status int
		says   string
	}{
		{"wait --timeout 10", 2, "--timeout 10 needs a unit, as in 10s or 10m"},
		{"run --collect-timeout=1.5 --out o -- true", 2, "--collect-timeout 1.5 needs a unit, as in 1.5s"},
		{"collect --out o --timeout soon", 2, `--timeout needs a duration such as 30s or 5m, not "soon"`},
		{"collect --out o --status x", 2, `--status needs a whole number, not "x"`},
		{"collect --out o --strict=x", 2, `--strict needs true or false, not "x"`},
		{"collect --out", 2, "--out needs a value"},
		{"wait -n", 2, " -n needs a value"},

		{"collect --out -", 2, "--out cannot be -"},
		{"record --out -", 2, "--out cannot be -"},
		{"run --out - -- true", 2, "--out cannot be -"},
		{"collect --out x.zip", 0, "--out x.zip makes a folder"},
		{"record --out y.tar --max-lifetime 10ms", 0, "--out y.tar makes a folder"},

		{"analyze node.yaml -n Foo", 2, "not the name of a namespace"},
		{"analyze node.yaml --about web", 2, "--about needs KIND/NAME"},
		{"analyze node.yaml --kind cert", 2, "--kind needs --live"},
		{"images drift node.yaml -n foo", 2, "--namespace needs --live"},
		{"analyze node.yaml --context c", 0, "--context is ignored without --live"},
		{"analyze node.yaml --kubeconfig k", 0, "--kubeconfig is ignored without --live"},
		{"analyze node.yaml --timeout 1s", 0, "--timeout is ignored without --live"},
		{"analyze --live --snapshot s", 2, "--snapshot needs a PATH"},

		{"analyze r5.tar.gz", 2, "left r5.partial,"},
		{"diff node.yaml r5.tgz", 2, "left r5.partial,"},

		{"wait --resource hr default/c -n other", 2, "default/c can never match, since -n reads only other"},
		{"wait deploy --timeout 10ms", 1, "deploy is taken for the name of a release; for the kind, add --all"},
		{"wait deploy/web -n shop --for condition=Available --timeout 10ms", 1, "cannot read the deployments"},
		{"wait hr --all --for Available", 2, "--for Available: it must be condition=NAME"},
		{"wait --resource deploy --resource sts web", 2, "names go with one --resource"},
		{"wait --resource a/b", 2, `"a/b" is not the name of a kind`},
		{"wait deploy/", 2, "is not NAME or NAMESPACE/NAME"},
		{"wait deploy web --all", 2, "either names or --all"},
		{"analyze --live -A -n other", 2, "either -n or -A"},
		{"wait default/c --min-releases 2", 2, "can never be met"},
		{"wait pod/c -l app=c", 2, "either names or --all"},
		{"wait pods -l a=(", 2, "--selector a=("},
		{"wait pods --field-selector a", 2, "--field-selector a"},
		{"wait -f none.yaml", 2, "none.yaml: no such file"},
		{"wait -f node.yaml pod/c", 2, "either -f or"},
		{"wait -f node.yaml -l a=b", 2, "names no object"},
		{"wait -A -n other", 2, "either -n or -A"},
		{"wait --for=delete --min-releases 2", 2, "does not go with --for delete"},
		{"wait hr --all -A --for=condition=Ready --timeout 10ms", 1, "timed out after 10ms"},
	} {
		if _, stderr, status := inquest(strings.Fields(test.line)...); status != test.status || !strings.Contains(stderr, test.says) {
			t.Errorf("%s: status %d, %q; want %d, %q", test.line, status, stderr, test.status, test.says)
		}
	}
	for line, unwanted := range map[string]string{
		"analyze r6.tar.gz":                   "partial",
		"collect --out z.tar.gz":              "folder",
		"images drift node.yaml --timeout 1s": "ignored",
	} {
		if _, stderr, _ := inquest(strings.Fields(line)...); strings.Contains(stderr, unwanted) {
			t.Errorf("%s: %s", line, stderr)
		}
	}
	if _, err := os.Stat("-"); err == nil {
		t.Error("a folder called - was made")
	}
}
