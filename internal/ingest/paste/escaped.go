package paste

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/lazy"
)

// This file unfolds the output that a tool has put in a JSON string, as go test -json, Ansible and Docker do.

var (
	outputField = lazy.Regexp(`"(?i:(cmd|command)|output|stdout|stderr|log|msg|message)": ?("(?:[^"\\]|\\.)*"|\[(?:"(?:[^"\\]|\\.)*",? ?)+\])`)
	// loneField is a line of indented JSON. An object's own message and command are not output.
	loneField = lazy.Regexp(`^\s*"(Output|stdout|stderr|msg|cmd|command)": "`)
	// ownFields mark the objects and log entries that have readers of their own.
	ownFields = []string{`"apiVersion":`, `"kind":`, `"level":`, `"lastTransitionTime":`, `"conditions":`}
)

// unfold returns the command and the output that a line holds in JSON, or nil.
func unfold(text string) (lines []Line) {
	isRecord := strings.Contains(text, `{"`) && (strings.Contains(text, `\n`) || strings.Contains(text, `"stderr"`))
	if !isRecord && submatchIfAny(loneField, text, `": "`) == nil || slices.ContainsFunc(ownFields, func(field string) bool { return strings.Contains(text, field) }) {
		return nil
	}
	fields := outputField.FindAllStringSubmatch(text, -1)
	if fields == nil {
		return nil
	}
	// What stands before the record says how it went.
	if lead, _, _ := strings.Cut(text, `{"`); isRecord && strings.Trim(lead, "[ ") != "" {
		lines = []Line{{Text: lead}}
	}
	for _, field := range fields {
		var words []string
		if json.Unmarshal([]byte(field[2]), &words) != nil && json.Unmarshal([]byte("["+field[2]+"]"), &words) != nil {
			return nil
		}
		value := strings.TrimRight(strings.Join(words, " "), "\r\n")
		if field[1] != "" {
			value = "$ " + value
		}
		lines = append(lines, splitLines(value)...)
	}
	return lines
}
