package compare

import (
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file reads a workload's replica count.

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
