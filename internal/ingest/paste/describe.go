package paste

import (
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/text/describe"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// readDescription reads the output of kubectl describe, or a fragment of it, up to its events.
func (r *reader) readDescription(text string) int {
	if !describe.Starts(text) {
		return 0
	}
	r.closeTable()
	r.clocks.startBlock()
	description, taken := describe.Parse(following(r.lines[r.at:]))
	for _, line := range r.lines[r.at : r.at+taken] {
		if describe.ShowsBrokenRoute(line.Text) {
			r.addPassage(passage{lines: []Line{line}, place: bundle.InTable})
		}
	}
	switch ref := description.Ref(r.command.output()); {
	case ref.Name != "":
		r.subject = ref
		if description.Record(ref, store{r}) {
			r.found.sightings++
		}
	case ref.Kind == kinds.Pod.Name:
		r.subject = r.podOfFragment()
		description.FillPod(r.found.pod(r.subject, r.origin()), store{r})
	default:
		r.addStatus(description.Status(), bundle.Ref{})
	}
	return max(taken, 1)
}

// podOfFragment returns the pod that the description or the command above names, or else an unnamed one.
func (r *reader) podOfFragment() bundle.Ref {
	ref := r.subject
	if ref.Kind != kinds.Pod.Name {
		ref = r.command.target
	}
	if ref.Kind != kinds.Pod.Name || ref.Name == "" {
		return bundle.Ref{Kind: kinds.Pod.Name, Name: bundle.Unnamed}
	}
	return ref
}

// following is the text from the current line on.
type following []Line

func (lines following) Line(i int) (string, bool) {
	if i >= len(lines) {
		return "", false
	}
	return lines[i].Text, true
}

func (following) IsOther(line string) bool   { return isFence(line) || tables.EventIn(line) != nil }
func (following) IsCommand(line string) bool { return promptedCommand.MatchString(line) }
func (following) IsElision(line string) bool { return elision.MatchString(line) }
