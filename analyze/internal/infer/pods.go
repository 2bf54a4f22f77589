package infer

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

const isOnlyUnreadyPod = "is the only pod shown that is not ready"

// podCandidates are the pods that an error with no owner may be about.
type podCandidates struct {
	byName  map[string][]*bundle.Pod
	unready []*bundle.Pod
	// mentioned is the last pod that the text names without showing it.
	mentioned bundle.Ref
	// unnamed is the owner of the errors that fit no named pod. It is set on first use.
	unnamed owner
}

func (t *text) podCandidates() *podCandidates {
	c := &podCandidates{byName: map[string][]*bundle.Pod{}, mentioned: t.lastMention(kinds.Pod.Name)}
	for _, pod := range t.pods {
		c.byName[pod.Name] = append(c.byName[pod.Name], pod)
		if pod.Name != bundle.Unnamed && !kube.PodIsFine(&pod.Status) {
			c.unready = append(c.unready, pod)
		}
	}
	return c
}

// find returns the one pod of the text that a reference can mean, or nil.
func (c *podCandidates) find(ref bundle.Ref) *bundle.Pod {
	found := list.Where(c.byName[ref.Name], func(pod *bundle.Pod) bool { return sameObject(pod.Object().Ref(), ref) })
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// likeliest returns the first of these that the clues do not rule out: the object that the text was speaking of,
// the only pod that is not ready, and the pod that the text names last.
func (c *podCandidates) likeliest(given clues, subject bundle.Ref) (owner, bool) {
	options := []owner{{subject, isNamedNearby}}
	if len(c.unready) == 1 {
		options = append(options, owner{c.unready[0].Object().Ref(), isOnlyUnreadyPod})
	}
	for _, option := range append(options, owner{c.mentioned, isNamedElsewhere}) {
		if option.Name == "" || option.Name == bundle.Unnamed {
			continue
		}
		pod := c.find(option.Ref)
		if pod == nil {
			return option, true
		}
		if !given.ruleOut(pod) {
			return owner{pod.Object().Ref(), option.because}, true
		}
	}
	return owner{}, false
}

// ownerOfPodError picks the pod for an error. An error that names a pod is that pod's, whatever else the text shows.
func (t *text) ownerOfPodError(pods *podCandidates, given clues, subject bundle.Ref) owner {
	if given.pod.Name != "" {
		if pod := pods.find(given.pod); pod != nil {
			return owner{Ref: pod.Object().Ref()}
		}
		return owner{Ref: given.pod}
	}
	if o, found := pods.likeliest(given, subject); found && !given.elsewhere {
		return o
	}
	if pods.unnamed.Name == "" {
		pods.unnamed = owner{Ref: t.placeUnnamedPod()}
	}
	return pods.unnamed
}

// placeUnnamedPod returns a placeholder for a pod that the text never names. If the text is about a release or a
// workload, the pod is taken to belong to it.
func (t *text) placeUnnamedPod() bundle.Ref {
	ref, parent := bundle.Ref{Kind: kinds.Pod.Name, Name: bundle.Unnamed}, t.lastHelmRelease()
	if parent.Name == "" && len(t.releases) == 1 {
		ref.Namespace = t.releases[0].Namespace
	} else if parent.Name == "" {
		parent = cmp.Or(t.lastMention(kinds.Deployment.Name), t.lastMention(kinds.StatefulSet.Name),
			t.lastMention(kinds.DaemonSet.Name), t.lastMention(kinds.Job.Name))
	}
	pod := t.unnamedPod()
	if pod == nil && parent.Name == "" {
		return ref
	}
	if pod == nil {
		pod = &bundle.Pod{Origin: t.origin()}
		pod.Name, t.pods = bundle.Unnamed, append(t.pods, pod)
	}
	pod.Namespace = cmp.Or(pod.Namespace, parent.Namespace, ref.Namespace)
	if parent.Name != "" {
		pod.Origin.Subject = parent
		pod.Origin.Guess = "the text does not name the pod; it is taken to belong to " + parent.Kind + " " + parent.String()
	}
	return pod.Object().Ref()
}

func (t *text) unnamedPod() *bundle.Pod {
	for _, pod := range t.pods {
		if pod.Name == bundle.Unnamed {
			return pod
		}
	}
	return nil
}

// joinPodFragments gives a piece of `kubectl describe pod` or of a pod's status, copied without the name, to its likeliest pod.
func (t *text) joinPodFragments() {
	fragment := t.unnamedPod()
	if fragment == nil {
		return
	}
	pods := t.podCandidates()
	isFragment := func(pod *bundle.Pod) bool { return pod == fragment }
	shownAbove := list.Where(pods.unready, func(pod *bundle.Pod) bool { return pod.Origin.Line < fragment.Origin.Line })
	if len(shownAbove) > 1 {
		// The fragment describes one of those pods, but nothing says which. Drop it, or it would count as one more
		// failing pod.
		t.pods = slices.DeleteFunc(t.pods, isFragment)
		return
	}
	var given clues
	for _, container := range fragment.Spec.Containers {
		given.images = append(given.images, container.Image)
	}
	o, found := pods.likeliest(given, bundle.Ref{})
	if !found {
		t.placeUnnamedPod()
		return
	}
	pod := pods.find(o.Ref)
	switch {
	case pod == nil:
		fragment.Namespace, fragment.Name, fragment.Origin.Guess = o.Namespace, o.Name, o.guess("container state")
	case !kube.PodIsFine(&pod.Status):
		addFragment(pod, fragment)
		pod.Origin.Line, pod.Origin.Guess = max(pod.Origin.Line, fragment.Origin.Line), o.guess("container state")
		t.pods = slices.DeleteFunc(t.pods, isFragment)
	}
}

// addFragment overwrites the parts of a pod that the fragment shows.
func addFragment(pod, fragment *bundle.Pod) {
	switch states := fragment.Status.ContainerStatuses; {
	case fragment.Status.Phase != "":
		pod.Status = fragment.Status
	case len(states) == 1 && states[0].Name == "":
		addContainerState(&pod.Status, states[0])
	default:
		pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses = fragment.Status.InitContainerStatuses, states
	}
	if len(fragment.Spec.InitContainers)+len(fragment.Spec.Containers) > 0 {
		pod.Spec.InitContainers, pod.Spec.Containers = fragment.Spec.InitContainers, fragment.Spec.Containers
	}
}

// addContainerState gives the state of a container with no name to the container that the pod's table row is about.
func addContainerState(status *corev1.PodStatus, shown corev1.ContainerStatus) {
	containers := &status.ContainerStatuses
	if len(*containers) == 0 && len(status.InitContainerStatuses) > 0 {
		containers = &status.InitContainerStatuses
	}
	if len(*containers) == 0 {
		*containers = []corev1.ContainerStatus{shown}
		return
	}
	*containers = slices.Clone(*containers)
	known := &(*containers)[0]
	// A fragment that shows only "Last State" has that as its State too. The table row's current state is then more
	// accurate.
	if shown.State != shown.LastTerminationState {
		known.State = cmp.Or(shown.State, known.State)
	}
	known.LastTerminationState = cmp.Or(shown.LastTerminationState, known.LastTerminationState)
	known.RestartCount = cmp.Or(shown.RestartCount, known.RestartCount)
	known.Ready = known.Ready || shown.Ready
}

// dropBareUsers removes the pods that only a claim's "Used By" names, if the evidence has nothing else that they could lead to.
// The claim is then the root, and not a pod of which nothing is known.
func dropBareUsers(e *bundle.Evidence) {
	isShown := func(pod *bundle.Pod) bool {
		isAboutIt := func(event *bundle.Event) bool { return event.InvolvedObject.Name == pod.Name }
		return pod.Origin.Subject.Kind != kinds.Claim.Name || pod.Status.Phase != "" || slices.ContainsFunc(e.Events, isAboutIt)
	}
	deployed := len(e.Workloads) + len(e.HelmReleases) + len(e.Revisions)
	if deployed == 0 && !slices.ContainsFunc(e.Pods, isShown) && slices.ContainsFunc(e.Events, isComplaint) {
		e.Pods = nil
	}
}
