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

// links is what custom resources say of other objects.
type links struct {
	// makers holds the resource that makes a Secret or a source, and children what a resource owns.
	makers   map[Key]*Object
	children map[*Object][]*Object
	// awaited are the objects that a troubled resource names, and scaled the workloads that one scales on demand.
	awaited map[*Object]bool
	scaled  map[bundle.Ref]bool
	byName  map[bundle.Ref][]*Object
}

// IsCustom reports whether it is a living custom resource of a kind that is not in the table.
func (o *Object) IsCustom() bool { return o.Living() && o.Resource() != nil && o.Row() == nil }

// Fields returns a resource for reading by its operator's row.
func (o *Object) Fields() kube.Object { return o.withFields(o.Resource().Fields) }

func (ix *Index) indexLinks() {
	ix.links = links{map[Key]*Object{}, map[*Object][]*Object{}, map[*Object]bool{}, map[bundle.Ref]bool{}, map[bundle.Ref][]*Object{}}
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

// addMaker prefers a troubled resource, since secretName as often names a Secret that one only reads.
func (ix *Index) addMaker(made Key, o *Object) {
	if known := ix.links.makers[made]; known == nil || !known.IsTroubled() && o.IsTroubled() {
		ix.links.makers[made] = o
	}
}

// Maker returns the custom resource that should make a Secret or a source, or nil.
func (ix *Index) Maker(made Key) *Object { return ix.links.makers[made] }

// Children returns the living objects that a custom resource owns.
func (ix *Index) Children(o *Object) []*Object { return ix.links.children[o] }

// Needed finds the object that a resource names. One with no namespace of its own may name a namesake in any.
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

// ReportsFailure reports whether a resource says clearly, and for itself, that it is not ready.
// A source counts only if a custom resource waits for it: a release judges its own.
func (ix *Index) ReportsFailure(o *Object) bool {
	if !o.IsCustom() && (!o.Row().Is(kinds.Source) || !ix.links.awaited[o]) {
		return false
	}
	sign, troubled := o.Trouble()
	isSuperseded := o.Owner.IsCustom() && o.Owner.Condition("Ready").Status == metav1.ConditionTrue
	return troubled && sign.Weight >= kube.Unready && !o.Deleting() && !isSuperseded && !o.Fields().Custom().Summarizes
}

// Finalizers returns those that keep an object which has been asked to go.
func (o *Object) Finalizers() []string {
	if !o.Living() || !o.Deleting() {
		return nil
	}
	return slices.Clone(o.Meta.Finalizers)
}

// longestDeletion is how long a namespace or a volume may take to go.
const longestDeletion = 5 * time.Minute

// IsStuckDeleting reports whether a finalizer, or a namespace's content, has kept an object for too long.
func (ix *Index) IsStuckDeleting(o *Object) bool {
	isKept := len(o.Finalizers()) > 0 || o.Is(kinds.Namespace) && o.Living() && o.Deleting()
	return isKept && !o.Meta.DeletionTimestamp.IsZero() && ix.now.Sub(o.Meta.DeletionTimestamp.Time) > longestDeletion
}

// healthRuleFor returns the user's rule for a custom resource, or zero. A row lacks the fields that it reads.
func (ix *Index) healthRuleFor(o *Object) kube.HealthRule {
	for _, rule := range ix.evidence.Health {
		if rule := kube.HealthRule(rule); o.Row() == nil && o.Whole() && rule.Covers(o.Group, o.Kind) {
			return rule
		}
	}
	return kube.HealthRule{}
}

// testsNotCollected returns the tests of an object's health rule whose fields the collector had no reason to keep.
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
