package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/list"
)

// Container joins a container's spec, status and events. Its name is empty if the input does not give it.
type Container struct {
	Pod         *Pod
	Name, Image string
	Init        bool
	// Spec and Status are empty if the input lacks them.
	Spec   *corev1.Container
	Status *corev1.ContainerStatus
	Events []*Event
}

var (
	noSpec   corev1.Container
	noStatus corev1.ContainerStatus
)

func (p *Pod) addContainer(name string) *Container {
	c := &Container{Pod: p, Name: name, Spec: &noSpec, Status: &noStatus}
	p.Containers = append(p.Containers, c)
	return c
}

func (p *Pod) container(name string) *Container {
	for _, c := range p.Containers {
		if c.Name == name {
			return c
		}
	}
	return p.addContainer(name)
}

var containerReasons = []string{
	"Pulling", "Pulled", "Failed", "BackOff", "InspectFailed", "ErrImageNeverPull", "Created", "Started", "Killing", "Unhealthy",
}

// joinContainers builds the pod's containers from its spec, its status and its events.
func (p *Pod) joinContainers() {
	p.joinSpecs(p.Spec.InitContainers, true)
	p.joinSpecs(p.Spec.Containers, false)
	p.joinStatuses(p.Status.InitContainerStatuses, true)
	p.joinStatuses(p.Status.ContainerStatuses, false)
	for _, e := range WithReason(p.Events, containerReasons...) {
		if p.isOfDebugContainer(e) {
			continue
		}
		c := p.containerFor(e)
		c.Events = append(c.Events, e)
		c.Init = c.Init || strings.Contains(e.InvolvedObject.FieldPath, "initContainers")
		if c.Image == "" {
			c.Image = e.image
		}
	}
}

func (p *Pod) joinSpecs(specs []corev1.Container, init bool) {
	for i := range specs {
		c := p.container(specs[i].Name)
		c.Spec, c.Image, c.Init = &specs[i], specs[i].Image, init
	}
}

func (p *Pod) joinStatuses(statuses []corev1.ContainerStatus, init bool) {
	for i := range statuses {
		c := p.container(statuses[i].Name)
		c.Status, c.Image, c.Init = &statuses[i], cmp.Or(c.Image, statuses[i].Image), init
	}
}

// isOfDebugContainer reports whether an event is about an ephemeral container, which does not affect the pod.
// kubectl describe does not name an event's container. There, an event counts if it names an image that none of the
// pod's containers uses, and all of those have started.
func (p *Pod) isOfDebugContainer(e *Event) bool {
	if path := e.InvolvedObject.FieldPath; path != "" {
		return strings.HasPrefix(path, "spec.ephemeralContainers")
	}
	image := e.image
	mayBeAbout := func(c *Container) bool { return c.Image == "" || c.Image == image || !c.HasRun() }
	return image != "" && len(p.Containers) > 0 && !slices.ContainsFunc(p.Containers, mayBeAbout)
}

// containerFor finds the container that an event is about. If the event names none, as in a kubectl table, it picks
// the container with the event's image, or else an unready one.
func (p *Pod) containerFor(e *Event) *Container {
	isRow := len(p.Containers) == 1 && p.Containers[0].Name == ""
	if e.InvolvedObject.FieldPath != "" && e.container != "" && !isRow {
		return p.container(e.container)
	}
	image := e.image
	for _, matches := range []func(*Container) bool{
		func(c *Container) bool { return e.container != "" && c.Name == e.container },
		func(c *Container) bool { return image != "" && c.Image == image },
		func(c *Container) bool { return image == "" && !c.Status.Ready || c.Image == "" },
		func(*Container) bool { return image == "" },
	} {
		if i := slices.IndexFunc(p.Containers, matches); i >= 0 {
			return p.Containers[i]
		}
	}
	return p.addContainer("")
}

// IsSidecar reports whether it is an init container that keeps running.
func (c *Container) IsSidecar() bool {
	return c.Init && c.Spec.RestartPolicy != nil && *c.Spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// Title names the container in a sentence.
func (c *Container) Title() string {
	switch {
	case c.Name == "" && c.Init:
		return "an init container"
	case c.Name == "":
		return "a container"
	case c.IsSidecar():
		return "sidecar " + c.Name
	case c.Init:
		return "init container " + c.Name
	}
	return "container " + c.Name
}

// Waiting returns why the container waits, or an empty state.
func (c *Container) Waiting() corev1.ContainerStateWaiting {
	if c.Status.State.Waiting == nil {
		return corev1.ContainerStateWaiting{}
	}
	return *c.Status.State.Waiting
}

// Running reports whether the container runs now.
func (c *Container) Running() bool { return c.Status.State.Running != nil }

// RunningSince returns when the running instance started, or zero.
func (c *Container) RunningSince() time.Time {
	if !c.Running() {
		return time.Time{}
	}
	return c.Status.State.Running.StartedAt.Time
}

// Restarts is how often the container has restarted.
func (c *Container) Restarts() int { return int(c.Status.RestartCount) }

// HasRun reports whether the container ever started.
func (c *Container) HasRun() bool { return c.Running() || c.LastExit() != nil || c.Restarts() > 0 }

// FirstStart returns when the container first ran, or zero if restarts have hidden that.
func (c *Container) FirstStart() time.Time {
	if started := WithReason(c.Events, "Started", "Created"); len(started) > 0 {
		return started[0].First
	}
	if c.Restarts() > 0 {
		return time.Time{}
	}
	if exit := c.LastExit(); exit != nil {
		return exit.StartedAt.Time
	}
	return c.RunningSince()
}

// EventsLike returns the container's events with a reason whose message contains a text.
func (c *Container) EventsLike(reason, text string) []*Event {
	return list.Where(c.Events, func(e *Event) bool { return e.Reason == reason && strings.Contains(e.Message, text) })
}
