// Package report renders verdicts. It decides nothing, and whatever a cluster wrote stays text in every format.
package report

import (
	"encoding/json"
	"io"
)

// JSON writes a result as indented JSON.
func JSON(w io.Writer, result any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
