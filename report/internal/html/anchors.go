package html

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube"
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
	id := strings.Join(parts, "_")
	if a[id]++; a[id] > 1 {
		return id + "_" + strconv.Itoa(a[id])
	}
	return id
}

func (a anchors) of(prefix string, ref analyze.Ref) string {
	return a.make(prefix, kube.StableNamespace(ref.Namespace), kube.WithoutRun(ref.Namespace)(ref.Name))
}
