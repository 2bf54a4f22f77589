package collect

import (
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// resource is a kind of object to list.
type resource struct {
	group, plural string
	// versions are tried in order until one is served.
	versions      []string
	clusterScoped bool
	// custom marks a resource that a cluster may lack, or serve in a version not known here.
	custom bool
	// holdsSecrets marks a resource whose values or env must be learnt before any text is written.
	holdsSecrets bool
	// kept is set for a kind of the table that goes through the allow-list.
	kept [][]string
	// extra marks a kind that is not in the table. Nothing is known of its fields, so few are kept.
	extra bool
	// discovered marks an extra kind that nobody asked for. There can be hundreds, so each gets little time.
	discovered bool
	// health is set where its objects are read.
	health []bundle.HealthRule
	// helmStorage marks the Secrets or ConfigMaps in which Helm keeps its releases, as opposed to the others.
	helmStorage bool
	// onlyLearnt marks the Secrets that are read for their values alone. Nothing of them is kept or reported.
	onlyLearnt bool
	// kind is set if the server's catalog gave it.
	kind string
	// accept is the encoding in which a snapshot lists it, if not JSON.
	accept string
	// fieldSelector is set for a feed that only tells which objects a wait is for.
	fieldSelector string
	// withHelmStorage includes Helm's ConfigMaps, which a wait may name like any other.
	withHelmStorage bool
}

var (
	v1            = []string{"v1"}
	podsResource  = resourceOf(kinds.Pod)
	nodesResource = resourceOf(kinds.Node)
	jobsResource  = resourceOf(kinds.Job)
	eventResource = resourceOf(kinds.Event)
	// configMapsResource leaves out Helm's.
	configMapsResource = resourceOf(kinds.ConfigMap)
	// standardResources is what every snapshot lists.
	standardResources = resourcesOf(kinds.Listed())
)

func resourceOf(kind *kinds.Kind) resource {
	r := resource{
		group: kind.Group, plural: kind.Plural, versions: kind.Versions,
		clusterScoped: kind.ClusterScoped, custom: kind.Custom, holdsSecrets: kind.HoldsSecrets, kept: kind.Kept,
	}
	// Protobuf spares the server most of its work, but drops the fields that are newer than this program.
	// Events are most of a cluster's objects, and gain no fields.
	if kind == kinds.Event {
		r.accept = acceptProtobuf + "," + acceptJSON
	}
	return r
}

func resourcesOf(rows []*kinds.Kind) (resources []resource) {
	for _, kind := range rows {
		resources = append(resources, resourceOf(kind))
	}
	return resources
}

// asStandard returns the resource as every snapshot lists it, if they do, so that it has one name and all its fields.
func (r resource) asStandard() resource {
	if i := slices.IndexFunc(standardResources, r.is); i >= 0 {
		return standardResources[i]
	}
	return r
}

// what names the resource in the manifest. An extra kind keeps its group, as its plural may be taken.
func (r resource) what() string {
	if r.extra {
		return r.qualifiedName() + r.selection()
	}
	return r.plural + r.selection()
}

// selection ends the name of a feed that has a field selector, to keep it apart from the feed of the whole kind.
func (r resource) selection() string {
	if r.fieldSelector == "" {
		return ""
	}
	return selectionSuffix
}

const selectionSuffix = " (selected)"

func (r resource) qualifiedName() string { return strings.TrimSuffix(r.plural+"."+r.group, ".") }

func (r resource) is(other resource) bool { return r.group == other.group && r.plural == other.plural }

// selector keeps Helm's records apart from other Secrets and ConfigMaps.
func (r resource) selector() string {
	switch {
	case r.helmStorage:
		return "owner=helm"
	case r.is(configMapsResource) && !r.withHelmStorage, r.onlyLearnt:
		return "owner!=helm"
	}
	return ""
}

// path returns where the resource is listed, in one namespace or, if that is empty, in all.
func (r resource) path(version, namespace string) string {
	root := path.Join("/apis", r.group, version)
	if r.group == "" {
		root = path.Join("/api", version)
	}
	if namespace == "" {
		return path.Join(root, r.plural)
	}
	return path.Join(root, "namespaces", namespace, r.plural)
}
