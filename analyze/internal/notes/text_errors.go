package notes

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

// otherError is the code of a note about an error in pasted text that no root explains.
const otherError = "other-error"

// OfOtherErrors quotes the most informative errors in pasted text that no root quotes. The reader may see a connection
// that the analysis missed.
func OfOtherErrors(ix *cluster.Index, roots []cause.Note) (notes []cause.Note) {
	const mostQuoted, width = 2, 240
	var quoted []string
	for _, root := range roots {
		for _, citation := range root.Evidence {
			quoted = append(quoted, citation.Text)
		}
	}
	for _, err := range ix.Evidence().Errors {
		if len(roots) == 0 || len(notes) == mostQuoted {
			break
		}
		text := ix.Scrub(err.Text)
		if !isWorthANote(err) || slices.ContainsFunc(quoted, func(quote string) bool { return message.RepeatsError(quote, text) }) {
			continue
		}
		citation := cluster.Citation{Source: err.Origin.Source, Text: record.Shorten(text, width)}
		notes = append(notes, cause.Note{Code: otherError, Text: fmt.Sprintf("Line %d: %s", err.Origin.Line, citation.Text), Evidence: []cluster.Citation{citation}})
		quoted = append(quoted, text)
	}
	return notes
}

func isWorthANote(err bundle.TextError) bool {
	isProgramsOwn := err.Voice > bundle.InProse && err.Place != bundle.InJob
	if !isProgramsOwn || err.Retried {
		return false
	}
	return !message.IsSymptom(err.Text) && !wording.CrashLoop.In(err.Text)
}
