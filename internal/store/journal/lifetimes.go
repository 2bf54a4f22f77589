package journal

import (
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

// automaticKinds are the kinds whose objects Kubernetes and controllers create without marking an owner.
var automaticKinds = []*kinds.Kind{kinds.Event, kinds.Lease, kinds.Node, kinds.Endpoints, kinds.EndpointSlice, kinds.PersistentVolume}

// isAutomatic reports whether Kubernetes creates the object by itself, as it does the default ServiceAccount of every
// new namespace.
func (h *history) isAutomatic() bool {
	isRootCA := h.kind() == kinds.ConfigMap && h.name == "kube-root-ca.crt"
	isDefaultAccount := h.kind() == kinds.ServiceAccount && h.name == "default"
	return isRootCA || isDefaultAccount || slices.Contains(automaticKinds, h.kind())
}

func (r *replay) Lifetimes() (lifetimes []bundle.Lifetime) {
	managed, listed := r.managedReleases(), r.firstListed()
	for _, h := range r.histories {
		if h.isAutomatic() {
			continue
		}
		o := outlineOf(h.states[0])
		life := bundle.Lifetime{Ref: bundle.Ref{Kind: o.Kind, Namespace: h.namespace, Name: h.name}, Deleting: timeOf(h.removal()), Gone: timeOf(h.deleted)}
		if h.what == readname.HelmStorage {
			life.Name = o.Name
		}
		// Skip what a controller manages, since the test did not create or delete it. Flux uninstalls a Helm release to
		// retry it, and a HelmRelease that a Kustomization applied is deleted with that Kustomization.
		if isManaged(o.Metadata) || h.what == readname.HelmStorage && managed[releaseID(h.namespace, o.Name)] {
			continue
		}
		// Also check the creation time. If the test installs a CRD and creates resources at once, they are already in
		// the first list of their kind.
		isNew := listed[h.what] != 0 && listed[h.what] < h.states[0].line
		if isNew || !o.Metadata.CreationTimestamp.Time.Before(r.Started.Truncate(time.Second)) {
			life.Created = h.states[0].Time
		}
		lifetimes = append(lifetimes, life)
	}
	endWithNamespaces(lifetimes)
	return lifetimes
}

func timeOf(e *entry) time.Time {
	if e == nil {
		return time.Time{}
	}
	return e.Time
}

// endWithNamespaces moves the start of each object's deletion back to that of its namespace, if that is earlier.
// Kubernetes takes some seconds to start deleting the objects in a namespace.
func endWithNamespaces(lifetimes []bundle.Lifetime) {
	deletions := map[string][]time.Time{}
	for _, life := range lifetimes {
		if life.Kind == kinds.Namespace.Name && !life.Deleting.IsZero() {
			deletions[life.Name] = append(deletions[life.Name], life.Deleting)
		}
	}
	for i := range lifetimes {
		life := &lifetimes[i]
		for _, began := range deletions[life.Namespace] {
			if began.After(life.Created) && (life.Deleting.IsZero() || began.Before(life.Deleting)) {
				life.Deleting = began
			}
		}
	}
}
