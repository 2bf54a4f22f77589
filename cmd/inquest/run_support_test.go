package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/inquest/inquest/internal/store"
)

// init lets a test make one of run's children misbehave, with FAULT_record or FAULT_collect.
func init() {
	if len(os.Args) < 2 {
		return
	}
	fault := os.Getenv("FAULT_" + os.Args[1])
	if fault == "" {
		return
	}
	if _, err := os.Stat(os.Args[1] + ".args"); err == nil && fault == "signalled-once" {
		return
	}
	var descriptors []string
	for fd := range 10 {
		if target, err := os.Readlink(fmt.Sprint("/proc/self/fd/", fd)); err == nil {
			descriptors = append(descriptors, target)
		}
	}
	_ = os.WriteFile(os.Args[1]+".fds", []byte(strings.Join(descriptors, "\n")), 0o600)
	_ = os.WriteFile(os.Args[1]+".args", []byte(strings.Join(os.Args[2:], "\n")), 0o600)
	switch fault {
	case "crash":
		panic("a planted crash, token=s3cr3tT0kenValue")
	case "signalled-once":
		_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
		time.Sleep(time.Minute)
	case "hang":
		signal.Ignore(syscall.SIGTERM, syscall.SIGINT)
		time.Sleep(time.Minute)
	case "idle":
		_, _ = os.NewFile(3, "ready").Write([]byte{1})
		_, _ = io.ReadAll(os.NewFile(4, "lifeline"))
		_ = os.WriteFile("record.ended", nil, 0o600)
	}
	os.Exit(0)
}

// job is a process with a folder of its own, no terminal and no cluster. Its output goes to files.
type job struct {
	*exec.Cmd
	t *testing.T
}

func newJob(t *testing.T, argv ...string) *job {
	t.Helper()
	j := &job{exec.Command(argv[0], argv[1:]...), t}
	j.Dir = t.TempDir()
	j.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + j.Dir, "KUBECONFIG=" + j.path("no-kubeconfig"), "GORACE=atexit_sleep_ms=0"}
	j.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	j.Stdout, j.Stderr = j.create("stdout"), j.create("stderr")
	return j
}

// newRun is inquest run around a shell script.
func newRun(t *testing.T, script string, flags ...string) *job {
	t.Helper()
	return newJob(t, slices.Concat([]string{"inquest", "run", "--out", "out"}, flags, []string{"--", "sh", "-c", script})...)
}

func (j *job) path(name string) string { return filepath.Join(j.Dir, name) }

func (j *job) must(err error) {
	j.t.Helper()
	if err != nil {
		j.t.Fatal(err)
	}
}

func (j *job) create(name string) *os.File {
	file, err := os.Create(j.path(name))
	j.must(err)
	j.t.Cleanup(func() { _ = file.Close() })
	return file
}

// write holds ForkLock, as a program that another test's fork still has open for writing cannot be run.
func (j *job) write(name, content string, mode os.FileMode) {
	j.must(os.MkdirAll(filepath.Dir(j.path(name)), 0o700))
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	j.must(os.WriteFile(j.path(name), []byte(content), mode))
}

func (j *job) read(name string) string {
	content, _ := os.ReadFile(j.path(name))
	return string(content)
}

func (j *job) exists(name string) bool {
	_, err := os.Stat(j.path(name))
	return err == nil
}

func (j *job) with(env ...string) *job {
	j.Env = append(j.Env, env...)
	return j
}

func (j *job) start() *job {
	j.t.Helper()
	j.must(j.Start())
	stuck := time.AfterFunc(time.Minute, func() { _ = j.Process.Kill() })
	j.t.Cleanup(func() {
		stuck.Stop()
		_ = j.Process.Kill()
	})
	return j
}

func (j *job) until(what string, happened func() bool) {
	j.t.Helper()
	for deadline := time.Now().Add(50 * time.Second); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			j.t.Fatalf("never happened: %s\nstderr: %s", what, j.read("stderr"))
		}
	}
}

func (j *job) awaitFile(name string) {
	j.t.Helper()
	j.until(name, func() bool { return j.exists(name) })
}

// exits starts the job if need be, and checks its status.
func (j *job) exits(want int) *job {
	j.t.Helper()
	if j.Process == nil {
		j.start()
	}
	if err := j.Wait(); !errors.As(err, new(*exec.ExitError)) {
		j.must(err)
	}
	if got := j.ProcessState.ExitCode(); got != want {
		j.t.Fatalf("%s, want exit status %d\nstdout: %s\nstderr: %s", j.ProcessState, want, j.read("stdout"), j.read("stderr"))
	}
	return j
}

func (j *job) has(name, text string) *job {
	j.t.Helper()
	if content := j.read(name); !strings.Contains(content, text) {
		j.t.Errorf("%s lacks %q:\n%s", name, text, content)
	}
	return j
}

func (j *job) lacks(name, text string) *job {
	j.t.Helper()
	if content := j.read(name); strings.Contains(content, text) {
		j.t.Errorf("%s has %q:\n%s", name, text, content)
	}
	return j
}

// captured checks the snapshots of a bundle, each written as LABEL:STATUS.
func (j *job) captured(out string, want ...string) *job {
	j.t.Helper()
	b, err := store.Open(j.path(out))
	if err != nil {
		j.t.Fatalf("%v\nstderr: %s", err, j.read("stderr"))
	}
	var got []string
	for _, snapshot := range b.Manifest.Snapshots {
		if snapshot.Complete {
			got = append(got, fmt.Sprintf("%s:%d", snapshot.Label, *cmp.Or(snapshot.TestStatus, new(-1))))
		}
	}
	if !slices.Equal(got, want) {
		j.t.Errorf("%s has the snapshots %q, want %q", out, got, want)
	}
	return j
}

// need skips a test whose program is not installed.
func need(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skip(err)
	}
	return path
}
