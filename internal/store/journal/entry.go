// Package journal writes what a recorder sees as one line for each change, and plays those lines back as evidence.
package journal

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/store"
)

// operation is the type of a journal line. docs/bundle.md describes each.
type operation string

const (
	opCluster operation = "cluster"
	opAdd     operation = "add"
	opPatch   operation = "patch"
	opDelete  operation = "delete"
	opRead    operation = "read"
	opDefine  operation = "define"
	opUsage   operation = "usage"
	opLog     operation = "log"
	opLost    operation = "lost"
	opFound   operation = "found"
	opStall   operation = "stall"
	opGap     operation = "gap"
	opEnd     operation = "end"
)

// entry is one line of a journal.
type entry struct {
	Time      time.Time `json:"time"`
	Op        operation `json:"op"`
	What      string    `json:"what,omitempty"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name,omitempty"`
	// Leaving marks the states of an object that is being deleted, or of a revision being uninstalled.
	Leaving  bool            `json:"leaving,omitempty"`
	Since    time.Time       `json:"since,omitzero"`
	Detail   string          `json:"detail,omitempty"`
	File     string          `json:"file,omitempty"`
	Previous bool            `json:"previous,omitempty"`
	Scan     *bundle.LogScan `json:"scan,omitempty"`
	Cluster  *store.Cluster  `json:"cluster,omitempty"`
	Reads    []bundle.Read   `json:"reads,omitempty"`
	Usage    []bundle.Usage  `json:"usage,omitempty"`
	// Definition has the names and columns of a custom kind.
	Definition *stored.Definition `json:"definition,omitempty"`
	// Object is whole in an add, and a JSON merge patch in a patch.
	Object json.RawMessage `json:"object,omitempty"`

	// line is the entry's line number. An entry also serves as a position in the journal, usually called cut: what is
	// "before cut" is every entry with a lower line number.
	line int
}

// objectID names an object within a journal.
type objectID struct{ what, namespace, name string }

func (e *entry) id() objectID { return objectID{e.What, e.Namespace, e.Name} }

// mergePatch returns the JSON merge patch (RFC 7386) from before to after. Neither may hold a null member.
// It works on decoded objects, since a journal applies thousands of patches to each.
func mergePatch(before, after map[string]any) map[string]any {
	patch := map[string]any{}
	for key := range before {
		if _, kept := after[key]; !kept {
			patch[key] = nil
		}
	}
	for key, value := range after {
		old, wasObject := before[key].(map[string]any)
		if current, isObject := value.(map[string]any); wasObject && isObject {
			if inner := mergePatch(old, current); len(inner) > 0 {
				patch[key] = inner
			}
		} else if !reflect.DeepEqual(before[key], value) {
			patch[key] = value
		}
	}
	return patch
}

// applyPatch applies a JSON merge patch to an object, in place.
func applyPatch(object, patch map[string]any) {
	for key, value := range patch {
		old, wasObject := object[key].(map[string]any)
		inner, isObject := value.(map[string]any)
		switch {
		case value == nil:
			delete(object, key)
		case wasObject && isObject:
			applyPatch(old, inner)
		default:
			object[key] = value
		}
	}
}

// noise lists the fields that change although nothing has happened.
var noise = map[string]bool{"resourceVersion": true, "lastHeartbeatTime": true, "lastProbeTime": true}

// dropNoise removes the nulls and the fields in noise, at any depth.
func dropNoise(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropNoise(item)
		}
	case map[string]any:
		for key, member := range value {
			if member == nil || noise[key] {
				delete(value, key)
			}
			dropNoise(member)
		}
	}
}
