package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds signs of trouble in the conditions of an object of any kind.

// condition is one of an object's conditions, with its status spelt True, False or Unknown.
type condition struct {
	metav1.Condition
	// name is its type in CamelCase, however the operator spells it.
	name string
	// severity is set by Cluster API and Knative.
	severity string
}

type conditions []condition

func newCondition(c metav1.Condition, severity string) condition {
	c.Status = metav1.ConditionStatus(camelCase(string(c.Status))) // unquoted in YAML, True is a boolean
	return condition{Condition: c, name: camelCase(c.Type), severity: severity}
}

// conditions returns the conditions in the status. If it has none, as for a row of a kubectl table, it returns o.Conditions.
func (o Object) conditions(status map[string]any) conditions {
	found := conditionsIn(status, conditionDepth).withoutOutdated(o.Meta.Generation)
	if len(found) > 0 {
		return found
	}
	for _, c := range o.Conditions {
		found = append(found, newCondition(c, ""))
	}
	return found
}

// withoutOutdated drops a condition of an earlier generation if one of the same type exists for the current generation.
// A Gateway API route keeps such stale conditions for a parent that its spec no longer names.
func (all conditions) withoutOutdated(generation int64) conditions {
	current := map[string]bool{}
	for _, c := range all {
		current[c.name] = current[c.name] || c.ObservedGeneration >= generation
	}
	return slices.DeleteFunc(all, func(c condition) bool { return c.isOlderThan(generation) && current[c.name] })
}

// conditionDepth reaches the conditions of a Gateway's listeners and of a route's parents.
const conditionDepth = 2

// conditionsIn returns the conditions of a status, and then those of its parts.
func conditionsIn(value any, depth int) (found conditions) {
	switch value := value.(type) {
	case []any:
		for _, part := range value {
			found = append(found, conditionsIn(part, depth)...)
		}
	case map[string]any:
		for _, item := range valuesAt(value, []string{"conditions"}) {
			if fields, ok := item.(map[string]any); ok {
				found = append(found, conditionOf(fields))
			}
		}
		if depth == 1 {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, conditionsIn(value[key], depth-1)...)
		}
	}
	return found
}

func conditionOf(fields map[string]any) condition {
	since, _ := time.Parse(time.RFC3339, textAt(fields, "lastTransitionTime"))
	observed, _ := fields["observedGeneration"].(int64)
	return newCondition(metav1.Condition{
		Type: textAt(fields, "type"), Status: metav1.ConditionStatus(textAt(fields, "status")),
		ObservedGeneration: observed, LastTransitionTime: metav1.NewTime(since),
		Reason: textAt(fields, "reason"), Message: textAt(fields, "message"),
	}, textAt(fields, "severity"))
}

// isTrue looks only at the first condition of that name, since the object's own come before those of its parts.
func (all conditions) isTrue(name string) bool {
	i := slices.IndexFunc(all, func(c condition) bool { return c.name == name })
	return i >= 0 && all[i].Status == metav1.ConditionTrue
}

// sayItWorks reports whether a condition says that the object as a whole is in order.
func (all conditions) sayItWorks() bool {
	return slices.ContainsFunc([]string{"Ready", "Available", "Healthy", "Succeeded"}, all.isTrue)
}

// Whether True is good or bad depends on the condition, so these lists and patterns decide by its name.
var (
	goodWhenTrue = []string{
		"Ready", "Available", "Synced", "Reconciled", "Healthy", "Succeeded", "Accepted", "Programmed", "ResolvedRefs", "Established",
	}
	badWhenTrue = lazy.Regexp(`(Stalled|Degraded|Fail(ed|ure|ing)|Error(s|Occurred)?|NotReady|Denied|Invalid|Conflicted|Unhealthy|Unavailable|Terminal)$|` +
		`^Invalid[A-Z]|InvalidRequest$|^Failed(To|Create)`)
	// goodPart matches the readiness of a part of the object, such as DiskReady.
	goodPart = lazy.Regexp(`(Ready|Available|Synced|Success|Healthy)$`)
	// setupStep matches a step that an object must get through before it can work.
	setupStep = lazy.Regexp(`^(Installed|Deployed|Released|Applied|Valid|Validated|Verified|Admitted|Provisioned|Created|` +
		`Initialized|Configured|Registered|Connected|Reachable|Resolved|Bound)$`)
	// skippedStep matches the reason for a step that this object does not need.
	skippedStep = lazy.Regexp(`Disabled|Skip|Not(Required|Needed|Enabled|Applicable)|Paused|Suspended`)
	// switchedOff matches the reason of an object that was stopped on purpose. ofTheWhole matches the bad conditions that are about
	// the object itself or its spec, unlike Degraded or BackupFailed.
	switchedOff = lazy.Regexp(`^(Disabled|Paused|Suspended|Stopped|Hibernat(ed|ing)|Not(Required|Needed|Enabled|Applicable))$`)
	ofTheWhole  = lazy.Regexp(`^(Stalled|Failed|Failure|Error|Terminal|NotReady|Denied)$|Invalid|^Reconcil`)
	negated     = lazy.Regexp(`^Not?[A-Z]`)
	// capability matches a condition that says what could be done with the object, such as LiveMigratable or Upgradeable.
	// Elasticsearch's ResourcesAwareManagement is one too: it is false, with "cannot compute resources", unless requests equal limits.
	capability = lazy.Regexp(`[ai]ble$|^ResourcesAwareManagement$`)
	reachable  = lazy.Regexp(`(Available|Reachable|Accessible)$`)
)

func (c condition) isBadWhenTrue() bool {
	return c.name == "NotReady" || badWhenTrue.MatchString(c.name) && !negated.MatchString(c.name)
}

