// Package infer draws the conclusions that pasted text and job logs leave open, before the evidence is indexed.
//
// Importers record only what a text states, so an error or a fragment may have no owner. This phase joins such a
// record to the object that it is most likely about, and explains each join in the record's Origin.Guess.
// It also decides which wait ended a job.
package infer

import (
	"maps"
	"slices"

	"github.com/inquest/inquest/bundle"
)

// Resolve returns the evidence of one cluster with the conclusions added. It does not change its argument.
func Resolve(evidence *bundle.Evidence) *bundle.Evidence {
	resolved := *evidence
	resolved.Waiters = decideExits(evidence.Waiters)
	dropBareUsers(&resolved)
	texts := takeTexts(&resolved)
	for _, source := range slices.Sorted(maps.Keys(texts)) {
		t := texts[source]
		t.settleCompletedRows()
		t.linkCustomRows()
		t.joinPodFragments()
		t.joinHelmNames()
		t.joinReleaseStatus()
		t.joinUnnamedStatuses()
		t.joinHelmErrors()
		t.joinEvents()
		t.addRefusedWorkloads()
		t.joinErrors()
		t.returnTo(&resolved)
	}
	return &resolved
}

// text holds the records of one file. A record is only ever joined to an object of the same file.
type text struct {
	source string
	// besideObjects is set if any file shows an object whose state the rules judge, such as a pod, a node or a release.
	besideObjects bool
	// These are shallow copies. A step may set their fields, but must clone a slice before it changes an element.
	pods      []*bundle.Pod
	events    []*bundle.Event
	releases  []*bundle.HelmRelease
	revisions []*bundle.Revision
	workloads []*bundle.Workload
	resources []*bundle.Resource

	errors []bundle.TextError
	// clientErrors are the errors that may be a root, each with its object.
	clientErrors []bundle.ClientError

	mentions []bundle.Mention
	// setAside holds the errors that the text itself says are about something else.
	setAside []bundle.Passage
}

// takeTexts removes the records of each file that needs inference from the evidence, and returns copies of them by
// file.
func takeTexts(e *bundle.Evidence) map[string]*text {
	texts := map[string]*text{}
	e.Errors = slices.Concat(e.Errors, errorsOfUnnamedStatuses(e))
	judged := len(e.Pods) + len(e.Nodes) + len(e.Workloads) + len(e.HelmReleases) + len(e.Revisions)
	for _, source := range openSources(e) {
		texts[source] = &text{source: source, besideObjects: judged > 0}
	}
	if len(texts) == 0 {
		return nil
	}
	e.Pods = take(e.Pods, texts, func(p *bundle.Pod) string { return p.Origin.Source }, func(t *text) *[]*bundle.Pod { return &t.pods })
	e.Events = take(e.Events, texts, func(e *bundle.Event) string { return e.Origin.Source }, func(t *text) *[]*bundle.Event { return &t.events })
	e.HelmReleases = take(e.HelmReleases, texts,
		func(r *bundle.HelmRelease) string { return r.Origin.Source }, func(t *text) *[]*bundle.HelmRelease { return &t.releases })
	e.Revisions = take(e.Revisions, texts,
		func(r *bundle.Revision) string { return r.Origin.Source }, func(t *text) *[]*bundle.Revision { return &t.revisions })
	e.Workloads = take(e.Workloads, texts,
		func(w *bundle.Workload) string { return w.Origin.Source }, func(t *text) *[]*bundle.Workload { return &t.workloads })
	e.Resources = take(e.Resources, texts,
		func(r *bundle.Resource) string { return r.Origin.Source }, func(t *text) *[]*bundle.Resource { return &t.resources })
	for _, err := range e.Errors {
		texts[err.Origin.Source].errors = append(texts[err.Origin.Source].errors, err)
	}
	e.Errors, e.ClientErrors, e.Unread = nil, slices.Clip(e.ClientErrors), slices.Clip(e.Unread)
	for _, mention := range e.Mentions {
		if t := texts[mention.Origin.Source]; t != nil {
			t.mentions = append(t.mentions, mention)
		}
	}
	return texts
}

