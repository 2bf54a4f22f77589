package meanwhile

import (
	"cmp"
	"iter"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file gathers the restarts, warning events and log errors of a run.
// Both the leads of a failed test and the comparison with green runs choose from these.

// The codes under which leads and comparisons report them.
const (
	CodeOOMKilled = "oom-killed"
	CodeRestarted = "restarted"
	CodeWarning   = "warning-event"
	CodeLogError  = "log-error"
)

// Restarts yields the containers that restarted, or that were killed for lack of memory.
func Restarts(ix *cluster.Index) iter.Seq[*cluster.Container] {
	return func(yield func(*cluster.Container) bool) {
		for _, p := range ix.Pods() {
			for _, c := range p.Containers {
				if (c.Restarts() > 0 || c.OOMKilled()) && !yield(c) {
					return
				}
			}
		}
	}
}

// Warning is an event of type Warning.
type Warning struct {
	*cluster.Event
	// Object is the involved object. If the evidence does not have it, only its key is set.
	Object *cluster.Object
	// Headline is the start of the event's message.
	Headline string
}

// Warnings yields the Warning events. It skips BackOff, which only repeats a restart or a failed pull.
func Warnings(ix *cluster.Index) iter.Seq[Warning] {
	return func(yield func(Warning) bool) {
		for _, key := range ix.WithEvents() {
			for _, e := range ix.AllEvents(key) {
				if e.Type != corev1.EventTypeWarning || e.Reason == "BackOff" {
					continue
				}
				if !yield(Warning{e, objectOrKey(ix, *e.About), message.Head(e.Message)}) {
					return
				}
			}
		}
	}
}

func objectOrKey(ix *cluster.Index, key cluster.Key) *cluster.Object {
	return cmp.Or(ix.Object(key), &cluster.Object{Key: key})
}

// CrashLines returns the few errors that best explain why the container that wrote a log ended.
func CrashLines(ix *cluster.Index, log *bundle.Log) (lines []message.Line) {
	for _, line := range ix.TellingLines(log) {
		if line.Severity >= message.Problem {
			lines = append(lines, line)
		}
	}
	return lines
}
