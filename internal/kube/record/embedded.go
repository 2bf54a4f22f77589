package record

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/wording"
)

var (
	// Each program that passes an error on as a string doubles the backslashes in it.
	escapedQuote = lazy.Regexp(`\\+"`)
	escapedBreak = lazy.Regexp(`(?:\\+r)?\\+n(?:\\+t)*`)
	// statusBody matches the API server's answer to a failed request, which the clients for Python, JavaScript and Rust print whole.
	statusBody = lazy.Regexp(`(?:\bb')?\{"kind": ?"Status",.*?"message": ?"(.*?)", ?"(?:reason|details|code)":.*`)
	// responseDump matches what those clients print beside the message, and what the client for Java repeats after it.
	responseDump = lazy.Regexp(`HTTP response headers: \w+\(\{.*?\}\) ?| Received status: Status\(.*`)
)

// Unwrap returns an error as it was first written, without the escapes and wrappers that other programs added.
func Unwrap(text string) string {
	if strings.Contains(text, `\`) {
		text = escapedBreak.ReplaceAllString(escapedQuote.ReplaceAllString(text, `"`), " ")
	}
	if strings.Contains(text, `"Status"`) {
		text = statusBody.ReplaceAllString(text, "$1")
	}
	return strings.TrimSpace(responseDump.ReplaceAllString(text, ""))
}

// detailKeys are fields in which programs with no error field say why something failed.
var detailKeys = []string{"reason", "cause", "stderr", "detail", "details", "error_message", "errorMessage", "errmsg"}

// Inner returns the log record that is nested in a record's fields, as when an operator passes on its database's log.
// If the record has no error, a field such as "reason" or "stderr" takes its place.
// Any other field, and a reason of one word, is used only if it has a known wording, such as OOMKilled.
func (r Record) Inner() Record {
	for _, field := range r.Fields {
		parent, key, isNested := strings.Cut(strings.ToLower(field.Key), ".")
		isLevel := isNested && (strings.HasSuffix(key, "level") || strings.HasSuffix(key, "severity"))
		if said := r.Field(parent+".message", parent+".msg"); isLevel && said != "" && levelNamed(field.Value) > r.Level {
			r.Level, r.Message = levelNamed(field.Value), said
		}
	}
	if detail := r.Field(detailKeys...); r.Error == "" && strings.Contains(detail, " ") {
		r.Error = innermostOf(detail)
	}
	if r.Error == "" && r.Level >= Warning {
		r.Error = r.knownField()
	}
	return r
}

// knownField returns the first field that has a known wording, as in status.reason=OOMKilled, or "".
func (r Record) knownField() string {
	for _, field := range r.Fields {
		said := field.Key + "=" + field.Value
		if _, isKnown := wording.Classify(said); isKnown {
			return said
		}
	}
	return ""
}
