package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"
)

// toolRecipes are the headings in docs/ci.md for tools that create a cluster. Each has a stand-in for its program,
// which writes a kubeconfig where the tool does.
var toolRecipes = map[string]struct{ program, kubeconfig string }{
	"kind inside the command": {"make", `"$KUBECONFIG"`},
	"kuttl":                   {"kubectl", "kubeconfig"},
	"e2e-framework":           {"go", `"$KUBECONFIG"`},
	"Cluster API":             {"make", `"$TMPDIR/e2e-kind1234"`},
}

func TestToolRecipesFindTheKubeconfig(t *testing.T) {
	for heading, tool := range toolRecipes {
		t.Run(heading, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, "/kube-system") {
					http.NotFound(w, r)
					return
				}
				fmt.Fprintf(w, `{"metadata": {"uid": "created-by-the-tool", "creationTimestamp": %q}}`, time.Now().Add(time.Second).Format(time.RFC3339))
			}))
			defer server.Close()
			j := newJob(t, need(t, "dash"), "-eu", "-c", recipe(t, heading))
			j.with("TMPDIR="+j.Dir, "PATH="+j.path("bin")+":"+os.Getenv("PATH"))
			j.write("created", "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: '"+server.URL+"'}}]\n", 0o600)
			j.write("bin/"+tool.program, "#!/bin/sh\ncp created "+tool.kubeconfig+
				"\nuntil grep -qs created-by-the-tool artifacts/e2e/manifest.json; do sleep 0.1; done\nexit 7\n", 0o700)
			j.exits(7).captured("artifacts/e2e", ":7")
		})
	}
}

func TestWithNoClusterTheVerdictIsOnTheOutput(t *testing.T) {
	t.Parallel()
	const kind = `printf ' ✓ Ensuring node image\n ✗ Preparing nodes\nERROR: failed to create cluster: the disk is full\n'; exit 2`
	newRun(t, kind, "--keep-output").exits(2).has("out/verdict.txt", "no cluster was ever seen, and the test failed").
		has("out/verdict.txt", "disk is full").has("out/verdict.txt", "--kubeconfig FILE").lacks("out/verdict.txt", "not collected")
	newRun(t, kind).exits(2).has("out/verdict.txt", "--keep-output")
}
