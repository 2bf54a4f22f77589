package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// Want is something that a unit lacks and that another unit should provide, such as a Secret, a CRD or a webhook.
type Want interface {
	// Provider returns that unit, or nil.
	Provider(*cluster.Index, *deploy.Set) *deploy.Unit
	// String names what is lacked, for use in a sentence.
	String() string
}

// ServiceOf returns the Service that a want, which may be nil, is for.
func ServiceOf(want Want) (cluster.Key, bool) {
	service, isService := want.(wantService)
	return service.key, isService
}

type wantObject struct{ key cluster.Key }

func (w wantObject) String() string { return w.key.Title() }

// secretMakers lists the kinds that usually create a Secret with their own name. This is used when only a chart's
// manifest lists them, so their spec is unknown.
var secretMakers = []string{"Certificate", "ExternalSecret", "SealedSecret"}

func (w wantObject) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	o := cmp.Or(ix.Maker(w.key), ix.Object(w.key))
	for _, child := range ix.Children(o) {
		if made := units.Get(child.Key); made != nil && made.IsRelease() && !made.State.Settled() {
			return made
		}
	}
	if u := cmp.Or(units.Get(w.key), units.OwnerOf(o)); u != nil || !w.key.Is(kinds.Secret) {
		return u
	}
	for _, o := range ix.Objects() {
		hasSameName := o.Name == w.key.Name && o.Namespace == w.key.Namespace
		if hasSameName && slices.Contains(secretMakers, o.Kind) && units.OwnerOf(o) != nil {
			return units.OwnerOf(o)
		}
	}
	return nil
}

type wantService struct{ key cluster.Key }

func (w wantService) String() string { return w.key.Title() }

// Provider returns the unit to blame for an unreachable Service: the Service's own if it is missing or misconfigured,
// or that of its pods if none is ready. It returns nil if the Service works.
func (w wantService) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	service := ix.Living(w.key)
	switch {
	case service == nil:
		return cmp.Or(units.OwnerOf(ix.Object(w.key)), unitNamedAfter(units, w.key))
	case ix.ServesNothing(service):
		return units.OwnerOf(service)
	case ix.IsServed(service):
		return nil
	}
	return cmp.Or(ownerOfAny(units, ix.Backends(service)), units.OwnerOf(service))
}

func ownerOfAny(units *deploy.Set, objects []*cluster.Object) *deploy.Unit {
	for _, o := range objects {
		if u := units.OwnerOf(o); u != nil {
			return u
		}
	}
	return nil
}

// unitNamedAfter guesses which unfinished release will create an object, by name: the release "db" for the Service
// "db-primary".
func unitNamedAfter(units *deploy.Set, key cluster.Key) (owner *deploy.Unit) {
	for _, u := range units.All() {
		namedAfter := u.Installs.Name != "" && strings.HasPrefix(key.Name+"-", u.Installs.Name+"-")
		if namedAfter && u.Installs.Namespace == key.Namespace && !u.State.Settled() {
			owner = u // sorted by name, so the longest match comes last
		}
	}
	return owner
}

type wantDNS struct{}

func (wantDNS) String() string { return "the cluster's DNS" }

func (wantDNS) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	if service := ix.Living(cluster.KeyOf(kinds.Service, metav1.NamespaceSystem, "kube-dns")); service != nil && ix.ServesNothing(service) {
		return units.OwnerOf(service)
	}
	if servers := ix.ClusterDNS(); !cluster.AnyReady(servers) {
		return ownerOfAny(units, servers)
	}
	return nil
}

type wantProvisioner struct{ claim *cluster.Object }

func (w wantProvisioner) String() string { return "a volume for " + w.claim.Title() }

// Provider returns the unit that installs the claim's driver or its storage class, if a pod of it is failing.
func (w wantProvisioner) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	driver := w.claim.Annotation("volume.kubernetes.io/storage-provisioner")
	for _, e := range ix.Events(w.claim.Key) {
		if m, isNamed := wording.AwaitsProvisioner.Find(e.Message); isNamed {
			driver = m.Captured["driver"]
		}
	}
	candidates := []*deploy.Unit{units.OwnerOf(ix.Object(cluster.KeyOf(kinds.CSIDriver, "", driver)))}
	if claim := w.claim.Claim(); claim != nil && claim.Spec.StorageClassName != nil {
		candidates = append(candidates, units.OwnerOf(ix.Object(cluster.KeyOf(kinds.StorageClass, "", *claim.Spec.StorageClassName))))
	}
	// A driver's name often includes its program: rancher.io/local-path runs as local-path-provisioner.
	if _, program, hasPath := strings.Cut(driver, "/"); hasPath {
		candidates = append(candidates, unitRunning(ix, units, program))
	}
	return firstWithFailingPod(candidates)
}

