package kube

import (
	"slices"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// KeptFields returns the paths that a bundle must keep of every object of a kind, beyond its conditions, states and
// messages: those that the table of operators and the user's health rules read.
func KeptFields(group, kind string, rules []HealthRule) [][]string {
	kept := kinds.KeptFields(group, kind)
	for _, rule := range rules {
		if rule.Covers(group, kind) {
			fields, _ := rule.Fields() // a wrong rule reads none
			kept = append(kept, fields...)
		}
	}
	return kept
}

// TroubleFields returns the paths at which an object reports trouble in fields of any name, such as clusterPhase.
// They come from the search that Trouble makes, so a bundle that keeps them is judged as the whole object is.
// A field that shows no trouble is not among them, and may hold anything.
func TroubleFields(object map[string]any) (paths [][]string) {
	status, _ := object["status"].(map[string]any)
	for _, sign := range troubleInParts(status, conditionsIn(status, conditionDepth)) {
		for _, field := range sign.fields {
			paths = append(paths, slices.Concat([]string{"status"}, field))
		}
	}
	return paths
}
