package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/internal/kinds"
	"github.com/inquest/inquest/internal/lazy"
)

// Object is as much of an object as it takes to read its status.
type Object struct {
	schema.GroupKind
	Meta *metav1.ObjectMeta
	// Fields are its spec and status as decoded JSON.
	Fields map[string]any
	// Conditions serve where there are no Fields, as for a table's row.
	Conditions []metav1.Condition
	// Health is the user's rule for its kind, or zero. It comes before all others.
	Health HealthRule
}

// Sign is a sign of trouble in an object's status.
type Sign struct {
	// Field is the sign in short, such as "Ready is False". Message is the object's own account, if it gives one.
	Field, Message string
	Since          time.Time
	Weight         Weight
}

// Weight is how much a sign shows.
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

// Sentence says of the object what the sign shows.
func (s Sign) Sentence() string {
	if condition, isFalse := strings.CutSuffix(s.Field, " is False"); isFalse {
		s.Field = "It is not " + condition
	} else {
		s.Field = "Its status says that " + s.Field
	}
	return s.String()
}

// Trouble returns the most telling sign that an object of any kind is not ready. One with no status shows none.
// kstatus comes last, as it calls current whatever has no Ready condition.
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
	if messages := o.Texts(row.Message); troubled && len(messages) > 0 {
		sign.Message, sign.Weight = messages[0], Failed
	}
	if field, isBusy := o.passes(row.Busy); isBusy && !troubled {
		return Sign{Field: field, Message: messageIn(status)}, true
	}
	return sign, troubled
}

func troubleByConvention(o Object, status map[string]any) (Sign, bool) {
	conditions := conditionsIn(status, conditionDepth)
	if len(conditions) == 0 {
		conditions = o.Conditions
	}
	inConditions, hasCondition := troubleInConditions(conditions)
	inStates, hasState := troubleInStates(status)
	// Ready often says no more than "not ready", beside a phase that says why.
	if hasState && (!hasCondition || inStates.Weight > inConditions.Weight) {
		inStates.Message = cmp.Or(inStates.Message, inConditions.Message)
		return inStates, true
	}
	if hasCondition {
		return inConditions, true
	}
	// An object that calls itself ready has weighed its parts already.
	if !apimeta.IsStatusConditionTrue(conditions, "Ready") {
		if sign, found := troubleInParts(conditions, status); found {
			return sign, true
		}
	}
	// Flux's CRDs default the status to this, for an object that nothing need ever reconcile.
	if observed, _ := status["observedGeneration"].(int64); observed < 0 && len(status) == 1 {
		return Sign{}, false
	}
	text := Unfinished(o)
	return Sign{Field: text}, text != ""
}

// Unfinished returns what kstatus finds unfinished about an object, or "". It needs the whole object,
// which an API server gives with its generation.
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

// A condition's polarity cannot be told from its status. A type that is in neither list is not judged.
var (
	goodWhenTrue = []string{
		"Ready", "Available", "Synced", "Reconciled", "Healthy", "Succeeded", "Accepted", "Programmed", "ResolvedRefs", "Established",
	}
	badWhenTrue = lazy.Regexp(`(Stalled|Degraded|Fail(ed|ure|ing)|Error(Occurred)?|NotReady|Denied|Invalid(Request)?|Conflicted|Unhealthy|Unavailable|Terminal)$`)
	goodPart    = lazy.Regexp(`(Ready|Available|Synced|Success|Healthy)$`)
	negated     = lazy.Regexp(`^Not?[A-Z]`)
)

// troubleInConditions returns the weightiest sign, and of those the first.
func troubleInConditions(conditions []metav1.Condition) (Sign, bool) {
	var signs []Sign
	for _, kind := range goodWhenTrue {
		for _, c := range conditions {
			if c.Type == kind && c.Status != metav1.ConditionTrue && c.Status != "" {
				signs = append(signs, signOf(c, weightOf(c)))
			}
		}
	}
	for _, c := range conditions {
		isBad := c.Type == "NotReady" || badWhenTrue.MatchString(c.Type) && !negated.MatchString(c.Type)
		holds := c.Status == metav1.ConditionTrue || c.Status == "" // Argo CD lists only those that hold
		switch {
		case !isBad || !holds:
		case apimeta.IsStatusConditionTrue(conditions, "Ready"):
			signs = append(signs, signOf(c, Unclear))
		case c.Type == "NotReady":
			signs = append(signs, signOf(c, weightOf(c)))
		default:
			signs = append(signs, signOf(c, Failed))
		}
	}
	if len(signs) == 0 {
		return Sign{}, false
	}
	return slices.MaxFunc(signs, func(a, b Sign) int { return int(a.Weight - b.Weight) }), true
}

func weightOf(c metav1.Condition) Weight {
	switch {
	case c.Status == metav1.ConditionUnknown:
		return Unclear
	case failedState.MatchString(c.Reason) || failedMessage.MatchString(c.Message):
		return Failed
	}
	return Unready
}

func signOf(c metav1.Condition, weight Weight) Sign {
	field := c.Type + " is " + string(cmp.Or(c.Status, metav1.ConditionTrue))
	return Sign{Field: field, Message: cmp.Or(c.Message, c.Reason), Since: c.LastTransitionTime.Time, Weight: weight}
}

