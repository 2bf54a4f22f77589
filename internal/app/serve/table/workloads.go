package table

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/store/codec"
)

var (
	readyReplicas = computed("Ready", func(r row) string {
		return fmt.Sprintf("%d/%d", r.Number("status.readyReplicas"), r.Number("spec.replicas"))
	})
	replicaCounts = []column{name, count("Desired", "spec.replicas"), count("Current", "status.replicas"), count("Ready", "status.readyReplicas"), age}
)

// templateColumns name the containers and images of the pod template under spec.
func templateColumns(spec string) []column {
	each := func(heading, path string) column {
		return wide(computed(heading, func(r row) string { return strings.Join(textsOf(r.Parts(spec+".template.spec.containers"), path), ",") }))
	}
	return []column{each("Containers", "name"), each("Images", "image")}
}

func selectorColumn(spec string) []column {
	return []column{wide(labelSelector("Selector", spec+".selector"))}
}

// labelSelector is a column for a selector with matchLabels and matchExpressions.
func labelSelector(heading, path string) column {
	return computed(heading, func(r row) string {
		var selector *metav1.LabelSelector
		if json.Unmarshal(codec.EncodeLine(r.Value(path)), &selector) != nil {
			return "<invalid>"
		}
		return metav1.FormatLabelSelector(selector)
	})
}

// labelSet is a column for a plain map of labels.
func labelSet(heading, path string) column {
	return computed(heading, func(r row) string {
		set := labels.Set{}
		for key, value := range r.Part(path) {
			set[key] = fmt.Sprint(value)
		}
		return labels.FormatLabels(set)
	})
}

func jobStatus(job row) string {
	isOver := job.Holds("Complete") || job.Holds("Failed")
	if job.Has("metadata.deletionTimestamp") && !isOver {
		return "Terminating"
	}
	for _, condition := range []string{"Complete", "Failed", "Suspended", "FailureTarget", "SuccessCriteriaMet"} {
		if job.Holds(condition) {
			return condition
		}
	}
	return "Running"
}

func jobCompletions(job row) string {
	done, parallelism := job.Number("status.succeeded"), job.Number("spec.parallelism")
	switch {
	case job.Has("spec.completions"):
		return fmt.Sprintf("%d/%d", done, job.Number("spec.completions"))
	case parallelism > 1:
		return fmt.Sprintf("%d/1 of %d", done, parallelism)
	}
	return fmt.Sprintf("%d/1", done)
}

func jobDuration(job row) string {
	start, end := job.Time("status.startTime"), job.Time("status.completionTime")
	switch {
	case start.IsZero():
		return ""
	case end.IsZero():
		return job.since(start)
	}
	return duration.HumanDuration(end.Sub(start))
}

func cronJobSuspended(cronJob row) string {
	switch {
	case !cronJob.Has("spec.suspend"):
		return unset
	case cronJob.IsTrue("spec.suspend"):
		return "True"
	}
	return "False"
}

func lastSchedule(cronJob row) string {
	if last := cronJob.Time("status.lastScheduleTime"); !last.IsZero() {
		return cronJob.since(last)
	}
	return none
}

func scaleTarget(autoscaler row) string {
	return autoscaler.Text("spec.scaleTargetRef.kind") + "/" + autoscaler.Text("spec.scaleTargetRef.name")
}

// autoscalerTargets returns kubectl's TARGETS cell, such as "cpu: 40%/80%".
func autoscalerTargets(autoscaler row) string {
	const mostTargets = 2
	if wanted := scalar(autoscaler.Object, "spec.targetCPUUtilizationPercentage"); wanted != "" { // version v1
		return "cpu: " + withUnit(scalar(autoscaler.Object, "status.currentCPUUtilizationPercentage"), "%") + "/" + wanted + "%"
	}
	var targets []string
	current := autoscaler.Parts("status.currentMetrics")
	for i, metric := range autoscaler.Parts("spec.metrics") {
		var measured view.Object
		if i < len(current) {
			measured = current[i]
		}
		targets = append(targets, metricTarget(metric, measured))
	}
	if len(targets) > mostTargets {
		return fmt.Sprintf("%s + %d more...", strings.Join(targets[:mostTargets], ", "), len(targets)-mostTargets)
	}
	return cmp.Or(strings.Join(targets, ", "), none)
}

// metricTarget formats the current and target values of one metric, as in "cpu: 12%/80%".
func metricTarget(metric, measured view.Object) string {
	for _, source := range []string{"resource", "containerResource", "pods", "object", "external"} {
		for _, measure := range []string{"averageValue", "averageUtilization", "value"} {
			wanted := scalar(metric, source+".target."+measure)
			if wanted == "" {
				continue
			}
			prefix, unit, suffix := "", "", ""
			if resource := metric.Text(source + ".name"); resource != "" {
				prefix = resource + ": "
			}
			if measure == "averageUtilization" {
				unit = "%"
			}
			if measure == "averageValue" && (source == "object" || source == "external") {
				suffix = " (avg)"
			}
			return prefix + withUnit(scalar(measured, source+".current."+measure), unit) + "/" + wanted + unit + suffix
		}
	}
	return "<unknown type>"
}

func withUnit(figure, unit string) string {
	if figure == "" {
		return unknown
	}
	return figure + unit
}
