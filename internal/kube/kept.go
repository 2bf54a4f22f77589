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

// TroubleFields returns the paths at which an object reports trouble in nonstandard fields, such as clusterPhase.
// Trouble uses the same search, so a bundle that keeps these fields gets the same verdict as the whole object.
// A field that shows no trouble is not returned, as it may hold anything.
func TroubleFields(object map[string]any) (paths [][]string) {
	status, _ := object["status"].(map[string]any)
	conditions := conditionsIn(status, conditionDepth)
	if _, found := troubleInReplicas(object, conditions); found {
		paths = slices.Clone(replicaFields)
	}
	for _, sign := range troubleInParts(status, conditions) {
		for _, field := range sign.fields {
			paths = append(paths, slices.Concat([]string{"status"}, field))
		}
	}
	return paths
}
