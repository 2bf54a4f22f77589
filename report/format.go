// Package report writes verdicts, comparisons and triages. It decides nothing. Text that came from a cluster is escaped
// in every format, so it cannot act as markup or as a command.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/annotations"
	"github.com/inquest/inquest/report/internal/dot"
	"github.com/inquest/inquest/report/internal/html"
	"github.com/inquest/inquest/report/internal/junit"
	"github.com/inquest/inquest/report/internal/markdown"
	"github.com/inquest/inquest/report/internal/phrase"
	"github.com/inquest/inquest/report/internal/text"
)

// Style is how text is laid out. The zero value is plain text, 100 columns wide.
type Style struct {
	Width int
	Color bool
	// Verbose lists every root, note and piece of evidence, uncut, instead of fitting one screen.
	Verbose bool
}

// A format renders each kind of result. A diff comes as the verdict that holds it, so that a page can show the roots too.
type format struct {
	name    string
	verdict func(io.Writer, *analyze.Verdict, Style) error
	diff    func(io.Writer, *analyze.Verdict, Style) error
	triage  func(io.Writer, *analyze.Triage, Style) error
}

var formats = []format{
	{"text", styled(text.Verdict), styled(text.Diff), styled(text.Triage)},
	{"json", asJSON[*analyze.Verdict], comparisonAsJSON, asJSON[*analyze.Triage]},
	{"markdown", unstyled(markdown.Verdict), unstyled(markdown.Diff), unstyled(markdown.Triage)},
	{"html", unstyled(html.Verdict), unstyled(html.Diff), unstyled(html.Triage)},
	{"junit", unstyled(junit.Verdict), unstyled(junit.Diff), unstyled(junit.Triage)},
	{"dot", unstyled(dot.Verdict), unstyled(dot.Diff), unstyled(dot.Triage)},
}

func styled[T any](write func(io.Writer, T, text.Layout) error) func(io.Writer, T, Style) error {
	return func(w io.Writer, result T, style Style) error { return write(w, tagged(result), text.Layout(style)) }
}

func unstyled[T any](write func(io.Writer, T) error) func(io.Writer, T, Style) error {
	return func(w io.Writer, result T, _ Style) error { return write(w, tagged(result)) }
}

// tagged appends the cluster to each object's name. JSON does not use it, since it has a field for the cluster.
func tagged[T any](result T) T {
	switch result := any(&result).(type) {
	case **analyze.Verdict:
		*result = phrase.TagVerdict(*result)
	case **analyze.Triage:
		*result = phrase.TagTriage(*result)
	}
	return result
}

func asJSON[T any](w io.Writer, result T, _ Style) error { return JSON(w, result) }

func comparisonAsJSON(w io.Writer, v *analyze.Verdict, _ Style) error { return JSON(w, v.Comparison) }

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

// JSON writes a result as indented JSON.
func JSON(w io.Writer, result any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// Tree writes each root with the releases that it blocks. If there is no root, it writes the dependencies of all releases.
// It starts with an empty line, as it follows the text verdict.
func Tree(w io.Writer, v *analyze.Verdict, style Style) error {
	return text.Tree(w, tagged(v), text.Layout(style))
}

// Timeline writes when each release was blocked and when it was working. Unless the style is verbose, a long list
// keeps the critical path, whatever failed, and the releases that came closest to their timeouts.
func Timeline(w io.Writer, v *analyze.Verdict, style Style) error {
	if len(v.Clusters) == 0 {
		return text.Timeline(w, v, text.Layout(style))
	}
	// Each cluster has its own start and its own critical path.
	for _, cluster := range v.Clusters {
		own := *v
		own.Releases = slices.DeleteFunc(slices.Clone(v.Releases), func(r analyze.Release) bool { return r.Cluster != cluster.Name })
		if len(own.Releases) == 0 {
			continue
		}
		if err := text.Timeline(w, &own, text.Layout(style)); err != nil {
			return err
		}
	}
	return nil
}

// Annotations writes GitHub workflow commands: an error for each root, or for roots that share their cause;
// a warning if the verdict is inconclusive; and nothing if it is healthy.
func Annotations(w io.Writer, v *analyze.Verdict) error {
	return annotations.Write(w, tagged(v))
}
