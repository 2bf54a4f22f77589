package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/combine"
)

// clusterInfo finds the output of kubectl cluster-info dump, as a folder or as one stream.
type clusterInfo struct{}

const formatClusterInfo = "cluster-info"

func (clusterInfo) find(input tree) (captures []*capture) {
	for _, t := range input.holding("replication-controllers.json", "replication-controllers.yaml") {
		if t.root == input.root {
			continue
		}
		root := input.sub(folderOf(t.root)[len(input.root):])
		if len(captures) == 0 || captures[len(captures)-1].place != root.root {
			captures = append(captures, newCapture(formatClusterInfo, root.root, rankWorkloads, func() *bundle.Evidence { return readClusterInfo(root) }))
		}
	}
	for _, file := range input.files {
		if isClusterInfoStream(file) {
			captures = append(captures, newCapture(formatClusterInfo, file.Path, rankWorkloads, func() *bundle.Evidence { return readClusterInfoStream(file.Whole()) }))
		}
	}
	return captures
}

func readClusterInfo(t tree) *bundle.Evidence {
	return t.readEach(func(into *bundle.Evidence, file archive.File) {
		name := t.name(file)
		switch {
		case path.Base(name) == "logs.txt":
			takeLogBlocks(into, file)
		case !hasObjectExtension(name):
		case depth(name) == 1:
			addList(into, file, resourceOfFile(name), path.Dir(name))
		case depth(name) == 0:
			// Users often add files with what the dump lacks, such as their HelmReleases.
			combine.Merge(into, readObjects(file, false).withGap())
		}
	})
}

var nodeListStart = lazy.Regexp(`\A\s*(?:\{\s*"kind": "NodeList"|apiVersion: v1\r?\nitems:)`)

func isClusterInfoStream(file archive.File) bool {
	if !nodeListStart.Match(file.Data[:min(len(file.Data), 200)]) {
		return false
	}
	text := file.Whole().Data
	return bytes.Contains(text, []byte("NodeList")) && bytes.Contains(text, []byte("ReplicationControllerList"))
}

func readClusterInfoStream(file archive.File) *bundle.Evidence {
	evidence := &bundle.Evidence{}
	outside, whole := takeLogBlocks(evidence, file)
	lists, _, _ := bytes.Cut(outside, []byte("Cluster info dumped to "))
	documents, err := decodeFile(archive.File{Path: file.Path, Data: lists, Verbatim: file.Verbatim}, "")
	for _, document := range documents {
		if !document.cut {
			document.Reads = listReads(document, "")
		}
		combine.Merge(evidence, document.Evidence)
		err = cmp.Or(document.problem, err)
	}
	evidence.Reads = append(evidence.Reads, emptyListReads(documents)...)
	if file.Cut {
		err = cmp.Or(err, errTooLong)
	}
	if !whole {
		err = cmp.Or(err, errors.New("the dump ends inside a log, before any further namespace"))
	}
	if err != nil {
		evidence.Reads = append(evidence.Reads, bundle.Read{What: file.Path, Outcome: bundle.CutOff, Detail: firstLine(err.Error()), Opaque: true})
	}
	return evidence
}

var typedList = lazy.Regexp(`"kind"\s*:\s*"(\w+)List"`)

// emptyListReads returns the reads of a stream's empty lists, which do not name their namespace. kubectl prints the
// lists of one namespace together, starting with its events, so any object among them gives the namespace.
func emptyListReads(documents []decoded) (reads []bundle.Read) {
	var namespace string
	var empty []*kinds.Kind
	for _, document := range documents {
		m := typedList.FindStringSubmatch(document.start + document.end)
		if m == nil || document.cut || document.problem != nil {
			continue
		}
		kind := kinds.Named(m[1])
		if kind == kinds.Event {
			namespace, empty = "", nil
		}
		isEmpty := true
		for object := range document.All() {
			namespace, isEmpty = object.Namespace, false
		}
		if isEmpty && kind.IsListed() && !kind.ClusterScoped {
			empty = append(empty, kind)
		}
		if namespace == "" {
			continue
		}
		for _, kind := range empty {
			reads = append(reads, bundle.Read{What: kind.Plural, Namespace: namespace, Outcome: bundle.OK})
		}
		empty = nil
	}
	return reads
}

var logBlockMark = []byte("==== START logs for container ")

var logBlockStart = lazy.Regexp(`==== START logs for container (\S+) of pod ([^/\s]+)/(\S+) ====\r?\n?`)

// takeLogBlocks adds the logs between kubectl's START and END markers to the evidence. It returns the text outside
// them, and whether the last log had its END marker. A log can hold anything, so only the marker that names the same
// container closes it. That marker need not start a line.
func takeLogBlocks(evidence *bundle.Evidence, file archive.File) (outside []byte, whole bool) {
	for rest := file.Data; ; {
		at := logBlockStart.FindSubmatchIndex(rest)
		if at == nil {
			return append(outside, rest...), true
		}
		outside = append(outside, rest[:at[0]]...)
		log := bundle.Log{Container: string(rest[at[2]:at[3]]), Namespace: string(rest[at[4]:at[5]]), Pod: string(rest[at[6]:at[7]])}
		end := strings.Replace(strings.TrimSpace(string(rest[at[0]:at[1]])), "START", "END", 1)
		text, after, closed := bytes.Cut(rest[at[1]:], []byte(end))
		addLog(evidence, archive.File{Path: file.Path, Data: text, Cut: file.Cut || !closed}, log)
		if !closed {
			addLogGap(evidence, log, bundle.CutOff, "the dump ends inside this log")
			return outside, false
		}
		rest = after
	}
}
