package compare

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file compares an object's whole manifest, apart from its metadata and status. A field is compared unless the
// rule of its kind leaves it out, so a field that a later Kubernetes adds needs no code.

// manifestRule has what is special about the manifests of one built-in kind.
type manifestRule struct {
	// skipped names the fields that the cluster chooses, or that another reader compares.
	skipped []string
	// hidden names the fields whose values may be secret. If areAllHidden is set, any value may be.
	hidden       []string
	areAllHidden bool
	// defaults holds the values that the API server fills in, by field name.
	defaults map[string]string
	// annotations are those that act as a setting.
	annotations []string
	// isOnlyIfUnowned is set if an object that has an owner is not compared.
	isOnlyIfUnowned bool
}

var (
	jobRule = manifestRule{skipped: []string{"metadata"}, defaults: map[string]string{
		"backoffLimit": "6", "completions": "1", "parallelism": "1", "completionMode": "NonIndexed", "manualSelector": "false",
		"podReplacementPolicy": "TerminatingOrFailed", "concurrencyPolicy": "Allow", "successfulJobsHistoryLimit": "3", "failedJobsHistoryLimit": "1",
	}}
	webhookRule = manifestRule{hidden: []string{"url"}, defaults: map[string]string{
		"failurePolicy": "Fail", "matchPolicy": "Equivalent", "timeoutSeconds": "10", "reinvocationPolicy": "Never",
		"port": "443", "scope": "*", "namespaceSelector": "{}",
	}}
)

