//go:build e2e

// Package e2e runs the real binary against a real cluster. All its tests share one lab, one test at a
// time: each takes a namespace of its own and leaves the cluster healthy. Run them with `make e2e`.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	clusterScript = "../lab/cluster"
	nodeName      = "node-1"
	// patience bounds waits that normally take seconds. It is generous so that a busy machine still passes.
	patience = 3 * time.Minute
)

var scratch, labDir, binary string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "inquest-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	labDir, binary = filepath.Join(scratch, "lab"), filepath.Join(scratch, "inquest")
	status := m.Run()
	if err := cleanUp(status); err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func cleanUp(status int) error {
	if _, err := os.Stat(labDir); err == nil {
		if err := execute("", clusterScript, "down", labDir).failure(); err != nil {
			return err
		}
	}
	if status != 0 {
		fmt.Fprintln(os.Stderr, "the bundles and the lab's logs are kept in", scratch)
		return nil
	}
	return os.RemoveAll(scratch)
}

// boot builds the binary and then starts the lab, when a test first needs them.
var boot = sync.OnceValue(func() error {
	if err := execute("", "env", "CGO_ENABLED=0", "go", "build", "-o", binary, "../cmd/inquest").failure(); err != nil {
		return err
	}
	return execute("", clusterScript, "up", labDir, strconv.Itoa(os.Getpid())).failure()
})

// result is how a command ended. The status is -1 if it could not be run.
type result struct {
	command        []string
	status         int
	stdout, stderr string
}

func (r result) failure() error {
	if r.status == 0 {
		return nil
	}
	return fmt.Errorf("%s: exit %d\n%s%s", strings.Join(r.command, " "), r.status, r.stdout, r.stderr)
}

// must returns the output of a command that has to succeed.
func (r result) must(t *testing.T) string {
	t.Helper()
	if err := r.failure(); err != nil {
		t.Fatal(err)
	}
	return r.stdout
}

func execute(stdin string, command ...string) result {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err, exit := cmd.Run(), new(*exec.ExitError); err != nil && !errors.As(err, exit) {
		stderr.WriteString(err.Error())
	}
	return result{command, cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// inLab runs a command inside the lab, the only place from which its cluster can be reached.
func inLab(t *testing.T, command ...string) result {
	t.Helper()
	return pipeToLab(t, "", command...)
}

func pipeToLab(t *testing.T, stdin string, command ...string) result {
	t.Helper()
	if err := boot(); err != nil {
		t.Fatal(err)
	}
	return execute(stdin, append([]string{clusterScript, "exec", labDir}, command...)...)
}

// newNamespace creates a namespace that is removed, with its releases and events, when the test ends.
func newNamespace(t *testing.T, name string) string {
	t.Helper()
	inLab(t, "kubectl", "create", "namespace", name).must(t)
	t.Cleanup(func() {
		inLab(t, "kubectl", "delete", "namespace", name, "--timeout", patience.String()).must(t)
	})
	return name
}

// helm installs or upgrades a release of the lab's chart and waits for it. Values are YAML.
func helm(t *testing.T, namespace, release, values string, timeout time.Duration) result {
	t.Helper()
	return pipeToLab(t, values, "helm", "upgrade", "--install", release, "../lab/chart",
		"--namespace", namespace, "--values", "-", "--wait", "--timeout", timeout.String())
}

// podOf returns the one pod of a release.
func podOf(t *testing.T, namespace, release string) corev1.Pod {
	t.Helper()
	out := inLab(t, "kubectl", "get", "pods", "-n", namespace, "-l", "app="+release, "-o", "json").must(t)
	pods := decode[corev1.PodList](t, out).Items
	if len(pods) != 1 {
		t.Fatalf("%s/%s has %d pods, want 1", namespace, release, len(pods))
	}
	return pods[0]
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("decoding %T: %v\n%.500s", value, err, text)
	}
	return value
}

func wantText(t *testing.T, what, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, text)
		}
	}
}
