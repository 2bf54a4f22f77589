//go:build unix

package collect

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/inquest/inquest/bundle"
)

func TestARefusedTokenIsReplacedAndTheNewOneScrubbed(t *testing.T) {
	api := newFakeAPI(t, events(1)+"---\n{apiVersion: v1, kind: Event, metadata: {name: x}, message: saw "+fakeToken+"}")
	// The plugin adds a byte to a file each time, and only its later runs print the right token.
	runs := filepath.Join(t.TempDir(), "runs")
	script := fmt.Sprintf(`[ -e %[1]s ] || TOKEN=revoked-token; echo >>%[1]s; echo "{\"status\": {\"token\": \"$TOKEN\"}}"`, runs)
	c := capture(t.Context(), t, withPlugin(t, api, script), patient())
	c.expect(t, "events", bundle.OK, "")
	c.expectNowhere(t, fakeToken)
	if written, err := os.ReadFile(runs); len(written) != 2 {
		t.Errorf("the plugin ran %d times (%v), want twice", len(written), err)
	}
}

func TestATokenThatIsAlwaysRefusedIsAGap(t *testing.T) {
	options := withPlugin(t, newFakeAPI(t, ""), `echo '{"status": {"token": "revoked-token"}}'`)
	capture(t.Context(), t, options, patient()).expect(t, "events", bundle.Failed, "HTTP 401")
}
