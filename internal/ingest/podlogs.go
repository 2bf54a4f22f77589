package ingest

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/order"
)

// This file matches the log files in a tree of any layout to their pods.
// A log that could belong to more than one pod is left out.

// podLog is the text of one instance of one container.
type podLog struct {
	logName
	file archive.File
}

// addPodLogs adds the logs in a collector's tree to the pods that were read from it.
func addPodLogs(evidence *bundle.Evidence, files []archive.File) {
	names := newPodNames(evidence)
	var logs []podLog
	for _, file := range files {
		if !mayBePodLog(file) {
			continue
		}
		if name, found := names.find(file.Path); found {
			logs = append(logs, byContainer(name, file)...)
		}
	}
	addBestLogs(evidence, logs)
}

// addBestLogs adds one log for each instance of a container that has none yet.
func addBestLogs(evidence *bundle.Evidence, logs []podLog) {
	logs = settleInstances(withoutStrangers(logs))
	slices.SortStableFunc(logs, func(a, b podLog) int {
		return cmp.Or(
			order.FalseFirst(len(b.file.Data) > 0, len(a.file.Data) > 0), order.FalseFirst(b.hasID, a.hasID), order.FalseFirst(b.hasNamespace, a.hasNamespace),
			b.instance-a.instance,
			strings.Compare(b.file.Path, a.file.Path), // a later time sorts last
		)
	})
	best := &bundle.Evidence{}
	taken := map[bundle.Log]bool{}
	logs = slices.DeleteFunc(logs, func(log podLog) bool {
		isTaken := taken[log.key()]
		taken[log.key()] = true
		return isTaken
	})
	slices.SortStableFunc(logs, func(a, b podLog) int { return strings.Compare(a.file.Path, b.file.Path) })
	for _, log := range logs {
		log.file.Data = fromRuntime(log.file)
		addLog(best, log.file, log.key())
	}
	addMissingLogs(evidence, best.Logs)
	evidence.Reads = append(evidence.Reads, best.Reads...)
}

func (l podLog) key() bundle.Log {
	return bundle.Log{Namespace: l.pod.Namespace, Pod: l.pod.Name, Container: l.container, Previous: l.previous}
}

// withoutStrangers drops a log whose path lacks its pod's namespace, if other logs at the same depth have theirs.
// For example, next to logs/shop/db-0.log, the file logs/other/web-0.log does not belong to the pod shop/web-0.
func withoutStrangers(logs []podLog) []podLog {
	namesNamespaces := map[int]bool{}
	for _, log := range logs {
		if log.hasNamespace && !log.hasID {
			namesNamespaces[depth(log.file.Path)] = true
		}
	}
	return slices.DeleteFunc(logs, func(log podLog) bool {
		return !log.hasNamespace && !log.isUnique() && namesNamespaces[depth(log.file.Path)]
	})
}

// settleInstances marks the kubelet's numbered files (0.log, 1.log) as logs of previous instances.
// The newest file is the current log, unless the container has restarted since.
func settleInstances(logs []podLog) []podLog {
	newest := map[string]int{}
	for _, log := range logs {
		folder := folderOf(log.file.Path)
		newest[folder] = max(newest[folder], log.instance, int(statusOf(log.pod, log.container).RestartCount))
	}
	for i, log := range logs {
		if log.instance != noInstance {
			logs[i].previous = log.instance < newest[folderOf(log.file.Path)]
		}
	}
	return logs
}

// setAsidePodLogs marks the files that are clearly logs of pods shown in the other files.
// Otherwise they could be mistaken for a CI job's log, and any error in them for an error of the run.
func setAsidePodLogs(files []looseFile) {
	var parts []*bundle.Evidence
	for _, file := range files {
		if len(file.evidence.Pods) > 0 {
			parts = append(parts, file.evidence)
		}
	}
	names := newPodNames(parts...)
	for i, file := range files {
		if size(file.evidence) > 0 || !mayBePodLog(file.File) {
			continue
		}
		name, found := names.find(file.Path)
		if !found {
			name, found = names.findUnlisted(file.Path)
		}
		isOnlyBlocks := len(parts) > 0 && bytes.HasPrefix(file.Data, logBlockMark)
		if found && name.isDeliberate() || isOnlyBlocks {
			files[i] = looseFile{File: file.File, format: formatPodLog, evidence: &bundle.Evidence{Secrets: file.evidence.Secrets}}
		}
	}
}

