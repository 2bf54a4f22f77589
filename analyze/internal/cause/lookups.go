package cause

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/internal/kube/message"
)

// adviseOnLookup adds to a client's finding why its call did not reach a Service that exists, if the reason lies in how
// the name is resolved. It reports whether it found such a reason.
func (a *Attempt) adviseOnLookup(f *Finding, last call) bool {
	service, pod := a.ix.Living(last.service), last.client.Pod
	switch {
	case service == nil:
		return false
	case last.mayBeOfDNS() && pod.Whole() && usesNodesResolver(pod.Spec):
		f.Gist = f.FingerprintText()
		f.Text += " Its dnsPolicy gives it the node's resolver, which does not know Service " + service.Name + "."
		f.Next = "set the pod's dnsPolicy to ClusterFirst"
		if pod.Spec.HostNetwork {
			f.Next += "WithHostNet, since it has hostNetwork"
		}
	case service.Service().Spec.Type == corev1.ServiceTypeExternalName:
		f.Gist = f.FingerprintText()
		f.Text += " Service " + service.Name + " is only an alias for " + a.ix.Quote(service.Service().Spec.ExternalName) + "."
		f.Next = "check that host, which is outside the cluster"
	case last.Outcome == message.NoSuchHost && a.ix.IsServed(service):
		f.Gist = f.FingerprintText()
		f.Text += " The name that it looked up did not resolve, although Service " + service.Name + " exists."
		f.Next = "check the name's namespace and cluster domain, and the cluster's DNS"
	default:
		return false
	}
	return true
}

func usesNodesResolver(spec *corev1.PodSpec) bool {
	fallsBack := spec.HostNetwork && (spec.DNSPolicy == "" || spec.DNSPolicy == corev1.DNSClusterFirst)
	return fallsBack || spec.DNSPolicy == corev1.DNSDefault
}