type wantOperator struct{ resource *cluster.Object }

func (w wantOperator) String() string { return "the operator of " + w.resource.Title() }

// Provider returns the unit that runs the resource's controller or installs its CRD, if a pod of it is failing.
// Each workload of an operator is judged by itself: a Ready webhook says nothing about the controller beside it.
func (w wantOperator) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	var candidates []*deploy.Unit
	for _, controller := range ix.ControllersOf(w.resource) {
		if len(controller.Pods) > 0 && !ix.IsUp(controller.Program) {
			candidates = append(candidates, units.OwnerOf(controller.Pods[0].Object))
		}
	}
	return firstWithFailingPod(append(candidates, wantCRD{w.resource.Kind, w.resource.Group}.Provider(ix, units)))
}

// unitRunning returns the unit of a program that has pods and no ready one.
func unitRunning(ix *cluster.Index, units *deploy.Set, program string) *deploy.Unit {
	var pods []*cluster.Object
	for _, p := range ix.Pods() {
		runsIt := func(c *cluster.Container) bool { return strings.Contains(c.Image, program) }
		isOfProgram := strings.Contains(p.Name, program) || slices.ContainsFunc(p.Containers, runsIt)
		if program != "" && p.Living() && isOfProgram {
			pods = append(pods, p.Object)
		}
	}
	if cluster.AnyReady(pods) {
		return nil
	}
	return ownerOfAny(units, pods)
}

func firstWithFailingPod(candidates []*deploy.Unit) *deploy.Unit {
	for _, u := range candidates {
		if u == nil {
			continue
		}
		if hasNoPodYet := len(u.Pods) == 0 && !u.State.Settled(); hasNoPodYet || slices.ContainsFunc(u.Pods, (*cluster.Pod).Unready) {
			return u
		}
	}
	return nil
}

type wantCRD struct{ kind, group string }

func (w wantCRD) String() string { return "the " + w.kind + " CRD" }

func (w wantCRD) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	wanted := cluster.Key{Group: w.group, Ref: bundle.Ref{Kind: w.kind}}
	for _, o := range ix.Objects() {
		// A CRD's name is plural.group, which is the form that IsListedBy takes.
		if o.Is(kinds.CRD) && wanted.IsListedBy(o.Name) && units.OwnerOf(o) != nil {
			return units.OwnerOf(o)
		}
	}
	return nil
}

type wantNetwork struct{}

func (wantNetwork) String() string { return "the pod network" }

// Provider returns the failing unit that looks like the CNI: a DaemonSet on the host's network that mounts a CNI folder.
func (wantNetwork) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	mountsCNI := func(v corev1.Volume) bool { return v.HostPath != nil && strings.Contains(v.HostPath.Path, "/cni") }
	for _, p := range ix.Pods() {
		isCNI := p.Spec.HostNetwork && p.Top().Is(kinds.DaemonSet) && slices.ContainsFunc(p.Spec.Volumes, mountsCNI)
		if isCNI && p.Unready() && units.OwnerOf(p.Object) != nil {
			return units.OwnerOf(p.Object)
		}
	}
	return nil
}

type wantWebhook struct{ name, err string }

func (w wantWebhook) String() string { return "the webhook " + w.name }

func (w wantWebhook) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	return webhookOwner(ix, units, w.err)
}

// webhookOwner returns the unit that serves the webhook which an error names, or nil.
func webhookOwner(ix *cluster.Index, units *deploy.Set, err string) (owner *deploy.Unit) {
	name, service, ok := message.Webhook(err)
	if !ok {
		return nil
	}
	var configured []cluster.Key
	for _, configuration := range ix.Evidence().Webhooks {
		for _, webhook := range configuration.Webhooks {
			if backend := webhook.ClientConfig.Service; webhook.Name == name {
				configured = append(configured, cluster.KeyOf(kinds.Service, backend.Namespace, backend.Name),
					ix.Resolve(bundle.Ref{Kind: configuration.Kind, Name: configuration.Name}))
			}
		}
	}
	// The reverse order puts a Service, which has a namespace, before the webhook configuration. The Service's owner
	// is the more likely server.
	slices.SortFunc(configured, func(a, b cluster.Key) int { return b.Compare(a) })
	for _, key := range append([]cluster.Key{ix.Resolve(bundle.Ref(service))}, configured...) {
		if u := units.OwnerOf(ix.Object(key)); u != nil {
			return u
		}
	}
	if ix.Complete(kinds.Service.Plural, service.Namespace) {
		return nil
	}
	for _, u := range units.All() {
		namedAfter := u.Installs.Name != "" && strings.HasPrefix(service.Name+"-", u.Installs.Name+"-")
		if namedAfter && u.Installs.Namespace == service.Namespace {
			owner = u // sorted by name, so the longest match comes last
		}
	}
	return owner
}
