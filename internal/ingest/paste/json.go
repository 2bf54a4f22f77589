package paste

import (
	"encoding/json"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/record"
)

func (r *reader) readJSON(text string) int {
	if at := logEntryAt(text); at >= 0 { // kubectl logs may prefix a time or a pod
		whole, taken := r.unwrapLogLine(text[at:])
		r.addLogLine(whole)
		r.rejoined = whole
		return taken
	}
	if !strings.HasPrefix(text, "{") {
		return 0
	}
	// An indented document ends at the first brace that is back at its margin.
	document, end := text, r.at
	for margin := indentOf(r.lines[r.at].Text); text == "{" && end+1 < len(r.lines); {
		end++
		line := r.lines[end].Text
		if indentOf(line) <= margin && strings.TrimSpace(line) != "" {
			break
		}
	}
	if end > r.at {
		document = joinLines(r.lines[r.at:end+1], 0)
	}
	if !json.Valid([]byte(document)) {
		return r.readBrokenJSON(end)
	}
	if isLogEntry(document) { // a log line put through jq
		r.addLogLine(document)
		r.rejoined = strings.ReplaceAll(document, "\n", " ")
	} else {
		r.addDocument([]byte(document))
	}
	return end - r.at + 1
}

// readBrokenJSON reads a block of invalid JSON if it is a log entry that was cut off. end is the line at which the block stopped.
func (r *reader) readBrokenJSON(end int) int {
	if end == r.at {
		return 0
	}
	if indentOf(r.lines[end].Text) <= indentOf(r.lines[r.at].Text) {
		end--
	}
	entry := strings.Join(strings.Fields(joinLines(r.lines[r.at:end+1], 0)), " ")
	if record.Parse(entry).Level == record.Unstated {
		r.addGap(bundle.Failed, "a block of JSON does not parse")
		return 0
	}
	r.addLogLine(entry)
	r.rejoined = entry
	return end - r.at + 1
}

var (
	objectStart = lazy.Regexp(`\{\s*"`)
	levelFirst  = lazy.Regexp(`\{\s*"level"\s*:`)
)

// logEntryAt returns where an entry of a controller's log starts in a line, or -1.
// An entry that was cut or wrapped is known only if its level comes first, as controllers write it.
func logEntryAt(text string) int {
	if !strings.Contains(text, `"level"`) {
		return -1
	}
	if at := objectStart.FindStringIndex(text); at != nil && isLogEntry(text[at[0]:]) {
		return at[0]
	}
	if at := levelFirst.FindStringIndex(text); at != nil {
		return at[0]
	}
	return -1
}

func isLogEntry(document string) bool {
	var entry struct {
		Level      json.RawMessage `json:"level"`
		APIVersion string          `json:"apiVersion"`
	}
	return strings.Contains(document, `"level"`) && json.Unmarshal([]byte(document), &entry) == nil && entry.Level != nil && entry.APIVersion == ""
}

func joinLines(lines []Line, margin int) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text[min(margin, indentOf(line.Text)):])
		text.WriteByte('\n')
	}
	return text.String()
}
