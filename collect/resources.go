package collect

import (
	"path"
	"strings"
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
	// extra marks a kind that the user asked for. Nothing is known of its fields, so few are kept.
	extra bool
	// accept is the encoding in which a snapshot lists it, if not JSON.
	accept string
}

var (
	v1            = []string{"v1"}
	fluxVersions  = []string{"v1", "v1beta2"}
	helmVersions  = []string{"v2", "v2beta2", "v2beta1"}
	podsResource  = resource{plural: "pods", versions: v1, holdsSecrets: true}
	nodesResource = resource{plural: "nodes", versions: v1, clusterScoped: true}
	jobsResource  = resource{group: "batch", plural: "jobs", versions: v1, holdsSecrets: true}
	// Protobuf spares the server most of its work, but drops the fields that are newer than this program.
	// Events are most of a cluster's objects, and gain no fields.
	eventResource = resource{plural: "events", versions: v1, accept: acceptProtobuf + "," + acceptJSON}
)

const (
	admissionGroup = "admissionregistration.k8s.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
)

// standardResources is what every snapshot lists.
var standardResources = []resource{
	{group: "helm.toolkit.fluxcd.io", plural: "helmreleases", versions: helmVersions, custom: true, holdsSecrets: true},
	{group: "kustomize.toolkit.fluxcd.io", plural: "kustomizations", versions: fluxVersions, custom: true, holdsSecrets: true},
	podsResource,
	{group: "apps", plural: "deployments", versions: v1, holdsSecrets: true},
	{group: "apps", plural: "replicasets", versions: v1, holdsSecrets: true},
	{group: "apps", plural: "daemonsets", versions: v1, holdsSecrets: true},
	{group: "apps", plural: "statefulsets", versions: v1, holdsSecrets: true},
	jobsResource,
	{group: "batch", plural: "cronjobs", versions: v1, holdsSecrets: true},
	eventResource,
	nodesResource,
	{plural: "services", versions: v1},
	{group: "discovery.k8s.io", plural: "endpointslices", versions: v1},
	{plural: "persistentvolumeclaims", versions: v1},
	{plural: "resourcequotas", versions: v1},
	{group: admissionGroup, plural: "validatingwebhookconfigurations", versions: v1, clusterScoped: true},
	{group: admissionGroup, plural: "mutatingwebhookconfigurations", versions: v1, clusterScoped: true},
	{group: "apiregistration.k8s.io", plural: "apiservices", versions: v1, clusterScoped: true},
	{group: sourceGroup, plural: "helmcharts", versions: fluxVersions, custom: true},
	{group: sourceGroup, plural: "helmrepositories", versions: fluxVersions, custom: true},
	{group: sourceGroup, plural: "gitrepositories", versions: fluxVersions, custom: true},
	{group: sourceGroup, plural: "ocirepositories", versions: fluxVersions, custom: true},
	{group: sourceGroup, plural: "buckets", versions: fluxVersions, custom: true},
	{group: sourceGroup, plural: "externalartifacts", versions: v1, custom: true},
}

// what names the resource in the manifest. An extra kind keeps its group, as its plural may be taken.
func (r resource) what() string {
	if r.extra {
		return r.qualifiedName()
	}
	return r.plural
}

func (r resource) qualifiedName() string { return strings.TrimSuffix(r.plural+"."+r.group, ".") }

func (r resource) is(other resource) bool { return r.group == other.group && r.plural == other.plural }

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
