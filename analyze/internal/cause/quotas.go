package cause

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file explains a missing Service or claim by a ResourceQuota. The API server tells only the client that it
// refused such an object, so no event or condition shows it.

// countedBy lists the quota resources that an object of a kind uses up.
var countedBy = map[*kinds.Kind][]corev1.ResourceName{
	kinds.Service: {corev1.ResourceServices, "count/services"},
	kinds.Claim:   {corev1.ResourcePersistentVolumeClaims, "count/persistentvolumeclaims", corev1.ResourceRequestsStorage},
}

// addQuota makes a full quota the cause of a finding about a missing object. A storage quota with some room left may
// have refused a claim too, but the claim's size is unknown, so that quota is only mentioned.
func (a *Attempt) addQuota(f *Finding, missing cluster.Key) {
	if missing.Is(kinds.Claim) && a.isMisspeltClaim(missing) {
		return
	}
	var mention string
	for _, o := range a.ix.OfKind(kinds.Quota) {
		quota, isRead := o.Value.(*bundle.Quota)
		if !isRead || !o.Living() || o.Namespace != missing.Namespace {
			continue
		}
		for _, name := range countedBy[missing.Row()] {
			hard, isLimited := quota.Status.Hard[name]
			used := quota.Status.Used[name]
			switch {
			case !isLimited:
			case used.Cmp(hard) >= 0:
				f.Cause, f.Gist = &quotaExceeded.Cause, ""
				f.Text += " The quota " + o.Name + " is full, so it cannot be created."
				f.Evidence = append(f.Evidence, a.ix.CiteNow(o, fmt.Sprintf("%s: %s of %s used", name, &used, &hard)))
				f.Next = "raise the quota and apply it again; see " + o.Describe()
				return
			case name == corev1.ResourceRequestsStorage:
				hard.Sub(used)
				mention = fmt.Sprintf(" The quota %s would refuse a claim of more than %s.", o.Name, &hard)
			}
		}
	}
	if mention != "" {
		f.Gist, f.Text = f.FingerprintText(), f.Text+mention
	}
}

// isMisspeltClaim reports whether an unused claim is named much like a missing one. A quota that was sized for the
// install is full then too. A claim that a pod mounts is only a sibling, as data-db-0 is of data-db-1.
func (a *Attempt) isMisspeltClaim(missing cluster.Key) bool {
	return slices.ContainsFunc(a.ix.OfKind(kinds.Claim), func(claim *cluster.Object) bool {
		isAlike := claim.Living() && claim.Namespace == missing.Namespace && similarity(missing.Name, claim.Name) > alikeNames
		return isAlike && len(a.usersOf(claim)) == 0
	})
}
