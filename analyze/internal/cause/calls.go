package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file follows the failed calls that a Ready pod logs. clients.go does the same for a failing pod.

// longestChain bounds a walk through Services, whose pods can call each other.
const longestChain = 4

// OfFailedCall explains the connection errors that a Ready pod logged during a failed test. It follows them to the Service
// that the pod called, and on through the Services that this one depends on. It returns nil if they all work by now.
func OfFailedCall(ix *cluster.Index, units *deploy.Set, pod *cluster.Pod, during when.Interval) *Finding {
	if !pod.Living() || !pod.Ready() {
		return nil
	}
	a := attemptOn(ix, units, pod.Top(), during)
	return a.followCalls(pod, map[*cluster.Object]bool{}, 0)
}

// followCalls checks the pod's last failed call to each Service. If none shows a fault, it does the same for the pods behind
// the Services that this pod uses.
func (a *Attempt) followCalls(pod *cluster.Pod, visited map[*cluster.Object]bool, depth int) *Finding {
	records := a.ix.LoggedBy([]*cluster.Pod{pod}, a.isDuringTest)
	judged := map[cluster.Key]bool{}
	for i, logged := range slices.Backward(records) {
		last, isCall := a.callIn(logged)
		if !isCall || judged[last.service] {
			continue
		}
		judged[last.service] = true
		if message.IsDispensable(logged.Text()) || hasReconnected(last, records[i+1:]) || a.isChronic(last) {
			continue
		}
		f := a.findCallFault(last)
		if f == nil {
			continue
		}
		// A pod that only passes on another server's error did not make the failed call itself.
		blamesThisPod := f.Attempt.Unit.Key == pod.Top().Key
		if !blamesThisPod || !message.IsRelayed(logged.Text()) {
			return f.reachedBy(append(a.stepsTo(pod.Key, pod.Key), Step{pod.Key, "it is Ready, and logs a failed call"})...)
		}
	}
	if depth == longestChain {
		return nil
	}
	for _, service := range a.servicesUsedBy(pod, records) {
		if visited[service] {
			continue
		}
		visited[service] = true
		for _, server := range a.podsBehind(service) {
			if f := a.followCalls(server, visited, depth+1); f != nil {
				return f.reachedBy(append(a.stepsTo(pod.Key, cluster.Key{}), Step{service.Key, pod.WorkloadName() + " calls it"})...)
			}
		}
	}
	return nil
}

// isDuringTest reports whether a line was logged while the test ran, or a moment later, since a pod logs a request after
// it has failed. A line with no time always counts.
func (a *Attempt) isDuringTest(r record.Record) bool {
	endedBefore := !a.Window.End.IsZero() && r.Time.After(a.Window.End.Add(when.SameMoment))
	return r.Time.IsZero() || !r.Time.Before(a.Window.Start.Truncate(time.Second)) && !endedBefore
}

// isChronic reports whether a failed call is old noise: the pod was already calling the same missing Service before the
// run began, and no failed test names the pod.
func (a *Attempt) isChronic(last call) bool {
	tests, pod := a.units.Suite, last.client.Pod
	if a.ix.Object(last.service) != nil || tests.TieTo(pod.Key) >= suite.Named {
		return false
	}
	earlier := a.ix.LoggedBy([]*cluster.Pod{pod}, func(r record.Record) bool { return tests.IsOlderThanRun(r.Time) })
	return slices.ContainsFunc(earlier, func(logged cluster.Logged) bool {
		other, isCall := a.callIn(logged)
		return isCall && other.service == last.service
	})
}

// callIn returns the failed call to a Service that a record reports. The server may be named in a field.
func (a *Attempt) callIn(logged cluster.Logged) (call, bool) {
	if logged.Level == record.Info && logged.Error == "" {
		return call{}, false
	}
	connection, found := message.FailedConnection(logged.Text())
	if !found {
		return call{}, false
	}
	if server := logged.Field("addr", "address", "host", "url", "target", "endpoint", "upstream", "backend"); len(connection.Hosts) == 0 && server != "" {
		connection.Hosts = append(message.HostsIn(server), server)
	}
	connection.Line.Text = logged.Text()
	last := call{Connection: connection, client: logged.Container, citation: a.ix.CiteLogged(logged)}
	last.service = a.serviceAmong(connection, logged.Container.Pod.Namespace)
	if len(connection.Hosts) == 0 {
		last.service = a.onlyServiceWithoutPods(logged.Container.Pod)
	}
	return last, last.service.Name != ""
}

// onlyServiceWithoutPods returns the only Service in a pod's environment variables that has no ready pod, or zero. It
// is the best guess for an error without an address, such as Java's or Python's "Connection refused".
func (a *Attempt) onlyServiceWithoutPods(pod *cluster.Pod) cluster.Key {
	unserved := slices.DeleteFunc(a.servicesUsedBy(pod, nil), a.ix.IsServed)
	if len(unserved) != 1 {
		return cluster.Key{}
	}
	return unserved[0].Key
}

// hasReconnected reports whether a client logs that it has connected, or carries on, after a failed call. That line must
// either come right after the error or name the Service.
func hasReconnected(failed call, later []cluster.Logged) bool {
	for i, logged := range later {
		mayBeAboutIt := i == 0 || strings.Contains(logged.Message, failed.service.Name)
		if mayBeAboutIt && !logged.IsError() && message.SaysConnected(logged.Message) {
			return true
		}
	}
	return false
}

