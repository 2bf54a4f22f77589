package paste

import (
	"slices"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// nameUnnamed settles the errors that were quoted without their object, once the whole text is known.
// A report tends to open with its error and show the object further down, which makes one failure and not two.
func (f *findings) nameUnnamed() {
	var releases, kustomizations []fluxRecord
	for _, record := range f.fluxRecords() {
		if _, is := record.Object.(*bundle.HelmRelease); is {
			releases = append(releases, record)
		} else if record.ref.Kind == "Kustomization" {
			kustomizations = append(kustomizations, record)
		}
	}
	if f.foldUnnamed(releases) {
		f.releases.forget("HelmRelease", unnamed)
	}
	if f.foldUnnamed(kustomizations) {
		f.resources.forget("Kustomization", unnamed)
	}
	f.nameHelmErrors()
}

// foldUnnamed reports whether the unnamed one among the records is told of by a named one, which may take its error.
func (f *findings) foldUnnamed(all []fluxRecord) bool {
	at := slices.IndexFunc(all, func(r fluxRecord) bool { return r.ref.Name == unnamed })
	if at < 0 {
		return false
	}
	stray := all[at]
	quoted := apimeta.FindStatusCondition(*stray.conditions, "Ready")
	if quoted == nil || troubleIn(*stray.conditions) != failing {
		return false
	}
	failed := slices.DeleteFunc(slices.Clone(all), func(r fluxRecord) bool { return r.ref.Name == unnamed || troubleIn(*r.conditions) != failing })
	for _, record := range failed {
		if slices.ContainsFunc(*record.conditions, func(c metav1.Condition) bool { return message.SameError(c.Message, quoted.Message) }) {
			return true
		}
	}
	if len(failed) == 1 && len(*failed[0].conditions) == 1 && message.SaysNothing((*failed[0].conditions)[0].Message) {
		*failed[0].conditions = *stray.conditions
		return true
	}
	if len(failed) > 0 && len(*stray.conditions) == 1 {
		return true // most likely another attempt of one of them
	}
	if slices.ContainsFunc(all, func(r fluxRecord) bool { return r.isReady() && f.lastSeen[r.Object] > f.lastSeen[stray.Object] }) {
		f.Reads = append(f.Reads, bundle.Read{What: bundle.ReadSnapshot, Outcome: bundle.CutOff, Detail: "an error names no object, and those shown after it have not failed"})
		return true
	}
	return slices.ContainsFunc(f.Events, func(e *bundle.Event) bool {
		about := refOf(e)
		return about.Kind == stray.ref.Kind && about.Name != "" && about.Name != unnamed && message.SameError(e.Message, quoted.Message)
	})
}

// nameHelmErrors gives Helm's errors to the only release that the text later shows as failed, or else installs.
func (f *findings) nameHelmErrors() {
	owners := map[bundle.Ref]bool{}
	for _, revision := range f.Revisions {
		if revision.Name != unnamed && isUnsuccessful(revision) {
			owners[releaseRef(revision)] = true
		}
	}
	if len(owners) == 0 && !slices.ContainsFunc(f.Revisions, func(r *bundle.Revision) bool { return r.Name != unnamed }) {
		owners = f.helmTargets
	}
	if len(owners) != 1 {
		return
	}
	for owner := range owners {
		for _, revision := range f.Revisions {
			if revision.Name == unnamed {
				revision.Name, revision.Namespace, revision.StorageNamespace = owner.Name, owner.Namespace, owner.Namespace
			}
		}
	}
}
