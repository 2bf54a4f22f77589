package health

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

// errorDoubts returns doubts that quote the most informative errors in pasted text and job logs, since an error that
// was not understood rules out a healthy verdict. others holds the weak ones, which say only that something failed,
// and which are listed later.
func errorDoubts(r *trace.Result) (telling, others []Doubt) {
	const mostQuoted, headlineWidth, quoteWidth = 3, 150, 240
	ix := r.Index
	if ix.TestPassed() {
		return nil, nil
	}
	var quoted []string
	members, _ := r.Members()
	members = slices.DeleteFunc(slices.Clone(members), func(n *trace.Node) bool { return n.Name == bundle.Unnamed })
	outlines := outlinesOf(ix.Evidence())
	for _, err := range ix.Evidence().Errors {
		if len(telling)+len(others) == mostQuoted {
			break
		}
		isRemark := err.Voice == bundle.InProse && len(telling) > 0
		if isRemark || len(members) > 0 && !castsDoubt(err, outlines[err.Origin.Source]) {
			continue
		}
		text := ix.Scrub(err.Text)
		if slices.ContainsFunc(quoted, func(quote string) bool { return message.RepeatsError(quote, text) }) {
			continue
		}
		quoted = append(quoted, text)
		citation := cluster.Citation{Source: err.Origin.Source, Text: record.Abridge(text, quoteWidth)}
		headline := "the text has an error that leads to no root cause: " + record.Shorten(text, headlineWidth)
		shows := fmt.Sprintf(`Line %d was not understood: "%s"`, err.Origin.Line, citation.Text)
		d := doubt(cluster.Key{}, UnreadText, headline, shows, "add its object's status", citation)
		if isWeak := err.Voice == bundle.InProse || message.IsSymptom(text); isWeak && len(members)+len(ix.Evidence().Waiters) > 0 {
			others = append(others, d)
		} else {
			telling = append(telling, d)
		}
	}
	return telling, others
}

// castsDoubt reports whether an error is reason for doubt even though the objects shown are ready. Errors in prose,
// and in a job log that marks its own failures, are left to textDoubts.
func castsDoubt(err bundle.TextError, text outline) bool {
	isRetriedByPod := err.Place == bundle.InPodLog && strings.Contains(err.Text, "retry")
	isOfGreenJob := err.Place == bundle.InJob || text.passed
	return (err.Voice >= bundle.InWords || isKnownWarning(err)) && !isOfGreenJob && !isRetriedByPod
}

// isKnownWarning reports whether a program logged a known failure, such as a refused connection, as a warning that nothing resolves.
func isKnownWarning(err bundle.TextError) bool {
	if err.Voice != bundle.AsWarning || err.Place != bundle.Loose || err.Retried || err.Aside {
		return false
	}
	m, isKnown := wording.Classify(err.Text)
	return isKnown && !m.Routine
}

// weakTextDoubts returns the doubts about lines that may report a failure. If there are none, or an informative error
// has already been quoted, it returns the weak errors in others instead.
func weakTextDoubts(ix *cluster.Index, telling, others []Doubt) []Doubt {
	if len(telling) > 0 {
		return others
	}
	if unread := textDoubts(ix); len(unread) > 0 {
		return unread
	}
	return others
}
