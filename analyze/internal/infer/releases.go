package infer

import (
	"slices"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

const isOnlyFailingRelease = "is the only one shown that is failing"

func readyCondition(release *bundle.HelmRelease) metav1.Condition {
	if ready := apimeta.FindStatusCondition(release.Status.Conditions, "Ready"); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}

// onlyFailingRelease returns the one named HelmRelease that is neither ready nor waiting for another, or nil.
func (t *text) onlyFailingRelease() *bundle.HelmRelease {
	failing := list.Where(t.releases, func(release *bundle.HelmRelease) bool {
		ready := readyCondition(release)
		return release.Name != bundle.Unnamed && ready.Status != metav1.ConditionTrue && ready.Reason != "DependencyNotReady"
	})
	if len(failing) != 1 {
		return nil
	}
	return failing[0]
}

// joinReleaseStatus attributes a Flux error or status that was pasted without a name to the most likely HelmRelease.
func (t *text) joinReleaseStatus() {
	at := slices.IndexFunc(t.releases, func(release *bundle.HelmRelease) bool { return release.Name == bundle.Unnamed })
	if at < 0 || len(t.releases[at].Status.Conditions) == 0 {
		return
	}
	quoted := t.releases[at]
	release, because := t.onlyFailingRelease(), isOnlyFailingRelease
	if isWholeStatus := len(quoted.Status.Conditions) > 1; isWholeStatus && len(t.releases) == 2 {
		release, because = t.releases[1-at], "is the only one shown"
	}
	if release == nil {
		t.nameAfterMention(quoted)
		return
	}
	t.fold(quoted, release, because)
}

// joinHelmNames finds the HelmRelease of a message that names only its Helm release.
func (t *text) joinHelmNames() {
	const because = "has the name of its Helm release"
	for _, quoted := range list.Where(t.releases, func(r *bundle.HelmRelease) bool { return hasHelmsName(r.Origin) }) {
		quoted.Origin.Subject = bundle.Ref{}
		if release := t.installerOf(quoted.Object().Ref(), quoted); release != nil {
			t.fold(quoted, release, because)
		}
	}
	installers := map[bundle.Ref]*bundle.HelmRelease{}
	for _, event := range t.events {
		about := &event.InvolvedObject
		ref := bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
		if hasHelmsName(event.Origin) && !hasNoOwner(event) {
			event.Origin.Subject, installers[ref] = bundle.Ref{}, t.installerOf(ref, nil)
		}
	}
	for _, event := range t.events {
		about := &event.InvolvedObject
		ref := bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
		if release := installers[ref]; release != nil && release.Object().Ref() != ref {
			about.Namespace, about.Name = release.Namespace, release.Name
			event.Origin.Guess = owner{release.Object().Ref(), because}.guess("event")
		}
	}
}

func hasHelmsName(origin bundle.Origin) bool {
	return bundle.Mention{Ref: origin.Subject}.IsHelmRelease()
}

// installerOf returns the one HelmRelease that can have installed a Helm release, or nil.
// With targetNamespace set, Flux calls the Helm release <namespace>-<name>.
func (t *text) installerOf(helm bundle.Ref, except *bundle.HelmRelease) *bundle.HelmRelease {
	for _, name := range []string{helm.Name, strings.TrimPrefix(helm.Name, helm.Namespace+"-")} {
		if found := list.Where(t.releases, func(r *bundle.HelmRelease) bool { return r != except && r.Name == name }); len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// fold merges a quoted status into the release that it is taken to be about.
func (t *text) fold(quoted, release *bundle.HelmRelease, because string) {
	// A release that the text shows further down is newer than the quoted status, and wins. The exception is one whose
	// message gives no cause, such as "install retries exhausted".
	if release.Origin.Line > quoted.Origin.Line && !saysNoMoreThanFailed(release) {
		return
	}
	if addStatus(release, quoted) {
		release.Origin.Guess = owner{release.Object().Ref(), because}.guess("status")
	}
	release.Origin.Line = max(release.Origin.Line, quoted.Origin.Line)
	t.releases = slices.DeleteFunc(t.releases, func(r *bundle.HelmRelease) bool { return r == quoted })
}

func saysNoMoreThanFailed(release *bundle.HelmRelease) bool {
	ready := readyCondition(release)
	return len(release.Status.Conditions) == 1 && ready.Status == metav1.ConditionFalse && message.SaysNothing(ready.Message)
}

// addStatus merges the quoted status into the release's, and reports whether that added anything.
func addStatus(release, quoted *bundle.HelmRelease) bool {
	if len(quoted.Status.Conditions) > 1 {
		release.Status = quoted.Status
		return true
	}
	condition := quoted.Status.Conditions[0]
	conditions := slices.Clone(release.Status.Conditions)
	known := apimeta.FindStatusCondition(conditions, condition.Type)
	if known != nil && known.Status == condition.Status && strings.HasPrefix(known.Message, strings.TrimSuffix(condition.Message, "...")) {
		return false
	}
	apimeta.RemoveStatusCondition(&conditions, condition.Type)
	release.Status.Conditions = append(conditions, condition)
	return true
}

// nameAfterMention names a quoted status after the HelmRelease that a command above it names, unless the text shows that one's own state.
func (t *text) nameAfterMention(quoted *bundle.HelmRelease) {
	for _, mention := range slices.Backward(t.mentions) {
		if mention.Ref.Kind != quoted.Object().Kind || mention.Origin.Line > quoted.Origin.Line {
			continue
		}
		isShown := slices.ContainsFunc(t.releases, func(r *bundle.HelmRelease) bool { return sameObject(r.Object().Ref(), mention.Ref) })
		if !isShown {
			quoted.Namespace, quoted.Name = mention.Ref.Namespace, mention.Ref.Name
			quoted.Origin.Guess = owner{mention.Ref, isNamedElsewhere}.guess("status")
		}
		return
	}
}
