package ingest

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file works out the bundle.Read records of a dump: which resources its files list in full, and which could not be read.

// listedKind returns the kind that another tool's name for a resource stands for, if it is one that a snapshot lists.
func listedKind(name, group string) *kinds.Kind {
	if kind := kinds.Spelled(strings.ReplaceAll(name, "-", "") + "." + group); kind.IsListed() {
		return kind
	}
	return nil
}

// resourceOf converts another tool's plural name for a resource to the name used in Read.What.
func resourceOf(plural, group string) string {
	if kind := listedKind(plural, group); kind != nil {
		return kind.Plural
	}
	return strings.TrimSuffix(plural+"."+group, ".")
}

// resourceOfFile returns the Read.What for a file that is named after a resource, such as pods.json, or "".
func resourceOfFile(name string) string {
	plural, rest, _ := strings.Cut(strings.TrimSuffix(path.Base(name), path.Ext(name)), ".")
	if plural == "helm-secrets" {
		return readname.HelmStorage
	}
	// What follows may be an API group, as in nodes.longhorn.io.json, or any word, as in nodes.before.json.
	ofAnotherGroup := apiGroup.MatchString(rest) && listedKind(plural, rest) == nil
	if !kinds.OfRead(plural).IsListed() || ofAnotherGroup {
		return ""
	}
	return plural
}

var (
	apiGroup = lazy.Regexp(`^[a-z][a-z0-9.-]*\.[a-z]+$`)
	// holdsNoObjects matches the paths at which the known formats keep container logs, node logs, metrics, images and videos.
	holdsNoObjects = lazy.Regexp(`(?:^|/)(?:` + strings.Join([]string{
		`(?:pods?|logs)/[^/]+/[^/]+/.+\.log`, `(?:previous-logs|containers)/[^/]+\.log`, `[^/]+/[^/]+/logs(?:-[^/]+)?\.txt`,
		`(?:kubelet|containerd|journal|serial)\.log`, `snapshots/[^/]+/nodes/[^/]+\.txt`,
		`(?:node|pod)-usage\.json`, `node-metrics/[^/]+`, `[^/]+\.(?:png|jpe?g|gif|svg|mp4|webm)`,
	}, "|") + `)$`)
)

// failedRead is the gap for a file that could not be read to its end.
func failedRead(file archive.File, problem error) bundle.Read {
	return failedList(file, resourceOfFile(file.Path), "", problem)
}

// failedList is failedRead for a file that should list the resource named by what, which may be empty.
func failedList(file archive.File, what, namespace string, problem error) bundle.Read {
	detail := firstLine(problem.Error())
	read := bundle.Read{What: file.Path, Outcome: bundle.Failed, Detail: detail}
	if what != "" {
		read = bundle.Read{What: what, Namespace: namespace, Outcome: outcomeOf(detail), Detail: file.Path + ": " + detail}
	}
	if isCut(problem) {
		read.Outcome = bundle.CutOff
	}
	read.Opaque = isUnexplained(read.Outcome) && !holdsNoObjects.MatchString(file.Path)
	return read
}

// isUnexplained reports whether a read gave neither a list nor the server's reason for refusing one.
func isUnexplained(outcome bundle.Outcome) bool {
	return outcome == bundle.Failed || outcome == bundle.CutOff
}

// outcomeOf classifies the error of a read.
func outcomeOf(problem string) bundle.Outcome {
	switch {
	case strings.Contains(problem, "doesn't have a resource type"):
		return bundle.NotServed
	case strings.Contains(strings.ToLower(problem), "forbidden"):
		return bundle.Forbidden
	}
	return bundle.Failed
}

var listMark = lazy.Regexp(`"kind"\s*:\s*"\w*List"|"[iI]tems"\s*:\s*(?:\[|null)`)

func hasNextPage(document []byte) bool {
	var list struct {
		Metadata struct{ Continue string }
	}
	return bytes.Contains(document, []byte(`"continue"`)) && json.Unmarshal(document, &list) == nil && list.Metadata.Continue != ""
}

// listReads works out which kinds a document of unknown origin lists in full. A single object proves nothing about its kind.
// A list whose items share a namespace may come from kubectl get -n, so it counts as complete for that namespace only.
func listReads(list decoded, source string) (reads []bundle.Read) {
	if list.problem != nil || !list.isList() {
		return nil
	}
	covered := namespacesByResource(list.Evidence)
	for _, what := range slices.Sorted(maps.Keys(covered)) {
		read := bundle.Read{What: what, Outcome: bundle.OK}
		if namespaces := slices.Collect(maps.Keys(covered[what])); len(namespaces) == 1 {
			read.Namespace = namespaces[0]
		}
		if list.hasNextPage {
			read.Outcome, read.Detail, read.Opaque = bundle.CutOff, source+" is one page of a longer list", true
		}
		reads = append(reads, read)
	}
	if what := resourceOfFile(source); len(covered) == 0 && what != "" {
		reads = append(reads, bundle.Read{What: what, Outcome: bundle.OK})
	}
	return reads
}

func (d decoded) isList() bool { return d.hasNextPage || listMark.MatchString(d.start+d.end) }

// isKubernetes reports whether the document is a Kubernetes object or list, with or without a kind.
// It is false for other JSON, and for a fragment from the middle of an object.
func (d decoded) isKubernetes() bool {
	for range d.All() {
		return true
	}
	return d.namesKind || size(d.Evidence) > 0 || emptyList.MatchString(d.start)
}

// emptyList is how client-go marshals a list of nothing.
var emptyList = lazy.Regexp(`\A\{\s*(?:"items":\s*(?:\[\]|null),\s*"metadata":|"metadata":\s*\{[^{}]*\},\s*"items":\s*(?:\[\]|null))`)

func namespacesByResource(e *bundle.Evidence) map[string]map[string]bool {
	covered := map[string]map[string]bool{}
	note := func(what, namespace string) {
		if covered[what] == nil {
			covered[what] = map[string]bool{}
		}
		covered[what][namespace] = true
	}
	for object := range e.All() {
		note(kinds.ReadOf(object.Group, object.Kind), object.Namespace)
	}
	for _, revision := range e.Revisions {
		note(readname.HelmStorage, revision.StorageNamespace)
	}
	return covered
}

// withdrawDoubted stops counting a resource as fully listed wherever another read of it failed or was cut off.
func withdrawDoubted(evidence *bundle.Evidence) {
	doubted := map[string][]string{}
	for _, read := range evidence.Reads {
		if read.Outcome != bundle.OK && read.Outcome != bundle.NotServed {
			doubted[read.What] = append(doubted[read.What], read.Namespace)
		}
	}
	evidence.Reads = slices.DeleteFunc(evidence.Reads, func(read bundle.Read) bool {
		return read.Outcome == bundle.OK && slices.ContainsFunc(doubted[read.What], func(namespace string) bool {
			return namespace == "" || read.Namespace == "" || namespace == read.Namespace
		})
	})
}
