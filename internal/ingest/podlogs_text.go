package ingest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads what the text of a log says about itself.

var (
	// otherOutput matches the start of what kubectl get and describe print.
	otherOutput = lazy.Regexp(`\A\s*(?:Name: +\S+\s+Namespace: |apiVersion: |(?:NAME|NAMESPACE|LAST SEEN|POD) {2,}[A-Z]|\{\s*"(?:apiVersion|metadata)":)`)
	// defaultedContainer is what kubectl logs says when it chooses among several.
	defaultedContainer = lazy.Regexp(`\ADefaulted container "([^"]+)" out of: `)
	// linePrefix is what kubectl logs --prefix puts before each line.
	linePrefix = lazy.Regexp(`\A\[pod/([^/\]]+)/([^/\]]+)\] `)
	criLine    = lazy.Regexp(`\A\S+ std(?:out|err) [FP]\b`)
)

// headOf returns as much of a file as it takes to tell its form.
func headOf(file archive.File) []byte { return file.Data[:min(len(file.Data), 600)] }

// mayBePodLog reports whether a file is worth comparing with the names of pods.
func mayBePodLog(file archive.File) bool {
	isNamedSo := strings.Contains(strings.ToLower(file.Path), "log") || strings.HasSuffix(file.Path, ".out")
	if !isNamedSo || hasObjectExtension(file.Path) {
		return false
	}
	return file.Err == nil && !file.IsLong() && !otherOutput.Match(headOf(file))
}

// byContainer splits a pod's log file into one log for each container.
// It returns none if it cannot tell which container wrote the file.
func byContainer(name logName, file archive.File) (logs []podLog) {
	add := func(container string, text []byte) {
		name.container, file.Data = container, text
		logs = append(logs, podLog{name, file})
	}
	defaulted := defaultedContainer.FindSubmatch(headOf(file))
	switch {
	case linePrefix.Match(headOf(file)):
		texts := splitByPrefix(file.Data, name.pod.Name)
		for _, container := range slices.Sorted(maps.Keys(texts)) {
			add(container, texts[container])
		}
	case defaulted != nil:
		// Replace kubectl's "Defaulted container" line with an empty one, so that line numbers do not shift.
		add(string(defaulted[1]), file.Data[max(0, bytes.IndexByte(file.Data, '\n')):])
	case name.container != "", len(containerNames(name.pod)) == 0:
		add(name.container, file.Data)
	default:
		if writers := possibleWriters(name); len(writers) == 1 {
			add(writers[0], file.Data)
		}
	}
	return logs
}

// possibleWriters returns the containers that could have written the end of a log whose path names no container.
// Finished init containers are ruled out, because kubectl logs --all-containers prints their logs first.
func possibleWriters(name logName) []string {
	containers := containerNames(name.pod)
	if len(containers) == 1 {
		return containers
	}
	return slices.DeleteFunc(containers, func(container string) bool {
		status := statusOf(name.pod, container)
		if name.previous {
			return status.RestartCount == 0
		}
		hasNotRun := status.State.Waiting != nil && status.LastTerminationState.Terminated == nil
		isInit := slices.ContainsFunc(name.pod.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == container })
		hasSucceeded := status.State.Terminated != nil && status.State.Terminated.ExitCode == 0
		return hasNotRun || isInit && hasSucceeded
	})
}

func splitByPrefix(data []byte, pod string) map[string][]byte {
	texts := map[string][]byte{}
	for line := range bytes.Lines(data) {
		if m := linePrefix.FindSubmatch(line); m != nil && string(m[1]) == pod {
			texts[string(m[2])] = append(texts[string(m[2])], line[len(m[0]):]...)
		}
	}
	return texts
}

// fromRuntime turns a file from a node's disk into what kubectl logs --timestamps prints. It returns any other as it is.
func fromRuntime(file archive.File) []byte {
	switch head := headOf(file); {
	case criLine.Match(head):
		return fromCRI(file.Data)
	case bytes.HasPrefix(head, []byte(`{"log":"`)):
		return fromDocker(file.Data)
	}
	return file.Data
}

// fromDocker reads the lines of Docker's json-file driver.
func fromDocker(data []byte) (text []byte) {
	for line := range bytes.Lines(data) {
		var entry struct{ Log, Stream, Time string }
		switch {
		case json.Unmarshal(line, &entry) != nil || entry.Stream == "":
			text = append(text, line...)
		case len(text) > 0 && text[len(text)-1] != '\n':
			text = append(text, entry.Log...)
		default:
			text = append(text, entry.Time+" "+entry.Log...)
		}
	}
	return text
}

// fromCRI reads lines of "<time> <stream> <F|P> <text>", and joins the partial ones.
func fromCRI(data []byte) []byte {
	text := make([]byte, 0, len(data))
	continued := false
	for line := range bytes.Lines(data) {
		fields := bytes.SplitN(bytes.TrimSuffix(line, []byte("\n")), []byte(" "), 4)
		if len(fields) < 3 || string(fields[1]) != "stdout" && string(fields[1]) != "stderr" {
			text, continued = append(text, line...), false
			continue
		}
		if !continued {
			text = append(append(text, fields[0]...), ' ')
		}
		if len(fields) == 4 {
			text = append(text, fields[3]...)
		}
		continued = string(fields[2]) == "P"
		if !continued {
			text = append(text, '\n')
		}
	}
	return text
}
