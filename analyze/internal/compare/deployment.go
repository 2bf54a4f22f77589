package compare

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/digest"
)

// deployment holds the objects that a person or a release created, as opposed to those that controllers derived from
// them.
type deployment struct {
	deployed []*deployed
	// byIdentity may have several objects for one identity, if their namespaces differ only in a generated suffix.
	byIdentity map[identity][]*deployed
	// usedNamespaces holds the stable names of the namespaces in which something still exists.
	usedNamespaces map[string]bool
	// unfinishedNamespaces holds the stable names of the namespaces into which a release has not finished installing.
	unfinishedNamespaces map[string]bool
}

// identity identifies an object across runs. It leaves out the generated parts of the namespace and name.
type identity struct {
	group, kind string
	trace.StableName
}

// deployed is a release or another object.
type deployed struct {
	cluster.Key
	origin bundle.Origin
	// release is set for a release, and object for anything else.
	release *trace.Node
	object  *cluster.Object
	// owner is the release that deployed it, or nil.
	owner *trace.Node
	// isAutoscaled is set if an autoscaler chooses its number of replicas.
	isAutoscaled bool
	// isBesideABundle is set while the object is compared with one from a bundle, which lacks some fields.
	isBesideABundle bool
}

// deploymentOf gathers what a run deployed: its releases, and the objects that were created on purpose.
func deploymentOf(r *trace.Result) deployment {
	d := deployment{byIdentity: map[identity][]*deployed{}, usedNamespaces: map[string]bool{}, unfinishedNamespaces: map[string]bool{}}
	add := func(item *deployed) {
		if owner := r.OwnerOf(r.Index.Object(item.Key)); owner != nil && owner.IsRelease() && owner.Key != item.Key {
			item.owner = owner
		}
		if item.release == nil && !item.isDeliberate() {
			return
		}
		id := identityOf(item.Key)
		d.deployed, d.byIdentity[id] = append(d.deployed, item), append(d.byIdentity[id], item)
		d.usedNamespaces[id.Namespace] = d.usedNamespaces[id.Namespace] || !item.origin.Gone()
	}
	for _, n := range r.Releases() {
		add(&deployed{Key: n.Key, origin: n.Origin, release: n})
		if !isInstalled(n) {
			d.unfinishedNamespaces[kube.StableNamespace(n.TargetNamespace())] = true
		}
	}
	autoscaled := autoscaledIn(r.Index)
	for _, o := range r.Index.Objects() {
		if o.Meta != nil && !o.Row().Is(kinds.Release) {
			add(&deployed{Key: o.Key, origin: o.Origin, object: o, isAutoscaled: autoscaled[o.Ref]})
		}
	}
	return d
}

// contentHash is the suffix that kustomize gives a ConfigMap or Secret that it generates.
var contentHash = lazy.Regexp(`-[2456789bcdfghkmt]{10}$`)

func withoutContentHash(name string) string { return contentHash.ReplaceAllString(name, "") }

func identityOf(key cluster.Key) identity {
	if key.Is(kinds.ConfigMap) || key.Is(kinds.Secret) {
		key.Name = withoutContentHash(key.Name)
	}
	if key.Namespace == "" {
		// A test keeps its cluster-wide objects apart by naming them as it names its namespace.
		key.Name = kube.StableNamespace(key.Name)
	}
	return identity{key.Group, key.Kind, trace.Stable(key)}
}

// title returns a name for the object that is the same in every run.
func (id identity) title() string {
	return id.kind + " " + bundle.Ref{Namespace: id.Namespace, Name: id.Name}.String()
}

// isDeliberate reports whether a person or a release created an object under a name that they chose. A Deployment is
// deliberate, and its ReplicaSets and pods are not.
func (d *deployed) isDeliberate() bool {
	o := d.object
	switch isStatic := o.Annotation("kubernetes.io/config.mirror") != ""; {
	case o.Meta.GenerateName != "", isStatic, o.Is(kinds.Namespace):
		return false
	case o.Is(kinds.Service) && o.String() == "default/kubernetes":
		return false // the API server's own, whose port differs in each run of envtest
	case o.Is(kinds.Pod) || o.Is(kinds.Job):
		return o.Owner == nil && o.Whole()
	case o.Is(kinds.ConfigMap):
		return d.owner != nil && o.Owner == nil || !isBookkeeping(o.Key)
	case o.Is(kinds.PersistentVolume) && o.Annotation("pv.kubernetes.io/provisioned-by") != "":
		return false
	case o.Is(kinds.APIService) && (o.Resource() == nil || o.Resource().Spec.Service.Name == ""):
		return false // the API server registers one for each API group that it serves itself
	case d.isCustom(), slices.Contains(kinds.AccessRules, o.Row()), manifestRules[o.Row()].isOnlyIfUnowned:
		return len(o.Meta.OwnerReferences) == 0
	case d.hasManifestRule():
		return true
	}
	return d.owner != nil && o.Owner == nil && !o.MakesPods()
}

var (
	// clusterRecords are ConfigMaps in which Kubernetes or a distribution keeps certificates, addresses and state.
	clusterRecords = []string{
		"kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert", "kube-public/cluster-info",
		"kube-system/extension-apiserver-authentication", "kube-system/kube-apiserver-legacy-service-account-token-tracking",
		"kube-system/kubeadm-config", "kube-system/kube-proxy", "kube-system/cluster-autoscaler-status",
	}
	lockWords = []string{"leader", "election", "lock"}
)

func isBookkeeping(configMap cluster.Key) bool {
	isLock := slices.ContainsFunc(strings.Split(configMap.Name, "-"), func(word string) bool { return slices.Contains(lockWords, word) })
	return isLock || slices.Contains(clusterRecords, configMap.Name) || slices.Contains(clusterRecords, configMap.String())
}

// counterparts returns this run's version of an object: the object with the same key, or else all those with the same
// identity.
func (d deployment) counterparts(key cluster.Key) []*deployed {
	all := d.byIdentity[identityOf(key)]
	if i := slices.IndexFunc(all, func(other *deployed) bool { return other.Key == key }); i >= 0 {
		return all[i : i+1]
	}
	return all
}

// values returns a release's Helm values or a ConfigMap's data, or nil if the evidence does not show them.
func (d *deployed) values() *digest.Values {
	switch {
	case d.origin.Partial:
		return nil
	case d.release != nil:
		return d.release.Given.Values
	case d.object.Resource() != nil:
		return d.object.Resource().Values
	}
	return nil
}

// resource returns the object if its kind has no type of its own in package bundle, and otherwise nil.
func (d *deployed) resource() *bundle.Resource {
	if d.object == nil {
		return nil
	}
	return d.object.Resource()
}

func (d *deployed) isFromABundle() bool { return d.origin.AllowListed }

func (d *deployed) isInGeneratedNamespace() bool {
	return kube.StableNamespace(d.Namespace) != d.Namespace
}
