package compare

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file reads how many pods a workload wants, and the specs that route to pods, fence them in or scale them.

// structureKinds are the kinds whose whole spec is kept, and is compared field by field.
var structureKinds = []*kinds.Kind{kinds.Ingress, kinds.NetworkPolicy, kinds.Autoscaler, kinds.DisruptionBudget}

func (d *deployed) isStructure() bool {
	return d.object != nil && d.object.Resource() != nil && slices.Contains(structureKinds, d.Row())
}

func (d *deployed) structure() map[string]any {
	spec, _ := d.object.Resource().Fields["spec"].(map[string]any)
	return spec
}

// showsSpec is false for a row of a table, and for an object whose spec the collector did not keep.
func (d *deployed) showsSpec() bool {
	return !d.origin.Partial && (!d.isStructure() || len(d.structure()) > 0)
}

func structureFields(d *deployed) fields {
	if !d.isStructure() {
		return nil
	}
	r, spec := newFieldReader(d), maps.Clone(d.structure())
	// A NetworkPolicy's own selector is the one that matches everything if it is absent too.
	if selector, _ := spec["podSelector"].(map[string]any); len(selector) == 0 {
		delete(spec, "podSelector")
	}
	r.readValue(spot{path: "spec"}, "", spec)
	return r.fields
}

func (r fieldReader) readReplicas(d *deployed) {
	const name = "the number of replicas"
	switch replicas := d.object.Workload().Spec.Replicas; {
	case !d.Is(kinds.Deployment) && !d.Is(kinds.StatefulSet):
	case d.isAutoscaled:
		r.hide("", name, redact.Mask) // which agrees with any number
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
