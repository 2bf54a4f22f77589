package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/inquest/inquest/internal/images/registrytest"
)

// inImageFolder works in an empty folder, away from the developer's own credentials.
func inImageFolder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range []string{"HOME", "DOCKER_CONFIG", "REGISTRY_AUTH_FILE", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(name, dir)
	}
}

func writeGateInput(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// imageGate runs "inquest images ARGS", and wants the status and each text in its output.
func imageGate(t *testing.T, stdin, args string, status int, texts ...string) string {
	t.Helper()
	var out strings.Builder
	got := run(append([]string{"inquest", "images"}, strings.Fields(args)...), strings.NewReader(stdin), &out, &out)
	t.Logf("images %s\n%s", args, &out)
	if got != status {
		t.Errorf("exit %d, want %d", got, status)
	}
	for _, text := range texts {
		if !strings.Contains(out.String(), text) {
			t.Errorf("the output lacks %q", text)
		}
	}
	return out.String()
}

const renderedInstaller = `---
# Source: cloud/templates/installer.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: installer
  annotations: {helm.sh/hook: post-install}
spec:
  template:
    spec:
      initContainers:
        - name: tools
          image: %[1]s/tools:v2.3.0
      containers:
        - name: installer
          image: "%[1]s/installer:v2.3.0"
          env:
            - name: CONSOLE_IMAGE
              value: %[1]s/console:v2.3.0
`

func TestAChartReleasedBeforeItsImages(t *testing.T) {
	inImageFolder(t)
	r := registrytest.Start(t)
	r.RequireToken("", "")
	for _, tag := range []string{"tools:v2.3.0", "console:v2.3.0", "installer:v2.2.9", "installer:latest"} {
		r.PushImage(tag, "linux/amd64")
	}
	chart, args := fmt.Sprintf(renderedInstaller, r.Host), "check - --images-from runtime.txt"
	writeGateInput(t, "runtime.txt", r.Ref("docs:v2.3.0\n"))
	imageGate(t, chart, args, 1, "FAILED  4 images: 2 not-found, 2 ok", "not-found  "+r.Ref("installer:v2.3.0"),
		"Job installer, container installer, stdin:16", "not-found  "+r.Ref("docs:v2.3.0"))
	if asked := r.Requests("/installer/"); len(asked) != 1 {
		t.Errorf("want one request, for the exact tag: %v", asked)
	}

	installer, docs := r.PushImage("installer:v2.3.0", "linux/amd64"), r.PushImage("docs:v2.3.0", "linux/amd64")
	r.Inject("/docs/", 1, registrytest.Status(404))
	imageGate(t, chart, args+" --wait 1h", 0, "waiting up to 1h0m0s for 1 of 4 images", "OK  4 images", installer.Digest, docs.Digest)
	imageGate(t, chart, args+" --platform linux/arm64,linux/amd64", 1, "4 platform-missing")
	r.Inject("/docs/", registrytest.Always, registrytest.Status(403))
	imageGate(t, chart, args, 3, "COULD NOT CHECK  4 images: 1 denied, 3 ok")
	imageGate(t, chart, args+" --ignore */docs:*", 0, "1 more skipped")
	imageGate(t, chart, args+" -o json "+r.Ref("tools:v3"), 1, `"status": "not-found"`, `"status": "denied"`)
}

func TestImagesCheckInputs(t *testing.T) {
	inImageFolder(t)
	r := registrytest.Start(t)
	chart := fmt.Sprintf(renderedInstaller, r.Host)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(chart, "\n", "\r\n"))
	writeGateInput(t, "out/deep/job.YAML", wide)
	writeGateInput(t, "out/NOTES.txt", "{{ not: yaml")
	writeGateInput(t, "chart/Chart.yaml", "name: cloud")
	imageGate(t, "", "check out", 1, "3 not-found", "job.YAML:16")
	imageGate(t, "", "check chart", 2, "helm template chart |")
	imageGate(t, "", "check", 2, "needs a PATH")
	imageGate(t, "", "check - out", 2, "stdin: it is empty")
	imageGate(t, "kind: Service", "check -", 2, "no image in stdin")
	imageGate(t, "", "check ./absent.yaml", 2, `no file "./absent.yaml"`)
	imageGate(t, "", "check out --ignore *", 2, "every reference was skipped")
	imageGate(t, "", "check out --platform arm64", 2, "linux/arm64")
	out := imageGate(t, `{kind: Pod, metadata: {name: "\e[2J"}, spec: {containers: [{image: "ci:opensesame@`+r.Ref("a:1")+`"}]}}`, "check -", 1, "invalid")
	if strings.Contains(out, "opensesame") || strings.Contains(out, "\x1b") {
		t.Error("the output has a password or an escape")
	}
}
