package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// Election is a leader election that no pod of a controller has won.
type Election struct {
	// Lease is zero if the log does not name it. Holder is a pod's name, and is empty if the Lease was not captured or is free.
	Lease  Key
	Holder string
	// HolderPod is nil if no pod of that name exists.
	HolderPod *Pod
	// Asked is the line in which the controller asked for the Lease. Its Log is nil if no such line was kept.
	Asked Logged
}

// holder returns the pod in a Lease's holderIdentity, which is "<pod>_<random ID>" by convention.
func (o *Object) holder() string {
	identity := strings.Join(o.Fields().Texts("spec.holderIdentity"), "")
	pod, _, _ := strings.Cut(identity, "_")
	return pod
}

// LostElection returns the leader election that a controller is waiting to win. If its log does not name a Lease, it
// looks in the controller's namespace for one that a former pod of the same workload holds.
func (ix *Index) LostElection(controller *Program) (e Election, found bool) {
	isHeldByIt := func(lease *Object) bool {
		return slices.ContainsFunc(controller.Pods, func(p *Pod) bool { return strings.HasPrefix(lease.holder(), p.Name) })
	}
	leases := list.Where(ix.OfKind(kinds.Lease), func(lease *Object) bool { return lease.Namespace == controller.Namespace })
	for _, p := range controller.Pods {
		steps := ix.LoggedBy([]*Pod{p}, isOfElection)
		if len(steps) == 0 {
			continue
		}
		e.Asked = steps[len(steps)-1]
		asked := message.SeeksLease.FindStringSubmatch(e.Asked.Message)
		if asked == nil {
			return Election{}, false
		}
		if namespace, name, isNamed := strings.Cut(cmp.Or(asked[1], e.Asked.Field("lock", "lease")), "/"); isNamed {
			e.Lease = KeyOf(kinds.Lease, namespace, name)
		}
	}
	if e.Lease.Name == "" {
		i := slices.IndexFunc(leases, func(lease *Object) bool { return strings.HasPrefix(lease.holder(), controller.WorkloadName()+"-") })
		if i < 0 || slices.ContainsFunc(leases, isHeldByIt) {
			return Election{}, false
		}
		e.Lease = leases[i].Key
	}
	lease := ix.Living(e.Lease)
	if lease == nil {
		return e, true
	}
	e.Holder = lease.holder()
	if i := slices.IndexFunc(ix.pods, func(p *Pod) bool { return p.Name == e.Holder && p.Living() }); i >= 0 {
		e.HolderPod = ix.pods[i]
	}
	// If the log does not show the election, a holder that still exists is more likely another program with a similar
	// name.
	return e, !isHeldByIt(lease) && (e.Asked.Log != nil || e.HolderPod == nil)
}

func isOfElection(r record.Record) bool {
	return message.SeeksLease.MatchString(r.Message) || message.WonLease.MatchString(r.Message) || message.WorkersStarted.MatchString(r.Message)
}
