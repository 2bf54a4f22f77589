package table

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file reads the trees of clusterctl describe, crossplane trace and kubectl tree.

var (
	treeRow   = lazy.Regexp(`^(?:([a-z0-9][-a-z0-9]*)\s+)?([│├└─\s]*)(?:\w+ - )?([A-Z]\w+)/([a-z0-9][-a-z0-9.]*)(?: \(([-a-z0-9]+)\))?(?:\s+(.*))?$`)
	treeGroup = lazy.Regexp(`^[│\s]*[├└]─|^│`)
	// treeCells are SYNCED, READY, SEVERITY, REASON and SINCE, as far as the tool prints them, and then the message.
	treeCells  = lazy.Regexp(`(?:^|\s)(?:(True|False|Unknown|-)\s+)?(True|False|Unknown|-)(?:\s+(?:Info|Warning|Error)\b)?(?:\s+([A-Z]\w+)(?::|\s+` + kinds.AgeShape + `\b|$))?\s*(.*)$`)
	onlyAwaits = lazy.Regexp(`^(Waiting|Creating|ScalingUp)`)
)

// branch is an ancestor of the current row of a tree.
type branch struct {
	depth int
	*bundle.Resource
}

func (t *Table) readBranch(line Line) bool {
	if !t.has("READY") && !t.has("HEALTHY") {
		return false
	}
	text := strings.TrimSpace(line.Text)
	m := treeRow.FindStringSubmatch(text)
	if m == nil && (len(t.branches) == 0 || !treeGroup.MatchString(text)) {
		return false
	}
	t.store.Leave(t.header, line)
	if m == nil || kinds.Named(m[3]) != nil && kinds.Named(m[3]) != kinds.PlainRelease {
		return true
	}
	depth := strings.Index(line.Text, text) + utf8.RuneCountInString(m[2])
	for len(t.branches) > 0 && t.branches[len(t.branches)-1].depth >= depth {
		t.branches = t.branches[:len(t.branches)-1]
	}
	cells := t.cellsOfBranch(m[6])
	resource := t.recordResource(kinds.Printed{Name: m[3]}, bundle.Ref{Kind: m[3], Namespace: cmp.Or(m[1], m[5]), Name: m[4]}, cells)
	if len(t.branches) > 0 {
		attach(t.branches[len(t.branches)-1].Resource, resource, onlyAwaits.MatchString(cells.Get("REASON")))
	}
	t.branches = append(t.branches, branch{depth, resource})
	return true
}

func (t *Table) cellsOfBranch(text string) columns.Cells {
	m := treeCells.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	cells := columns.Cells{{Heading: "READY", Text: m[2]}, {Heading: "REASON", Text: m[3]}, {Heading: "MESSAGE", Text: strings.Trim(m[3]+": "+m[4], ": ")}}
	if t.has("SYNCED") {
		cells = append(cells, columns.Cell{Heading: "SYNCED", Text: m[1]})
	}
	return cells
}

// attach links a row to its parent. A child that is only waiting becomes owned by the parent.
// Any other child is added to the parent's spec.resourceRefs, so that the parent counts as waiting for it.
func attach(parent, child *bundle.Resource, waits bool) {
	if waits {
		own(parent, child)
		return
	}
	known, _, _ := unstructured.NestedFieldNoCopy(parent.Fields, "spec", "resourceRefs")
	references, _ := known.([]any)
	parent.Fields["spec"] = map[string]any{"resourceRefs": append(references, map[string]any{"kind": child.Kind, "namespace": child.Namespace, "name": child.Name})}
}

func own(owner, child *bundle.Resource) {
	child.OwnerReferences = []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name}}
}
