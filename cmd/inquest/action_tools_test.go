//go:build e2e

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// actionlint reads an action's inputs and outputs but not its steps, so those are also given to it as a workflow.
func TestActionPassesActionlint(t *testing.T) {
	source := readFile(t, "../../action.yml")
	_, inputs, _ := strings.Cut(source, "\ninputs:\n")
	inputs, _, _ = strings.Cut(inputs, "\noutputs:")
	inputs = strings.ReplaceAll(inputs, "    default:", "    type: string\n    default:")
	_, steps, _ := strings.Cut(source, "\n  steps:\n")
	files := map[string]string{
		"action.yml":                  source,
		".git/HEAD":                   "",
		".github/workflows/usage.yml": strings.ReplaceAll(codeUnder(t, readFile(t, "../../docs/ci.md"), "GitHub Actions"), "inquest/inquest@main", "./"),
		".github/workflows/steps.yml": "on:\n  workflow_call:\n    inputs:\n    " + strings.ReplaceAll(inputs, "\n", "\n    ") +
			"\njobs:\n  steps:\n    runs-on: ubuntu-latest\n    steps:\n" + steps,
	}
	workflows, _ := filepath.Glob("../../.github/workflows/*")
	for _, workflow := range workflows {
		files[".github/workflows/"+filepath.Base(workflow)] = readFile(t, workflow)
	}
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, cmd := range []*exec.Cmd{exec.Command("actionlint"), exec.Command("shellcheck", fixture(t, "../action/install"), fixture(t, "../action/names"), fixture(t, "../action/report"), fixture(t, "../packaging/dist"))} {
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", cmd.Args[0], err, out)
		}
	}
}

func TestActionInstallsOnlyAReleaseThatMatchesItsChecksum(t *testing.T) {
	const program = "#!/bin/sh\necho the release ran\n"
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressed)
	_ = files.WriteHeader(&tar.Header{Name: "inquest", Mode: 0o755, Size: int64(len(program))})
	_, _ = files.Write([]byte(program))
	if err := errors.Join(files.Close(), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	name := "inquest_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	// A go that fails keeps the fallback from building anything.
	tools := t.TempDir()
	if err := os.WriteFile(filepath.Join(tools, "go"), []byte("#!/bin/sh\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, intact := range []bool{true, false} {
		releases := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case path.Join("/o/r/releases/download/v1.2.3", name):
				_, _ = w.Write(archive.Bytes())
				if !intact {
					_, _ = w.Write([]byte{0})
				}
			case "/o/r/releases/download/v1.2.3/checksums.txt":
				fmt.Fprintf(w, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
			default:
				http.NotFound(w, r)
			}
		}))
		got := playAction(t, map[string]string{"run": "exit 7"}, "PATH="+tools+":/usr/bin:/bin", "GITHUB_SERVER_URL="+releases.URL, "no_proxy=127.0.0.1")
		releases.Close()
		if strings.Contains(got.log, "the release ran") != intact || !intact && got.status != 7 {
			t.Errorf("intact %t: %+v", intact, got)
		}
	}
}