// openSources lists the files that have a record that needs inference, such as an error or an unnamed pod. A file may
// be listed more than once.
func openSources(e *bundle.Evidence) (sources []string) {
	for _, err := range e.Errors {
		sources = append(sources, err.Origin.Source)
	}
	for _, pod := range e.Pods {
		if pod.Row != nil || pod.Name == bundle.Unnamed {
			sources = append(sources, pod.Origin.Source)
		}
	}
	for _, event := range e.Events {
		isOpen := hasNoOwner(event) || hasHelmsName(event.Origin) || isComplaint(event)
		if event.Origin.Partial && isOpen {
			sources = append(sources, event.Origin.Source)
		}
	}
	for _, release := range e.HelmReleases {
		if release.Name == bundle.Unnamed || hasHelmsName(release.Origin) {
			sources = append(sources, release.Origin.Source)
		}
	}
	for _, resource := range e.Resources {
		if resource.RowOnly || resource.Name == bundle.Unnamed {
			sources = append(sources, resource.Origin.Source)
		}
	}
	for _, revision := range e.Revisions {
		if revision.Origin.Partial {
			sources = append(sources, revision.Origin.Source)
		}
	}
	return sources
}

// take gives each text a copy of its records, and returns the records of all other files in a new slice.
func take[T any](records []*T, texts map[string]*text, sourceOf func(*T) string, listIn func(*text) *[]*T) (others []*T) {
	for _, record := range records {
		t := texts[sourceOf(record)]
		if t == nil {
			others = append(others, record)
			continue
		}
		copies := listIn(t)
		*copies = append(*copies, new(*record))
	}
	return others
}

func (t *text) returnTo(e *bundle.Evidence) {
	e.Pods = append(e.Pods, t.pods...)
	e.Events = append(e.Events, t.events...)
	e.HelmReleases = append(e.HelmReleases, t.releases...)
	e.Revisions = append(e.Revisions, t.revisions...)
	e.Workloads = append(e.Workloads, t.workloads...)
	e.Resources = append(e.Resources, t.resources...)
	e.Unread = append(e.Unread, t.setAside...)
	e.Errors = append(e.Errors, t.errors...)
	e.ClientErrors = append(e.ClientErrors, t.clientErrors...)
}

// lastMention returns the last object of a kind that the text names, or the zero Ref.
func (t *text) lastMention(kind string) bundle.Ref {
	for _, mention := range slices.Backward(t.mentions) {
		if mention.Ref.Kind == kind {
			return mention.Ref
		}
	}
	return bundle.Ref{}
}

// origin is the origin of an object that no single line of the text shows.
func (t *text) origin() bundle.Origin { return bundle.Origin{Source: t.source, Partial: true} }

// owner is the object that a record is taken to be about.
type owner struct {
	bundle.Ref
	// because completes the sentence "it is taken to be about this object, which ...". It is empty if the record names the object.
	because string
}

// guess returns the sentence that explains in the verdict why this owner was chosen, or "" if it was no guess. what
// names the record, such as "error" or "status".
func (o owner) guess(what string) string {
	if o.because == "" {
		return ""
	}
	return "the text does not say what this " + what + " is about; it is taken to be about " + o.Kind + " " + o.String() + ", which " + o.because
}

// Reasons for choosing an owner that several steps share.
const (
	isNamedNearby    = "is named next to it"
	isNamedElsewhere = "is named elsewhere in the text"
)

// sameObject compares two references, of which either may lack its namespace.
func sameObject(a, b bundle.Ref) bool {
	sameNamespace := a.Namespace == b.Namespace || a.Namespace == "" || b.Namespace == ""
	return a.Kind == b.Kind && a.Name == b.Name && sameNamespace
}
