package cluster_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// service selects the pods with the label app. spec holds further YAML fields.
func service(name, app, spec string) rt.Part {
	return rt.Object(`{kind: Service, metadata: {name: %s, namespace: ns}, spec: {selector: {app: %s}, %s}}`, name, app, spec)
}

func TestWhichServiceAHostNames(t *testing.T) {
	ix := indexOf(t, service("db", "db", "clusterIP: 10.96.0.7"), rt.Pod("", "db-0", rt.Ready))
	const outside = ""
	for host, want := range map[string]string{
		"10.96.0.7":                   "ns/db",
		"db":                          "ns/db",
		"db.ns":                       "ns/db",
		"db-0.db":                     "ns/db",
		"db-0.db.ns.svc":              "ns/db",
		"absent.ns":                   "ns/absent",
		"api.other.svc.cluster.local": "other/api",
		"10.96.0.8":                   outside,
		"localhost":                   outside,
		"example.test":                outside,
		"www.example.ns":              outside,
	} {
		got := outside
		if key, isService := ix.ServiceAt(host, "ns"); isService {
			got = key.String()
		}
		if got != want {
			t.Errorf("%s is %q, want %q", host, got, want)
		}
	}
}

func TestWhenAServiceServesNothing(t *testing.T) {
	pod := rt.Object(`{kind: Pod, metadata: {name: web, namespace: ns, labels: {app: web}}, status: {%s},
  spec: {containers: [{name: main, ports: [{name: http, containerPort: 8080}], livenessProbe: {tcpSocket: {port: 8081}}}]}}`, rt.Ready)
	to := func(target string) rt.Part { return service("s", "web", "ports: [{port: 80, targetPort: "+target+"}]") }
	for name, test := range map[string]struct {
		cluster rt.Cluster
		want    bool
	}{
		"a declared port":                       {rt.Cluster{pod, to("8080")}, false},
		"a declared name":                       {rt.Cluster{pod, to("http")}, false},
		"a port that only a probe shows":        {rt.Cluster{pod, to("8081")}, false},
		"an undeclared port":                    {rt.Cluster{pod, to("9090")}, true},
		"an undeclared name":                    {rt.Cluster{pod, to("web")}, true},
		"an undeclared port of a second one":    {rt.Cluster{pod, to("9090"), service("main", "web", "ports: [{port: 8080}]")}, false},
		"a selector that matches no pod":        {rt.Cluster{pod, service("s", "wbe", "")}, true},
		"a headless one that matches no pod":    {rt.Cluster{pod, service("s", "wbe", "clusterIP: None")}, false},
		"a Deployment that has no pod just yet": {rt.Cluster{deployment(1), service("s", "web", "")}, false},
		"a Deployment that is scaled to zero":   {rt.Cluster{deployment(0), service("s", "web", "")}, true},
	} {
		ix := indexOf(t, test.cluster...)
		if got := ix.ServesNothing(find(ix, kinds.Service, "s")); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}

func deployment(replicas int) rt.Part {
	return rt.Object(`{kind: Deployment, metadata: {name: web, namespace: ns}, spec: {replicas: %d, template: {metadata: {labels: {app: web}}}}}`, replicas)
}
