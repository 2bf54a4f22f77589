//go:build unix

package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
)

func TestARefusedTokenIsReplacedAndTheNewOneScrubbed(t *testing.T) {
	api := fakeapi.Start(t, events(1)+"---\n{apiVersion: v1, kind: Event, metadata: {name: x}, message: saw "+fakeapi.Token+"}")
	// The plugin adds a byte to a file each time, and only its later runs print the right token.
	runs := filepath.Join(t.TempDir(), "runs")
	script := fmt.Sprintf(`[ -e %[1]s ] || TOKEN=revoked-token; echo >>%[1]s; echo "{\"status\": {\"token\": \"$TOKEN\"}}"`, runs)
	c := capture(t.Context(), t, withPlugin(t, api, script), fakeapi.Patient())
	c.expect(t, "events", bundle.OK, "")
	c.expectNowhere(t, fakeapi.Token)
	if written, err := os.ReadFile(runs); len(written) != 2 {
		t.Errorf("the plugin ran %d times (%v), want twice", len(written), err)
	}
}

func TestATokenThatIsAlwaysRefusedIsAGap(t *testing.T) {
	options := withPlugin(t, fakeapi.Start(t, ""), `echo '{"status": {"token": "revoked-token"}}'`)
	capture(t.Context(), t, options, fakeapi.Patient()).expect(t, "events", bundle.Failed, "HTTP 401")
}
