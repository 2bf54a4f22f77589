package suite

import (
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file extracts the API server's error message from the Status dumps that client libraries and test matchers
// print.

var (
	isStatus = lazy.Regexp(`"kind\\?": ?\\?"Status\b|errors\.StatusError|status: "Failure", message: `)
	// statusMessage matches the message of a Status, in JSON or as Gomega, %#v and kube-rs print it.
	statusMessage = lazy.Regexp(`(?:"message"|\b[Mm]essage): ?("(?:[^"\\]|\\.)+")`)
)

// withoutEnvelope returns the message of a Status that is dumped in a text, as in the Python client's ApiException.
// Any other text is returned unchanged.
func withoutEnvelope(text string) string {
	if !strings.Contains(text, "tatus") || !isStatus.MatchString(text) {
		return text
	}
	m := statusMessage.FindStringSubmatch(text)
	if m == nil {
		return text
	}
	said, err := strconv.Unquote(m[1])
	if err != nil {
		return text
	}
	return said
}
