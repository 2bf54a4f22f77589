package ingest

import (
	"bytes"
	"slices"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/paste"
	"github.com/inquest/inquest/internal/kube/message"
)

var (
	// objectsStart matches the first line of what kubectl prints as JSON or YAML.
	objectsStart = lazy.Regexp(`(?m)^(?:\{\s*"|apiVersion:)`)
	// noTitle matches text that must not be dropped as a title: a part of a document, or a command, whose flags say what its output covers.
	noTitle = lazy.Regexp(`(?m)^(?:kind|items|metadata|spec|status|data):|^\s*[\[{]\s*["{\r\n]|\b(?:kubectl|oc|k|flux|helm) +[a-z-]`)
	fence   = []byte("```")
)

// withoutTitle drops a heading, a comment or a Markdown fence above objects. It keeps lines that hold evidence or mention a failure.
func withoutTitle(data []byte) []byte {
	const reach, mostLines = 1024, 5
	start := objectsStart.FindIndex(data[:min(len(data), reach)])
	if start == nil || start[0] == 0 {
		return data
	}
	title, objects := data[:start[0]], data[start[0]:]
	lines := message.Lines(string(title), mostLines+1)
	mentionsFailure := slices.ContainsFunc(lines, func(line message.Line) bool { return line.Severity >= message.Problem })
	isMoreThanATitle := len(lines) > mostLines || mentionsFailure || noTitle.Match(title)
	if isMoreThanATitle || size(paste.Read(paste.Lines(title), "")) > 0 {
		return data
	}
	if fenced, closed := bytes.CutSuffix(bytes.TrimSpace(objects), fence); closed && bytes.Contains(title, fence) {
		return fenced
	}
	return objects
}
