package paste

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file reads the errors that kubectl and other clients print about one object. Their lines stay unread
// as well, so that they rule out healthy whatever becomes of the error.

// noteClientError looks for one in a line that no recogniser took.
func (r *reader) noteClientError(text string) {
	if message.IsApplied(text) {
		r.found.ClientErrors = nil // a later command got through
		return
	}
	inPodLog := r.command.log != nil && !strings.HasPrefix(text, "Error from server")
	if inPodLog || !message.MayHoldClientError(text) {
		return
	}
	whole, _ := r.paragraph()
	if failure, ok := message.ReadClientError(whole); ok {
		r.addClientError(failure)
	}
}

func (r *reader) addClientError(failure message.ClientError) {
	about := bundle.Ref{Kind: cmp.Or(r.kindSpelled(failure.Kind).Name, anyKind), Namespace: failure.Namespace, Name: cmp.Or(failure.Name, bundle.Unnamed)}
	if !failure.OfWebhook {
		about.Namespace = cmp.Or(about.Namespace, r.command.target.Namespace)
	}
	if kind := kinds.Named(about.Kind); failure.Waited && kind.Is(kinds.Workload) && kind != kinds.Pod {
		r.found.workload(about, r.origin()) // so that the pods and events below are known to be its own
	}
	// A wrapper prints an error again, in its summary or as a dump of the value.
	isRepeated := func(known bundle.ClientError) bool { return known.About == about }
	const mostKept = 100
	if len(r.found.ClientErrors) < mostKept && !slices.ContainsFunc(r.found.ClientErrors, isRepeated) {
		r.found.ClientErrors = append(r.found.ClientErrors, bundle.ClientError{
			About: about, Text: failure.Text, Waited: failure.Waited, Deleting: failure.Deleting, Origin: r.origin(),
		})
	}
}

var chainsawRow = lazy.Regexp(`\| \d\d:\d\d:\d\d \|`)

// readChainsawError takes an operation that failed, with the error and the diff below it.
func (r *reader) readChainsawError(text string) int {
	const longestError = 200
	if !strings.Contains(text, "| ERROR ") {
		return 0
	}
	var below []string
	for _, line := range r.lines[r.at+1 : min(len(r.lines), r.at+longestError)] {
		if chainsawRow.MatchString(line.Text) || isFence(line.Text) || message.FailsJob(line.Text) {
			break
		}
		below = append(below, strings.TrimSpace(line.Text))
	}
	failure, ok := message.ReadChainsawError(text, below)
	if !ok {
		return 0
	}
	r.closeTable()
	r.addClientError(failure)
	r.leaveUnread(r.lines[r.at : r.at+1+len(below)])
	return 1 + len(below)
}
