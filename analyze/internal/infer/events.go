package infer

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

const failedCreate = "FailedCreate"

func hasNoOwner(event *bundle.Event) bool {
	return event.InvolvedObject.Name == "" || event.InvolvedObject.Name == bundle.Unnamed
}

// joinEvents finds an owner for each event and quoted error that the text gives none.
func (t *text) joinEvents() {
	pods := t.podCandidates()
	showsObjects := len(t.pods)+len(t.releases)+len(t.revisions)+len(t.workloads) > 0
	var kept []*bundle.Event
	for _, event := range t.events {
		if !hasNoOwner(event) {
			kept = append(kept, event)
			continue
		}
		c := cluesOf(event)
		if c.elsewhere && showsObjects {
			// The error is from another pod or time, so it explains none of the objects shown. It is kept as unread
			// text, which still rules out a healthy verdict.
			t.setAside = append(t.setAside, bundle.Passage{Text: texts.LastLine(event.Prose), Origin: event.Origin})
			continue
		}
		var o owner
		if kind := event.InvolvedObject.Kind; kind == kinds.Pod.Name {
			o = t.ownerOfPodError(pods, c, event.Origin.Subject)
		} else {
			o = t.ownerOfKind(kind)
		}
		about := &event.InvolvedObject
		about.Kind, about.Namespace, about.Name = o.Kind, o.Namespace, o.Name
		event.Origin.Guess = o.guess("error")
		kept = append(kept, event)
	}
	t.events = kept
}

// ownerOfKind picks the owner of a record that is known to be about some object of a kind other than Pod.
func (t *text) ownerOfKind(kind string) owner {
	if release := t.onlyFailingRelease(); release != nil && release.Object().Kind == kind {
		return owner{release.Object().Ref(), isOnlyFailingRelease}
	}
	if mentioned := t.lastMention(kind); mentioned.Name != "" {
		return owner{t.withNamespace(mentioned), isNamedElsewhere}
	}
	return owner{Ref: bundle.Ref{Kind: kind, Name: bundle.Unnamed}}
}

// withNamespace completes a reference from the release of that name, if the text shows one.
func (t *text) withNamespace(ref bundle.Ref) bundle.Ref {
	for _, release := range t.releases {
		if shown := release.Object().Ref(); sameObject(shown, ref) {
			return shown
		}
	}
	return ref
}

// addRefusedWorkloads adds the workloads that appear only in a FailedCreate event, since they have no pod that would lead to them.
// If the text shows the workload, its Deployment or its pods, their state says better whether the refusal still stands.
func (t *text) addRefusedWorkloads() {
	var shown []string
	for _, workload := range t.workloads {
		shown = append(shown, workload.Name)
	}
	for _, pod := range t.pods {
		shown = append(shown, pod.Name)
	}
	added := map[bundle.Ref]bool{}
	for _, event := range t.events {
		about := event.InvolvedObject
		ref, kind := bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}, kinds.Named(about.Kind)
		if event.Reason != failedCreate || !kind.Is(kinds.Workload) || added[ref] {
			continue
		}
		stem := kube.WithoutGeneratedSuffix(kind, about.Name)
		if slices.ContainsFunc(shown, func(name string) bool { return strings.HasPrefix(name, stem) }) {
			continue
		}
		workload := &bundle.Workload{Origin: t.origin()}
		workload.Kind, workload.Namespace, workload.Name = ref.Kind, ref.Namespace, ref.Name
		workload.Origin.Guess = event.Origin.Guess
		t.workloads, added[ref] = append(t.workloads, workload), true
	}
}
