package suite

import (
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file extracts the API server's error message from the Status dumps that client libraries and test matchers
// print.

var (
	isStatus = lazy.Regexp(`"kind\\?": ?\\?"Status\b|errors\.StatusError`)
	// statusMessage matches the message of a Status, in JSON or as Gomega and %#v print it.
	statusMessage = lazy.Regexp(`(?:"message"|\bMessage): ?("(?:[^"\\]|\\.)+")`)
)

// withoutEnvelope returns the message of a Status that is dumped in a text, as in the Python client's ApiException.
// Any other text is returned unchanged.
func withoutEnvelope(text string) string {
	if !strings.Contains(text, "Status") || !isStatus.MatchString(text) {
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