// isNamedAfterAProblem reports whether False is the good status, as it is for Degraded and QuotaExceeded.
func (c condition) isNamedAfterAProblem() bool {
	return c.isBadWhenTrue() || mentionsError(c.name)
}

// IsSetupStep reports whether a name in any spelling, such as VALID, is that of a step that an object must get through.
func IsSetupStep(name string) bool { return setupStep.MatchString(camelCase(name)) }

// isUnfinishedStep reports whether a setup step such as Deployed is False, and was not skipped on purpose.
// The message is ignored.
func (c condition) isUnfinishedStep() bool {
	return c.Status == metav1.ConditionFalse && setupStep.MatchString(c.name) && !skippedStep.MatchString(c.Reason)
}

// holds reports whether the condition is True or has no status.
// Argo CD gives no status, and lists only the conditions that hold.
func (c condition) holds() bool { return c.Status == metav1.ConditionTrue || c.Status == "" }

// isOlderThan reports whether the condition was set for an earlier generation of the spec.
func (c condition) isOlderThan(generation int64) bool {
	return c.ObservedGeneration > 0 && c.ObservedGeneration < generation
}

// carriesError reports whether the reason, message or severity describes an error.
func (c condition) carriesError() bool {
	text := c.reasonInWords() + ": " + c.Message
	// "cannot migrate" on LiveMigratable=False is no error: the virtual machine runs well.
	isCapability := capability.MatchString(c.name) && !reachable.MatchString(c.name)
	saysItCannot := !isCapability && inability.MatchString(text)
	return c.severity == "Error" || mentionsError(text) || saysItCannot
}

var reasonSpelling = strings.NewReplacer("-", " ", "Timeout", "TimedOut")

// reasonInWords returns "Connect Timed Out" for ConnectTimeout. Some operators repeat the type in the reason whatever
// the status is, as in Failed=False with the reason JobFailed. Such a reason says nothing, so the result is empty.
func (c condition) reasonInWords() string {
	reason := reasonSpelling.Replace(c.Reason)
	deniesAProblem := !c.holds() && c.isNamedAfterAProblem()
	if camelCase(c.Reason) == c.name || deniesAProblem && strings.Contains(reason, c.name) {
		return ""
	}
	return spaced(joinedErrorWord.ReplaceAllString(reason, "$1 $2"))
}

func (c condition) weight() Weight {
	switch {
	case c.Status == metav1.ConditionUnknown:
		return Unclear
	case failedState.MatchString(c.Reason) || failedMessage.MatchString(c.Message):
		return Failed
	case switchedOff.MatchString(c.Reason) && !c.carriesError():
		return Unclear
	}
	return Unready
}

func (c condition) sign(weight Weight) Sign {
	field := c.Type + " is " + string(cmp.Or(c.Status, metav1.ConditionTrue))
	return Sign{Field: field, Message: cmp.Or(c.Message, c.Reason), Since: c.LastTransitionTime.Time, Weight: weight}
}

// mostSerious returns the sign with the highest weight. Of several, it returns the first.
func mostSerious(signs []Sign) (Sign, bool) {
	if len(signs) == 0 {
		return Sign{}, false
	}
	return slices.MaxFunc(signs, func(a, b Sign) int { return int(a.Weight - b.Weight) }), true
}

// troubleInConditions reads the conditions whose names say what they mean.
func troubleInConditions(all conditions) (Sign, bool) {
	var signs []Sign
	for _, name := range goodWhenTrue {
		for _, c := range all {
			if c.name == name && !c.holds() {
				signs = append(signs, c.sign(c.weight()))
			}
		}
	}
	for _, c := range all {
		switch {
		case !c.isBadWhenTrue() || !c.holds():
		case all.isTrue("Ready"), all.isTrue("Available") && !ofTheWhole.MatchString(c.name):
			signs = append(signs, c.sign(Unclear))
		case c.name == "NotReady":
			signs = append(signs, c.sign(c.weight()))
		default:
			signs = append(signs, c.sign(Failed))
		}
	}
	return mostSerious(signs)
}

// troubleInSideConditions reads conditions of any name.
// A false condition with an error, such as Installed=False "cannot unpack package", is a failure.
// It is only Unclear if the object also says that it works.
func troubleInSideConditions(all conditions, works bool, generation int64) (Sign, bool) {
	var withError, withoutError []Sign
	isServing := all.isTrue("Ready") || all.isTrue("Available")
	// If a good condition is true, other true conditions are only informational.
	// An example is NonStructuralSchema on an Established CRD.
	isAccepted := slices.ContainsFunc(goodWhenTrue, all.isTrue)
	for _, c := range all {
		isGoodPart := goodPart.MatchString(c.name) && !badWhenTrue.MatchString(c.name)
		isRemark := c.holds() && (works || isAccepted)
		switch {
		case isRemark:
		case works && c.severity == "Info": // Knative and Cluster API mark so what has no bearing on readiness
		case c.carriesError() && (works || c.isOlderThan(generation)):
			withError = append(withError, c.sign(Unclear))
		case c.carriesError():
			withError = append(withError, c.sign(c.weightOfError()))
		case !works && c.isUnfinishedStep():
			withoutError = append(withoutError, c.sign(Unclear))
		case !isGoodPart, c.holds():
		case !works, c.Status == metav1.ConditionFalse && !isServing:
			withoutError = append(withoutError, c.sign(Unclear))
		}
	}
	return mostSerious(append(withError, withoutError...))
}

// weightOfError weighs a condition that carries an error.
// Degraded=False is only Unclear, since its message may be left over from an earlier failure.
func (c condition) weightOfError() Weight {
	if c.Status != metav1.ConditionFalse || c.isNamedAfterAProblem() {
		return Unclear
	}
	return Failed
}
