//go:build e2e

// Package faults runs the real binary against a real API server, through a proxy that breaks things.
// It needs etcd and kube-apiserver on PATH, and neither the lab nor root.
package faults

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

func TestMain(m *testing.M) {
	// These tests mostly wait out a timeout, so the number of cores is too low a default. -parallel overrides this.
	if err := flag.Set("test.parallel", "16"); err != nil {
		panic(err)
	}
	m.Run()
}

// suite is what all tests share. They leave the fixture alone, and write only to namespaces of their own.
type suite struct {
	binary  string
	cluster *testcluster.Cluster
}

func TestFaults(t *testing.T) {
	s := &suite{binary: build(t), cluster: testcluster.Start(t)}
	loadFixture(t, s.cluster)
	s.readyRelease(t, green)
	t.Run("group", func(t *testing.T) {
		parallel(t, "api", s.testAPIFaults)
		parallel(t, "plugin", s.testHangingPlugin)
		parallel(t, "disk", s.testDisk)
		parallel(t, "stdout", s.testClosedStdout)
		parallel(t, "kill", s.testKills)
		parallel(t, "recorder", s.testRecorder)
		parallel(t, "wait", s.testWait)
		parallel(t, "rbac", s.testRoles)
	})
	// Every client would see this one, so it waits for the others to end.
	t.Run("restart", s.testRestart)
}

func parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

func build(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "inquest")
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "../../cmd/inquest")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building inquest: %v\n%s", err, output)
	}
	return binary
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
