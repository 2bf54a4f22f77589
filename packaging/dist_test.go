//go:build e2e

package packaging_test

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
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
	// Other platforms and -trimpath would each compile every dependency again.
	run(t, "..", "make", "dist", "DIST="+dist, "VERSION=v1.2.3", "PLATFORMS=linux/"+runtime.GOARCH, "DISTFLAGS=")
	archive := "inquest_v1.2.3_linux_" + runtime.GOARCH + ".tar.gz"
	run(t, dist, "sha256sum", "--check", "--strict", "checksums.txt")
	run(t, home, "tar", "-xzf", filepath.Join(dist, archive))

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
	if err := yaml.Unmarshal(manifest, &plugin); err != nil || plugin.Spec.Version != "v1.2.3" || len(plugin.Spec.Platforms) != 1 {
		t.Fatalf("the krew manifest: %v\n%s", err, manifest)
	}
	if p := plugin.Spec.Platforms[0]; !strings.HasSuffix(p.URI, "/v1.2.3/"+archive) || p.SHA256 != fmt.Sprintf("%x", sha256.Sum256(content)) || p.Bin != "inquest" {
		t.Errorf("the krew manifest does not describe the archive: %+v", p)
	}
}
