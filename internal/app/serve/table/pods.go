package table

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/inquest/inquest/internal/app/serve/view"
)

// isSidecar reports whether an init container keeps running beside the others.
func isSidecar(pod row, name string) bool {
	return slices.ContainsFunc(pod.Parts("spec.initContainers"), func(container view.Object) bool {
		return container.Text("name") == name && container.Text("restartPolicy") == "Always"
	})
}

// initProgress returns the statuses of the init containers, up to and including the first that blocks the pod from
// starting. isHeldBack reports whether there is such a container.
func initProgress(pod row) (reached []view.Object, isHeldBack bool) {
	statuses := pod.Parts("status.initContainerStatuses")
	for i, status := range statuses {
		hasSucceeded := status.Has("state.terminated") && status.Number("state.terminated.exitCode") == 0
		if !hasSucceeded && (!isSidecar(pod, status.Text("name")) || !status.IsTrue("started")) {
			return statuses[:i+1], true
		}
	}
	return statuses, false
}

// isInitializing reports whether the pod is still waiting for an init container. A sidecar that fails after the other
// containers have started does not count.
func isInitializing(pod row) bool {
	_, isHeldBack := initProgress(pod)
	return isHeldBack && !pod.Holds("Initialized")
}

// sidecarsOf returns the statuses of the sidecars that initialization has reached.
func sidecarsOf(pod row) []view.Object {
	reached, _ := initProgress(pod)
	return slices.DeleteFunc(reached, func(status view.Object) bool { return !isSidecar(pod, status.Text("name")) })
}

func isServing(status view.Object) bool { return status.IsTrue("ready") && status.Has("state.running") }

func podReady(pod row) string {
	ready, total := 0, len(pod.Parts("spec.containers"))
	for _, container := range pod.Parts("spec.initContainers") {
		if isSidecar(pod, container.Text("name")) {
			total++
		}
	}
	for _, status := range slices.Concat(sidecarsOf(pod), pod.Parts("status.containerStatuses")) {
		if isServing(status) {
			ready++
		}
	}
	return fmt.Sprintf("%d/%d", ready, total)
}

// podRestarts returns kubectl's RESTARTS cell, such as "3 (5m ago)".
func podRestarts(pod row) string {
	counted, _ := initProgress(pod)
	if !isInitializing(pod) {
		counted = slices.Concat(sidecarsOf(pod), pod.Parts("status.containerStatuses"))
	}
	var restarts int64
	var last time.Time
	for _, status := range counted {
		restarts += status.Number("restartCount")
		if ended := status.Time("lastState.terminated.finishedAt"); ended.After(last) {
			last = ended
		}
	}
	if restarts == 0 || last.IsZero() {
		return fmt.Sprint(restarts)
	}
	return fmt.Sprintf("%d (%s ago)", restarts, pod.since(last))
}

// podStatus returns kubectl's STATUS cell, such as Running, Init:0/2 or CrashLoopBackOff.
func podStatus(pod row) string {
	phase := pod.Text("status.phase")
	switch isDeleting := pod.Has("metadata.deletionTimestamp"); {
	case isDeleting && pod.Text("status.reason") == "NodeLost":
		return "Unknown"
	case isDeleting && phase != "Succeeded" && phase != "Failed":
		return "Terminating"
	case isInitializing(pod):
		return initStatus(pod)
	case pod.Condition("PodScheduled").Text("reason") == "SchedulingGated":
		return "SchedulingGated"
	}
	return cmp.Or(containersStatus(pod), initStatus(pod), pod.Text("status.reason"), phase)
}

// initStatus returns a status such as "Init:1/2" or "Init:Error", or "" if no init container blocks the pod.
func initStatus(pod row) string {
	reached, isHeldBack := initProgress(pod)
	if !isHeldBack {
		return ""
	}
	if reason := stateReason(reached[len(reached)-1]); reason != "" && reason != "PodInitializing" {
		return "Init:" + reason
	}
	return fmt.Sprintf("Init:%d/%d", len(reached)-1, len(pod.Parts("spec.initContainers")))
}

// containersStatus returns the reason of the first container that is not running, or "" if all are.
func containersStatus(pod row) string {
	statuses := pod.Parts("status.containerStatuses")
	var first, failure string
	for _, status := range statuses {
		first = cmp.Or(first, stateReason(status))
		if status.Number("state.terminated.exitCode") != 0 {
			failure = cmp.Or(failure, stateReason(status))
		}
	}
	switch someServe := slices.ContainsFunc(statuses, isServing); {
	case first != "Completed":
		return first
	case someServe && pod.Holds("Ready"):
		return "Running"
	case failure != "":
		return failure
	case someServe:
		return "NotReady"
	}
	return first
}

// stateReason says why a container waits or has ended, and is "" for one that runs.
func stateReason(status view.Object) string {
	ended := status.Part("state.terminated")
	switch {
	case ended == nil:
		return status.Text("state.waiting.reason")
	case ended.Text("reason") != "":
		return ended.Text("reason")
	case ended.Number("signal") != 0:
		return fmt.Sprint("Signal:", ended.Number("signal"))
	}
	return fmt.Sprint("ExitCode:", ended.Number("exitCode"))
}

func readinessGates(pod row) string {
	gates, open := pod.Parts("spec.readinessGates"), 0
	if len(gates) == 0 {
		return none
	}
	for _, gate := range gates {
		if pod.Holds(gate.Text("conditionType")) {
			open++
		}
	}
	return fmt.Sprintf("%d/%d", open, len(gates))
}
