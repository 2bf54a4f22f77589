// Package report renders verdicts. It decides nothing, and whatever a cluster wrote stays text in every format.
package report

import (
	"encoding/json"
	"io"

	"github.com/inquest/inquest/analyze"
)

var jsonFormat = format{
	name:    "json",
	verdict: func(w io.Writer, v *analyze.Verdict, _ Style) error { return JSON(w, v) },
	diff:    func(w io.Writer, v *analyze.Verdict, _ Style) error { return JSON(w, v.Comparison) },
	triage:  func(w io.Writer, t *analyze.Triage, _ Style) error { return JSON(w, t) },
}

// JSON writes a result as indented JSON.
func JSON(w io.Writer, result any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
