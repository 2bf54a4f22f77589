package analyze

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// pod is a pod, living or deleted. One known only from its events has an empty spec and status.
type pod struct {
	*object
	// uid is set only for a namesake.
	uid        types.UID
	spec       *corev1.PodSpec
	status     *corev1.PodStatus
	events     []*event
	containers []*container
	// successor is the pod that took this one's place, if it has ended.
	successor   *pod
	hasSiblings bool
}

// container joins a container's spec, status and events. Its name is empty if the input does not give it.
type container struct {
	pod         *pod
	name, image string
	init        bool
	spec        corev1.Container
	status      corev1.ContainerStatus
	events      []*event
}

var assignedTo = regexp.MustCompile(`^Successfully assigned \S+ to (\S+)`)

func (q *inquiry) indexPods() {
	byRef, records := map[Ref]*pod{}, map[Ref][]*bundle.Pod{}
	for _, captured := range q.Pods {
		ref := refOf("Pod", &captured.ObjectMeta)
		records[ref] = append(records[ref], captured)
		if o := q.see("Pod", &captured.ObjectMeta, captured.Origin); o != nil {
			byRef[o.ref] = &pod{object: o, spec: &captured.Spec, status: &captured.Status}
		}
	}
	for ref := range q.events {
		if ref.Kind == "Pod" && byRef[ref] == nil {
			byRef[ref] = &pod{object: q.object(ref), spec: &corev1.PodSpec{}, status: &corev1.PodStatus{}}
		}
	}
	for _, ref := range sortedRefs(byRef) {
		p := byRef[ref]
		p.events = q.eventsOf(ref)
		q.pods = append(append(q.pods, p), q.namesakes(p, records[ref])...)
	}
	for _, p := range q.pods {
		p.joinContainers()
		for _, c := range p.containers {
			q.now = latest(q.now, c.runningSince())
		}
	}
	q.logs = map[Ref][]*bundle.Log{}
	for _, log := range q.Logs {
		ref := Ref{Kind: "Pod", Namespace: log.Namespace, Name: log.Pod}
		q.logs[ref] = append(q.logs[ref], log)
	}
	for _, logs := range q.logs {
		slices.SortFunc(logs, func(a, b *bundle.Log) int {
			return cmp.Or(b.Origin.Seen.Compare(a.Origin.Seen), strings.Compare(a.Origin.Source, b.Origin.Source))
		})
	}
}

// namesakes returns the deleted pods that had a pod's name before it, as a StatefulSet's or a hook's do.
// Each is owned by the present one, and so shares its workload and release.
func (q *inquiry) namesakes(p *pod, records []*bundle.Pod) (earlier []*pod) {
	if p.meta == nil {
		return nil
	}
	withUID := func(uid types.UID) *pod {
		if i := slices.IndexFunc(earlier, func(e *pod) bool { return e.uid == uid }); i >= 0 {
			return earlier[i]
		}
		earlier = append(earlier, &pod{object: &object{ref: p.ref, owner: p.object}, uid: uid, spec: &corev1.PodSpec{}, status: &corev1.PodStatus{}})
		return earlier[len(earlier)-1]
	}
	for _, e := range q.events[p.ref] {
		if len(p.events) < len(q.events[p.ref]) && !slices.Contains(p.events, e) {
			namesake := withUID(e.InvolvedObject.UID)
			namesake.events = append(namesake.events, e)
			namesake.origin = bundle.Origin{Source: e.Origin.Source, Deleted: latest(namesake.origin.Deleted, e.last)}
		}
	}
	for _, record := range records {
		if record.Origin.Gone() && record.UID != p.meta.UID {
			namesake := withUID(record.UID)
			namesake.meta, namesake.origin, namesake.spec, namesake.status = &record.ObjectMeta, record.Origin, &record.Spec, &record.Status
		}
	}
	slices.SortFunc(earlier, func(a, b *pod) int { return cmp.Compare(a.uid, b.uid) })
	return earlier
}

func (p *pod) joinContainers() {
	named := func(name string) *container {
		for _, c := range p.containers {
			if c.name == name {
				return c
			}
		}
		c := &container{pod: p, name: name}
		p.containers = append(p.containers, c)
		return c
	}
	for i, spec := range slices.Concat(p.spec.InitContainers, p.spec.Containers) {
		c := named(spec.Name)
		c.spec, c.image, c.init = spec, spec.Image, i < len(p.spec.InitContainers)
	}
	for i, status := range slices.Concat(p.status.InitContainerStatuses, p.status.ContainerStatuses) {
		c := named(status.Name)
		c.status, c.image, c.init = status, cmp.Or(c.image, status.Image), i < len(p.status.InitContainerStatuses)
	}
	for _, e := range p.events {
		if c := p.containerFor(e, named); c != nil {
			c.events = append(c.events, e)
			c.init = c.init || strings.Contains(e.InvolvedObject.FieldPath, "initContainers")
			if c.image == "" {
				c.image = message.Image(e.Message)
			}
		}
	}
}

