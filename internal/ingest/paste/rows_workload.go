package paste

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

// workloadRows has the cells that follow each kind's name, as far as they tell its rows from those of other kinds.
var workloadRows = map[string]*regexp.Regexp{
	"Deployment":  workloadRow(`(?P<ready>\d+)/(?P<wanted>\d+)\s+\d+\s+\d+\s+` + agePattern),
	"StatefulSet": workloadRow(`(?P<ready>\d+)/(?P<wanted>\d+)\s+` + agePattern),
	"ReplicaSet":  workloadRow(`(?P<wanted>\d+)\s+\d+\s+(?P<ready>\d+)\s+` + agePattern),
	"DaemonSet":   workloadRow(`(?P<wanted>\d+)\s+\d+\s+(?P<ready>\d+)\s+\d+\s+\d+`),
	// STATUS is there since Kubernetes 1.30.
	"Job": workloadRow(`(?:(?P<status>[A-Z]\w+)\s+)?(?P<ready>\d+)/(?P<wanted>\d+)(?: of \d+)?\s+(?:` + agePattern + `\s+)?(?P<age>` + agePattern + `)`),
}

func workloadRow(cells string) *regexp.Regexp {
	return regexp.MustCompile(`^(?P<names>(?:\S+\s+){1,2}?)` + cells + `(?:\s|$)`)
}

var workloadPrefix = regexp.MustCompile(`^(?:\S+\s+)?((?:deployment|statefulset|replicaset|daemonset|job)s?(?:\.(?:apps|batch|extensions))?)/`)

// workloadKind settles the kind of a row: by its prefix, else by the columns, else by the command.
func (r *reader) workloadKind(text string) string {
	if m := submatchIfAny(workloadPrefix, text, "/"); m != nil {
		return kindOf(m[1])
	}
	t, asked := r.table, r.command.target.Kind
	switch {
	case len(t.columns) == 0:
		return asked
	case asked != "" && asked != "Release" && kindsByAlias[strings.ToLower(asked)] == "":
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
	switch kind {
	case "DaemonSet":
		w.Status.NumberReady, w.Status.DesiredNumberScheduled = int32(ready), int32(wanted)
	case "Job":
		w.Status.Succeeded = int32(ready)
		setJobStatus(w, jobStatus(row, ref.Name, ready >= wanted))
	default:
		w.Status.ReadyReplicas, w.Spec.Replicas = int32(ready), new(int32(wanted))
	}
	return true
}

var scheduledJob = regexp.MustCompile(`-\d{8}$`)

// jobStatus leaves a failed Job merely unfinished if it is old or a CronJob's: those linger, and a row does not say whose they are.
func jobStatus(row map[string]string, name string, done bool) string {
	if done || row["status"] == "Complete" {
		return "Complete"
	}
	if _, recent := parseAge(row["age"]); !recent || scheduledJob.MatchString(name) {
		return "Running"
	}
	return cmp.Or(row["status"], "Running")
}

// setJobStatus undoes the STATUS column, which names the condition that is true, if one is.
func setJobStatus(job *bundle.Workload, status string) {
	switch {
	case status == "Running":
		job.Status.Conditions = nil
	case !hasCondition(job, status):
		job.Status.Conditions = []metav1.Condition{{Type: status, Status: metav1.ConditionTrue, Reason: status, Message: "the Job's status in a table"}}
	}
}

func hasCondition(w *bundle.Workload, kinds ...string) bool {
	for _, condition := range w.Status.Conditions {
		if condition.Status == metav1.ConditionTrue && slices.Contains(kinds, condition.Type) {
			return true
		}
	}
	return false
}

func hasCounts(w *bundle.Workload) bool {
	return w.Spec.Replicas != nil || w.Status.DesiredNumberScheduled > 0 || len(w.Status.Conditions) > 0
}

func workloadIsFine(w *bundle.Workload) bool {
	if w.Kind == "Job" {
		return hasCondition(w, "Complete", "SuccessCriteriaMet")
	}
	return w.Status.NumberReady >= w.Status.DesiredNumberScheduled && (w.Spec.Replicas == nil || w.Status.ReadyReplicas >= *w.Spec.Replicas)
}
