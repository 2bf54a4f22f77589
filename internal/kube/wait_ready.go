package kube

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Readiness is the check of a wait that names no condition: the object must state that it is ready.
// The absence of trouble, which a verdict goes by, is not enough: an object that no controller has handled yet shows none.
type Readiness struct {
	// IsBuiltIn reports whether an API group is one of Kubernetes's own.
	IsBuiltIn func(group string) bool
	Rules     []HealthRule
}

// Unmet says why an object is not ready, or returns "".
// It leaves it to the analysis to judge releases, workloads, Services and the kinds that have a user's health rule.
func (r Readiness) Unmet(object map[string]any) string {
	whole := unstructured.Unstructured{Object: object}
	o := Object{GroupKind: whole.GroupVersionKind().GroupKind(), Fields: object}
	o.Meta = &metav1.ObjectMeta{Name: whole.GetName(), Generation: whole.GetGeneration()}
	if whole.GetDeletionTimestamp() != nil {
		return "it is being deleted"
	}
	kind := o.GroupKind
	if check, isKnown := builtInReadiness[kind.String()]; isKnown {
		return check(object)
	}
	if r.IsBuiltIn(o.Group) || kinds.InGroup(o.Group, o.Kind).Is(kinds.Release) {
		return ""
	}
	if _, isStatic := o.passes(o.Custom().Static); isStatic {
		return ""
	}
	if o.AwaitsReport() {
		return notReportedOn
	}
	if slices.ContainsFunc(r.Rules, func(rule HealthRule) bool { return rule.Ready != "" && rule.Covers(o.Group, o.Kind) }) {
		return ""
	}
	return customReadiness(mapAt(object, "status"))
}

const notReportedOn = "no controller has reported on its present spec"

// builtInReadiness is keyed by KIND.GROUP. A built-in kind with nothing to report, such as a ConfigMap, is ready once it exists.
var builtInReadiness = map[string]func(object map[string]any) string{
	"Node":                              conditionCheck{"Ready", "True"}.Unmet,
	"APIService.apiregistration.k8s.io": conditionCheck{"Available", "True"}.Unmet,
	"CustomResourceDefinition.apiextensions.k8s.io": conditionCheck{"Established", "True"}.Unmet,

	"Namespace":             needsPhase("Active"),
	"PersistentVolumeClaim": needsPhase("Bound"),
	"PersistentVolume":      needsPhase("Available", "Bound"),

	"Endpoints":                 needsField("subsets.addresses", "it has no ready address"),
	"Ingress.networking.k8s.io": needsField("status.loadBalancer.ingress", "it has no address"),
	"CertificateSigningRequest.certificates.k8s.io": needsField("status.certificate", "its certificate has not been issued"),
	"ResourceClaim.resource.k8s.io":                 needsField("status.allocation", "it has not been allocated"),

	"ReplicationController":      needsPods("status.readyReplicas", "spec.replicas"),
	"PodDisruptionBudget.policy": needsPods("status.currentHealthy", "status.desiredHealthy"),

	"HorizontalPodAutoscaler.autoscaling": autoscalerReadiness,
	"VolumeAttachment.storage.k8s.io":     attachmentReadiness,
}

func needsPhase(phases ...string) func(map[string]any) string {
	return func(object map[string]any) string {
		if slices.Contains(phases, textAt(object, "status", "phase")) {
			return ""
		}
		return "it is not " + strings.Join(phases, " or ")
	}
}

func needsField(path, otherwise string) func(map[string]any) string {
	return func(object map[string]any) string {
		if len(valuesAt(object, strings.Split(path, "."))) == 0 {
			return otherwise
		}
		return ""
	}
}

// needsPods returns a test for a workload whose status has the numbers of ready and wanted pods at two paths. The test
// returns why the workload is not ready, or "".
func needsPods(readyPath, wantedPath string) func(map[string]any) string {
	return func(object map[string]any) string {
		count := func(path string) int64 {
			n, _, _ := unstructured.NestedInt64(object, strings.Split(path, ".")...)
			return n
		}
		if count("status.observedGeneration") < count("metadata.generation") {
			return notReportedOn
		}
		if ready, wanted := count(readyPath), count(wantedPath); ready < wanted {
			return fmt.Sprintf("%d of %d pods ready", ready, wanted)
		}
		return ""
	}
}

func autoscalerReadiness(object map[string]any) string {
	// autoscaling/v1 has no field for the conditions, and keeps them in an annotation.
	var conditions []any
	if json.Unmarshal([]byte(textAt(object, "metadata", "annotations", "autoscaling.alpha.kubernetes.io/conditions")), &conditions) == nil {
		object = map[string]any{"status": map[string]any{"conditions": conditions}}
	}
	if unmet := (conditionCheck{"AbleToScale", "True"}).Unmet(object); unmet != "" {
		return unmet
	}
	return conditionCheck{"ScalingActive", "True"}.Unmet(object)
}

