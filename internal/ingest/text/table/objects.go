package table

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// record adds a row of a built-in kind to its object. It returns false if the object cannot hold all that the row shows.
func record(store Store, ref bundle.Ref, cells columns.Cells) (holdsAll bool) {
	switch kinds.Named(ref.Kind) {
	case kinds.Pod:
		fillPod(store.Pod(ref), cells, store)
	case kinds.Node:
		fillNode(store.Node(ref.Name), cells)
	case kinds.Service:
		fillService(store.Service(ref), cells, store)
	case kinds.Endpoints:
		slice := store.Endpoints(ref)
		if slice.Endpoints = nil; cells.Get("ENDPOINTS") != "" {
			slice.Endpoints = []discoveryv1.Endpoint{{Addresses: strings.Split(cells.Get("ENDPOINTS"), ",")}}
		}
	case kinds.Claim:
		store.Claim(ref).Status.Phase = corev1.PersistentVolumeClaimPhase(cells.Get("STATUS"))
	case kinds.Job:
		job := store.Workload(ref)
		succeeded, wanted := fraction(cells.Get("COMPLETIONS"))
		job.Status.Succeeded = succeeded
		setJobStatus(job, cells.Get("STATUS"), succeeded >= wanted)
		store.SetRoughAge(&job.CreationTimestamp, cells.Get("AGE"))
	default:
		return fillCounts(store.Workload(ref), cells)
	}
	return true
}

// fraction reads a cell such as 2/3.
func fraction(cell string) (part, whole int32) {
	_, after, _ := strings.Cut(cell, "/")
	return output.Count(cell), output.Count(after)
}

// fillCounts records a workload's replica counts.
// It returns false if UP-TO-DATE shows an unfinished rollout, which those counts do not capture.
func fillCounts(workload *bundle.Workload, cells columns.Cells) (isRolledOut bool) {
	ready, wanted := fraction(cells.Get("READY"))
	if desired := cells.Get("DESIRED"); desired != "" {
		wanted = output.Count(desired)
	}
	if workload.Kind == kinds.DaemonSet.Name {
		workload.Status.NumberReady, workload.Status.DesiredNumberScheduled = ready, wanted
	} else {
		workload.Status.ReadyReplicas, workload.Spec.Replicas = ready, &wanted
	}
	updated := cells.Get("UP-TO-DATE")
	return updated == "" || output.Count(updated) >= wanted
}

// setJobStatus turns a Job's STATUS column back into conditions. The column names the condition that is true, if there is one.
func setJobStatus(job *bundle.Workload, status string, done bool) {
	if done {
		status = "Complete"
	}
	switch {
	case status == "" || status == "Running":
		job.Status.Conditions = nil
	case !apimeta.IsStatusConditionTrue(job.Status.Conditions, status):
		job.Status.Conditions = []metav1.Condition{{Type: status, Status: metav1.ConditionTrue, Reason: status}}
	}
}

// fillNode records a node's row.
// If a description gave conditions that agree with the row, it keeps those, since they have reasons.
func fillNode(node *bundle.Node, cells columns.Cells) {
	state, cordon, _ := strings.Cut(cells.Get("STATUS"), ",")
	node.Spec.Unschedulable = cordon != ""
	agrees := func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && (c.Status == corev1.ConditionTrue) == (state == "Ready")
	}
	if slices.ContainsFunc(node.Status.Conditions, agrees) {
		return
	}
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionFalse}}
	if state == "Ready" {
		node.Status.Conditions[0].Status = corev1.ConditionTrue
	} else {
		node.Status.Conditions[0].Message = "kubectl lists it as " + state
	}
}

func fillService(service *bundle.Service, cells columns.Cells, store output.Store) {
	service.Spec.Type, service.Spec.ClusterIP = corev1.ServiceType(cells.Get("TYPE")), cells.Get("CLUSTER-IP")
	service.Status.LoadBalancer.Ingress = nil
	if address := cells.Get("EXTERNAL-IP"); address != "" && !strings.HasPrefix(address, "<") {
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: address}}
	}
	if selector := output.Selector(cells.Get("SELECTOR")); selector != nil {
		service.Spec.Selector = selector
	}
	store.SetAge(&service.CreationTimestamp, cells.Get("AGE"))
}
