package cluster

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file indexes how custom resources refer to other objects, and says whether they report a failure.

// links indexes the references from custom resources to other objects.
type links struct {
	// makers maps a Secret or a source to the resource that creates it. children maps a resource to the objects that
	// it owns.
	makers   map[Key]*Object
	children map[*Object][]*Object
	// awaited holds the objects that an unready resource refers to. scaled holds the workloads that an autoscaler
	// scales on demand.
	awaited map[*Object]bool
	scaled  map[bundle.Ref]bool
	// byName holds the custom resources of each kind and name, in any namespace.
	byName map[bundle.Ref][]*Object
}

// IsCustom reports whether the object is an existing custom resource whose kind is not in package kinds.
func (o *Object) IsCustom() bool { return o.Living() && o.Resource() != nil && o.Row() == nil }

// Fields returns the resource in the form that the rules in package kube read.
func (o *Object) Fields() kube.Object { return o.withFields(o.Resource().Fields) }

func (ix *Index) indexLinks() {
	ix.links = links{
		makers: map[Key]*Object{}, children: map[*Object][]*Object{}, awaited: map[*Object]bool{},
		scaled: map[bundle.Ref]bool{}, byName: map[bundle.Ref][]*Object{},
	}
	customs := list.Where(ix.Objects(), (*Object).IsCustom)
	for _, o := range ix.Objects() {
		if o.Owner.IsCustom() && o.Living() {
			ix.links.children[o.Owner] = append(ix.links.children[o.Owner], o)
		}
	}
	for _, o := range customs {
		fields, ref := o.Fields(), bundle.Ref{Kind: o.Kind, Name: o.Name}
		ix.links.byName[ref] = append(ix.links.byName[ref], o)
		for _, name := range fields.Secrets() {
			ix.addMaker(KeyOf(kinds.Secret, o.Namespace, name), o)
		}
		for _, name := range fields.Texts(fields.Custom().Makes) {
			ix.addMaker(KeyOf(kinds.ExternalArtifact, o.Namespace, name), o)
		}
		for _, name := range fields.Texts(fields.Custom().Scales) {
			ix.links.scaled[bundle.Ref{Namespace: o.Namespace, Name: name}] = true
		}
	}
	for _, o := range list.Where(customs, (*Object).IsTroubled) {
		for _, need := range o.Fields().Needs() {
			ix.links.awaited[ix.Living(ix.Needed(o, need))] = true
		}
	}
}

// addMaker records which resource creates an object. An unready resource wins, because a secretName field often names
// a Secret that the resource only reads.
func (ix *Index) addMaker(made Key, o *Object) {
	if known := ix.links.makers[made]; known == nil || !known.IsTroubled() && o.IsTroubled() {
		ix.links.makers[made] = o
	}
}

// Maker returns the custom resource that should make a Secret or a source, or nil.
func (ix *Index) Maker(made Key) *Object { return ix.links.makers[made] }

// Children returns the living objects that a custom resource owns.
func (ix *Index) Children(o *Object) []*Object { return ix.links.children[o] }

// Needed finds the object that a resource refers to. A cluster-scoped resource may refer to an object in any
// namespace, if the name is unique.
func (ix *Index) Needed(by *Object, need kube.Need) Key {
	key := ix.Resolve(bundle.Ref{Kind: need.Kind, Namespace: cmp.Or(need.Namespace, by.Namespace), Name: need.Name})
	namesakes := ix.links.byName[bundle.Ref{Kind: need.Kind, Name: need.Name}]
	if ix.Living(key) == nil && key.Namespace == "" && len(namesakes) == 1 {
		return namesakes[0].Key
	}
	return key
}

// IsTroubled reports whether a resource, which may be nil, shows any sign of trouble.
func (o *Object) IsTroubled() bool {
	if o == nil {
		return false
	}
	_, troubled := o.Trouble()
	return troubled
}

// ReportsFailure reports whether a resource clearly says that it is itself not ready. A Flux source counts only if a
// custom resource waits for it, since a release checks its own source.
func (ix *Index) ReportsFailure(o *Object) bool {
	isAwaitedSource := o.Row().Is(kinds.Source) && ix.links.awaited[o]
	if !o.IsCustom() && !isAwaitedSource && !ix.isUnexplainedAPI(o) {
		return false
	}
	sign, troubled := o.Trouble()
	isSuperseded := o.Owner.IsCustom() && o.Owner.Condition("Ready").Status == metav1.ConditionTrue
	isUnready := troubled && sign.Weight >= kube.Unready && !o.AwaitsGatewayAddress()
	isObsolete := o.Deleting() || isSuperseded || ix.IsHistory(o)
	return isUnready && !isObsolete && !o.Fields().Custom().Summarizes
}

// isUnexplainedAPI reports whether an object is an APIService from pasted text that shows its error, but no unready pod
// that could be the reason.
func (ix *Index) isUnexplainedAPI(o *Object) bool {
	if !o.Is(kinds.APIService) || !o.Living() || !o.Origin.Partial {
		return false
	}
	return o.Condition("Available").Message != "" && !slices.ContainsFunc(ix.Pods(), (*Pod).Unready)
}

// Finalizers returns the finalizers that block the object's deletion. It is nil if the object is not being deleted.
func (o *Object) Finalizers() []string {
	if !o.Living() || !o.Deleting() {
		return nil
	}
	return slices.Clone(o.Meta.Finalizers)
}

// longestDeletion is how long the deletion of a namespace or a volume may normally take.
const longestDeletion = 5 * time.Minute

// IsStuckDeleting reports whether a finalizer, or a namespace's content, has kept an object for too long.
func (ix *Index) IsStuckDeleting(o *Object) bool {
	isTerminatingNamespace := o.Is(kinds.Namespace) && o.Living() && o.Deleting()
	isKept := len(o.Finalizers()) > 0 || isTerminatingNamespace
	return isKept && ix.IsOverdueForDeletion(o)
}

// IsOverdueForDeletion reports whether an object is still there long after it should have been removed.
func (ix *Index) IsOverdueForDeletion(o *Object) bool {
	return !o.Meta.DeletionTimestamp.IsZero() && ix.now.Sub(o.Meta.DeletionTimestamp.Time) > longestDeletion
}

// healthRuleFor returns the user's health rule for a custom resource, or the zero rule. An object from a kubectl table
// gets none, since it lacks the fields that a rule reads.
func (ix *Index) healthRuleFor(o *Object) kube.HealthRule {
	for _, rule := range ix.evidence.Health {
		if rule := kube.HealthRule(rule); o.Row() == nil && o.Whole() && rule.Covers(o.Group, o.Kind) {
			return rule
		}
	}
	return kube.HealthRule{}
}

// testsNotCollected returns the checks of an object's health rule that read fields which the bundle did not keep.
func (ix *Index) testsNotCollected(o *Object) []string {
	if o.health.Kind == "" || !o.Origin.AllowListed {
		return nil
	}
	var rules []kube.HealthRule
	for _, rule := range ix.evidence.KeptFor {
		rules = append(rules, kube.HealthRule(rule))
	}
	kept := kube.KeptFields(o.Group, o.Kind, rules)
	return o.health.TestsReading(func(field []string) bool { return !redact.IsAllowListed(field, kept) })
}
