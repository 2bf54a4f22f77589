package snapshot

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fetch"
)

// logReason is why a log is wanted. Lower values are fetched first.
type logReason int

const (
	restarted logReason = iota
	deployerController
	unready
	jobRun
	readyAndTouched
	readyElsewhere
)

const (
	// cronJobRuns is how many finished pods of one CronJob have their logs taken.
	cronJobRuns = 3
	// fairShare is how many pods of one owner keep their place in the order. Its further pods come after those of other
	// owners.
	fairShare = 3
)

// wantedLog is one log to fetch.
type wantedLog struct {
	pod       *fetch.Pod
	container string
	previous  bool
	// orCurrent allows the current log as a fallback if the previous one is gone, because both are of the same
	// container instance.
	orCurrent bool
	reason    logReason
	// surplus marks a pod that is beyond its owner's fair share.
	surplus bool
}

func (w wantedLog) source() fetch.LogSource {
	return fetch.LogSource{Pod: w.pod, Container: w.container, Previous: w.previous, Optional: w.reason >= readyAndTouched}
}

// wantedLogs chooses the logs that can explain a failure, or show trouble in a run that passed, such as a restart.
func (x *index) wantedLogs() []wantedLog {
	newestFirst := slices.Clone(x.pods)
	slices.SortStableFunc(newestFirst, func(a, b *fetch.Pod) int {
		return b.Metadata.CreationTimestamp.Compare(a.Metadata.CreationTimestamp.Time)
	})
	var wanted []wantedLog
	taken, runs := map[bundle.Ref]int{}, map[cronJobOutcome]int{}
	for _, p := range newestFirst {
		kind, name := p.Owner()
		if cronJob := x.cronJobOf[p.Metadata.Namespace+"/"+name]; kind == "Job" && cronJob != "" && p.Finished() {
			outcome := cronJobOutcome{p.Metadata.Namespace, cronJob, p.Status.Phase}
			if runs[outcome]++; runs[outcome] > cronJobRuns {
				continue
			}
		}
		owner := bundle.Ref{Kind: kind, Namespace: p.Metadata.Namespace, Name: name}
		logs := logsOf(p)
		if len(logs) > 0 {
			taken[owner]++
		}
		for _, log := range logs {
			log.surplus = taken[owner] > fairShare
			wanted = append(wanted, log)
		}
	}
	return wanted
}

// cronJobOutcome is the key by which a CronJob's runs are counted. It includes the phase, so that successes do not push
// out a failure.
type cronJobOutcome struct {
	namespace, name string
	phase           corev1.PodPhase
}

// logsOf returns the logs that are worth reading for a pod: the previous one of each container that restarted, and the
// current ones that whyCurrentLog asks for.
func logsOf(p *fetch.Pod) (logs []wantedLog) {
	if p.Spec.NodeName == "" {
		return nil
	}
	for _, status := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if status.RestartCount > 0 || fetch.HasRun(status.LastState) {
			// While a container waits to restart, its current and previous logs are one and the same.
			logs = append(logs, wantedLog{pod: p, container: status.Name, previous: true, orCurrent: status.State.Waiting != nil})
		}
		if reason, ok := whyCurrentLog(p, status.Name); ok && fetch.HasRun(status.State) {
			logs = append(logs, wantedLog{pod: p, container: status.Name, reason: reason})
		}
	}
	return logs
}

func whyCurrentLog(p *fetch.Pod, container string) (logReason, bool) {
	kind, _ := p.Owner()
	switch {
	case fetch.IsController(p, container):
		return deployerController, true
	case !p.Ready() && p.Status.Phase != corev1.PodSucceeded:
		return unready, true
	default:
		return jobRun, kind == "Job"
	}
}

// orderLogs puts first the logs of the suspects, then the controllers', then those of the suspects'
// namespaces. The rest follow, with those on nodes that are down last, as they are likely to hang.
func (x *index) orderLogs(logs []wantedLog, suspects []bundle.Ref) {
	down := map[string]bool{}
	for _, node := range x.nodes {
		down[node.Name] = !nodeReady(node)
	}
	tiers := map[*fetch.Pod]int{}
	for _, log := range logs {
		tiers[log.pod] = tierOf(log.pod, suspects, down[log.pod.Spec.NodeName])
	}
	rank := func(log wantedLog) int {
		tier := tiers[log.pod]
		switch {
		case tier == tierNodeDown:
		case log.surplus && tier != tierSuspectPod:
			tier = tierSurplus
		case log.reason == deployerController:
			tier = min(tier, tierController)
		}
		return tier
	}
	slices.SortStableFunc(logs, func(a, b wantedLog) int { return cmp.Or(rank(a)-rank(b), int(a.reason-b.reason)) })
}

const (
	tierSuspectPod = iota
	tierSuspectWorkload
	tierController
	tierSuspectNamespace
	tierOther
	tierSurplus
	tierNodeDown
)

// tierOf ranks a pod by how close it is to the suspects, so that its logs are read in that order. A lower tier comes
// first.
func tierOf(p *fetch.Pod, suspects []bundle.Ref, nodeDown bool) int {
	tier := tierOther
	for _, suspect := range suspects {
		switch {
		case suspect.Namespace != p.Metadata.Namespace:
		case suspect.Name == p.Metadata.Name:
			return tierSuspectPod
		case strings.HasPrefix(p.Metadata.Name, suspect.Name+"-"):
			tier = tierSuspectWorkload
		default:
			tier = min(tier, tierSuspectNamespace)
		}
	}
	if nodeDown {
		return tierNodeDown
	}
	return tier
}