// findCallFault returns what is still wrong with the Service that a running client could not reach, or nil.
func (a *Attempt) findCallFault(last call) *Finding {
	f := a.findDNSFault(last)
	if f == nil {
		f = a.findCalledServiceFault(last)
	}
	if f == nil {
		f = a.findBlockedCall(last)
	}
	if f == nil {
		return nil
	}
	if f.Attempt != nil {
		f.Evidence = append(f.Evidence, last.citation) // the server's own error comes first
		return f.reachedBy(Step{last.service, "it has no ready pod"})
	}
	f.Cause, f.Evidence = cmp.Or(f.Cause, &serviceUnavailable.Cause), slices.Insert(f.Evidence, 0, last.citation)
	switch {
	case len(f.Trail) > 0:
	case f.Culprit.Is(kinds.Service):
		f.Trail = []Step{{f.Culprit.Key, f.Text}}
	default:
		f.Trail = []Step{{last.service, "it does not exist"}}
	}
	if f.Cause == NetworkDenied {
		return attemptOn(a.ix, a.units, a.ix.Living(f.Culprit.Key), a.Window).finish(f)
	}
	// The root is the Service that is at fault, or the client if it asks for a Service or a port that is not there.
	blamed := a.ix.Living(f.Trail[0].Key)
	isCalledService := blamed != nil && blamed.Key == last.service
	asksForWrongPort := isCalledService && a.ix.IsServed(blamed) && !last.hasPortOf(blamed)
	if blamed == nil || asksForWrongPort {
		blamed = last.client.Pod.Top()
	}
	return attemptOn(a.ix, a.units, blamed, a.Window).finish(f)
}

// hasPortOf reports whether a call went to one of a Service's ports, or to a port that is not known.
func (c call) hasPortOf(service *cluster.Object) bool {
	return c.Port == 0 || slices.ContainsFunc(service.Service().Spec.Ports, func(port corev1.ServicePort) bool { return port.Port == c.Port })
}

// findDNSFault blames the cluster's DNS if the call may have failed on a lookup, and kube-dns has no ready pod.
func (a *Attempt) findDNSFault(last call) *Finding {
	service := a.ix.Living(cluster.KeyOf(kinds.Service, metav1.NamespaceSystem, "kube-dns"))
	if !last.mayBeOfDNS() || service == nil || a.ix.IsServed(service) {
		return nil
	}
	return a.explainUnserved(service)
}

// findCalledServiceFault explains a failed call by its Service: it does not exist, has no ready pod, or is set up
// wrongly. It returns nil if the Service shows no fault.
func (a *Attempt) findCalledServiceFault(last call) *Finding {
	service := a.ix.Living(last.service)
	if service == nil {
		// A resolver without an upstream server fails or hangs on an unknown name, instead of answering "no such host".
		wasLookedUp := last.mayBeOfDNS() || a.ix.Object(last.service) != nil || strings.Contains(last.Line.Text, ".svc")
		if !wasLookedUp && a.misspeltService(last.service) == nil || !a.ix.Lists(last.service) {
			return nil
		}
		return a.explainAbsentService(last)
	}
	if service.Service().Spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	if !a.ix.IsServed(service) {
		return a.explainUnserved(service)
	}
	if last.mayBeOfDNS() {
		return nil // the Service was created afterwards
	}
	return a.findServiceFault(last)
}

// explainUnserved says why a Service has no ready pod. If its workload has a fault, the finding is that workload's.
func (a *Attempt) explainUnserved(service *cluster.Object) *Finding {
	backends := a.ix.Backends(service)
	var workloads []*cluster.Object
	for _, o := range backends {
		if !slices.Contains(workloads, o.Top()) {
			workloads = append(workloads, o.Top())
		}
	}
	for _, workload := range workloads {
		if f := diagnoseWorkload(a.ix, a.units, workload); f != nil {
			return f
		}
	}
	selects := len(service.Service().Spec.Selector) > 0
	switch {
	case len(workloads) > 0 && !slices.ContainsFunc(workloads, func(o *cluster.Object) bool { return !o.IsScaledToZero() }):
		return a.explainScaledToZero(service, workloads[0])
	case len(backends) == 0 && selects && a.ix.Complete(kinds.Pod.Plural, service.Namespace):
		return a.explainSelector(service)
	case len(backends) == 0 && !a.ix.LacksEndpoints(service.Key):
		return nil // its endpoints are not known
	}
	return &Finding{
		Text: words.Capitalized(service.Title()) + " has no ready pod.", Culprit: a.blame(service),
		Evidence: cited(a.ix.CiteNow(service, "no endpoint is ready")), Next: "check the pods behind it with " + service.Describe(),
	}
}

// servicesUsedBy returns the Services that a pod's errors name, and then those in its environment.
func (a *Attempt) servicesUsedBy(pod *cluster.Pod, records []cluster.Logged) (services []*cluster.Object) {
	var hosts []string
	for _, logged := range records {
		if logged.IsError() {
			hosts = append(hosts, message.HostsIn(logged.Text())...)
		}
	}
	for _, c := range pod.Spec.Containers {
		for _, variable := range list.Where(c.Env, func(v corev1.EnvVar) bool { return !message.IsDispensable(v.Name + "=" + v.Value) }) {
			hosts = append(hosts, message.HostsIn(variable.Value)...)
		}
	}
	for _, host := range hosts {
		key := a.serviceAmong(message.Connection{Hosts: []string{host}}, pod.Namespace)
		if service := a.ix.Living(key); service != nil && !slices.Contains(services, service) {
			services = append(services, service)
		}
	}
	return services
}

func (a *Attempt) podsBehind(service *cluster.Object) []*cluster.Pod {
	backends := a.ix.Backends(service)
	return list.Where(a.ix.Pods(), func(p *cluster.Pod) bool { return p.Ready() && slices.Contains(backends, p.Object) })
}
