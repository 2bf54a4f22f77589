//go:build e2e

package registry

import (
	"fmt"
	"net"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/inquest/inquest/internal/images/registrytest"
)

func TestDockerRegistry(t *testing.T) {
	dir := t.TempDir()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close()
	config := fmt.Sprintf("version: 0.1\nhttp: {addr: %q}\nstorage: {filesystem: {rootdirectory: %q}, delete: {enabled: true}}\n", address, dir)
	if err := os.WriteFile(filepath.Join(dir, "config.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), "docker-registry", "serve", filepath.Join(dir, "config.yml"))
	server.Env = []string{} // it would take REGISTRY_AUTH_FILE for a setting
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for deadline := time.Now().Add(20 * time.Second); Resolve(t.Context(), []string{address + "/app:1"}, Options{})[0].Status != NotFound; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("docker-registry did not start")
		}
	}
	conformance(t, registrytest.Front(t, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})))
}
