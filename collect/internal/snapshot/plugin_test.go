package snapshot

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/collect/internal/fetch"
)

func withPlugin(t *testing.T, api *fakeapi.Server, script string) fetch.Options {
	return fetch.Options{Kubeconfig: fakeapi.WriteKubeconfig(t, api.URL, fmt.Sprintf(`{exec: {apiVersion: client.authentication.k8s.io/v1,
  interactiveMode: IfAvailable, provideClusterInfo: true, command: sh, args: [-c, %q], env: [{name: TOKEN, value: %s}]}}`, script, fakeapi.Token))}
}

func TestCredentialPluginIsAskedAndItsTokenScrubbed(t *testing.T) {
	api := fakeapi.Start(t, events(1)+"---\n{apiVersion: v1, kind: Event, metadata: {name: x}, message: saw "+fakeapi.Token+"}")
	script := `case $KUBERNETES_EXEC_INFO in *` + api.URL + `*) echo "{\"status\": {\"token\": \"$TOKEN\"}}";; esac`
	c := capture(t.Context(), t, withPlugin(t, api, script), fakeapi.Patient())
	c.expect(t, "events", bundle.OK, "")
	c.expectNowhere(t, fakeapi.Token)
}

func TestFailingCredentialPluginIsAGap(t *testing.T) {
	for script, want := range map[string]string{"echo $TOKEN >&2; exit 3": "exit status 3", "echo $TOKEN": "no ExecCredential"} {
		c := capture(t.Context(), t, withPlugin(t, fakeapi.Start(t, ""), script), fakeapi.Patient())
		c.expect(t, readCluster, bundle.Failed, want)
		c.expectNowhere(t, fakeapi.Token)
	}
}

func TestHangingCredentialPluginIsKilledWithItsChildren(t *testing.T) {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	limits := fakeapi.Patient()
	limits.Plugin = short
	c := capture(t.Context(), t, withPlugin(t, fakeapi.Start(t, ""), "sleep 900 >"+pipe+" & wait"), limits)
	c.expect(t, readCluster, bundle.Failed, "credential plugin sh: no answer in 1s")
	// The pipe ends only when the plugin's child is gone.
	_, err = io.ReadAll(reader)
	must(t, err)
}

func TestTheStoredOIDCTokenIsUsed(t *testing.T) {
	api := fakeapi.Start(t, events(1))
	user := "{auth-provider: {name: oidc, config: {id-token: " + fakeapi.Token + "}}}"
	capture(t.Context(), t, fetch.Options{Kubeconfig: fakeapi.WriteKubeconfig(t, api.URL, user)}, fakeapi.Patient()).expect(t, "events", bundle.OK, "")
}
