package workflow

import (
	"bytes"
	"fmt"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/report"
)

// writeVerdictFiles stores the verdict in the bundle, so that it can be read without inquest.
func writeVerdictFiles(w *store.Writer, verdict *analyze.Verdict) (err error) {
	defer recoverAs(&err)
	for _, file := range []struct{ name, format string }{{"verdict.txt", "text"}, {"verdict.json", "json"}, {"verdict.html", "html"}} {
		var out bytes.Buffer
		if err := report.Verdict(&out, file.format, verdict, report.Style{}); err != nil {
			return fmt.Errorf("rendering %s: %w", file.name, err)
		}
		if err := w.WriteReport(file.name, out.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
