package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file sums up what an object's conditions and events do not say.

// withFact adds a fact, unless its text is empty.
func (in *inspector) withFact(facts []Line, label, text string) []Line {
	if text == "" {
		return facts
	}
	return append(facts, in.line(time.Time{}, label, text))
}

// facts returns the labelled lines that describe an object on the page, such as a Service's ports or a workload's
// replicas.
func (in *inspector) facts(key cluster.Key) (facts []Line) {
	if n := in.Node(key); n != nil && n.IsRelease() {
		facts = in.orderFacts(n)
	}
	o := in.Index.Object(key)
	if o == nil || o.Meta == nil {
		return in.withFact(facts, "state", in.whyAbsent(key))
	}
	facts = slices.Concat(facts, in.lifeFacts(o), in.admissionFacts(o))
	switch {
	case o.Service() != nil:
		return append(facts, in.serviceFacts(o)...)
	case o.Claim() != nil:
		facts = in.withFact(facts, "phase", string(o.Claim().Status.Phase))
		if class := o.Claim().Spec.StorageClassName; class != nil {
			facts = in.withFact(facts, "storage class", *class)
		}
	case o.Whole() && o.Workload() != nil && o.Workload().Spec.Replicas != nil:
		ready, wanted := o.Replicas()
		if !o.Origin.Gone() {
			facts = in.withFact(facts, "replicas", fmt.Sprintf("%d ready, %d wanted", ready, wanted))
		}
	case o.Resource() != nil && slices.ContainsFunc(kindsWithPlainSpec, o.Is):
		const mostFields = 60
		fields := firstAndLast(flatten("spec", o.Resource().Fields["spec"]), mostFields, func(field string) Line { return in.line(time.Time{}, "", field) })
		return append(facts, fields...)
	}
	return facts
}

// admissionFacts sums up the objects that refuse requests: a quota's limits, or the Service of each webhook.
func (in *inspector) admissionFacts(o *cluster.Object) (facts []Line) {
	switch value := o.Value.(type) {
	case *bundle.WebhookConfiguration:
		for _, webhook := range value.Webhooks {
			text := webhook.Name
			if service := webhook.ClientConfig.Service; service.Name != "" {
				text += ", served by Service " + service.String()
			}
			facts = in.withFact(facts, "webhook", text)
		}
	case *bundle.Quota:
		for _, resource := range slices.Sorted(maps.Keys(value.Status.Hard)) {
			used, limit := value.Status.Used[resource], value.Status.Hard[resource]
			facts = in.withFact(facts, string(resource), used.String()+" used of "+limit.String())
		}
	}
	return facts
}

// whyAbsent says whether a missing object does not exist or was not collected. It returns "" if neither is known.
func (in *inspector) whyAbsent(key cluster.Key) string {
	switch {
	case in.Index.Lists(key):
		return "it does not exist: the list of its kind was read in full"
	case key.Is(kinds.Service):
		return "not collected"
	}
	return ""
}

// orderFacts gives a release's place in an ordered rollout, such as an Argo CD sync wave, and what it is waiting for.
func (in *inspector) orderFacts(n *trace.Node) (facts []Line) {
	const mostNamed = 5
	withTurn := func(key cluster.Key) string {
		if other := in.Node(key); other != nil && other.Turn != "" {
			return key.Title() + " (" + other.Turn + ")"
		}
		return key.Title()
	}
	facts = in.withFact(facts, "order", n.Turn)
	if n.Idle.Queued && !n.Settled() {
		facts = in.withFact(facts, "held back", n.Idle.Text)
	}
	if n.Running != nil {
		awaited := n.Running.Awaits
		for _, key := range awaited[:min(mostNamed, len(awaited))] {
			facts = in.withFact(facts, "waits for", withTurn(key))
		}
		if len(awaited) > mostNamed {
			facts = append(facts, Line{Skipped: len(awaited) - mostNamed})
		}
	} else if n.Turn != "" && len(n.BlockedBy) > 0 {
		var chain []string
		for _, next := range n.PathToRoot() {
			if next != n {
				chain = append(chain, withTurn(next.Key))
			}
		}
		facts = in.withFact(facts, "held by", strings.Join(chain, ", which waits for "))
	}
	return facts
}

// lifeFacts says whether an object is being deleted or is gone, and whether its status is of an older spec.
func (in *inspector) lifeFacts(o *cluster.Object) (facts []Line) {
	switch {
	case o.Origin.Gone():
		facts = append(facts, in.line(o.Origin.Deleted, "deleted", ""))
	case o.Deleting():
		facts = append(facts, in.line(o.Meta.DeletionTimestamp.Time, "deletionTimestamp", ""))
		facts = in.withFact(facts, "finalizers", strings.Join(o.Meta.Finalizers, ", "))
	}
	if !o.IsCustom() || !o.Whole() {
		return facts
	}
	if !o.HasStatus() {
		return in.withFact(facts, "status", "none")
	}
	if observed := o.Fields().Texts("status.observedGeneration"); len(observed) == 1 && o.Fields().AwaitsReport() {
		facts = in.withFact(facts, "generation", fmt.Sprintf("%d, and its status is of %s", o.Meta.Generation, observed[0]))
	}
	return facts
}

// kindsWithPlainSpec are the kinds whose spec has no free-form values, and so can be shown in full.
var kindsWithPlainSpec = []*kinds.Kind{kinds.Ingress, kinds.NetworkPolicy, kinds.Autoscaler, kinds.DisruptionBudget, kinds.Lease}

// flatten lists the values of decoded JSON with their paths, as in "spec.rules[0].host: shop.example.test".
func flatten(path string, value any) (fields []string) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		if len(value) == 0 {
			return []string{path + ": {}"} // an empty selector matches everything
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, flatten(path+"."+key, value[key])...)
		}
	case []any:
		for i, item := range value {
			fields = append(fields, flatten(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	default:
		return []string{fmt.Sprintf("%s: %v", path, value)}
	}
	return fields
}
