package paste

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// refusedPod holds the name of the workload that made the pod.
var refusedPod = lazy.Regexp(`^Error creating: pods "([-a-z0-9.]+)-(?:[a-z0-9]{5})?" is forbidden`)

// placeStrayEvents finds an owner for the events of a pod that the text does not name.
func (f *findings) placeStrayEvents(origin bundle.Origin) {
	owner := sync.OnceValue(func() bundle.Ref { return f.likeliestPod(origin) })
	for _, event := range f.Events {
		about := &event.InvolvedObject
		if about.Kind == "Pod" && about.Name == "" {
			about.Namespace, about.Name = owner().Namespace, owner().Name
		}
		if m := refusedPod.FindStringSubmatch(event.Message); m != nil && about.Name == "" && about.Kind != "StatefulSet" {
			about.Name = m[1]
		}
		if about.Name == "" {
			ref := f.likeliestRelease(about.Kind)
			about.Namespace, about.Name = ref.Namespace, ref.Name
		}
		about.Namespace = cmp.Or(about.Namespace, f.pods.namespaceOf(about.Kind, about.Name),
			f.releases.namespaceOf(about.Kind, about.Name), f.resources.namespaceOf(about.Kind, about.Name))
		// The event may be what knows the namespace.
		switch ref := (bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}); {
		case len(f.pods.byName[ref.Kind+"/"+ref.Name]) == 1 && f.pods.namespaceOf(ref.Kind, ref.Name) == "":
			f.pod(ref, origin)
		case len(f.releases.byName[ref.Kind+"/"+ref.Name]) == 1 && f.releases.namespaceOf(ref.Kind, ref.Name) == "":
			f.release(ref, origin)
		}
	}
}

// addRefusedWorkloads records the workloads that only a refusal to create their pods tells of, as no pod leads to them.
// Where the text shows that workload or its pods, those say better whether the refusal still stands.
func (f *findings) addRefusedWorkloads(origin bundle.Origin) {
	var shown []string
	for o := range f.evidence().All() {
		if kinds.Named(o.Kind).Is(kinds.Workload) {
			shown = append(shown, o.Name)
		}
	}
	for _, event := range f.Events {
		about := event.InvolvedObject
		stem := kube.WithoutGeneratedSuffix(kinds.Named(about.Kind), about.Name)
		isOfIt := func(name string) bool { return strings.HasPrefix(name, stem) }
		if event.Reason == "FailedCreate" && kinds.Named(about.Kind).Is(kinds.Workload) && !slices.ContainsFunc(shown, isOfIt) {
			f.workload(bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}, origin)
		}
	}
}

func (f *findings) unreadyPods() []*bundle.Pod {
	return slices.DeleteFunc(slices.Clone(f.pods.all), func(pod *bundle.Pod) bool { return kube.PodIsFine(&pod.Status) })
}

// likeliestPod is the only unready pod that the text shows, or else a stand-in in the release that it speaks of.
func (f *findings) likeliestPod(origin bundle.Origin) bundle.Ref {
	unready := f.unreadyPods()
	if len(unready) == 1 {
		return bundle.Ref{Kind: "Pod", Namespace: unready[0].Namespace, Name: unready[0].Name}
	}
	if pod := f.mentioned["Pod"]; pod.Name != "" {
		return pod
	}
	release := f.helmTarget
	if len(f.Revisions) > 0 && release.Name == "" {
		release = releaseRef(f.Revisions[0])
	}
	ref := bundle.Ref{Kind: "Pod", Namespace: release.Namespace, Name: bundle.Unnamed}
	if release.Name != "" {
		f.pod(ref, origin).Origin.Subject = release
	} else if len(f.releases.all) == 1 {
		ref.Namespace = f.releases.all[0].Namespace
	} else if workload := cmp.Or(f.mentioned["Deployment"], f.mentioned["StatefulSet"], f.mentioned["DaemonSet"], f.mentioned["Job"]); workload.Name != "" {
		ref.Namespace = workload.Namespace
		f.pod(ref, origin).Origin.Subject = workload
	}
	return ref
}

// likeliestRelease is the only failing HelmRelease that the text shows, or else the object of a kind that it mentions.
func (f *findings) likeliestRelease(kind string) bundle.Ref {
	failing := slices.DeleteFunc(slices.Clone(f.releases.all), func(release *bundle.HelmRelease) bool {
		ready := apimeta.FindStatusCondition(release.Status.Conditions, "Ready")
		return ready != nil && (ready.Status == metav1.ConditionTrue || ready.Reason == "DependencyNotReady")
	})
	if kind == "HelmRelease" && len(failing) == 1 {
		return bundle.Ref{Kind: kind, Namespace: failing[0].Namespace, Name: failing[0].Name}
	}
	return cmp.Or(f.mentioned[kind], bundle.Ref{Kind: kind, Name: bundle.Unnamed})
}

// releaseOf returns the HelmRelease that installs a Helm release, whose name and namespace targetNamespace can change.
func (f *findings) releaseOf(helm message.Object) bundle.Ref {
	for _, name := range []string{helm.Name, strings.TrimPrefix(helm.Name, helm.Namespace+"-")} {
		if known := f.releases.byName["HelmRelease/"+name]; len(known) == 1 {
			return bundle.Ref{Kind: "HelmRelease", Namespace: known[0].Namespace, Name: name}
		}
	}
	return bundle.Ref{Kind: "HelmRelease", Namespace: helm.Namespace, Name: helm.Name}
}
