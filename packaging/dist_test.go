//go:build e2e

package packaging_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, out)
	}
	return string(out)
}

func TestTheArchiveWorksOutsideTheCheckout(t *testing.T) {
	dist, home := t.TempDir(), t.TempDir()
	// Other platforms and -trimpath would each compile every dependency again. make vet has done so for Windows.
	run(t, "..", "make", "dist", "DIST="+dist, "VERSION=v1.2.3", "PLATFORMS=linux/"+runtime.GOARCH+" windows/"+runtime.GOARCH, "DISTFLAGS=")
	archive := "inquest_v1.2.3_linux_" + runtime.GOARCH + ".tar.gz"
	run(t, dist, "sha256sum", "--check", "--strict", "checksums.txt")
	run(t, home, "tar", "-xzf", filepath.Join(dist, archive))

	for entry := range strings.Lines(run(t, dist, "tar", "-tvzf", archive)) {
		if entry[0] != '-' {
			t.Errorf("krew refuses what is no plain file: %s", entry)
		}
	}
	windows, err := zip.OpenReader(filepath.Join(dist, "inquest_v1.2.3_windows_"+runtime.GOARCH+".zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer windows.Close()
	if program, err := fs.ReadFile(windows, "inquest.exe"); err != nil || !bytes.HasPrefix(program, []byte("MZ")) {
		t.Errorf("the archive for Windows has no program: %v", err)
	}

	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	for command, want := range map[string]string{
		"inquest --version":              "v1.2.3",
		"inquest demo":                   "cozy-kubeovn/kubeovn  image-pull-slow",
		"kubectl inquest demo":           "cozy-kubeovn/kubeovn  image-pull-slow",
		"kubectl inquest analyze --help": "kubectl inquest analyze [command options]",
		"kubectl inquest run --kubeconfig none --out bundle -- true": "into bundle",
	} {
		if out := run(t, home, strings.Fields(command)...); !strings.Contains(out, want) {
			t.Errorf("%s lacks %q:\n%s", command, want, out)
		}
	}

	binary, err := elf.Open(filepath.Join(home, "inquest"))
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("the binary is linked dynamically")
	}

	var plugin struct {
		Spec struct {
			Version   string
			Platforms []struct{ URI, SHA256, Bin string }
		}
	}
	manifest, _ := os.ReadFile(filepath.Join(dist, "inquest.yaml"))
	content, _ := os.ReadFile(filepath.Join(dist, archive))
	if err := yaml.Unmarshal(manifest, &plugin); err != nil || plugin.Spec.Version != "v1.2.3" || len(plugin.Spec.Platforms) != 2 || plugin.Spec.Platforms[1].Bin != "inquest.exe" {
		t.Fatalf("the krew manifest: %v\n%s", err, manifest)
	}
	if p := plugin.Spec.Platforms[0]; !strings.HasSuffix(p.URI, "/v1.2.3/"+archive) || p.SHA256 != fmt.Sprintf("%x", sha256.Sum256(content)) || p.Bin != "inquest" {
		t.Errorf("the krew manifest does not describe the archive: %+v", p)
	}
}

// A clone has only what is committed, so this finds a file that is built from and was never added.
func TestACloneBuildsAndWorks(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
		t.Skip("this is no git checkout")
	}
	home := t.TempDir()
	run(t, home, "git", "clone", "-q", "file://"+checkout, "source")
	t.Setenv("GOBIN", filepath.Join(home, "bin"))
	run(t, filepath.Join(home, "source"), "go", "install", "./cmd/inquest")
	run(t, home, "cp", "source/fixtures/crash-loop/dump.tar.gz", ".")
	run(t, home, "rm", "-rf", "source")
	if out := run(t, home, filepath.Join(home, "bin/inquest"), "analyze", "dump.tar.gz"); !strings.Contains(out, "crash-loop") {
		t.Errorf("the verdict is:\n%s", out)
	}
}
