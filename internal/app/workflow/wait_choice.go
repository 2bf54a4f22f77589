package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Choice holds both meanings of ambiguous arguments until the cluster shows which is meant. "apps/web" may be
// TYPE/NAME or NAMESPACE/RELEASE, and "queue orders" may be TYPE NAME or the names of two releases.
type Choice struct {
	// AsKind reads the first word as a kind. AsReleases reads the arguments as releases, and its first target is the
	// one that contains that word.
	AsKind, AsReleases []Target
	// LooksLikeKind is set if the word is known as a kind without asking the cluster.
	LooksLikeKind bool
	// Refusal is set if the arguments cannot be waited for as releases. It is returned if the word turns out to be a
	// namespace and not a kind.
	Refusal error
}

// namespaceOf returns the target for the namespace that the choice's first word would be.
func (c Choice) namespaceOf() Target {
	return Target{Kind: kinds.Namespace.Plural, Name: c.AsKind[0].Kind}
}

// awaitedKinds returns the names that a mirror must look up for the request.
func (r WaitRequest) awaitedKinds() (names []string) {
	targets := slices.Clone(r.Targets)
	for _, choice := range r.Choices {
		targets = slices.Concat(targets, choice.AsKind, choice.AsReleases)
		if choice.Refusal != nil || r.Goal.Deleted {
			targets = append(targets, choice.namespaceOf())
		}
	}
	for _, target := range targets {
		if !slices.Contains(names, target.Kind) {
			names = append(names, target.Kind)
		}
	}
	return names
}

// refusal returns the error of an argument that can never match, once the cluster has shown that.
func (r WaitRequest) refusal(s clusterState) error {
	for _, choice := range r.Choices {
		if choice.Refusal != nil && s.read(choice.AsKind[0]).Outcome == bundle.NotServed && s.has(choice.namespaceOf()) {
			return choice.Refusal
		}
	}
	for _, target := range r.Targets {
		if detail := s.read(target).Detail; strings.Contains(detail, "field label not supported") {
			return fmt.Errorf("--field-selector does not fit %s: %s", target.noun(), detail)
		}
	}
	return nil
}

// found says which readings of a choice have matched an object at some time during the wait.
type found struct{ asKind, asRelease bool }

// meant returns the targets to wait for, with each Choice resolved from the cluster's state. problem says why the
// targets cannot be checked yet, if that is so.
func (w *waiter) meant(s clusterState) (targets []Target, problem string) {
	targets = s.placed(w.Targets)
	for i, choice := range w.Choices {
		choice.AsKind = s.placed(choice.AsKind)
		seen := &w.found[i]
		seen.asKind = seen.asKind || slices.ContainsFunc(choice.AsKind, s.has)
		seen.asRelease = seen.asRelease || choice.Refusal == nil && s.has(choice.AsReleases[0])
		targets = append(targets, w.choose(s, choice, *seen)...)
		if w.deleting && s.mayBeMisspelt(choice, *seen) {
			problem = choice.AsKind[0].Kind + " is not known as a kind, a namespace or a release; for a release, add --resource hr"
		}
	}
	if unread := s.unread(targets, w.deleting); unread != "" {
		return targets, unread
	}
	return targets, problem
}

// choose returns the reading that matches an object. If both do, a wait with --for takes TYPE/NAME as kubectl would,
// and any other wait takes both. A reading whose kind has not been listed yet is included too, so that the wait cannot
// pass too early.
func (w *waiter) choose(s clusterState, choice Choice, seen found) []Target {
	if choice.Refusal != nil || seen.asKind && w.Goal.isSet() {
		return choice.AsKind
	}
	kind, release := s.read(choice.AsKind[0]).Outcome, s.read(choice.AsReleases[0]).Outcome
	isNoKind := kind == bundle.NotServed || s.Listings[choice.AsKind[0].Kind].Unknown
	mayBeKind := seen.asKind || kind == bundle.Failed && !isNoKind
	mayBeRelease := seen.asRelease || release == bundle.Failed
	// While there is no object, the likelier reading comes first, because a progress line is about it.
	likelier, other := choice.AsKind, choice.AsReleases
	if kind != bundle.OK && !choice.LooksLikeKind {
		likelier, other = other, likelier
	}
	switch {
	case mayBeKind && mayBeRelease:
		return slices.Concat(likelier, other)
	case mayBeKind:
		return choice.AsKind
	case mayBeRelease, isNoKind && release == bundle.OK:
		return choice.AsReleases
	case kind == bundle.Forbidden:
		return choice.AsKind
	}
	return likelier
}

// mayBeMisspelt reports whether the first word matches no kind, namespace or release. Without this check, "deplyo/web
// --for delete" would pass at once, as a release that does not exist.
func (s clusterState) mayBeMisspelt(choice Choice, seen found) bool {
	kind := choice.AsKind[0]
	isNoKind := s.Listings[kind.Kind].Unknown || s.read(kind).Outcome == bundle.NotServed && !seen.asKind
	return isNoKind && !seen.asRelease && !s.has(choice.namespaceOf())
}
