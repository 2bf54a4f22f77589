// Package catalog describes the resources to list, and looks up which of them a cluster serves.
package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// Resource is a kind of object to list.
type Resource struct {
	Group, Plural string
	// Versions are tried in order until one is served.
	Versions      []string
	ClusterScoped bool
	// Custom marks a resource that a cluster may lack, or serve in a version not known here.
	Custom bool
	// HoldsSecrets marks a resource whose values or env must be learnt before any text is written.
	HoldsSecrets bool
	// Kept has the paths of the fields to keep, for a kind in the table of kinds whose fields are allow-listed.
	Kept [][]string
	// Except names the objects that are left out.
	Except kinds.Exception
	// Extra marks a kind that is not in the table of kinds. Nothing is known of its fields, so few are kept.
	Extra bool
	// Discovered marks an extra kind that discovery found and the user did not name. There can be hundreds, so each
	// gets little time.
	Discovered bool
	// Health holds the user's rules, which decide further fields to keep. It is set just before the objects are read.
	Health []bundle.HealthRule
	// HelmStorage marks the Secrets or ConfigMaps in which Helm keeps its releases, as opposed to the others.
	HelmStorage bool
	// ForMasking marks the Secrets that are read for their values alone. Nothing of them is kept or reported.
	ForMasking bool
	// Kind is set if API discovery gave it.
	Kind string
	// Accept is the encoding in which a snapshot lists it, if not JSON.
	Accept string
	// FieldSelector is set for a watch whose only job is to find which objects a wait selects.
	FieldSelector string
	// withHelmStorage includes Helm's ConfigMaps, which a wait may name like any other.
	withHelmStorage bool
}

var (
	V1     = []string{"v1"}
	Pods   = ResourceOf(kinds.Pod)
	Nodes  = ResourceOf(kinds.Node)
	Jobs   = ResourceOf(kinds.Job)
	Events = ResourceOf(kinds.Event)
	// ConfigMaps leaves out Helm's.
	ConfigMaps = ResourceOf(kinds.ConfigMap)
)

// Standard returns what every snapshot lists.
func Standard() []Resource { return ResourcesOf(kinds.Listed()) }

// ResourceOf returns the resource for a row of the table of kinds.
func ResourceOf(kind *kinds.Kind) Resource {
	r := Resource{
		Group: kind.Group, Plural: kind.Plural, Versions: kind.Versions,
		ClusterScoped: kind.ClusterScoped, Custom: kind.Custom, HoldsSecrets: kind.HoldsSecrets, Kept: kind.Kept, Except: kind.Except,
	}
	// Protobuf spares the server most of its work, but drops the fields that are newer than this program.
	// Events are most of a cluster's objects, and gain no fields.
	if kind == kinds.Event {
		r.Accept = client.AcceptProtobufOrJSON
	}
	return r
}

// ResourcesOf is ResourceOf for several rows.
func ResourcesOf(rows []*kinds.Kind) (resources []Resource) {
	for _, kind := range rows {
		resources = append(resources, ResourceOf(kind))
	}
	return resources
}

// AsStandard returns the entry of Standard for the same resource, or r if there is none. A standard kind then has the
// same name and keeps the same fields, however it was asked for.
func (r Resource) AsStandard() Resource {
	standard := Standard()
	if i := slices.IndexFunc(standard, r.Is); i >= 0 {
		return standard[i]
	}
	return r
}

// What names the resource in the bundle's manifest. An extra kind's name includes its group, as another kind may have
// the same plural.
func (r Resource) What() string {
	if r.Extra {
		return r.QualifiedName() + r.Selection()
	}
	return r.Plural + r.Selection()
}

// Selection returns SelectionSuffix if the resource has a field selector, and otherwise "". The suffix tells its watch
// apart from the watch of the whole kind.
func (r Resource) Selection() string {
	if r.FieldSelector == "" {
		return ""
	}
	return SelectionSuffix
}

// SelectionSuffix ends the name of a resource that has a field selector.
const SelectionSuffix = " (selected)"

// QualifiedName returns a name such as "deployments.apps", or "pods" in the core group.
func (r Resource) QualifiedName() string { return strings.TrimSuffix(r.Plural+"."+r.Group, ".") }

// Is reports whether both are the same resource, in whatever version and with whatever selector.
func (r Resource) Is(other Resource) bool { return r.Group == other.Group && r.Plural == other.Plural }

// Selector returns the label selector that separates Helm's release records from other Secrets and ConfigMaps.
func (r Resource) Selector() string {
	switch {
	case r.HelmStorage:
		return tools.HelmStorageSelector
	case r.Is(ConfigMaps) && !r.withHelmStorage, r.ForMasking:
		return tools.NotHelmStorageSelector
	}
	return ""
}

// Fields returns the field selector of a list or a watch.
func (r Resource) Fields() string {
	if r.Except.Namespace == "" {
		return r.FieldSelector
	}
	return strings.TrimPrefix(r.FieldSelector+",metadata.namespace!="+r.Except.Namespace, ",")
}

// Path returns where the resource is listed, in one namespace or, if that is empty, in all.
func (r Resource) Path(version, namespace string) string {
	root := path.Join("/apis", r.Group, version)
	if r.Group == "" {
		root = path.Join("/api", version)
	}
	if namespace == "" {
		return path.Join(root, r.Plural)
	}
	return path.Join(root, "namespaces", namespace, r.Plural)
}

// SecretValues are the Secrets that are not Helm's storage.
var SecretValues = Resource{Plural: "secrets", Versions: V1, HoldsSecrets: true, ForMasking: true}