// containerFor finds the container that an event is about. Tables do not say, so the image decides,
// and failing that the container that is in trouble.
func (p *pod) containerFor(e *event, named func(string) *container) *container {
	switch e.Reason {
	case "Pulling", "Pulled", "Failed", "BackOff", "InspectFailed", "ErrImageNeverPull", "Created", "Started", "Killing", "Unhealthy":
	default:
		return nil
	}
	if e.InvolvedObject.FieldPath != "" && e.container != "" && (len(p.containers) != 1 || p.containers[0].name != "") {
		return named(e.container)
	}
	image := message.Image(e.Message)
	for _, matches := range []func(*container) bool{
		func(c *container) bool { return e.container != "" && c.name == e.container },
		func(c *container) bool { return image != "" && c.image == image },
		func(c *container) bool { return image == "" && !c.status.Ready || c.image == "" },
		func(*container) bool { return image == "" },
	} {
		if i := slices.IndexFunc(p.containers, matches); i >= 0 {
			return p.containers[i]
		}
	}
	p.containers = append(p.containers, &container{pod: p})
	return p.containers[len(p.containers)-1]
}

// living reports whether the pod's present state is known.
func (p *pod) living() bool { return p.meta != nil && !p.origin.Gone() }

func (p *pod) condition(kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range p.status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func (p *pod) ready() bool { return p.condition(corev1.PodReady).Status == corev1.ConditionTrue }

// fine reports whether the pod is Ready or has run to completion.
func (p *pod) fine() bool { return p.ready() || p.status.Phase == corev1.PodSucceeded }

// fineSince returns when a fine pod became so, or zero if that is not known.
func (p *pod) fineSince() time.Time { return p.condition(corev1.PodReady).LastTransitionTime.Time }

func (p *pod) node() string {
	for _, e := range p.events {
		if p.spec.NodeName == "" && e.Reason == "Scheduled" {
			if m := assignedTo.FindStringSubmatch(e.Message); m != nil {
				return m[1]
			}
		}
	}
	return p.spec.NodeName
}

// born returns the first moment at which the pod is known to have existed.
func (p *pod) born() time.Time {
	var born time.Time
	if p.meta != nil {
		born = p.meta.CreationTimestamp.Time
	}
	if p.status.StartTime != nil {
		born = earliest(born, p.status.StartTime.Time)
	}
	if len(p.events) > 0 {
		born = earliest(born, p.events[0].first)
	}
	return born
}

// lastHeard returns the last moment at which a deleted pod is known to have existed.
func (p *pod) lastHeard() time.Time {
	last := p.origin.Deleted
	for _, e := range p.events {
		last = latest(last, e.last)
	}
	return last
}

// progressAfter returns the first sign after t that the kubelet got to the pod's containers.
func (p *pod) progressAfter(t time.Time) (time.Time, bool) {
	var at time.Time
	found := false
	for _, c := range p.containers {
		for _, e := range c.events {
			if !e.last.Before(t) {
				at, found = earliest(at, latest(e.first, t)), true
			}
		}
		if c.hasRun() {
			at, found = earliest(at, latest(c.runningSince(), t)), true
		}
	}
	return at, found || p.fine()
}

func (p *pod) culprit() Culprit { return Culprit{Ref: p.ref, Node: p.node(), Guessed: p.guessed} }

func (c *container) culprit() Culprit {
	culprit := c.pod.culprit()
	culprit.Container, culprit.Image = c.name, c.image
	return culprit
}

// title names the container in a sentence.
func (c *container) title() string {
	kind := "container"
	if c.init && c.spec.RestartPolicy != nil {
		kind = "sidecar"
	} else if c.init {
		kind = "init container"
	}
	switch {
	case c.name != "":
		return kind + " " + c.name
	case c.init:
		return "an init container"
	}
	return "a container"
}

func (c *container) waiting() corev1.ContainerStateWaiting {
	if c.status.State.Waiting == nil {
		return corev1.ContainerStateWaiting{}
	}
	return *c.status.State.Waiting
}

func (c *container) runningSince() time.Time {
	if c.status.State.Running == nil {
		return time.Time{}
	}
	return c.status.State.Running.StartedAt.Time
}

func (c *container) hasRun() bool {
	return c.status.State.Running != nil || c.lastExit() != nil || c.status.RestartCount > 0
}

// lastExit returns how the container's latest finished instance ended, or nil.
func (c *container) lastExit() *corev1.ContainerStateTerminated {
	return cmp.Or(c.status.State.Terminated, c.status.LastTerminationState.Terminated)
}

// eventsLike returns the container's events with a reason whose message contains a text.
func (c *container) eventsLike(reason, text string) []*event {
	return filter(c.events, func(e *event) bool { return e.Reason == reason && strings.Contains(e.Message, text) })
}