// possibleLogs returns the files outside a collector's output that may hold the logs of pods.
func possibleLogs(input tree, captures []*capture, loose []looseFile) (files []archive.File) {
	for _, file := range loose {
		isUnread := file.format == formatPodLog || file.format == ""
		if isUnread && mayBePodLog(file.File) || bytes.Contains(file.Data, logBlockMark) {
			files = append(files, file.File)
		}
	}
	for _, c := range captures {
		for _, node := range c.owns {
			files = append(files, slices.DeleteFunc(slices.Clone(input.sub(node).files), func(file archive.File) bool { return !mayBePodLog(file) })...)
		}
	}
	return files
}

// logHome is a cluster that logs may belong to.
type logHome struct {
	*part
	names podNames
	logs  []podLog
}

// placeLogs gives the loose logs of all inputs to the clusters of the run.
func placeLogs(inputs []*loadedInput, clusters []*part) {
	if !slices.ContainsFunc(inputs, func(in *loadedInput) bool { return len(in.logs) > 0 }) {
		return
	}
	var homes []*logHome
	for _, cluster := range clusters {
		homes = append(homes, &logHome{part: cluster, names: newPodNames(cluster.Evidence)})
	}
	for _, in := range inputs {
		for _, file := range in.logs {
			near := nearestCaptures(inputs, path.Join(in.path, file.Path))
			if bytes.Contains(file.Data, logBlockMark) {
				placeLogBlocks(file, homes, near)
			} else if home, name := homeOfLog(file.Path, homes, near); home != nil {
				home.logs = append(home.logs, byContainer(name, file)...)
				in.noteUse(file, home.part)
			}
		}
		in.logs = nil
	}
	for _, home := range homes {
		addBestLogs(home.Evidence, home.logs)
	}
}

// nearestCaptures returns the captures of objects that share most folders with a file.
func nearestCaptures(inputs []*loadedInput, file string) (nearest []*capture) {
	most := 0
	for _, in := range inputs {
		for _, c := range in.captures {
			shared := sharedDepth(file, path.Join(in.path, c.place)+"/")
			if c.rank < rankText || shared < most {
				continue
			}
			if shared > most {
				nearest, most = nil, shared
			}
			nearest = append(nearest, c)
		}
	}
	return nearest
}

func (h *logHome) isAmong(captures []*capture) bool {
	return len(captures) == 0 || slices.ContainsFunc(captures, func(c *capture) bool { return slices.Contains(h.captures, c) })
}

// homeOfLog returns the one cluster that has the pod which a path names, or nil.
// A name such as etcd-0 recurs in other clusters and at other moments, so it counts only for the nearest captures.
func homeOfLog(file string, homes []*logHome, near []*capture) (home *logHome, name logName) {
	isOfAJudgedMoment := slices.ContainsFunc(near, func(c *capture) bool { return c.used })
	for _, h := range homes {
		found, ok := h.names.find(file)
		if !ok {
			continue
		}
		isIdentified := found.hasID || found.isUnique() && isOfAJudgedMoment
		switch {
		case !h.isAmong(near) && !isIdentified, home != nil && home.isAmong(near) && !h.isAmong(near):
		case home != nil && home.isAmong(near) == h.isAmong(near):
			return nil, logName{}
		default:
			home, name = h, found
		}
	}
	nearest := slices.DeleteFunc(slices.Clone(homes), func(h *logHome) bool { return !h.isAmong(near) })
	if home == nil && len(nearest) == 1 {
		if unlisted, found := nearest[0].names.findUnlisted(file); found {
			return nearest[0], unlisted
		}
	}
	return home, name
}

// placeLogBlocks adds the logs between the headers of cluster-info dump to the one nearest cluster that has their pod.
func placeLogBlocks(file archive.File, homes []*logHome, near []*capture) {
	blocks := &bundle.Evidence{}
	takeLogBlocks(blocks, file)
	for _, log := range blocks.Logs {
		owners := slices.DeleteFunc(slices.Clone(homes), func(h *logHome) bool {
			return !h.isAmong(near) || !h.names.has(log.Namespace, log.Pod)
		})
		if len(owners) == 1 {
			addMissingLogs(owners[0].Evidence, []*bundle.Log{log})
		}
	}
}

// noteUse records that a file of the input was used as a log of a cluster.
// An input that holds only such logs is then not reported as having no evidence.
func (in *loadedInput) noteUse(file archive.File, cluster *part) {
	for _, c := range in.captures {
		if c.rank == rankLogs && strings.HasPrefix(file.Path, c.place) && !slices.Contains(cluster.captures, c) {
			c.used, cluster.captures = true, append(cluster.captures, c)
		}
	}
	if len(in.captures) == 0 {
		gap := noEvidenceGap(in.path)
		cluster.Reads = slices.DeleteFunc(cluster.Reads, func(read bundle.Read) bool { return read == gap })
	}
}
