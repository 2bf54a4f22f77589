package suite

import (
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file takes the API server's words out of the dumps in which client libraries and matchers print them.

var (
	isStatus = lazy.Regexp(`"kind\\?": ?\\?"Status\b|errors\.StatusError`)
	// statusMessage matches the message of a Status, in JSON or as Gomega and %#v print it.
	statusMessage = lazy.Regexp(`(?:"message"|\bMessage): ?("(?:[^"\\]|\\.)+")`)
)

// withoutEnvelope returns the message of the Status that a text has, as the Python client's ApiException does. Any other text is returned as it is.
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
