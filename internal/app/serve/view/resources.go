package view

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/store/codec"
)

// This file works out which resources a cluster had, and sorts the stored objects into them.

// Resource is a kind of object, in the one version in which it was stored.
type Resource struct {
	metav1.APIResource
	// Row is the kind's entry in package kinds, or nil if it has none.
	Row *kinds.Kind
	// Columns are the printer columns of the resource's CRD. They are nil if the input does not have the CRD.
	Columns []stored.Column
	// IsCustom is false for Kubernetes's own kinds.
	IsCustom bool

	cluster *Cluster
	// objects are sorted by namespace and name. gone are those that a recorder saw deleted.
	objects, gone []*stored.Object
	// derive, if set, stands in for objects. It makes them when they are first needed.
	derive func() []*stored.Object
	// reads are the attempts to list it.
	reads []bundle.Read
	// onlyInText counts, by namespace, the objects that are known but not stored.
	onlyInText map[string]int
	// selectable are the fields, beside the name and the namespace, that its CRD lets a selector name.
	selectable []string
	// caveat is a warning that goes with every answer.
	caveat string
}

// APIVersion returns the group and the version, as in apps/v1.
func (r *Resource) APIVersion() string {
	return schema.GroupVersion{Group: r.Group, Version: r.Version}.String()
}

// QualifiedName returns a name such as deployments.apps.
func (r *Resource) QualifiedName() string {
	return schema.GroupResource{Group: r.Group, Resource: r.Name}.String()
}

// rank orders resources for discovery: built-in kinds, then custom kinds with objects, then the rest. The order matters
// because kubectl takes the first of two API groups that have a kind of the same name.
func (r *Resource) rank() int {
	switch {
	case !r.IsCustom:
		return 0
	case len(r.objects) > 0:
		return 1
	}
	return 2
}

// addResources sorts the stored objects into resources. A custom kind gets its names and columns from its CRD, if the
// evidence has that.
func (c *Cluster) addResources(held stored.Cluster) {
	byKind := map[schema.GroupKind]*Resource{}
	add := func(r *Resource) {
		r.cluster, r.SingularName = c, cmp.Or(r.SingularName, strings.ToLower(r.Kind))
		byKind[schema.GroupKind{Group: r.Group, Kind: r.Kind}], c.Resources = r, append(c.Resources, r)
	}
	for _, r := range knownResources() {
		add(r)
	}
	for _, object := range held.Objects {
		c.isBundle = c.isBundle || object.FromBundle()
		kind := groupKindOf(object)
		if byKind[kind] == nil {
			add(&Resource{APIResource: metav1.APIResource{Group: kind.Group, Kind: kind.Kind, Name: pluralOf(kind, object)}, IsCustom: kind.Group != ""})
		}
		byKind[kind].take(object)
	}
	for _, definition := range slices.Backward(slices.Concat(held.Definitions, definitionsIn(c.of(kinds.CRD).objects))) {
		kind := schema.GroupKind{Group: definition.Group, Kind: definition.Names.Kind}
		if kind.Group == "" || kind.Kind == "" || definition.Names.Plural == "" {
			continue
		}
		if byKind[kind] == nil {
			add(&Resource{APIResource: metav1.APIResource{Group: kind.Group, Kind: kind.Kind}, IsCustom: true})
		}
		byKind[kind].define(definition)
	}
	for _, r := range c.emptyCustomResources() {
		add(r)
	}
	for _, r := range c.Resources {
		r.Version = cmp.Or(r.Version, "v1")
		if r.ShortNames == nil && r.Columns == nil {
			r.ShortNames = r.usualShortNames()
		}
		r.reads = c.listsOf(r.readNames()...)
		r.settleObjects()
	}
	c.Resources = slices.DeleteFunc(c.Resources, (*Resource).wasNotServed)
	c.joinNamespacedReads()
	c.addNewerEvents()
}

// groupKindOf returns the object's kind in its usual API group. For example, a Deployment of the old group extensions
// is filed under apps.
func groupKindOf(object *stored.Object) schema.GroupKind {
	if row := kinds.Of(object.APIVersion, object.Kind); row != nil && !row.Virtual {
		return schema.GroupKind{Group: row.Group, Kind: row.Name}
	}
	return schema.GroupKind{Group: kinds.GroupOf(object.APIVersion), Kind: object.Kind}
}

// pluralOf takes the plural from a bundle's read, and otherwise guesses it.
func pluralOf(kind schema.GroupKind, object *stored.Object) string {
	plural, _, _ := strings.Cut(cmp.Or(object.Read, kinds.ReadOf(kind.Group, kind.Kind)), ".")
	if stem, isGuessedWrong := strings.CutSuffix(plural, "aies"); isGuessedWrong {
		return stem + "ays" // as for Gateway
	}
	return plural
}

func (r *Resource) take(object *stored.Object) {
	if version, err := schema.ParseGroupVersion(object.APIVersion); len(r.objects) == 0 && err == nil && version.Group == r.Group {
		r.Version = cmp.Or(version.Version, r.Version)
	}
	r.Namespaced = r.Namespaced || r.Row == nil && object.Namespace != ""
	r.objects = append(r.objects, object)
}

