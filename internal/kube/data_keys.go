package kube

import (
	"maps"
	"slices"
)

// DataKeysField is where a bundle keeps the key names of a Secret or a ConfigMap, in place of its data.
const DataKeysField = "inquestEntries"

// DataKeys returns the sorted key names of a Secret or a ConfigMap, whether it has its data or comes from a bundle.
// They are nil if the object shows neither.
func DataKeys(object map[string]any) (keys []string) {
	if stored, ok := object[DataKeysField].([]any); ok {
		keys = []string{}
		for _, key := range stored {
			if name, ok := key.(string); ok {
				keys = append(keys, name)
			}
		}
	}
	for _, field := range []string{"data", "binaryData", "stringData"} {
		entries, _ := object[field].(map[string]any)
		keys = slices.AppendSeq(keys, maps.Keys(entries))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
