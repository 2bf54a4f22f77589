package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/inquest/inquest/collect/internal/fetch"
)

// pods lists the node's pods and sums what they ask for.
func (d *description) pods(pods []*fetch.Pod, whole bool) {
	if !whole {
		d.row("Pods:", "not collected in full") // totals over some of them would mislead
		return
	}
	pods = slices.DeleteFunc(pods, (*fetch.Pod).Finished)
	d.row("Non-terminated Pods:", fmt.Sprintf("(%d in total)", len(pods)))
	d.header("Namespace", "Name", "CPU Requests", "CPU Limits", "Memory Requests", "Memory Limits", "Age")
	allRequests, allLimits := corev1.ResourceList{}, corev1.ResourceList{}
	for _, p := range pods {
		spec, options := withResources(p), resourcehelper.PodResourcesOptions{}
		requests, limits := resourcehelper.PodRequests(spec, options), resourcehelper.PodLimits(spec, options)
		d.indented(p.Metadata.Namespace, p.Metadata.Name,
			d.share(requests, corev1.ResourceCPU), d.share(limits, corev1.ResourceCPU),
			d.share(requests, corev1.ResourceMemory), d.share(limits, corev1.ResourceMemory), d.age(p.Metadata.CreationTimestamp.Time))
		addTo(allRequests, requests)
		addTo(allLimits, limits)
	}
	d.row("Allocated resources:")
	d.indented("(Total limits may be over 100 percent, i.e., overcommitted.)")
	d.header("Resource", "Requests", "Limits")
	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	devicesLast := func(a, b corev1.ResourceName) int {
		return cmp.Or(strings.Count(string(a), "/")-strings.Count(string(b), "/"), cmp.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(d.allocatable()), devicesLast) {
		if !slices.Contains(names, name) && name != corev1.ResourcePods {
			names = append(names, name)
		}
	}
	for _, name := range names {
		d.indented(string(name), d.share(allRequests, name), d.share(allLimits, name))
	}
}

func (d *description) allocatable() corev1.ResourceList {
	if len(d.node.Status.Allocatable) == 0 {
		return d.node.Status.Capacity
	}
	return d.node.Status.Allocatable
}

// share formats an amount with its percentage of the node's allocatable. An extended resource, such as nvidia.com/gpu,
// gets no percentage.
func (d *description) share(list corev1.ResourceList, name corev1.ResourceName) string {
	amount, whole := list[name], d.allocatable()[name]
	if strings.Contains(string(name), "/") {
		return amount.String()
	}
	percent := 0
	if !whole.IsZero() {
		percent = int(100 * amount.AsApproximateFloat64() / whole.AsApproximateFloat64())
	}
	return fmt.Sprintf("%s (%d%%)", amount.String(), percent)
}

func addTo(total, part corev1.ResourceList) {
	for name, amount := range part {
		sum := total[name]
		sum.Add(amount)
		total[name] = sum
	}
}

// withResources is as much of a pod as summing its requests and limits needs.
func withResources(p *fetch.Pod) *corev1.Pod {
	containers := func(slim []fetch.Container) (full []corev1.Container) {
		for _, c := range slim {
			full = append(full, corev1.Container{Name: c.Name, Resources: c.Resources, RestartPolicy: c.RestartPolicy})
		}
		return full
	}
	return &corev1.Pod{
		Spec: corev1.PodSpec{
			InitContainers: containers(p.Spec.InitContainers), Containers: containers(p.Spec.Containers),
			Resources: p.Spec.Resources, Overhead: p.Spec.Overhead,
		},
	}
}
