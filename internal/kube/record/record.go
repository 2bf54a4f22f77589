// Package record reads errors wherever they stand: in a container's log, a test's output, an event or pasted text.
//
// Split turns lines into records, and Names finds the objects that a record is about.
// Nothing here knows one tool from another. It knows only the formats that logging libraries share.
package record

import (
	"strings"
	"time"

	"github.com/inquest/inquest/internal/kube/message"
)

// Level is the severity that a logger gave to a record.
type Level int

// Levels, in rising order. A line with no level of its own is Unstated, and only its words say whether it is an error.
const (
	Unstated Level = iota
	Info
	Warning
	Error
	Fatal
)

// Field is one key and value of a structured record. The keys of nested JSON are joined by dots, as in "Widget.name".
type Field struct{ Key, Value string }

// Record is one thing that a program said, without the logger's envelope.
type Record struct {
	// Time is zero if the line has no full date.
	Time  time.Time
	Level Level
	// Message includes the lines that continue it, but no stack frame.
	Message string
	// Error is the record's error field, or the innermost exception of its traceback.
	Error  string
	Fields []Field
	// Line is the number of its first line in the text, from 1, and Lines is how many it spans.
	Line, Lines int
	// isStructured is set if a logger's header or syntax was recognised, so that the line cannot continue another.
	isStructured bool
}

// Text is what to quote: the message and then the error, as in "Reconciler error: quota exceeded".
func (r Record) Text() string {
	switch {
	case r.Error == "" || strings.Contains(r.Message, r.Error):
		return r.Message
	case r.Message == "" || strings.Contains(r.Error, r.Message):
		return r.Error
	}
	return strings.TrimRight(r.Message, ":. ") + ": " + r.Error
}

// IsError reports whether the record says that something failed.
func (r Record) IsError() bool {
	if r.Level != Unstated {
		return r.Level >= Error
	}
	return r.Error != "" || message.HasErrorLine(r.Message)
}

// Field returns the value of the first of the keys that the record has, or "".
func (r Record) Field(keys ...string) string {
	for _, key := range keys {
		for _, field := range r.Fields {
			if strings.EqualFold(field.Key, key) {
				return field.Value
			}
		}
	}
	return ""
}

var levelsBySeverity = [...]Level{message.Plain: Info, message.Warning: Warning, message.Problem: Error, message.Fatal: Fatal}

func levelNamed(name string) Level {
	if severity, isLevel := message.LevelNamed(name); isLevel {
		return levelsBySeverity[severity]
	}
	return Unstated
}
