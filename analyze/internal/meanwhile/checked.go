package meanwhile

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file writes the remark on a failed test, which says what was checked for the time when it ran, and what could
// not be.

// NothingFound starts the remark on a failed test that has neither a root nor a lead, although all the evidence was
// collected.
const NothingFound = "No fault, restart, warning or logged error is tied to it."

// remark returns the sentences that go with a failed test that has no root: what was checked, what is missing, or that
// its leads are not causes.
func (e examiner) remark(test Test) string {
	var sentences []string
	_, lostContact := e.Index.LostContact()
	switch missing := e.missingEvidence(test.Test); {
	case len(test.Roots) > 0:
		return ""
	case len(e.Roots()) > 0:
		return "Nothing ties it to a root, though one may be why it failed."
	case lostContact:
		sentences = append(sentences, "The API server stopped answering, which may be why it failed. What the cluster did after that is not known.")
	case len(test.Leads) > 0:
		sentences = append(sentences, "These happened while it ran. They are leads, not causes.")
	case missing != "":
		sentences = append(sentences, "Nothing that was read explains it, but the evidence lacks "+missing+".")
	default:
		sentences = append(sentences, NothingFound, "Checked: "+e.whatWasChecked(test.Test)+".")
	}
	if n := len(test.SetAside); n > 0 {
		sentences = append(sentences, "Set aside: "+texts.Counted(n, "thing")+" that a green run has too.")
	}
	if test.SpanIsAssumed && e.Index.ShowsPods() {
		sentences = append(sentences, "Its start is not known, so the last "+words.Span(suite.AssumedSpan)+" were searched.")
	}
	return strings.Join(sentences, " ")
}

func (e examiner) whatWasChecked(t *suite.Test) string {
	checked := "the objects, the events and the logs of " + texts.Counted(len(e.podsOf(t)), "pod")
	if len(t.Namespaces) > 0 {
		checked += " in " + words.Listed(t.Namespaces, 2)
	}
	return checked
}

// podsOf returns the Ready pods in a test's namespaces. If the test names no namespace, it returns all Ready pods
// except the cluster's infrastructure.
func (e examiner) podsOf(t *suite.Test) []*cluster.Pod {
	return list.Where(e.Index.Pods(), func(p *cluster.Pod) bool {
		isOwn := slices.Contains(t.Namespaces, p.Namespace) || len(t.Namespaces) == 0 && !p.IsInfrastructure()
		isReady := p.Living() && p.Ready()
		return isOwn && isReady && !p.Born().After(t.Span.End)
	})
}

// missingEvidence lists the evidence that is missing, and without which the verdict cannot say that nothing happened.
func (e examiner) missingEvidence(t *suite.Test) string {
	// By default the API server deletes an event after an hour. A recorder keeps events for the whole run.
	const eventLifetime = time.Hour
	ix := e.Index
	var missing []string
	if !e.wasRead(kinds.Pod, t) {
		missing = append(missing, "pods")
	}
	if haveExpired := ix.Evidence().Began.IsZero() && ix.Now().Sub(t.Span.Start) > eventLifetime; haveExpired || !e.wasRead(kinds.Event, t) {
		missing = append(missing, "events")
	}
	if ix.Tried(readname.Journal) {
		missing = append(missing, "a part of the recording")
	}
	unlogged, cut := 0, []string{}
	for _, p := range e.podsOf(t) {
		if len(ix.Logs(p)) == 0 {
			unlogged++
		} else if slices.ContainsFunc(p.Containers, func(c *cluster.Container) bool { return e.isCut(c, t) }) {
			cut = append(cut, p.Name)
		}
	}
	if unlogged > 0 {
		missing = append(missing, "the logs of "+texts.Counted(unlogged, "Ready pod"))
	}
	if len(cut) > 0 {
		missing = append(missing, "a part of what "+words.Listed(cut, 2)+" logged while it ran")
	}
	return words.Listed(missing, len(missing))
}

func (e examiner) wasRead(kind *kinds.Kind, t *suite.Test) bool {
	isUnread := func(namespace string) bool { return !e.Index.Complete(kind.Plural, namespace) }
	return e.Index.Collected(kind.Plural) && !slices.ContainsFunc(t.Namespaces, isUnread)
}

// isCut reports whether a container's logs may be truncated, so that errors from while the test ran could be missing.
// It is false if the container has no logs at all.
func (e examiner) isCut(c *cluster.Container, t *suite.Test) bool {
	logs := list.Where(e.Index.Logs(c.Pod), func(log *bundle.Log) bool { return log.Container == c.Name && !log.Previous })
	return len(logs) > 0 && !slices.ContainsFunc(logs, func(log *bundle.Log) bool {
		if log.Scan != nil {
			return log.Scan.ShowsEveryError(t.Span.Start, t.FailedAt.Add(-time.Second))
		}
		// A collector keeps the last lines of a log. Nothing is lost if the first kept line is older than the test, or
		// dates from the container's start. Every collector keeps at least fewLines lines, so a shorter log is
		// complete.
		first, _ := message.SplitTimestamp(log.Text)
		const fewLines = 100
		isShort := strings.Count(log.Text, "\n") < fewLines
		startsEarlyEnough := first.Before(t.Span.Start) || first.Sub(c.RunningSince()) < time.Second
		return isShort || !first.IsZero() && startsEarlyEnough
	})
}
