package compare

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// This file tells a changed setting from an IP address that the cluster hands out anew in each run.

// likeness is how alike two values are that differ. A greater one is more alike.
type likeness int

const (
	unlike likeness = iota
	// mayBeAlike values differ only in private addresses, and it is not known what those belong to.
	mayBeAlike
	// alike values differ only in the addresses of the same things, such as the Service db in each run.
	alike
)

// withoutNewAddresses returns the changed fields, without those that differ only in an address that is new in each
// run. It reports those as noise, or as not comparable if there is no telling. The first version is the compared run's.
func (c *comparison) withoutNewAddresses(changed []string, versions []version, greenRuns int, code string) []string {
	byLikeness, ours := map[likeness][]string{}, versions[0]
	for _, name := range changed {
		closest := unlike
		for _, theirs := range versions[1:] {
			closest = max(closest, likenessIn(name, ours, theirs))
		}
		if closest == mayBeAlike && greenRuns > 1 {
			closest = unlike // the green runs agree on the address, so it is not new in each run
		}
		byLikeness[closest] = append(byLikeness[closest], name)
	}
	if names := byLikeness[alike]; len(names) > 0 {
		text := "Only an address that is assigned in each run differs, in " + words.Listed(names, 3) + "."
		note := c.change(ours.deployed, code, c.failure.Index.Quote(text), names)
		note.GreenRuns = greenRuns
		c.InBoth = append(c.InBoth, note)
	}
	if names := byLikeness[mayBeAlike]; len(names) > 0 {
		text := "Only a private IP address differs, in " + words.Listed(names, 3) + ". A second green run would show whether it differs in every run."
		c.NotComparable = append(c.NotComparable, c.change(ours.deployed, codeNotCompared, c.failure.Index.Quote(text), names))
	}
	return byLikeness[unlike]
}

// addressLike matches an IPv4 or IPv6 address with its prefix length or its port. It also matches 172-18-0-2, as in the
// host names of nip.io.
var addressLike = lazy.Regexp(`\b(\d{1,3}(?:[.-]\d{1,3}){3}\b|[0-9a-f]{1,4}:[0-9a-f:]*:[0-9a-f]{0,4})(/\d{1,3}\b)?(?::(\d{5})\b)?`)

// likenessIn compares one field of two versions, address by address.
func likenessIn(name string, a, b version) likeness {
	ours, theirs := a.fields[name].value, b.fields[name].value
	ourAddresses, theirAddresses := addressesIn(ours), addressesIn(theirs)
	isRestEqual := addressLike.ReplaceAllString(ours, "\x00") == addressLike.ReplaceAllString(theirs, "\x00")
	if len(ourAddresses) == 0 || len(ourAddresses) != len(theirAddresses) || !isRestEqual {
		return unlike
	}
	least := alike
	for i, own := range ourAddresses {
		least = min(least, own.likeness(theirAddresses[i], a.pass, b.pass))
	}
	return least
}

// address is an IP address in a setting.
type address struct {
	// ip has a prefix length if it is a range, as in 10.244.1.0/24.
	ip string
	// port is empty unless it has five digits.
	port string
}

func addressesIn(text string) (addresses []address) {
	for _, match := range addressLike.FindAllStringSubmatch(text, -1) {
		ip := strings.ReplaceAll(match[1], "-", ".")
		if length := match[2]; length != "/32" && length != "/128" {
			ip += length
		}
		addresses = append(addresses, address{ip, match[3]})
	}
	return addresses
}

func (a address) likeness(b address, ours, theirs *side) likeness {
	holder, theirHolder := ours.holderOf(a.ip), theirs.holderOf(b.ip)
	switch {
	case a.port != b.port && (!a.hasEphemeralPort() || !b.hasEphemeralPort()):
		return unlike
	case a.ip == b.ip, holder != "" && holder == theirHolder:
		return alike
	case (holder == "" || theirHolder == "") && a.isPrivate() && b.isPrivate():
		return mayBeAlike
	}
	return unlike
}

func (a address) isPrivate() bool {
	ip, err := netip.ParseAddr(a.ip)
	return err == nil && ip.IsPrivate()
}

// hasEphemeralPort reports whether the kernel chose the port, as it does for the webhook of a test that uses envtest.
func (a address) hasEphemeralPort() bool {
	const firstEphemeral = 32768
	ip, err := netip.ParseAddr(a.ip)
	port, _ := strconv.Atoi(a.port) // 0 if it has none
	return err == nil && ip.IsLoopback() && port >= firstEphemeral
}

// holderOf names the node, Service or workload that has an address, in words that are the same in every run. It returns
// "" if the run shows none.
func (s *side) holderOf(ip string) string {
	if s.holders == nil {
		s.holders = s.findHolders()
	}
	return s.holders[ip]
}

func (s *side) findHolders() map[string]string {
	holders := map[string]string{}
	hold := func(holder string, ips ...string) {
		for _, ip := range ips {
			holders[ip] = holder
		}
	}
	// Nodes come last, since a pod on the host's network and a load balancer may have a node's address too.
	for _, p := range s.Index.Pods() {
		if pod, isPod := p.Value.(*bundle.Pod); isPod {
			workload := s.StableWorkload(p.Object)
			hold("a pod of "+workload.Namespace+"/"+workload.Name, podAddresses(&pod.Status)...)
		}
	}
	for _, o := range s.Index.Objects() {
		if service := o.Service(); service != nil {
			hold(identityOf(o.Key).title(), serviceAddresses(&service.Service)...)
		}
	}
	const anyNode = "a node" // few clusters keep their nodes' names from run to run
	for _, pod := range s.Index.Evidence().Pods {
		hold(anyNode, pod.Status.HostIP)
	}
	for _, node := range s.Index.Evidence().Nodes {
		hold("the pods of a node", node.Spec.PodCIDRs...)
		for _, own := range node.Status.Addresses {
			hold(anyNode, own.Address)
		}
	}
	return holders
}

func podAddresses(status *corev1.PodStatus) []string {
	ips := []string{status.PodIP}
	for _, own := range status.PodIPs {
		ips = append(ips, own.IP)
	}
	return ips
}

func serviceAddresses(service *corev1.Service) []string {
	ips := append(slices.Clone(service.Spec.ClusterIPs), service.Spec.ClusterIP)
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		ips = append(ips, ingress.IP)
	}
	return ips
}
