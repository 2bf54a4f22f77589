package html

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/report/internal/phrase"
)

// anchors makes the IDs of a page's elements. Each is unique in its page, and an object has the same ID in every run,
// so that links to it can be shared.
type anchors map[string]int

var notInAnchor = regexp.MustCompile(`[^a-z0-9.-]+`)

func (a anchors) make(parts ...string) string {
	const longest = 120
	for i, part := range parts {
		part = notInAnchor.ReplaceAllString(strings.ToLower(part), "-")
		parts[i] = part[:min(len(part), longest)]
	}
	return a.unique(strings.Join(parts, "_"))
}

func (a anchors) unique(id string) string {
	if a[id]++; a[id] > 1 {
		return id + "_" + strconv.Itoa(a[id])
	}
	return id
}

func (a anchors) of(prefix string, ref analyze.Ref) string {
	return a.make(prefix, kube.StableNamespace(ref.Namespace), kube.WithoutRun(ref.Namespace)(ref.Name))
}

// ofObject names a pod after its workload, because the rest of its name is different in every run.
func (a anchors) ofObject(ref analyze.Ref, cluster string) string {
	if ref.Kind == kinds.Pod.Name {
		name := strings.TrimSuffix(ref.Name, phrase.ClusterTag(cluster))
		ref.Name = kube.WithoutGeneratedSuffix(kinds.Pod, name) + phrase.ClusterTag(kube.WithoutAnyRun(cluster))
	}
	return a.of("object-"+ref.Kind, ref)
}

// within makes the ID of a part of an element, as "element~part". If a link names a part that the page lacks, the page
// shows the element instead.
func (a anchors) within(id, part string) string { return a.unique(id + "~" + part) }

// ofLine makes a line's ID from a hash of its text, without the times, addresses and names that vary from run to run.
func (a anchors) ofLine(id, text string) string {
	shape := message.Shape(kube.WithoutAnyRun(record.Parse(text).Text()))
	return a.within(id, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(shape))))
}
