package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file finds the stored logs that a kubelet would have served for a request.

// container names the logs of all runs of one container.
type container struct{ namespace, pod, name string }

func logsByContainer(logs []*bundle.Log) map[container][]*bundle.Log {
	found := map[container][]*bundle.Log{}
	for _, log := range logs {
		key := container{log.Namespace, log.Pod, log.Container}
		found[key] = append(found[key], log)
	}
	return found
}

// Log returns a container's log, scrubbed, and warnings of what it lacks.
func (c *Cluster) Log(namespace, name string, options corev1.PodLogOptions) (text string, warnings []string, err error) {
	pods := c.of(kinds.Pod)
	object := pods.find(namespace, name)
	if object == nil {
		return "", nil, pods.missing(namespace, name)
	}
	pod := pods.open(object)
	if options.Container, err = containerIn(pod, options.Container); err != nil {
		return "", nil, err
	}
	key := container{namespace, name, options.Container}
	runs := runsOf(pod, options.Container)
	logs := slices.DeleteFunc(slices.Clone(c.logs[key]), func(log *bundle.Log) bool { return !runs.shows(log, options.Previous, c.Time) })
	if logs = runs.withoutRunBefore(logs, options.Previous); len(logs) == 0 {
		if err := runs.whyNone(key, options.Previous); err != nil {
			return "", nil, err
		}
		if logs = lastEarlier(c.logs[key], runs.asked(options.Previous), pod.Time("metadata.creationTimestamp")); len(logs) == 0 {
			return "", nil, c.logNotCollected(key, options.Previous)
		}
		start := firstTime(logs[0]).UTC().Format(time.TimeOnly)
		warnings = append(warnings, "the log of that run of the container was not collected: this is of an earlier one, from "+start)
	}
	lines, areStamped := c.linesOf(logs)
	needsTimes := options.Timestamps || options.SinceTime != nil || options.SinceSeconds != nil
	if needsTimes && !areStamped {
		warnings = append(warnings, "the log was saved without timestamps, so each line counts as written at the time of the capture")
	}
	return c.render(lines, options), append(warnings, c.cutsIn(logs)...), nil
}

// containerIn checks the name of a container, or chooses the only one.
func containerIn(pod Object, name string) (string, error) {
	var names []string
	for _, list := range []string{"spec.containers", "spec.initContainers", "spec.ephemeralContainers"} {
		for _, container := range pod.Parts(list) {
			names = append(names, container.Text("name"))
		}
	}
	switch {
	case name == "" && len(pod.Parts("spec.containers")) == 1:
		return names[0], nil
	case name == "":
		return "", apierrors.NewBadRequest(fmt.Sprintf("a container name must be specified for pod %s, choose one of: %v", pod.Text("metadata.name"), names))
	case !slices.Contains(names, name):
		return "", apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", name, pod.Text("metadata.name")))
	}
	return name, nil
}

// run is the lifetime of one instance of a container. end is zero while it is running, and both times are zero if there
// is no such instance.
type run struct{ start, end time.Time }

func runIn(state Object) run {
	if ended := state.Part("terminated"); ended != nil {
		// A status rounds its times down to a second.
		return run{ended.Time("startedAt"), ended.Time("finishedAt").Add(time.Second)}
	}
	return run{start: state.Time("running.startedAt")}
}

// startSlack is how long before its recorded start a container may have logged.
const startSlack = 2 * time.Second

// distance returns how long before the run's start a time is, or 0 if it is within the run. isNear is false if the time
// is after the run's end, or more than startSlack before its start.
func (r run) distance(at time.Time) (distance time.Duration, isNear bool) {
	if r.start.IsZero() || !r.end.IsZero() && !at.Before(r.end) {
		return 0, false
	}
	distance = max(r.start.Sub(at), 0)
	return distance, distance <= startSlack
}

// runs are the two instances of a container whose logs a kubelet serves.
type runs struct {
	status            Object
	current, previous run
}

func runsOf(pod Object, name string) (r runs) {
	for _, list := range []string{"status.containerStatuses", "status.initContainerStatuses", "status.ephemeralContainerStatuses"} {
		for _, status := range pod.Parts(list) {
			if status.Text("name") == name {
				r = runs{status, runIn(status.Part("state")), runIn(status.Part("lastState"))}
			}
		}
	}
	return r
}

// isBetween reports whether the container is waiting to restart, as in CrashLoopBackOff. kubectl logs then shows its
// last run, with or without --previous.
func (r runs) isBetween() bool {
	return r.status.Has("state.waiting") && r.status.Has("lastState.terminated")
}

func (r runs) asked(previous bool) run {
	if previous || r.isBetween() {
		return r.previous
	}
	return r.current
}

