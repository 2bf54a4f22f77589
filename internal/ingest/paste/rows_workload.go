package paste

import (
	"strconv"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// workloadRows has the cells that follow each kind's name, as far as they tell its rows from those of other kinds.
var workloadRows = map[string]*lazy.Pattern{
	"Deployment":  workloadRow(`(?P<ready>\d+)/(?P<wanted>\d+)\s+(?P<updated>\d+)\s+\d+\s+` + agePattern),
	"StatefulSet": workloadRow(`(?P<ready>\d+)/(?P<wanted>\d+)\s+` + agePattern),
	"ReplicaSet":  workloadRow(`(?P<wanted>\d+)\s+\d+\s+(?P<ready>\d+)\s+` + agePattern),
	"DaemonSet":   workloadRow(`(?P<wanted>\d+)\s+\d+\s+(?P<ready>\d+)\s+(?P<updated>\d+)\s+\d+`),
	// STATUS is there since Kubernetes 1.30.
	"Job": workloadRow(`(?:(?P<status>[A-Z]\w+)\s+)?(?P<ready>\d+)/(?P<wanted>\d+)(?: of \d+)?\s+(?:` + agePattern + `\s+)?(?P<age>` + agePattern + `)`),
}

func workloadRow(cells string) *lazy.Pattern {
	return lazy.Regexp(`^(?P<names>(?:\S+\s+){1,2}?)` + cells + `(?:\s|$)`)
}

var workloadPrefix = lazy.Regexp(`^(?:\S+\s+)?((?:deployment|statefulset|replicaset|daemonset|job)s?(?:\.(?:apps|batch|extensions))?)/`)

// workloadKind settles the kind of a row: by its prefix, else by the columns, else by the command.
func (r *reader) workloadKind(text string) string {
	if m := submatchIfAny(workloadPrefix, text, "/"); m != nil {
		return kindOf(m[1])
	}
	t, asked := r.table, r.command.target.Kind
	switch {
	case len(t.columns) == 0:
		return asked
	case asked != "" && kinds.Named(asked) == nil:
		return "" // custom resources borrow these columns
	case t.has("COMPLETIONS"):
		return "Job"
	case t.has("DESIRED") && t.has("NODE"):
		return "DaemonSet"
	case t.has("UP-TO-DATE"):
		return "Deployment"
	case t.has("DESIRED"):
		return "ReplicaSet"
	case t.has("READY") && !t.has("STATUS"):
		return "StatefulSet"
	}
	return ""
}

func (r *reader) readWorkloadRow(text string) bool {
	kind := r.workloadKind(text)
	if workloadRows[kind] == nil {
		return false
	}
	row := groups(workloadRows[kind], text)
	ref, ok := r.rowRef(kind, strings.Fields(row["names"]))
	if !ok || ref.Kind != kind {
		return false
	}
	ready, _ := strconv.ParseInt(row["ready"], 10, 32)
	wanted, _ := strconv.ParseInt(row["wanted"], 10, 32)
	w := r.found.workload(ref, r.origin())
	if updated, err := strconv.ParseInt(row["updated"], 10, 32); err == nil && updated < wanted {
		r.leaveRow(r.table, r.lines[r.at]) // the counts below cannot say that its rollout has not ended
	}
	switch kind {
	case "DaemonSet":
		w.Status.NumberReady, w.Status.DesiredNumberScheduled = int32(ready), int32(wanted)
	case "Job":
		w.Status.Succeeded = int32(ready)
		setJobStatus(w, row["status"], ready >= wanted)
		r.setRoughAge(&w.CreationTimestamp, row["age"])
	default:
		w.Status.ReadyReplicas, w.Spec.Replicas = int32(ready), new(int32(wanted))
	}
	return true
}

// setJobStatus undoes the STATUS column, which names the condition that is true, if one is.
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

func hasCounts(w *bundle.Workload) bool {
	return w.Spec.Replicas != nil || w.Status.DesiredNumberScheduled > 0 || len(w.Status.Conditions) > 0
}
