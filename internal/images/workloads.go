package images

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/images/registry"
)

// This file finds the images that a cluster runs, and the platforms of the nodes that they can run on.

// placement is what a cluster adds to a mention.
type placement struct {
	// indirect marks a reference in an env value or argument, which runs in some other pod, on nodes unknown.
	indirect bool
	// nodes are the platforms on which the container runs or may be scheduled.
	nodes []registry.Platform
	// imageID is what a pod reports to be running.
	imageID string
	// pod is the container that reports it.
	pod PodContainer
}

// cluster holds the nodes and workloads of the evidence, and the images that they mention.
type cluster struct {
	nodes     []*bundle.Node
	workloads map[bundle.Ref]*bundle.Workload
	mentions  []Mention
}

// inCluster finds what runs now or will run: not old ReplicaSets, finished Jobs or pods on their way out.
func inCluster(evidence *bundle.Evidence) *cluster {
	c := &cluster{workloads: map[bundle.Ref]*bundle.Workload{}}
	c.nodes = slices.DeleteFunc(slices.Clone(evidence.Nodes), func(n *bundle.Node) bool { return n.Origin.Gone() || platformOf(n).Architecture == "" })
	for _, workload := range evidence.Workloads {
		c.workloads[bundle.Ref{Kind: workload.Kind, Namespace: workload.Namespace, Name: workload.Name}] = workload
	}
	for _, workload := range evidence.Workloads {
		if !workload.Origin.Gone() && workload.DeletionTimestamp == nil && !isRetired(workload) {
			c.add(c.topOwner(workload.Kind, workload), &workload.Spec.Template.Spec, "", nil)
		}
	}
	for _, pod := range evidence.Pods {
		hasEnded := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if !pod.Origin.Gone() && pod.DeletionTimestamp == nil && !hasEnded {
			c.add(c.topOwner("Pod", pod), &pod.Spec, pod.Name, slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses))
		}
	}
	return c
}

func isRetired(workload *bundle.Workload) bool {
	if workload.Kind == "ReplicaSet" {
		return workload.Spec.Replicas != nil && *workload.Spec.Replicas == 0
	}
	return workload.Kind == "Job" && slices.ContainsFunc(workload.Status.Conditions, func(c metav1.Condition) bool {
		return (c.Type == "Complete" || c.Type == "Failed") && c.Status == metav1.ConditionTrue
	})
}

// maxOwners is more than any real chain, and ends a circular one.
const maxOwners = 5

// topOwner follows an object's controllers up to the workload that a user would name, such as a pod's Deployment.
func (c *cluster) topOwner(kind string, object metav1.Object) Use {
	top := bundle.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
	for range maxOwners {
		owner := metav1.GetControllerOfNoCopy(object)
		if owner == nil || !slices.Contains(podKinds, owner.Kind) {
			break
		}
		top.Kind, top.Name = owner.Kind, owner.Name
		if c.workloads[top] == nil {
			break
		}
		object = c.workloads[top]
	}
	return Use{Kind: top.Kind, Namespace: top.Namespace, Name: top.Name}
}

// add records the images of a pod or a pod template: those of its containers, and those that its env and arguments
// name.
func (c *cluster) add(use Use, spec *corev1.PodSpec, pod string, statuses []corev1.ContainerStatus) {
	nodes := c.platformsFor(spec)
	indirect := func(field string, refs []string) {
		use.Field = field
		for _, ref := range refs {
			c.mentions = append(c.mentions, Mention{Ref: ref, Use: use, placement: placement{indirect: true}})
		}
	}
	for i, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		use.Field = "container " + container.Name
		if i < len(spec.InitContainers) {
			use.Field = "init " + use.Field
		}
		mention := Mention{container.Image, use, whyNotPulled(container.Image, string(container.ImagePullPolicy)), placement{nodes: nodes}}
		if at := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container.Name }); at >= 0 {
			mention.imageID = statuses[at].ImageID
			mention.pod = PodContainer{Namespace: use.Namespace, Pod: pod, Container: container.Name, Node: spec.NodeName}
		}
		// A table row or a fragment has containers without images.
		if strings.TrimSpace(container.Image) != "" {
			c.mentions = append(c.mentions, mention)
		}
		for _, variable := range container.Env {
			indirect("env "+variable.Name, referencesIn(variable.Name, variable.Value))
		}
		previous := ""
		for _, argument := range slices.Concat(container.Command, container.Args) {
			indirect(referencesInArgument(previous, argument))
			previous = argument
		}
	}
}

// platformsFor returns the platforms of the nodes that a pod could be scheduled to, going by node names, labels and
// taints.
func (c *cluster) platformsFor(spec *corev1.PodSpec) (platforms []registry.Platform) {
	affinity := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *spec})
	for _, node := range c.nodes {
		platform, fits := platformOf(node), spec.NodeName == node.Name
		if spec.NodeName == "" && !slices.Contains(platforms, platform) {
			fits, _ = affinity.Match(&node.Node)
			hasRightOS := spec.OS == nil || string(spec.OS.Name) == platform.OS
			fits = fits && hasRightOS && tolerates(spec, node)
		}
		if fits {
			platforms = append(platforms, platform)
		}
	}
	return platforms
}

// tolerates reports whether a pod tolerates a node's taints. It ignores the passing ones, such as
// node.kubernetes.io/not-ready.
func tolerates(spec *corev1.PodSpec, node *bundle.Node) bool {
	return !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		passing := strings.HasPrefix(taint.Key, "node.kubernetes.io/") && taint.Key != "node.kubernetes.io/os"
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !passing &&
			!slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, true) })
	})
}

func (c *cluster) platforms() (platforms []registry.Platform) {
	for _, node := range c.nodes {
		platforms = append(platforms, platformOf(node))
	}
	return registry.SortPlatforms(platforms)
}

func platformOf(node *bundle.Node) registry.Platform {
	return registry.Platform{
		OS:           cmp.Or(node.Status.NodeInfo.OperatingSystem, node.Labels[corev1.LabelOSStable], "linux"),
		Architecture: cmp.Or(node.Status.NodeInfo.Architecture, node.Labels[corev1.LabelArchStable]),
	}
}
