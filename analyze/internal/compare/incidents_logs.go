package compare

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file compares the errors in the logs of containers that did not crash.

func loggedKey(workload trace.StableName, container, namespace, quotation string) incidentKey {
	return incidentKey{logged, workload, container, message.Shape(kube.WithoutRun(namespace)(quotation))}
}

// runningLogs returns a pod's logs, without those of crashed containers, which addRestart reads.
func (s *side) runningLogs(p *cluster.Pod) []*bundle.Log {
	return slices.DeleteFunc(slices.Clone(s.Index.Logs(p)), func(log *bundle.Log) bool {
		return slices.ContainsFunc(p.Containers, func(c *cluster.Container) bool { return c.Restarts() > 0 && s.previousLog(c) == log })
	})
}

// addLoggedErrors adds the errors in the logs of a pod's running containers. Of errors that differ only in details, it
// takes the latest.
func (s *side) addLoggedErrors(workload trace.StableName, p *cluster.Pod) {
	for _, log := range s.runningLogs(p) {
		seen := map[string]bool{}
		// Read the newest errors first, so that an error counts as a start-up error only if it was never logged after
		// the pod was Ready.
		for _, e := range slices.Backward(s.Index.ErrorsInLog(log)) {
			shape := message.Shape(e.Text())
			if seen[shape] {
				continue
			}
			seen[shape] = true
			citation := e.Citation()
			i := newIncident(p.Top().Key, "Container "+log.Container+" logged: "+s.Index.Quote(e.Text()), citation)
			i.isOfRunningContainer, i.isOfStartUp = true, !e.Time.IsZero() && meanwhile.IsBeforeReady(p, e.Time)
			s.add(loggedKey(workload, log.Container, p.Namespace, citation.Text), i)
		}
	}
}

// hasLogOf reports whether a run has a log of a workload's container.
func (s *side) hasLogOf(workload trace.StableName, container string) bool {
	return slices.ContainsFunc(s.workloads[workload], func(p *cluster.Pod) bool {
		return slices.ContainsFunc(s.runningLogs(p), func(log *bundle.Log) bool { return log.Container == container })
	})
}

// compareLogCoverage lists the workloads whose logs a green run has, and this run does not.
func (c *comparison) compareLogCoverage(missed uncompared) {
	const sentence = "Logs not compared, since this run did not collect them"
	if !c.failure.hasLogs() {
		return // compareCoverage reports this
	}
	for workload, pods := range c.failure.workloads {
		isUnread := func(container *cluster.Container) bool {
			isInGreen := slices.ContainsFunc(c.passes, func(pass *side) bool { return pass.hasLogOf(workload, container.Name) })
			return container.Running() && isInGreen && !c.failure.hasLogOf(workload, container.Name)
		}
		if slices.ContainsFunc(pods[0].Containers, isUnread) {
			missed[sentence] = append(missed[sentence], pods[0].Top().Key)
		}
	}
	slices.SortFunc(missed[sentence], cluster.Key.Compare)
}

// mostErrorsOfAWorkload is how many of a workload's logged errors are reported as separate findings.
const mostErrorsOfAWorkload = 3

// withFewErrors keeps only the first few logged errors of each workload. It appends a count such as "(and 2 other
// errors)" to the last one that it keeps.
func withFewErrors(notes []cause.Note) (kept []cause.Note) {
	counts, last := map[cluster.Key]int{}, map[cluster.Key]int{}
	for _, note := range notes {
		if note.Code == logged {
			if counts[note.Key]++; counts[note.Key] > mostErrorsOfAWorkload {
				continue
			}
			last[note.Key] = len(kept)
		}
		kept = append(kept, note)
	}
	for key, count := range counts {
		if count > mostErrorsOfAWorkload {
			kept[last[key]].Text += " (and " + texts.Counted(count-mostErrorsOfAWorkload, "other error") + ")"
		}
	}
	return kept
}