// manifestRules has the built-in kinds that are compared even if no release owns them. Roles, ConfigMaps and pods are
// compared too, each by a reader of its own.
var manifestRules = map[*kinds.Kind]manifestRule{
	kinds.Deployment: {skipped: []string{"replicas"}, defaults: map[string]string{
		"type": "RollingUpdate", "maxSurge": "25%", "maxUnavailable": "25%", "progressDeadlineSeconds": "600", "revisionHistoryLimit": "10",
	}},
	kinds.StatefulSet: {skipped: []string{"replicas", "status", "kind", "annotations", "labels"}, defaults: map[string]string{
		"type": "RollingUpdate", "partition": "0", "maxUnavailable": "1", "podManagementPolicy": "OrderedReady", "revisionHistoryLimit": "10",
		"whenDeleted": "Retain", "whenScaled": "Retain",
	}},
	kinds.DaemonSet: {skipped: []string{"templateGeneration"}, defaults: map[string]string{
		"type": "RollingUpdate", "maxSurge": "0", "maxUnavailable": "1", "revisionHistoryLimit": "10",
	}},
	kinds.Job:     jobRule,
	kinds.CronJob: jobRule,
	kinds.Service: {
		skipped: []string{"type", "externalName", "selector", "ports", "clusterIP", "clusterIPs", "healthCheckNodePort"},
		defaults: map[string]string{
			"sessionAffinity": "None", "internalTrafficPolicy": "Cluster", "externalTrafficPolicy": "Cluster",
			"ipFamilies": "IPv4", "ipFamilyPolicy": "SingleStack", "allocateLoadBalancerNodePorts": "true",
		},
	},
	kinds.Ingress:      {annotations: []string{"kubernetes.io/ingress.class", "cert-manager.io/issuer", "cert-manager.io/cluster-issuer"}},
	kinds.IngressClass: {annotations: []string{"ingressclass.kubernetes.io/is-default-class"}},
	// A NetworkPolicy's top-level podSelector matches all pods whether it is empty or absent.
	kinds.NetworkPolicy:      {defaults: map[string]string{"spec.podSelector": "{}"}},
	kinds.Autoscaler:         {defaults: map[string]string{"minReplicas": "1"}},
	kinds.DisruptionBudget:   {},
	kinds.Quota:              {},
	kinds.ValidatingWebhooks: webhookRule,
	kinds.MutatingWebhooks:   webhookRule,
	kinds.APIService:         {skipped: []string{"caBundle"}, defaults: map[string]string{"port": "443"}, isOnlyIfUnowned: true},
	kinds.Claim:              {skipped: []string{"volumeName"}, isOnlyIfUnowned: true},
	kinds.PersistentVolume:   {skipped: []string{"claimRef"}, areAllHidden: true, isOnlyIfUnowned: true},
	kinds.CSIDriver:          {isOnlyIfUnowned: true},
	kinds.StorageClass: {
		hidden: []string{"parameters", "mountOptions"}, defaults: map[string]string{"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
		annotations:     []string{"storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"},
		isOnlyIfUnowned: true,
	},
}

func (d *deployed) hasManifestRule() bool {
	_, has := manifestRules[d.Row()]
	return has
}

// manifestFields returns the fields of an object that has no reader of its own, or nil if its kind is not compared.
func manifestFields(d *deployed) fields {
	if d.object == nil || d.object.MakesPods() || d.Is(kinds.Service) || !d.isCustom() && !d.hasManifestRule() {
		return nil
	}
	r := newFieldReader(d)
	r.readManifest(d)
	return r.fields
}

func (r fieldReader) readManifest(d *deployed) {
	for key, value := range d.manifest() {
		if d.isCustom() {
			r.readCustom(key, value, d.isFromABundle())
		} else {
			r.readValue(spot{path: key, isHidden: r.rule.areAllHidden, skipped: r.rule.skipped}, key, value)
		}
	}
	for _, key := range r.rule.annotations {
		if value := d.object.Annotation(key); value != "false" {
			r.show("", "the annotation "+key, value)
		}
	}
}

// manifest returns an object's top-level fields, such as its spec. It leaves out a pod template, and beside a bundle
// also what a bundle would not have kept.
func (d *deployed) manifest() map[string]any {
	switch value := d.object.Value.(type) {
	case *bundle.Service:
		return map[string]any{"spec": untyped(&value.Spec)}
	case *bundle.Claim:
		return map[string]any{"spec": untyped(&value.Spec)}
	case *bundle.Quota:
		return map[string]any{"spec": untyped(&value.Spec)}
	case *bundle.Workload:
		return value.Settings
	case *bundle.WebhookConfiguration:
		return value.Settings
	case *bundle.Resource:
		manifest := map[string]any{}
		maps.Copy(manifest, value.Settings)
		if spec := d.structure(); len(spec) > 0 {
			manifest["spec"] = spec
		}
		if d.isBesideABundle && !d.isFromABundle() {
			return d.asInABundle(manifest)
		}
		return manifest
	}
	return nil
}

// asInABundle reduces the manifest of a dump's object as a collector would have, with --keep-specs.
func (d *deployed) asInABundle(manifest map[string]any) map[string]any {
	if d.isCustom() {
		return redact.New().WithSpec(manifest)
	}
	reduced, _ := redact.Reduced(d.Row(), manifest)
	return reduced
}

func untyped(typed any) map[string]any {
	members, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // it is an API type
	return members
}

func (d *deployed) structure() map[string]any {
	spec, _ := d.resource().Fields["spec"].(map[string]any)
	return spec
}

// showsSpec reports whether the evidence has the object's spec. It is false for a row of a kubectl table, and for an
// object whose spec the collector did not keep.
func (d *deployed) showsSpec() bool {
	if d.origin.Partial {
		return false
	}
	return d.resource() == nil || !d.hasManifestRule() || len(d.resource().Settings)+len(d.structure()) > 0
}

// usesClass reports whether an object is a StorageClass that one of the run's claims names.
func (s *side) usesClass(d *deployed) bool {
	return d.Is(kinds.StorageClass) && slices.ContainsFunc(s.Index.Evidence().Claims, func(claim *bundle.Claim) bool {
		return claim.Spec.StorageClassName != nil && *claim.Spec.StorageClassName == d.Name
	})
}
