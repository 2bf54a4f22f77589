package paste

import (
	"encoding/json"
	"strings"

	"github.com/inquest/inquest/bundle"
)

func (r *reader) readJSON(text string) int {
	if at := strings.Index(text, `{"level":`); at >= 0 { // kubectl logs may prefix a time or a pod
		whole, taken := r.unwrapLogLine(text[at:])
		r.addLogLine(whole)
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
		if end > r.at {
			r.addGap(bundle.Failed, "a block of JSON does not parse")
		}
		return 0
	}
	if strings.HasPrefix(strings.TrimLeft(document, "{ \t\n"), `"level":`) { // a log line put through jq
		r.addLogLine(document)
	} else {
		r.addDocument([]byte(document))
	}
	return end - r.at + 1
}

func joinLines(lines []Line, margin int) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text[min(margin, indentOf(line.Text)):])
		text.WriteByte('\n')
	}
	return text.String()
}
