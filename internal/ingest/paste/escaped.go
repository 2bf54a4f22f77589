package paste

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file unfolds the output that a tool has put in a JSON string, as go test -json, Ansible and Docker do.

var (
	outputField = lazy.Regexp(`"(?i:(cmd|command)|output|stdout|stderr|log|msg|message)"\s*:\s*("(?:[^"\\]|\\.)*"|\[\s*(?:"(?:[^"\\]|\\.)*"\s*,?\s*)+\])`)
	// loneField matches an output field on its own line of indented JSON.
	// It omits "message", which is usually a field of an object.
	loneField = lazy.Regexp(`^\s*"(Output|stdout|stderr|msg|cmd|command)"\s*:\s*"`)
	// ownFields mark the objects and log entries that have readers of their own.
	ownFields = []string{`"apiVersion"`, `"kind"`, `"level"`, `"lastTransitionTime"`, `"conditions"`}
)

func hasField(text, quotedName string) bool {
	_, rest, found := strings.Cut(text, quotedName)
	return found && strings.HasPrefix(strings.TrimSpace(rest), ":")
}

// unfold returns the command and the output that a line holds in JSON, or nil.
func unfold(text string) (lines []Line) {
	isRecord := (strings.Contains(text, `\n`) || strings.Contains(text, `"stderr"`)) && objectStart.MatchString(text)
	if !isRecord && submatchIfAny(loneField, text, `"`) == nil || slices.ContainsFunc(ownFields, func(field string) bool { return hasField(text, field) }) {
		return nil
	}
	fields := outputField.FindAllStringSubmatch(text, -1)
	if fields == nil {
		return nil
	}
	// Keep the text before the JSON, which may say whether the command failed.
	if at := objectStart.FindStringIndex(text); isRecord && strings.Trim(text[:at[0]], "[ ") != "" {
		lines = []Line{{Text: text[:at[0]]}}
	}
	for _, field := range fields {
		var value words
		if json.Unmarshal([]byte(field[2]), &value) != nil {
			return nil
		}
		if field[1] != "" {
			value = "$ " + value
		}
		lines = append(lines, splitLines(string(value))...)
	}
	return lines
}
