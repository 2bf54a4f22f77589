package cause

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kinds"
	"github.com/inquest/inquest/internal/message"
)

// Want is something that a unit lacks, and that another may have been meant to provide.
type Want interface {
	// Provider returns that unit, or nil.
	Provider(*cluster.Index, *deploy.Set) *deploy.Unit
	// String names what is lacked, for use in a sentence.
	String() string
}

type wantObject struct{ key cluster.Key }

func (w wantObject) String() string { return w.key.Title() }

// secretMakers usually make a Secret of their own name.
var secretMakers = []string{"Certificate", "ExternalSecret", "SealedSecret"}

func (w wantObject) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	if u := units.OwnerOf(ix.Object(w.key)); u != nil || !w.key.Is(kinds.Secret) {
		return u
	}
	for _, o := range ix.Objects() {
		if o.Name == w.key.Name && o.Namespace == w.key.Namespace && slices.Contains(secretMakers, o.Kind) && units.OwnerOf(o) != nil {
			return units.OwnerOf(o)
		}
	}
	return nil
}

type wantCRD struct{ kind, group string }

func (w wantCRD) String() string { return "the " + w.kind + " CRD" }

func (w wantCRD) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	wanted := cluster.Key{Group: w.group, Ref: bundle.Ref{Kind: w.kind}}
	for _, o := range ix.Objects() {
		// A CRD is named plural.group, as the read of its kind is.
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
	// A Service has a namespace, and so sorts after its configuration, which says less.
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