// definitionsIn decodes CRDs, without their schemas.
func definitionsIn(crds []*stored.Object) (definitions []stored.Definition) {
	for _, object := range crds {
		var crd struct{ Spec stored.Definition }
		_ = json.Unmarshal(object.JSON(), &crd) // one that is damaged, or has no spec, defines no kind
		definitions = append(definitions, crd.Spec)
	}
	return definitions
}

// define takes a custom kind's names, scope, columns and selectable fields from its CRD.
func (r *Resource) define(definition stored.Definition) {
	names := definition.Names
	r.Name, r.SingularName, r.ShortNames, r.Categories = names.Plural, cmp.Or(names.Singular, r.SingularName), names.ShortNames, names.Categories
	r.Namespaced = definition.Scope != string(apiextensionsv1.ClusterScoped)
	for _, version := range definition.Versions {
		if version.Storage && len(r.objects) == 0 {
			r.Version = version.Name
		}
		if version.Name != r.Version || definition.FromDiscovery {
			continue
		}
		r.Columns = append([]stored.Column{}, version.Columns...)
		for _, field := range version.SelectableFields {
			r.selectable = append(r.selectable, strings.TrimPrefix(field.JSONPath, "."))
		}
	}
}

// emptyCustomResources returns the custom kinds that are known only from an attempt to list them. That gives their
// plural and group, and the rest is a guess.
func (c *Cluster) emptyCustomResources() (empty []*Resource) {
	taken := map[string]bool{}
	for _, r := range c.Resources {
		for _, name := range r.readNames() {
			taken[name] = true
		}
	}
	for _, what := range slices.Sorted(maps.Keys(c.reads)) {
		if taken[what] || !kinds.IsCustomRead(what) {
			continue
		}
		plural, group, _ := strings.Cut(what, ".")
		described := metav1.APIResource{Group: group, Name: plural, Kind: kinds.PrintedAs(what).Name, Namespaced: true}
		empty = append(empty, &Resource{APIResource: described, IsCustom: true})
	}
	return empty
}

// usualShortNames returns the short names that a well-known operator gives the resource, such as "hr".
func (r *Resource) usualShortNames() []string {
	if printed := kinds.PrintedAs(r.QualifiedName()); r.IsCustom && printed.Group == r.Group {
		return printed.Short
	}
	return nil
}

// readNames returns each Read.What that can stand for the resource.
func (r *Resource) readNames() []string {
	return slices.Compact([]string{r.QualifiedName(), kinds.ReadOf(r.Group, r.Kind)})
}

// listsOf returns the reads with those names that listed a resource, leaving out reads of a single object.
func (c *Cluster) listsOf(names ...string) (reads []bundle.Read) {
	for _, name := range names {
		reads = append(reads, c.reads[name]...)
	}
	return slices.DeleteFunc(reads, func(read bundle.Read) bool { return read.Name != "" })
}

func (r *Resource) wasNotServed() bool {
	wasServed := func(read bundle.Read) bool { return read.Outcome != bundle.NotServed }
	everyReadSaysSo := len(r.reads) > 0 && !slices.ContainsFunc(r.reads, wasServed)
	return r.IsCustom && len(r.objects) == 0 && everyReadSaysSo
}

// settleObjects sorts the objects, keeps the newest version of each, and moves deleted ones to gone. Events describe
// the past anyway, so they are kept even if they expired or their namespace was deleted.
func (r *Resource) settleObjects() {
	var living []*stored.Object
	for _, object := range r.objects {
		if object.Deleted.IsZero() || r.Row == kinds.Event {
			living = append(living, object)
		} else {
			r.gone = append(r.gone, object)
		}
	}
	slices.SortStableFunc(living, func(a, b *stored.Object) int {
		if order := compareNames(a, b); order != 0 {
			return order
		}
		return cmp.Compare(revisionOf(b), revisionOf(a))
	})
	r.objects = slices.CompactFunc(living, func(a, b *stored.Object) bool { return compareNames(a, b) == 0 })
}

// compareNames orders objects as an API server does, by the key NAMESPACE/NAME. So "shop-2" comes before "shop".
func compareNames(a, b *stored.Object) int {
	if a.Namespace != b.Namespace {
		return strings.Compare(a.Namespace+"/", b.Namespace+"/")
	}
	return strings.Compare(a.Name, b.Name)
}

func revisionOf(object *stored.Object) uint64 {
	revision, _ := strconv.ParseUint(codec.HeadOf(object.JSON()).ResourceVersion, 10, 64) // zero if it has none
	return revision
}

func (r *Resource) all() []*stored.Object {
	if r.derive != nil {
		return r.derive()
	}
	return r.objects
}

// from returns the sorted objects, starting at the position that this namespace and name have or would have.
func (r *Resource) from(namespace, name string) []*stored.Object {
	objects := r.all()
	i, _ := slices.BinarySearchFunc(objects, &stored.Object{Namespace: namespace, Name: name}, compareNames)
	return objects[i:]
}

func (r *Resource) find(namespace, name string) *stored.Object {
	if rest := r.from(namespace, name); len(rest) > 0 && rest[0].Namespace == namespace && rest[0].Name == name {
		return rest[0]
	}
	return nil
}
