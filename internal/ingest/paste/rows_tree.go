package paste

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file reads the trees of clusterctl describe, crossplane trace and kubectl tree.

var (
	treeRow   = lazy.Regexp(`^(?:([a-z0-9][-a-z0-9]*)\s+)?([│├└─\s]*)(?:\w+ - )?([A-Z]\w+)/([a-z0-9][-a-z0-9.]*)(?: \(([-a-z0-9]+)\))?(?:\s+(.*))?$`)
	treeGroup = lazy.Regexp(`^[│\s]*[├└]─|^│`)
	// treeCells are SYNCED, READY, SEVERITY, REASON and SINCE, as far as the tool prints them, and then the message.
	treeCells  = lazy.Regexp(`(?:^|\s)(?:(True|False|Unknown|-)\s+)?(True|False|Unknown|-)(?:\s+(?:Info|Warning|Error)\b)?(?:\s+([A-Z]\w+)(?::|\s+` + agePattern + `\b|$))?\s*(.*)$`)
	onlyAwaits = lazy.Regexp(`^(Waiting|Creating|ScalingUp)`)
)

// branch is a row of a tree, above the current one.
type branch struct {
	depth int
	*bundle.Resource
}

func (r *reader) readTreeRow(text string) int {
	t := r.table
	if t == nil || !t.has("READY") && !t.has("HEALTHY") || r.at > t.end+1 {
		return 0
	}
	m := submatchIfAny(treeRow, text, "/")
	if m == nil && (len(t.branches) == 0 || !treeGroup.MatchString(text)) {
		return 0
	}
	t.end = r.at + 1
	r.leaveRow(t, r.lines[r.at])
	if m == nil || kinds.Named(m[3]) != nil && kinds.Named(m[3]) != kinds.PlainRelease {
		return 1
	}
	status, reason := statusOfBranch(t, m[6])
	depth := indentOf(r.lines[r.at].Text) + utf8.RuneCountInString(m[2])
	for len(t.branches) > 0 && t.branches[len(t.branches)-1].depth >= depth {
		t.branches = t.branches[:len(t.branches)-1]
	}
	ref := bundle.Ref{Kind: m[3], Namespace: cmp.Or(m[1], m[5]), Name: m[4]}
	resource := r.customResource(kinds.Printed{Name: m[3]}, ref, status)
	if len(t.branches) > 0 {
		attach(t.branches[len(t.branches)-1].Resource, resource, onlyAwaits.MatchString(reason))
	}
	t.branches = append(t.branches, branch{depth, resource})
	return 1
}

func statusOfBranch(t *table, cells string) (status map[string]any, reason string) {
	m := treeCells.FindStringSubmatch(cells)
	if m == nil {
		return map[string]any{}, ""
	}
	byColumn := map[string]string{"READY": m[2], "REASON": m[3], "MESSAGE": strings.Trim(m[3]+": "+m[4], ": ")}
	if t.has("SYNCED") {
		byColumn["SYNCED"] = m[1]
	}
	return statusOfCells(byColumn), m[3]
}

// attach makes a child that only waits a part of its parent. For any other, the parent is the one that waits.
func attach(parent, child *bundle.Resource, waits bool) {
	if waits {
		own(parent, child)
		return
	}
	known, _, _ := unstructured.NestedFieldNoCopy(parent.Fields, "spec", "resourceRefs")
	references, _ := known.([]any)
	parent.Fields["spec"] = map[string]any{"resourceRefs": append(references, map[string]any{"kind": child.Kind, "namespace": child.Namespace, "name": child.Name})}
}
