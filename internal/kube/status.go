package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// Object is as much of an object as it takes to read its status.
type Object struct {
	schema.GroupKind
	Meta *metav1.ObjectMeta
	// Fields are its spec and status as decoded JSON.
	Fields map[string]any
	// Conditions are used if there are no Fields, as for a row of a kubectl table.
	Conditions []metav1.Condition
	// Health is the user's rule for its kind, or zero. It takes precedence over the built-in rules.
	Health HealthRule
	// NotCollected holds the tests of that rule whose fields the collector did not keep.
	NotCollected []string
}

// Sign is a sign of trouble in an object's status.
type Sign struct {
	// Field is the sign in short, such as "Ready is False". Message is the object's own explanation, if any.
	Field, Message string
	Since          time.Time
	Weight         Weight
}

// Weight says how serious a sign of trouble is.
type Weight int

const (
	// Unclear is work in progress, or a field whose meaning is guessed from its name.
	Unclear Weight = iota
	// Unready is a plain statement that the object is not ready, as every object is for a moment.
	Unready
	// Failed says that something went wrong.
	Failed
)

func (s Sign) String() string { return strings.TrimSuffix(s.Field+": "+s.Message, ": ") }

// Sentence returns the sign as a sentence about the object, such as "It is not Ready: no disk". A condition whose name
// does not fit that form, such as Failure, is quoted with its status.
func (s Sign) Sentence() string {
	condition, isFalse := strings.CutSuffix(s.Field, " is False")
	if isFalse && (slices.Contains(goodWhenTrue, condition) || setupStep.MatchString(condition)) {
		s.Field = "It is not " + condition
	} else {
		s.Field = "Its status says that " + s.Field
	}
	return s.String()
}

// Trouble returns the clearest sign that an object of any kind is not ready. An object without a status has none.
// The kstatus library is asked last, because it considers every object without a Ready condition to be ready.
func Trouble(o Object) (Sign, bool) {
	status, _ := o.Fields["status"].(map[string]any)
	if sign, decided := o.troubleByRule(status); decided {
		return sign, sign.Field != ""
	}
	row := o.Custom()
	if _, isIdle := o.passes(row.Idle); isIdle {
		return Sign{}, false
	}
	if field, failed := o.passes(row.Failed); failed {
		return Sign{Field: field, Message: messageIn(status), Weight: Failed}, true
	}
	sign, troubled := troubleByConvention(o, status)
	if _, isPaused := o.passes(kinds.Paused); isPaused && sign.Weight != Failed {
		return Sign{}, false
	}
	for _, path := range row.Messages {
		if messages := o.Texts(path); troubled && len(messages) > 0 {
			sign.Message, sign.Weight = messages[0], Failed
		}
	}
	if field, isBusy := o.passes(row.Busy); isBusy && !troubled {
		return Sign{Field: field, Message: messageIn(status)}, true
	}
	return sign, troubled
}

func troubleByConvention(o Object, status map[string]any) (Sign, bool) {
	conditions := o.conditions(status)
	if sign, found := troubleInSummary(conditions, status); found {
		return sign, true
	}
	if sign, found := troubleInSideConditions(conditions, o.SaysItWorks(), o.Meta.Generation); found {
		return sign, true
	}
	if signs := troubleInParts(status, conditions); len(signs) > 0 {
		return signs[0].Sign, true
	}
	if sign, found := troubleInReplicas(o.Fields, conditions); found {
		return sign, true
	}
	if sign, found := troubleInMessage(status); found && len(conditions) == 0 {
		return sign, true
	}
	// Flux's CRDs default observedGeneration to -1. It stays so on an object that never needs to be reconciled.
	if observed, _ := status["observedGeneration"].(int64); observed < 0 && len(conditions) == 0 {
		return Sign{}, false
	}
	text := Unfinished(o)
	return Sign{Field: text}, text != ""
}

// SaysItWorks reports whether a condition or a state says that the object as a whole is in order.
func (o Object) SaysItWorks() bool {
	status, _ := o.Fields["status"].(map[string]any)
	return o.conditions(status).sayItWorks() || stateSaysItWorks(status)
}

// troubleInSummary reads the conditions and states that speak for the whole object, such as Ready and phase.
func troubleInSummary(conditions conditions, status map[string]any) (Sign, bool) {
	inConditions, hasCondition := troubleInConditions(conditions)
	inStates, hasState := troubleInStates(status)
	// Ready often says no more than "not ready", beside a phase that says why.
	if hasState && (!hasCondition || inStates.Weight > inConditions.Weight) {
		inStates.Message = cmp.Or(inStates.Message, inConditions.Message)
		return inStates, true
	}
	return inConditions, hasCondition
}

// Unfinished returns what kstatus finds unfinished about an object, or "". kstatus needs the whole object, so an object
// without a generation, which every API server sets, is skipped.
func Unfinished(o Object) string {
	if o.Fields == nil || o.Meta.Generation == 0 {
		return ""
	}
	whole := &unstructured.Unstructured{Object: maps.Clone(o.Fields)}
	whole.SetGroupVersionKind(o.WithVersion("v1"))
	whole.SetGeneration(o.Meta.Generation)
	whole.SetDeletionTimestamp(o.Meta.DeletionTimestamp)
	result, err := kstatus.Compute(whole)
	if err != nil || result.Status == kstatus.CurrentStatus {
		return "" // an error means a field of another type, such as Argo Rollouts' observedGeneration
	}
	return cmp.Or(result.Message, string(result.Status))
}

// messageFields are where a status, or a part of one, explains itself. The first that is set counts.
var messageFields = []string{"message", "failureMessage", "errorMessage", "error.message", "reason", "phaseReason", "failureReason", "error"}

func messageIn(fields map[string]any) string {
	message, _ := findMessage(fields)
	return message
}

func findMessage(fields map[string]any) (message string, path []string) {
	for _, field := range messageFields {
		path := strings.Split(field, ".")
		if message := textAt(fields, path...); message != "" {
			return message, path
		}
	}
	return "", nil
}

// textAt returns a string or a boolean as text, and anything else as "".
func textAt(fields map[string]any, path ...string) string {
	switch value, _, _ := unstructured.NestedFieldNoCopy(fields, path...); value.(type) {
	case string, bool:
		return fmt.Sprint(value)
	}
	return ""
}
