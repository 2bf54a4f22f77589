package kube

import (
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file reads the fields of a status other than its conditions.

// stateFields are where operators say in a word how an object is doing.
var stateFields = slices.Concat(
	[]string{"health.status"},
	tools.StatusFields("phase"),
	[]string{"phase", "state", "status", "health", "updateStatus", "printableStatus", "sync.status"},
)

var workingState = lazy.Regexp(`(?i)^(ready|running|healthy|active|available|succeeded|completed?|bound|deployed|operational|green|ok)$`)

// failedResult matches only a few exact words, since a "result" field may also hold a program's output, which a bundle must not keep.
var failedResult = lazy.Regexp(`(?i)^(fail(ed|ure)?|error)$`)

var finishedState = lazy.Regexp(`(?i)^(succeeded|completed?)$`)

func stateSaysItWorks(status map[string]any) bool {
	return slices.ContainsFunc(stateFields, func(field string) bool {
		return workingState.MatchString(textAt(status, strings.Split(field, ".")...))
	})
}

// troubleInMessage reads a status that has no state at all, only a message such as "failed to connect".
func troubleInMessage(status map[string]any) (Sign, bool) {
	message := textAt(status, "message")
	hasState := slices.ContainsFunc(stateFields, func(field string) bool {
		return textAt(status, strings.Split(field, ".")...) != ""
	})
	if hasState || !mentionsError(message) {
		return Sign{}, false
	}
	return Sign{Field: "message is set", Message: message}, true
}

func troubleInStates(status map[string]any) (Sign, bool) {
	for _, field := range stateFields {
		state := textAt(status, strings.Split(field, ".")...)
		if state == "" || !IsTroubledState(state) {
			continue
		}
		message := messageIn(status)
		if part, _, nested := strings.Cut(field, "."); nested {
			message = textAt(status, part, "message")
		}
		sign := Sign{Field: field + " is " + state, Message: message}
		if isFailedState(state) {
			sign.Weight = Failed
		}
		return sign, true
	}
	return Sign{}, false
}

var (
	stateKey = lazy.Regexp(`(?i)(phase|state|status|health)$`)
	readyKey = lazy.Regexp(`^((is)?([Rr]eady|[Hh]ealthy|[Aa]vailable|[Vv]alid|[Ss]ynced)|readyToUse|operational|applied|success)$`)
	errorKey = lazy.Regexp(`^(errors?|(err|error|failure)(Message|Msg|Reason|Description))$`)
	// namedErrorKey matches syncError and lastErrorMessage. It also matches settings such as onError, so the value decides.
	namedErrorKey = lazy.Regexp(`[a-z]Error(Message)?$`)
	// pastKey matches a field about the past, such as lastBackup or history.
	pastKey = lazy.Regexp(`(?i)^(last|prev|past|recent|old)|history`)
	// stateText is a word or a line of prose. That rules out a token in oauthState and a document in terraformState.
	stateText = lazy.Regexp(`^([A-Za-z_:/-]{1,64}|[^\n{ ]{1,64} [^\n{]{1,500})$`)
)

// maskedState is what a bundle stores for a state under a secret-like key, such as credentials.phase.
// The collector keeps such a field only if it shows trouble, so the mask itself is a sign of trouble.
const maskedState = "[redacted]"

// partDepth reaches a field as deep as status.connectorStatus.tasks[].state.
const partDepth = 3

// partSign is a sign of trouble in a field that is particular to one operator, such as clusterPhase: Failed or ready: false.
type partSign struct {
	Sign
	// name is the field's path in the status, with dots.
	name string
	// isFailure is false for a part that is only unready, or whose failure is past.
	isFailure bool
	// fields are the paths in the status from which the sign was read.
	fields [][]string
}

// troubleInParts returns the signs among a status's fields. If an object is Ready, its operator has already judged the
// parts that are merely unready, so only a failure counts: a KafkaConnector can be Ready while its connector is FAILED.
func troubleInParts(status map[string]any, all conditions) []partSign {
	isReady := all.isTrue("Ready")
	signs := partSigns(status, nil, isReady)
	for _, sign := range unusualConditionSigns(status, nil) {
		if sign.isFailure || !isReady {
			signs = append(signs, sign)
		}
	}
	if all.isTrue("Succeeded") || finishedState.MatchString(textAt(status, "phase")) {
		// A workflow that has succeeded still lists the steps that failed and were retried.
		return slices.DeleteFunc(signs, func(sign partSign) bool { return strings.Contains(sign.name, ".") })
	}
	return signs
}

// partSigns returns the signs in a map's own fields, and then those in its parts. Lists and deeply nested maps
// nearly always have an item that is unready or idle, so in those only failures are returned.
func partSigns(fields map[string]any, path []string, onlyFailures bool) (signs []partSign) {
	keys := slices.Sorted(maps.Keys(fields))
	for _, key := range keys {
		if sign, found := signInField(fields, path, key); found && (sign.isFailure || !onlyFailures) {
			signs = append(signs, sign)
		}
	}
	if len(path)+1 == partDepth {
		return signs
	}
	for _, key := range keys {
		_, isList := fields[key].([]any)
		isConditionList := isList && key == "conditions"
		for _, value := range valuesAt(fields[key], nil) {
			if part, isMap := value.(map[string]any); isMap && !isConditionList {
				signs = append(signs, partSigns(part, slices.Concat(path, []string{key}), onlyFailures || isList || len(path) > 0)...)
			}
		}
	}
	return signs
}

func signInField(fields map[string]any, parent []string, key string) (sign partSign, found bool) {
	var says string
	var messagePath []string
	switch value := textAt(fields, key); {
	case errorKey.MatchString(key):
		sign.Message, messagePath = errorIn(fields, key)
		says, sign.isFailure, found = "set", true, sign.Message != ""
	case namedErrorKey.MatchString(key):
		sign.Message, messagePath = errorIn(fields, key)
		isOver := pastKey.MatchString(key) && stateSaysItWorks(fields)
		says, sign.isFailure, found = "set", true, !isOver && mentionsError(sign.Message)
	case key == "status" && strings.EqualFold(value, "false"): // a condition that is not in a list
		sign.Message, messagePath = findMessage(fields)
		says, sign.isFailure, found = value, true, mentionsError(sign.Message)
	case key == "failed":
		sign.Message, messagePath = findMessage(fields)
		says, sign.isFailure, found = value, true, value == "true"
	case key == "result":
		says, sign.isFailure, found = value, true, failedResult.MatchString(value)
	case readyKey.MatchString(key):
		sign.Message, messagePath = findMessage(fields)
		says, found = value, strings.EqualFold(value, "false")
	case stateKey.MatchString(key) && value == maskedState:
		says, sign.isFailure, found = value, true, true
	case stateKey.MatchString(key):
		sign.Message, messagePath = findMessage(fields)
		says, sign.isFailure, found = value, isFailedState(value), IsTroubledState(value) && stateText.MatchString(value)
	}
	if !found {
		return partSign{}, false
	}
	path := slices.Concat(parent, []string{key})
	sign.name = strings.Join(path, ".")
	sign.Field = sign.name + " is " + says
	sign.isFailure = sign.isFailure && !slices.ContainsFunc(path, pastKey.MatchString)
	sign.fields = [][]string{path}
	if messagePath != nil {
		sign.fields = append(sign.fields, slices.Concat(parent, messagePath))
	}
	return sign, true
}

var noError = lazy.Regexp(`(?i)^(|false|0|none|null|n/a|<nil>|no errors?)$`)

// errorIn returns the error under a key, which holds a text, a map with a message, or a list of either.
func errorIn(fields map[string]any, key string) (message string, path []string) {
	for _, path := range [][]string{{key}, {key, "message"}} {
		for _, value := range valuesAt(fields, path) {
			if value == true {
				return "true", path
			}
			if text, _ := value.(string); !noError.MatchString(text) {
				return text, path
			}
		}
	}
	return "", nil
}
