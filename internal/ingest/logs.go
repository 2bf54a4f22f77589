package ingest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/model/readname"
)

// notLogs are the messages that the kubelet, kubectl and collectors write in place of a log that they could not get.
var notLogs = []string{
	"unable to retrieve container logs for ", "failed to try resolving symlinks in path ", "failed to open log file ",
	"Error from server", "Request log error: ", "Create log request error: ", "failed to get log stream: ",
}

// addLog adds a container's log, or a gap if the text only says that it could not be read.
func addLog(evidence *bundle.Evidence, file archive.File, log bundle.Log) {
	log.Text, log.Origin = string(file.Data), bundle.Origin{Source: file.Path, Partial: file.Cut}
	if slices.ContainsFunc(notLogs, func(prefix string) bool { return strings.HasPrefix(log.Text, prefix) }) {
		addLogGap(evidence, log, bundle.Failed, log.Text)
	} else {
		evidence.Logs = append(evidence.Logs, &log)
	}
}

func addLogGap(evidence *bundle.Evidence, log bundle.Log, outcome bundle.Outcome, why string) {
	// A container that never ran, or never restarted, has no log to miss.
	if strings.Contains(why, "is waiting to start") || strings.Contains(why, "previous terminated container") ||
		strings.Contains(why, "does not have a host assigned") {
		return
	}
	read := bundle.Read{What: readname.Log, Namespace: log.Namespace, Name: log.Pod + "/" + log.Container, Outcome: outcome, Detail: firstLine(why)}
	if log.Previous {
		read.What = readname.PreviousLog
	}
	evidence.Reads = append(evidence.Reads, read)
}

// suffixedLog describes a log whose file name is the container's, with "-previous" for an earlier instance.
func suffixedLog(namespace, pod, name string) bundle.Log {
	container, previous := strings.CutSuffix(name, "-previous")
	return bundle.Log{Namespace: namespace, Pod: pod, Container: container, Previous: previous}
}

// settleSuffixes corrects suffixedLog for containers whose own name ends in "-previous".
func settleSuffixes(evidence *bundle.Evidence) {
	pods := podsByName(evidence)
	for _, log := range evidence.Logs {
		pod := pods[[2]string{log.Namespace, log.Pod}]
		if pod == nil || !log.Previous {
			continue
		}
		if !hasContainer(pod, log.Container) && hasContainer(pod, log.Container+"-previous") {
			log.Container, log.Previous = log.Container+"-previous", false
		}
	}
}

func hasContainer(pod *bundle.Pod, name string) bool {
	return slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool { return c.Name == name })
}

func podsByName(evidence *bundle.Evidence) map[[2]string]*bundle.Pod {
	pods := map[[2]string]*bundle.Pod{}
	for _, pod := range evidence.Pods {
		if key := [2]string{pod.Namespace, pod.Name}; pods[key] == nil || pods[key].Origin.Partial {
			pods[key] = pod
		}
	}
	return pods
}

// addMissingLogs adds the logs of those container instances that the evidence has no log of.
func addMissingLogs(evidence *bundle.Evidence, logs []*bundle.Log) {
	key := func(log *bundle.Log) bundle.Log {
		return bundle.Log{Namespace: log.Namespace, Pod: log.Pod, Container: log.Container, Previous: log.Previous}
	}
	held := map[bundle.Log]bool{}
	for _, log := range evidence.Logs {
		held[key(log)] = true
	}
	for _, log := range logs {
		if !held[key(log)] {
			held[key(log)], evidence.Logs = true, append(evidence.Logs, log)
		}
	}
}