// shows reports whether a stored log belongs to the requested run. If the log was saved at the same moment as the pod,
// its Previous flag decides. If a recorder saved it earlier, or --at has cut it short, the time of its first line
// decides.
func (r runs) shows(log *bundle.Log, previous bool, moment time.Time) bool {
	first := firstTime(log)
	saysSo := log.Previous == previous || r.isBetween()
	if log.Origin.Seen.IsZero() || log.Origin.Seen.Equal(moment) {
		return saysSo
	}
	if start := r.asked(previous).start; first.IsZero() { // it is empty
		return saysSo && !start.IsZero() && log.Origin.Seen.After(start)
	}
	toCurrent, mayBeCurrent := r.current.distance(first)
	toPrevious, mayBePrevious := r.previous.distance(first)
	if mayBeCurrent && mayBePrevious {
		// The container restarted within the second in which it ended.
		_, endsInTime := r.previous.distance(lastTime(log))
		mayBePrevious = endsInTime && (toPrevious < toCurrent || log.Previous)
		mayBeCurrent = !mayBePrevious
	}
	if previous || r.isBetween() {
		return mayBePrevious
	}
	return mayBeCurrent
}

// withoutRunBefore drops the log of an earlier run that crashed so shortly before the requested one that shows accepts
// both. Such a log ends before the requested run starts. It is dropped only if the requested run has a log of its own.
func (r runs) withoutRunBefore(logs []*bundle.Log, previous bool) []*bundle.Log {
	start := r.asked(previous).start
	hasOwnLog := slices.ContainsFunc(logs, func(log *bundle.Log) bool { return !firstTime(log).Before(start) })
	if !hasOwnLog || r.status.Number("restartCount") == 0 {
		return logs
	}
	return slices.DeleteFunc(logs, func(log *bundle.Log) bool {
		last := lastTime(log)
		return !last.IsZero() && last.Before(start)
	})
}

func firstTime(log *bundle.Log) time.Time {
	first, _ := message.SplitTimestamp(log.Text)
	return first
}

func lastTime(log *bundle.Log) time.Time {
	text := strings.TrimSuffix(log.Text, "\n")
	last, _ := message.SplitTimestamp(text[strings.LastIndexByte(text, '\n')+1:])
	return last
}

// whyNone returns the kubelet's own error if the run that was asked for never took place, and otherwise nil.
func (r runs) whyNone(key container, previous bool) error {
	switch {
	case r.status.Has("lastState.terminated"), r.status.Number("restartCount") > 0:
		return nil
	case previous:
		return apierrors.NewBadRequest(fmt.Sprintf("previous terminated container %q in pod %q not found", key.name, key.pod))
	case r.status == nil, r.status.Has("state.waiting"):
		reason := cmp.Or(r.status.Text("state.waiting.reason"), "the pod has no status for it")
		return apierrors.NewBadRequest(fmt.Sprintf("container %q in pod %q is waiting to start: %s", key.name, key.pod, reason))
	}
	return nil
}

// lastEarlier returns the latest log that starts after the pod's creation and before the requested run, if there is
// one. It is a fallback, since a recorder keeps only some runs of a crash loop.
func lastEarlier(logs []*bundle.Log, asked run, created time.Time) []*bundle.Log {
	logs = slices.DeleteFunc(slices.Clone(logs), func(log *bundle.Log) bool {
		first := firstTime(log)
		isEarlierRun := !first.IsZero() && !first.Before(created) && first.Before(asked.start)
		return asked.end.IsZero() || !isEarlierRun
	})
	slices.SortStableFunc(logs, func(a, b *bundle.Log) int { return firstTime(b).Compare(firstTime(a)) })
	return logs[:min(len(logs), 1)]
}

// readsOfLog returns the attempts to read a container's log.
func (c *Cluster) readsOfLog(key container, previous bool) (reads []bundle.Read) {
	what := readname.Log
	if previous {
		what = readname.PreviousLog
	}
	for _, read := range c.reads[what] {
		if read.Namespace == key.namespace && read.Name == key.pod+"/"+key.name {
			reads = append(reads, read)
		}
	}
	return reads
}

func (c *Cluster) logNotCollected(key container, previous bool) error {
	which, why := "log", ""
	if previous {
		which = "previous log"
	}
	for _, read := range c.readsOfLog(key, previous) {
		if !succeeded(read) {
			why = " (" + c.explain(read) + ")"
		}
	}
	return Refusal("the %s of container %q in pod %q was not collected%s", which, key.name, key.pod, why)
}

// cutsIn warns if the logs do not hold all that the container wrote.
func (c *Cluster) cutsIn(logs []*bundle.Log) (warnings []string) {
	for _, log := range logs {
		for _, read := range c.readsOfLog(container{log.Namespace, log.Pod, log.Container}, log.Previous) {
			if read.Detail != "" && read.Count > 0 {
				warnings = append(warnings, "the log was not collected in full: "+message.Inert(c.redactor.Text(read.Detail)))
			}
		}
		if log.Origin.Partial {
			warnings = append(warnings, "the log is too long, and only its first and last lines were read")
		}
		wasFollowedInPart := log.Scan != nil && (!log.Scan.From.IsZero() || log.Scan.Interrupted)
		if wasFollowedInPart && !log.Origin.Seen.Equal(c.Time) {
			warnings = append(warnings, "the log was not collected in full: the recorder read only a part of it")
		}
	}
	return slices.Compact(warnings)
}
