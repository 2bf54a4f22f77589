//go:build e2e

package faults

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/inquest/inquest/bundle"
)

func (s *suite) testHangingPlugin(t *testing.T) {
	s.forEach(t, []capture{collectOnly, runFailing}, func(t *trial, c capture) {
		pidFile := filepath.Join(t.TempDir(), "pids")
		t.kubeconfig = t.proxy.KubeconfigFor(t, &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			// It outlasts the hang guard, and what hangs is a child of the plugin.
			Command: "sh", Args: []string{"-c", `sleep 300 & echo $! >>"$0"; wait`, pidFile},
		}}, "")
		t.take(c)
		t.analyze().expectGap("cluster", bundle.Failed, "credential plugin sh: no answer")

		pids, err := os.ReadFile(pidFile)
		must(t.T, err)
		for field := range strings.FieldsSeq(string(pids)) {
			pid, err := strconv.Atoi(field)
			must(t.T, err)
			t.awaitEnd("the plugin's child", pid)
		}
	})
}

func (s *suite) testDisk(t *testing.T) {
	parallel(t, "full", func(t *testing.T) {
		s.forEach(t, []capture{collectOnly, runFailing}, func(t *trial, c capture) {
			t.out = filepath.Join(smallDisk(t.T), "bundle")
			t.take(c).expectStderr("no space left on device")
			// Which files fit is a race, and the manifest may not have fitted again to tell.
			if v := t.analyze(); len(v.Gaps) == 0 {
				t.Error("the verdict names no gap")
			}
			if kept, _ := filepath.Glob(filepath.Join(t.out, "snapshots/*/objects/*.json")); len(kept) == 0 && len(t.peek().ConditionChanges) == 0 {
				t.Error("neither a list nor the journal was kept")
			}
		})
	})
	parallel(t, "file size limit", func(t *testing.T) {
		s.forEach(t, []capture{collectOnly, runFailing}, func(t *trial, c capture) {
			// 24 KiB holds any file of the snapshot but the events.
			t.launcher = []string{"sh", "-c", `ulimit -f 48 && exec "$@"`, "sh"}
			t.take(c).expectStderr("file too large")
			t.analyze().expectRoot().expectGap("events", bundle.Failed, "file too large")
		})
	})
	parallel(t, "unwritable", func(t *testing.T) {
		s.forEach(t, []capture{collectFailed, runFailing}, func(t *trial, c capture) {
			// Root can write whatever the mode, but not below a file.
			must(t.T, os.WriteFile(t.out, nil, 0o600))
			t.out = filepath.Join(t.out, "bundle")
			t.take(c).expectStderr("not a directory").expectVerdictOnStdout()
		})
	})
}

// smallDisk mounts a file system that holds about half of the bundle.
func smallDisk(t *testing.T) string {
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=96k"); err != nil {
		t.Skipf("cannot mount a tmpfs (%v), so the file size limit stands in for a full disk", err)
	}
	t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

func (s *suite) testClosedStdout(t *testing.T) {
	for name, withStderr := range map[string]bool{"no reader": false, "no reader of stderr either": true} {
		parallel(t, name, func(t *testing.T) {
			s.forEach(t, []capture{collectFailed, runFailing}, func(t *trial, c capture) {
				p := t.commandFor(c)
				if p.cmd.Stdout = brokenPipe(t); withStderr {
					p.cmd.Stderr = p.cmd.Stdout
				}
				if p.start().expectStatus(c.status); !withStderr {
					p.expectStderr("broken pipe")
				}
				lostNothing(t.analyze())
			})
		})
	}
	parallel(t, "no descriptor", func(t *testing.T) {
		s.forEach(t, []capture{collectFailed, runFailing}, func(t *trial, c capture) {
			t.launcher = []string{"sh", "-c", `exec "$@" >&-`, "sh"}
			if p := t.take(c); p.stdout.Len() > 0 {
				t.Error("stdout was not closed")
			}
			t.launcher = nil
			lostNothing(t.analyze())
		})
	})
}

func brokenPipe(t *trial) *os.File {
	reader, writer, err := os.Pipe()
	must(t.T, err)
	must(t.T, reader.Close())
	t.Cleanup(func() { _ = writer.Close() })
	return writer
}
