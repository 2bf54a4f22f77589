package report

import (
	"errors"
	"fmt"
	"io"

	"github.com/inquest/inquest/analyze"
)

// A format renders each kind of result. A diff comes as the verdict that holds it, so that a page can show the roots too.
type format struct {
	name    string
	verdict func(io.Writer, *analyze.Verdict, Style) error
	diff    func(io.Writer, *analyze.Verdict, Style) error
	triage  func(io.Writer, *analyze.Triage, Style) error
}

var formats = []format{textFormat, jsonFormat, markdownFormat, htmlFormat, junitFormat, dotFormat}

// Formats lists the names that Verdict, Diff and Triage take.
func Formats() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

func formatCalled(name string) (format, error) {
	for _, f := range formats {
		if f.name == name {
			return f, nil
		}
	}
	return format{}, fmt.Errorf("there is no output format %q", name)
}

// Verdict writes a verdict in one of the Formats.
func Verdict(w io.Writer, format string, v *analyze.Verdict, style Style) error {
	f, err := formatCalled(format)
	if err != nil {
		return err
	}
	return f.verdict(w, v, style)
}

// Diff writes the Comparison of a verdict in one of the Formats.
func Diff(w io.Writer, format string, v *analyze.Verdict, style Style) error {
	f, err := formatCalled(format)
	if err != nil {
		return err
	}
	if v.Comparison == nil {
		return errors.New("the verdict was not compared with a green run")
	}
	return f.diff(w, v, style)
}

// Triage writes a triage in one of the Formats.
func Triage(w io.Writer, format string, t *analyze.Triage, style Style) error {
	f, err := formatCalled(format)
	if err != nil {
		return err
	}
	return f.triage(w, t, style)
}