// conditionDepth reaches the conditions of a Gateway's listeners and of a route's parents.
const conditionDepth = 2

// conditionsIn returns the conditions of a status, and then those of its parts.
func conditionsIn(value any, depth int) (conditions []metav1.Condition) {
	switch value := value.(type) {
	case []any:
		for _, part := range value {
			conditions = append(conditions, conditionsIn(part, depth)...)
		}
	case map[string]any:
		listed, _ := value["conditions"].([]any)
		for _, item := range listed {
			if fields, ok := item.(map[string]any); ok {
				conditions = append(conditions, conditionOf(fields))
			}
		}
		if depth == 1 {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			conditions = append(conditions, conditionsIn(value[key], depth-1)...)
		}
	}
	return conditions
}

func conditionOf(fields map[string]any) metav1.Condition {
	since, _ := time.Parse(time.RFC3339, textAt(fields, "lastTransitionTime"))
	status := metav1.ConditionStatus(textAt(fields, "status"))
	// Unquoted in YAML, True is a boolean.
	if strings.EqualFold(string(status), "true") {
		status = metav1.ConditionTrue
	}
	observed, _ := fields["observedGeneration"].(int64)
	return metav1.Condition{
		Type: textAt(fields, "type"), Status: status, ObservedGeneration: observed, LastTransitionTime: metav1.NewTime(since),
		Reason: textAt(fields, "reason"), Message: textAt(fields, "message"),
	}
}

// stateFields are where operators say in a word how an object is doing.
var stateFields = []string{
	"health.status", "operationState.phase", "phase", "state", "status", "health", "updateStatus", "printableStatus", "sync.status",
}

var (
	failedState = lazy.Regexp(`(?i)fail|err(or|image|get|$)|exception|invalid|expired|crash|unable|cannot|back-?off|denied|reject|abort|timed? ?out|` +
		`\bstall|stuck|broken|unschedulable|unrecoverable|not[ _]?found|\bfault`)
	failedMessage = lazy.Regexp(`(?i)\b(fail(ed|ure)|error|cannot|unable|could not|denied|invalid|not found)\b`)
	unsureState   = lazy.Regexp(`(?i)degrad|unhealthy|missing|lost|unavailable|unreachable|not[ _]?(ready|synced)|unready|unknown|out ?of ?sync|` +
		`^(red|down)$|pending|progress|waiting|creating|provisioning|initiali[sz]ing|installing|deploying|starting|terminating|deleting`)
)

// IsTroubledState reports whether a phase or a table's cell says that something failed or has not finished.
func IsTroubledState(state string) bool {
	state = deniedTrouble.ReplaceAllString(state, "")
	return failedState.MatchString(state) || unsureState.MatchString(state)
}

var deniedTrouble = lazy.Regexp(`(?i)\b(not? ?(expired|errors?|failures?|degraded))`)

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
		if failedState.MatchString(state) {
			sign.Weight = Failed
		}
		return sign, true
	}
	return Sign{}, false
}

var (
	stateKey = lazy.Regexp(`(?i)(phase|state|status|health)$`)
	readyKey = lazy.Regexp(`^(ready|readyToUse|healthy|available|operational|applied)$`)
	errorKey = lazy.Regexp(`^(error|errorMessage|failureMessage)$`)
)

// troubleInParts finds what operators report under names of their own, in a status or one level down.
func troubleInParts(conditions []metav1.Condition, status map[string]any) (Sign, bool) {
	for _, c := range conditions {
		if goodPart.MatchString(c.Type) && !badWhenTrue.MatchString(c.Type) && c.Status == metav1.ConditionFalse {
			return signOf(c, Unclear), true
		}
	}
	if sign, found := troubleInFields(status, ""); found {
		return sign, true
	}
	for _, key := range slices.Sorted(maps.Keys(status)) {
		part, _ := status[key].(map[string]any)
		if sign, found := troubleInFields(part, key+"."); found {
			return sign, true
		}
	}
	return Sign{}, false
}

func troubleInFields(fields map[string]any, path string) (Sign, bool) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch value := textAt(fields, key); {
		case value == "":
		case stateKey.MatchString(key) && IsTroubledState(value), readyKey.MatchString(key) && value == "false":
			return Sign{Field: path + key + " is " + value, Message: messageIn(fields)}, true
		case errorKey.MatchString(key):
			return Sign{Field: path + key + " is set", Message: value}, true
		}
	}
	return Sign{}, false
}

func messageIn(fields map[string]any) string {
	for _, path := range []string{"message", "failureMessage", "errorMessage", "error.message", "reason", "phaseReason", "error"} {
		if message := textAt(fields, strings.Split(path, ".")...); message != "" {
			return message
		}
	}
	return ""
}

// textAt returns a string or a boolean as text, and anything else as "".
func textAt(fields map[string]any, path ...string) string {
	switch value, _, _ := unstructured.NestedFieldNoCopy(fields, path...); value.(type) {
	case string, bool:
		return fmt.Sprint(value)
	}
	return ""
}
