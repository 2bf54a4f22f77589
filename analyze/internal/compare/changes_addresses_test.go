package compare_test

import (
	"fmt"
	"strings"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

// withAddresses is a run in which a node, two Services and a pod have addresses that end in n.
func withAddresses(n int, object, setting string) rt.Cluster {
	return run(rt.Ready+fmt.Sprintf(", podIP: 10.244.0.%d", n),
		rt.Object(`{kind: Node, metadata: {name: n1}, status: {addresses: [{type: InternalIP, address: 172.18.0.%d}]}}`, n),
		rt.Object(`{kind: Service, metadata: {name: db, namespace: ns}, spec: {clusterIPs: [10.96.0.%[1]d, "fd00::%[1]d"]}}`, n),
		rt.Object(`{kind: Service, metadata: {name: cache, namespace: ns}, spec: {clusterIP: 10.96.1.%d}}`, n),
		rt.Object(object, setting))
}

func TestAnAddressThatIsNewInEachRun(t *testing.T) {
	const (
		peer     = `{apiVersion: example.test/v1, kind: Queue, metadata: {name: jobs, namespace: ns}, spec: {peer: %q}}`
		settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: ns}, data: {peer: %q}}`
		hook     = `{kind: ValidatingWebhookConfiguration, metadata: {name: op}, webhooks: [{name: a.test, clientConfig: {url: %q}}]}`

		changed, noise, unknown = "changed", "in both", "not comparable"
	)
	for _, c := range []struct{ object, red, green, want string }{
		{peer, "10.96.0.3:5432", "10.96.0.2:5432", noise},
		{peer, "[fd00::3]:5432", "[fd00::2]:5432", noise},
		{peer, "10.244.0.3/32", "10.244.0.2/32", noise},
		{peer, "shop.172.18.0.3.nip.io", "shop.172.18.0.2.nip.io", noise},
		{peer, "shop.172-18-0-3.nip.io", "shop.172-18-0-2.nip.io", noise},
		{settings, "http://10.96.0.3/", "http://10.96.0.2/", noise},
		{hook, "https://127.0.0.1:40123/check", "https://127.0.0.1:38211/check", noise},
		{peer, "192.168.7.3", "192.168.7.2", unknown},
		{peer, "10.96.1.3", "10.96.0.2", changed},
		{peer, "10.96.0.3:5433", "10.96.0.2:5432", changed},
		{peer, "10.96.0.3:30080", "10.96.0.2:30081", changed},
		{peer, "10.1.0.0/16", "10.2.0.0/16", changed},
		{peer, "203.0.113.3", "203.0.113.2", changed},
		{peer, "0.0.0.0", "127.0.0.1", changed},
	} {
		d := diffOf(t, withAddresses(3, c.object, c.red), withAddresses(2, c.object, c.green))
		var got []string
		for list, count := range map[string]int{changed: len(d.Changed), noise: len(d.InBoth), unknown: len(d.NotComparable)} {
			if count > 0 {
				got = append(got, list)
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.red, c.green, got, c.want)
		}
	}
	green := withAddresses(2, peer, "192.168.7.2")
	if d := diffOf(t, withAddresses(3, peer, "192.168.7.3"), green, green); len(d.Changed) != 1 {
		t.Errorf("two green runs agree on the address, but got %+v", d)
	}
}