func attachmentReadiness(object map[string]any) string {
	if textAt(object, "status", "attached") != "true" {
		return "it is not attached"
	}
	return ""
}

var (
	// readyCondition matches a condition that speaks for the whole object.
	readyCondition = lazy.Regexp(`(?i)^(ready|available|healthy|succeeded|completed?)$`)
	// stepCondition matches a condition such as Accepted.
	// For a Gateway API route that means ready, but for other kinds it is only one step.
	stepCondition = lazy.Regexp(`(?i)^(synced|reconciled|reconcile(succeeded|success|complete)|successful|accepted|admitted|programmed|established|` +
		`deployed|installed|provisioned|applied|bound|active|running|valid)$`)
	// partCondition matches one about a part, such as DatabaseReady. It must be true, but alone it does not make the object ready.
	partCondition = lazy.Regexp(`[a-z](Ready|Available|Healthy|Synced|Provisioned|Installed|Deployed)$|^(Initialized|ResolvedRefs)$`)
	negatedPart   = lazy.Regexp(`Not[A-Z]|^No[A-Z]|(Update|Upgrade)s?Available$`)
	busyCondition = lazy.Regexp(`(?i)^(progressing|reconciling)$`)

	readyState = lazy.Regexp(`(?i)^(ready|running|active|available|healthy|bound|succeeded|success(ful)?|completed?|deployed|installed|` +
		`provisioned|established|synced|reconciled|applied|operational|online|green|ok|valid|AtLatestKnown|Cluster in healthy state)$`)
	stateField = lazy.Regexp(`(?i)(phase|state|status|health)$`)
)

// customReadiness looks for a plain statement of readiness: a condition, a flag, a phase or a count of replicas, in that order.
func customReadiness(status map[string]any) string {
	conditions := conditionsIn(status, conditionDepth)
	own := conditionsIn(status, 1)
	if slices.ContainsFunc(own, isTrueAnd(func(name string) bool { return strings.EqualFold(name, "Ready") })) {
		return ""
	}
	if slices.ContainsFunc(own, isTrueAnd(readyCondition.MatchString)) {
		return firstUntrue(own, readyCondition.MatchString)
	}
	isExpected := func(name string) bool {
		isPart := partCondition.MatchString(name) && !negatedPart.MatchString(name)
		return isPart || readyCondition.MatchString(name) || stepCondition.MatchString(name)
	}
	if unmet := firstUntrue(conditions, isExpected); unmet != "" {
		return unmet
	}
	if textAt(status, "ready") == "true" || textAt(status, "readyToUse") == "true" || hasReadyState(status) {
		return ""
	}
	if i := slices.IndexFunc(own, isTrueAnd(busyCondition.MatchString)); i >= 0 {
		return "its condition " + own[i].Type + " is True"
	}
	if phase := textAt(status, "phase"); phase != "" {
		return "its phase is " + phase + ", which is not known to mean ready"
	}
	isGood := func(name string) bool { return readyCondition.MatchString(name) || stepCondition.MatchString(name) }
	if slices.ContainsFunc(conditions, isTrueAnd(isGood)) || hasAllReplicas(status) {
		return ""
	}
	return "its status does not say that it is ready; name what to wait for with --for, or add a health rule"
}

func isTrueAnd(isNamed func(string) bool) func(condition) bool {
	return func(c condition) bool { return c.Status == metav1.ConditionTrue && isNamed(c.Type) }
}

// firstUntrue describes the first of the named conditions that is not True, or returns "".
func firstUntrue(conditions conditions, isNamed func(string) bool) string {
	for _, c := range conditions {
		if isNamed(c.Type) && c.Status != metav1.ConditionTrue {
			return "its condition " + c.Type + " is " + string(c.Status)
		}
	}
	return ""
}

// hasReadyState reads the phase if there is one, and otherwise any field with a name such as state or clusterStatus.
func hasReadyState(status map[string]any) bool {
	if phase := textAt(status, "phase"); phase != "" {
		return readyState.MatchString(phase)
	}
	found := readyState.MatchString(textAt(status, "health", "status"))
	for field := range status {
		state := textAt(status, field)
		if state == "" || !stateField.MatchString(field) {
			continue
		}
		if !readyState.MatchString(state) {
			return false
		}
		found = true
	}
	return found
}

func hasAllReplicas(status map[string]any) bool {
	replicas, _ := status["replicas"].(int64)
	ready, _ := status["readyReplicas"].(int64)
	return replicas > 0 && ready >= replicas
}
