package cause

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file follows a failing container to the server that it could not reach. calls.go does the same for a Ready pod.

// call is a container's last failed attempt to reach a server.
type call struct {
	message.Connection
	client   *cluster.Container
	citation cluster.Citation
	// service is zero if the server is outside the cluster, or not named. It need not exist.
	service cluster.Key
}

// lastCall returns the failed connection at the end of a failing container's log. For a running init container whose
// log names no server, it looks for a Service in the container's command.
func (a *Attempt) lastCall(c *cluster.Container) (call, bool) {
	crashes := a.ix.Crashing(c) || !c.Running()
	isWaitingInit := c.Init && c.Running() && !c.IsSidecar()
	isHealthy := c.Status.Ready && !crashes
	isIdleInit := c.Init && !isWaitingInit && !a.ix.Crashing(c)
	if isHealthy || isIdleInit {
		return call{}, false
	}
	last, found := call{client: c}, false
	if log := a.ix.Log(c, crashes); log != nil {
		last.Connection, found = message.LastConnection(a.ix.Tail(log))
		last.citation = a.ix.CiteLine(log, last.Line)
	}
	last.service = a.serviceAmong(last.Connection, c.Pod.Namespace)
	if last.Outcome == message.Awaited && crashes && !c.Init {
		return call{}, false // it got past the wait, or it would not have exited
	}
	if namesNoServer := len(last.Hosts) == 0 || last.Outcome == message.Awaited; isWaitingInit && last.service.Name == "" && namesNoServer {
		last.Connection = message.Connection{Outcome: message.Awaited, Hosts: message.WordsOf(slices.Concat(c.Spec.Command, c.Spec.Args))}
		last.service = a.serviceAmong(last.Connection, c.Pod.Namespace)
		last.citation, found = a.ix.Infer(c.Pod.Key, "the command of "+c.Title()+" names "+last.service.Name), last.service.Name != ""
	}
	return last, found
}

// serviceAmong returns the Service among a connection's hosts, preferring one that exists. A missing Service counts
// only if a connection to it failed: in a line such as "waiting for db", any word could be the host.
func (a *Attempt) serviceAmong(connection message.Connection, namespace string) (absent cluster.Key) {
	for _, host := range connection.Hosts {
		key, isInCluster := a.ix.ServiceAt(host, namespace)
		if service := a.ix.Living(key); isInCluster && service != nil {
			if target, isAlias := a.ix.ServiceAt(service.Service().Spec.ExternalName, namespace); isAlias && a.ix.Living(target) != nil {
				return target
			}
			return key
		}
		if isInCluster && absent.Name == "" && connection.Outcome != message.Awaited {
			absent = key
		}
	}
	return absent
}

// followConnection extends a finding from a failing container to the Service that it could not reach.
func (a *Attempt) followConnection(f *Finding) *Finding {
	i := slices.IndexFunc(a.containers, func(c *cluster.Container) bool { return c.Pod.Key == f.Culprit.Key && c.Name == f.Culprit.Container })
	if i < 0 || !a.isLatest {
		return f
	}
	last, found := a.lastCall(a.containers[i])
	if namesNoServer := len(last.Hosts) == 0 && !last.mayBeOfDNS(); namesNoServer {
		if blocked := a.followSilentCall(a.containers[i]); blocked != nil {
			return blocked
		}
	}
	if !found {
		return f
	}
	if a.ix.Living(last.service) == nil && !a.ix.Complete(kinds.Service.Plural, f.Culprit.Namespace) {
		f.Unsettled = cmp.Or(f.Unsettled, "the Services would show whether it needs one that is down")
	}
	if last.mayBeOfDNS() && (wantDNS{}).Provider(a.ix, a.units) != nil {
		f.Lacks = wantDNS{}
		return f
	}
	if a.adviseOnLookup(f, last) {
		return f
	}
	if last.service.Name == "" || last.Outcome == message.ResolverDown {
		return cmp.Or(a.followBlockedCall(last), f)
	}
	deeper := a.findServiceFault(last)
	if deeper == nil {
		f.Lacks = wantService{last.service}
		return cmp.Or(a.followBlockedCall(last), f)
	}
	deeper.Cause, deeper.Lacks = cmp.Or(deeper.Cause, &serviceUnavailable.Cause), wantService{last.service}
	deeper.Trail = append(a.stepsTo(f.Culprit.Key, cluster.Key{}), Step{last.service, deeper.Text})
	deeper.Evidence = append(cited(last.citation), deeper.Evidence...)
	return deeper
}

// mayBeOfDNS reports whether the cluster's DNS may be down. "No such host" counts, because some clients print it when
// the resolver does not answer.
func (c call) mayBeOfDNS() bool {
	return c.Outcome == message.ResolverDown || c.Outcome == message.NoSuchHost
}

// dropClients removes the pods that fail only because another workload of the same attempt is down, such as a web
// server without its database.
func (a *Attempt) dropClients() {
	unready := list.Where(a.Pods, (*cluster.Pod).Unready)
	isAnother := func(p *cluster.Pod) bool { return p.Top() != unready[0].Top() }
	if !a.isLatest || !slices.ContainsFunc(unready, isAnother) {
		return
	}
	clients, judged := map[*cluster.Object]bool{}, map[*cluster.Object]bool{}
	for _, p := range unready {
		if judged[p.Top()] {
			continue
		}
		judged[p.Top()] = true
		last, server := a.serverAmong(p, unready)
		if server != nil {
			clients[p.Top()] = true
			a.viaClients = append(a.viaClients, Step{p.Key, last.citation.Text}, Step{last.service, "it has no ready pod"})
		}
	}
	if waitForEachOther := len(clients) == len(judged); waitForEachOther {
		a.viaClients = nil
		return
	}
	a.Pods = list.Where(a.Pods, func(p *cluster.Pod) bool { return !clients[p.Top()] })
}

// serverAmong returns the pod of another workload that a pod cannot reach, or nil.
func (a *Attempt) serverAmong(client *cluster.Pod, pods []*cluster.Pod) (call, *cluster.Pod) {
	for _, c := range client.Containers {
		last, _ := a.lastCall(c)
		service := a.ix.Living(last.service)
		if service == nil || !service.Is(kinds.Service) || a.ix.IsServed(service) {
			continue
		}
		backends := a.ix.Backends(service)
		for _, p := range pods {
			if slices.Contains(backends, p.Object) && !slices.Contains(backends, client.Object) {
				return last, p
			}
		}
	}
	return call{}, nil
}
