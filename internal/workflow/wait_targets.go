package workflow

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/kinds"
)

// Target is one object to wait for, or with no name all of a kind. With no namespace it matches in any.
type Target struct {
	// Kind is named as for kubectl get.
	Kind, Namespace, Name string
}

// ReleaseTarget returns the target for HelmReleases.
func ReleaseTarget(namespace, name string) Target {
	return Target{Kind: kinds.HelmRelease.Plural, Namespace: namespace, Name: name}
}

func (t Target) isAll() bool { return t.Name == "" }

func (t Target) isRelease() bool { return kinds.Spelled(t.Kind) == kinds.HelmRelease }

func (t Target) matches(o bundle.Object) bool {
	return (t.isAll() || t.Name == o.Name) && (t.Namespace == "" || t.Namespace == o.Namespace)
}

func (t Target) String() string {
	ref := bundle.Ref{Namespace: t.Namespace, Name: t.Name}.String()
	switch {
	case t.isRelease():
		return ref
	case t.Namespace == "":
		return t.Kind + "/" + ref
	}
	return t.Kind + " " + ref
}

// noun names several of the target's kind.
func (t Target) noun() string {
	if t.isRelease() {
		return "HelmReleases"
	}
	if row := kinds.Spelled(t.Kind); row != nil {
		return row.Plural
	}
	return t.Kind
}

// sight is the cluster at one moment of a wait.
type sight struct {
	evidence *bundle.Evidence
	// listings holds the objects of each target's kind.
	listings map[string]collect.Listing
}

func (s sight) find(target Target) []bundle.Object {
	return slices.DeleteFunc(slices.Clone(s.listings[target.Kind].Objects), func(o bundle.Object) bool { return !target.matches(o) })
}

func (s sight) has(target Target) bool { return len(s.find(target)) > 0 }

// unread says why the targets' lists cannot be trusted, or "" if they can.
func (s sight) unread(targets []Target) string {
	for _, target := range targets {
		switch read := s.listings[target.Kind].Read; read.Outcome {
		case bundle.OK:
		case bundle.NotServed:
			return "the cluster does not serve " + target.noun() + " yet"
		default:
			return "cannot read the " + target.noun() + ": " + cmp.Or(read.Detail, string(read.Outcome))
		}
	}
	return ""
}

// kinds returns the names that a mirror must look up for the request.
func (r WaitRequest) kinds() (names []string) {
	for _, target := range slices.Concat(r.Targets, r.AsReleases) {
		if !slices.Contains(names, target.Kind) {
			names = append(names, target.Kind)
		}
	}
	return names
}

// meant returns Targets or AsReleases, whichever the cluster shows that the user meant.
func (r WaitRequest) meant(s sight) []Target {
	if len(r.AsReleases) == 0 {
		return r.Targets
	}
	switch s.listings[kinds.HelmRelease.Plural].Read.Outcome {
	case bundle.NotServed, bundle.Forbidden:
		if s.unread(r.Targets) == "" {
			return r.Targets
		}
	case bundle.OK:
		if s.unread(r.Targets) == "" && !slices.ContainsFunc(r.Namesakes, s.has) {
			return r.Targets
		}
	}
	return r.AsReleases
}
