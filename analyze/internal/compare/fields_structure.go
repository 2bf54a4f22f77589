package compare

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file reads a workload's replica count, and the specs of the built-in kinds that hold no secrets, such as
// Ingresses, NetworkPolicies and quotas.

// structureKinds are the kinds whose whole spec is kept, and is compared field by field.
var structureKinds = []*kinds.Kind{kinds.Ingress, kinds.IngressClass, kinds.NetworkPolicy, kinds.Autoscaler, kinds.DisruptionBudget}

func (d *deployed) isStructure() bool {
	return d.resource() != nil && slices.Contains(structureKinds, d.Row())
}

func (d *deployed) structure() map[string]any {
	spec, _ := d.resource().Fields["spec"].(map[string]any)
	return spec
}

// showsSpec reports whether the evidence has the object's spec. It is false for a row of a kubectl table, and for an
// object whose spec the collector did not keep.
func (d *deployed) showsSpec() bool {
	return !d.origin.Partial && (!d.isStructure() || len(d.structure()) > 0)
}

func structureFields(d *deployed) fields {
	if !d.isStructure() {
		return nil
	}
	r, spec := newFieldReader(d), maps.Clone(d.structure())
	// A NetworkPolicy's top-level podSelector matches all pods whether it is empty or absent, so the two must compare
	// equal.
	if selector, _ := spec["podSelector"].(map[string]any); len(selector) == 0 {
		delete(spec, "podSelector")
	}
	r.readValue(spot{path: "spec"}, "", spec)
	return r.fields
}

func quotaFields(d *deployed) fields {
	if d.object == nil {
		return nil
	}
	quota, isQuota := d.object.Value.(*bundle.Quota)
	if !isQuota {
		return nil
	}
	r := newFieldReader(d)
	r.readRest(spot{path: "spec"}, &quota.Spec)
	return r.fields
}

// webhookFields reads which webhooks a configuration has, and the Service and failure policy of each.
func webhookFields(d *deployed) fields {
	if d.object == nil {
		return nil
	}
	configuration, hasWebhooks := d.object.Value.(*bundle.WebhookConfiguration)
	if !hasWebhooks {
		return nil
	}
	r := newFieldReader(d)
	for _, webhook := range configuration.Webhooks {
		title := "webhook " + webhook.Name
		r.hide("", title, "")
		r.show(title, "the Service of "+title, webhook.ClientConfig.Service.String())
		r.show(title, "the failure policy of "+title, cmp.Or(webhook.FailurePolicy, "Fail"))
	}
	return r.fields
}

func (r fieldReader) readReplicas(d *deployed) {
	const name = "the number of replicas"
	switch replicas := d.object.Workload().Spec.Replicas; {
	case !d.Is(kinds.Deployment) && !d.Is(kinds.StatefulSet):
	case d.isAutoscaled:
		r.hide("", name, redact.Mask) // a masked value matches any number
	case replicas == nil:
		r.show("", name, "1")
	default:
		r.show("", name, strconv.Itoa(int(*replicas)))
	}
}

func autoscaledIn(ix *cluster.Index) map[bundle.Ref]bool {
	targets := map[bundle.Ref]bool{}
	for _, o := range ix.OfKind(kinds.Autoscaler) {
		if o.Resource() != nil {
			target := func(field string) string { return strings.Join(o.Fields().Texts("spec.scaleTargetRef."+field), "") }
			targets[bundle.Ref{Kind: target("kind"), Namespace: o.Namespace, Name: target("name")}] = true
		}
	}
	return targets
}
