package paste

import (
	"cmp"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// refusedPod captures the name of the workload that tried to create the pod.
var refusedPod = lazy.Regexp(`^Error creating: pods "([-a-z0-9.]+)-(?:[a-z0-9]{5})?" is forbidden`)

// mention records that the current line names an object.
func (r *reader) mention(ref bundle.Ref) {
	r.found.Mentions = append(r.found.Mentions, bundle.Mention{Ref: ref, Origin: r.origin()})
}

// setHelmTarget records that the output which follows is about a release.
func (r *reader) setHelmTarget(release bundle.Ref) {
	r.found.helmTarget = release
	if release.Name != "" {
		r.mention(release)
	}
}

// completeEventNames shares a namespace between an event and its object, where the text gives it for only one of them.
// An event whose object the text does not name keeps an empty name.
func (f *findings) completeEventNames(origin bundle.Origin) {
	for _, event := range f.Events {
		about := &event.InvolvedObject
		if about.Name == "" && about.Kind != "StatefulSet" && about.Kind != "Pod" {
			if m := refusedPod.FindStringSubmatch(event.Message); m != nil {
				about.Name = m[1]
			}
		}
		about.Namespace = cmp.Or(about.Namespace, f.pods.namespaceOf(about.Kind, about.Name),
			f.releases.namespaceOf(about.Kind, about.Name), f.resources.namespaceOf(about.Kind, about.Name))
		switch ref := (bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}); {
		case f.pods.lacksNamespace(ref):
			f.pod(ref, origin)
		case f.releases.lacksNamespace(ref):
			f.release(ref, origin)
		}
	}
}

// lacksNamespace reports whether the text shows exactly one object of this name, and not its namespace.
func (r *registry[T]) lacksNamespace(ref bundle.Ref) bool {
	known := r.byName[ref.Kind+"/"+ref.Name]
	return len(known) == 1 && known[0].GetNamespace() == ""
}

// installerOf returns a reference to the HelmRelease behind a Helm release that a message names.
// The two names may differ, so the origin records that the name is the Helm release's.
func (r *reader) installerOf(helm message.Object) (bundle.Ref, bundle.Origin) {
	origin := r.origin()
	origin.Subject = bundle.Ref{Kind: kinds.PlainRelease.Name, Namespace: helm.Namespace, Name: helm.Name}
	return bundle.Ref{Kind: kinds.HelmRelease.Name, Namespace: helm.Namespace, Name: helm.Name}, origin
}
