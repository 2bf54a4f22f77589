package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file reads unconventional conditions: those deep inside a status, as in status.components.database.conditions,
// and those that have a "state" field in place of "status".
// What they mean for the whole object is not known, so they raise a doubt but are never reported as the root cause.

// deepestConditions is how many maps down the search goes. It reaches status.atProvider.manifest.status.conditions.
const deepestConditions = 3

// conditionFields are all that is read of such a condition.
var conditionFields = []string{"type", "status", "state", "reason", "message", "severity"}

// unusualConditionSigns returns the signs among such conditions in the map at path, and below it.
func unusualConditionSigns(fields map[string]any, path []string) (signs []partSign) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if pastKey.MatchString(key) {
			continue
		}
		for _, value := range valuesAt(fields[key], nil) {
			part, isMap := value.(map[string]any)
			switch {
			case !isMap:
			case key == "conditions":
				if sign, found := signInUnusualCondition(part, path); found {
					signs = append(signs, sign)
				}
			case len(path) < deepestConditions:
				signs = append(signs, unusualConditionSigns(part, slices.Concat(path, []string{key}))...)
			}
		}
	}
	return signs
}

// signInUnusualCondition finds trouble in a condition that is nested deep in the status, or that has a state in place
// of a status.
func signInUnusualCondition(fields map[string]any, parent []string) (partSign, bool) {
	c, state := conditionOf(fields), textAt(fields, "state")
	hasOnlyAState := c.Status == "" && state != ""
	if !hasOnlyAState && len(parent) < conditionDepth {
		return partSign{}, false // conditionsIn has found this one
	}
	var sign Sign
	var found bool
	if hasOnlyAState {
		sign, found = troubleInConditionState(c, state)
	} else {
		sign, found = troubleInOneCondition(c)
	}
	if !found {
		return partSign{}, false
	}
	path := slices.Concat(parent, []string{"conditions"})
	part := partSign{Sign: sign, name: strings.Join(path, "."), isFailure: sign.Weight == Failed}
	part.Weight = Unclear
	if len(parent) > 0 {
		part.Field = strings.Join(parent, ".") + "." + sign.Field
	}
	for _, field := range conditionFields {
		part.fields = append(part.fields, slices.Concat(path, []string{field}))
	}
	return part, true
}

// troubleInConditionState reads a state that is either a word such as Failed, or True or False.
func troubleInConditionState(c condition, state string) (Sign, bool) {
	if status := camelCase(state); status == "True" || status == "False" {
		c.Status = metav1.ConditionStatus(status)
		return troubleInOneCondition(c)
	}
	sign := Sign{Field: cmp.Or(c.Type, "a condition") + " is " + state, Message: cmp.Or(c.Message, c.Reason)}
	if isFailedState(state) {
		sign.Weight = Failed
	}
	return sign, IsTroubledState(state) && stateText.MatchString(state)
}

func troubleInOneCondition(c condition) (Sign, bool) {
	if sign, found := troubleInConditions(conditions{c}); found {
		return sign, true
	}
	sign, found := troubleInSideConditions(conditions{c}, false, 0)
	return sign, found && sign.Weight == Failed
}
