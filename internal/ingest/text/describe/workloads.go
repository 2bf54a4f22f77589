package describe

import (
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var (
	desiredCount   = lazy.Regexp(`(\d+) desired`)
	availableCount = lazy.Regexp(`(\d+) available`)
)

// fillWorkload returns the secrets in the settings of the workload's containers.
func fillWorkload(workload *bundle.Workload, root *field) (secrets []string) {
	setMeta(&workload.ObjectMeta, root)
	template := root.child("Pod Template")
	if template.has("Labels") {
		workload.Spec.Template.Labels = template.child("Labels").pairs("=")
	}
	fillCounts(workload, root)
	if conditions := conditionRows(root); conditions != nil {
		workload.Status.Conditions = conditions
	}
	if root.has("Completed At") {
		workload.Status.Conditions = []metav1.Condition{{Type: string(batchv1.JobComplete), Status: metav1.ConditionTrue}}
	}
	return fillContainers(&bundle.Pod{}, template)
}

// fillCounts records how many pods a workload wants, and how many of them are ready.
func fillCounts(workload *bundle.Workload, root *field) {
	if workload.Kind == kinds.DaemonSet.Name {
		fillDaemonSetCounts(workload, root)
		return
	}
	desired := desiredCount.FindStringSubmatch(root.get("Replicas"))
	if desired == nil {
		return
	}
	wanted := output.Count(desired[1])
	if available := availableCount.FindStringSubmatch(root.get("Replicas")); available != nil {
		workload.Spec.Replicas, workload.Status.ReadyReplicas = &wanted, output.Count(available[1])
		return
	}
	// A StatefulSet or a ReplicaSet shows only how many pods are running, and those need not be ready.
	// So the count can show a shortfall, but never that there is none. A table's row is more exact.
	running := output.Count(root.get("Pods Status"))
	if hasRow := workload.Spec.Replicas != nil; root.has("Pods Status") && running < wanted && !hasRow {
		workload.Spec.Replicas, workload.Status.ReadyReplicas = &wanted, running
	}
}

func fillDaemonSetCounts(workload *bundle.Workload, root *field) {
	desired, available := root.get("Desired Number of Nodes Scheduled"), root.get("Number of Nodes Scheduled with Available Pods")
	if desired != "" && available != "" {
		workload.Status.DesiredNumberScheduled, workload.Status.NumberReady = output.Count(desired), output.Count(available)
	}
}
