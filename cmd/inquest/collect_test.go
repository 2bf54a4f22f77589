package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/store"
)

// kubeconfigFor starts a server that answers every request with one status, and returns its kubeconfig.
func kubeconfigFor(t *testing.T, status int) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
	t.Cleanup(server.Close)
	file := filepath.Join(t.TempDir(), "kubeconfig")
	config := fmt.Sprintf("current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: %q}}]\n", server.URL)
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestCollectExitStatus(t *testing.T) {
	empty, forbidding := kubeconfigFor(t, http.StatusNotFound), kubeconfigFor(t, http.StatusForbidden)
	for name, test := range map[string]struct {
		kubeconfig      string
		args            []string
		plain, strict   int
		lines           int
		stderr, verdict string
	}{
		"nothing is served": {empty, []string{"--status", "0", "--redact", "x{8,}"}, 0, 0, 1, "collected 0 objects and 0 logs into ", ""},
		"forbidden":         {forbidding, []string{"--status", "7"}, 0, 1, 2, "forbidden: HTTP 403", "INCONCLUSIVE"},
		"no kubeconfig":     {empty + ".absent", nil, 0, 1, 2, "no such file", ""},
		"unwritable":        {empty, []string{"--out", filepath.Join(empty, "out")}, 0, 2, 1, "not a directory", ""},
		"no out":            {empty, []string{"--out", ""}, 2, 2, 1, "needs --out", ""},
		"a stray argument":  {empty, []string{"bundle"}, 2, 2, 1, `unexpected argument "bundle"`, ""},
		"a bad pattern":     {empty, []string{"--redact", "("}, 2, 2, 1, "missing closing )", ""},
		"no time":           {empty, []string{"--timeout", "0"}, 2, 2, 1, "more than zero", ""},
	} {
		for flag, want := range map[string]int{"--strict=false": test.plain, "--strict": test.strict} {
			var stdout, stderr bytes.Buffer
			args := append([]string{"inquest", "collect", flag, "--kubeconfig", test.kubeconfig, "--out", t.TempDir()}, test.args...)
			status := run(args, nil, &stdout, &stderr)
			if status != want || strings.Count(stderr.String(), "\n") != test.lines || !strings.Contains(stderr.String(), test.stderr) ||
				!strings.HasPrefix(stdout.String(), test.verdict) || test.verdict == "" && stdout.Len() > 0 {
				t.Errorf("%s, %s: exit %d, want %d\nstdout: %s\nstderr: %s", name, flag, status, want, &stdout, &stderr)
			}
		}
	}
}

func TestCollectSurvivesAClosedStdout(t *testing.T) {
	reader, stdout, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer stdout.Close()
	var stderr bytes.Buffer
	out := filepath.Join(t.TempDir(), "run.tar.gz")
	args := []string{"inquest", "collect", "--kubeconfig", kubeconfigFor(t, http.StatusNotFound), "--out", out, "--status", "124", "--label", "tenant"}
	if status := run(args, nil, stdout, &stderr); status != 0 || !strings.Contains(stderr.String(), "could not print the verdict") {
		t.Errorf("exit %d: %s", status, &stderr)
	}
	b, err := store.Open(out)
	if err != nil {
		t.Fatal(err)
	}
	if snapshot := b.Manifest.Snapshots[0]; snapshot.Label != "tenant" || *snapshot.TestStatus != 124 || b.Manifest.ToolVersion != version {
		t.Errorf("manifest: %+v", b.Manifest)
	}
}
