package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestLoadBalancers(t *testing.T) {
	balancer := func(metadata, status string) rt.Part {
		return rt.Object(`{kind: Service, metadata: {%s}, spec: {type: LoadBalancer, clusterIP: 10.96.0.7, selector: {app: web}, ports: [{port: 80}]},
  status: {%s}}`, metadata, status)
	}
	pending, assigned := balancer(made("front"), ""), balancer(made("front"), "loadBalancer: {ingress: [{ip: 192.0.2.7}]}")
	released := balancer(ofRelease+", creationTimestamp: "+rt.At(0), "")
	refused := func(name string) rt.Part {
		return rt.Warning("Service/"+name, "SyncLoadBalancerFailed", "no quota is left")
	}
	ensuring := func(times int) rt.Part {
		return rt.Object(`{kind: Event, metadata: {name: ensuring, namespace: ns}, involvedObject: {kind: Service, namespace: ns, name: front},
  type: Normal, reason: EnsuringLoadBalancer, message: Ensuring load balancer, count: %d, firstTimestamp: %s, lastTimestamp: %s}`, times, rt.At(1), rt.At(500))
	}
	waited := failedSaying("error: timed out waiting for the condition on services/front")
	checkGrades(t, map[string]graded{
		"refused":                    {beside(pending, refused("front")), "roots:no-address", "no quota is left"},
		"refused, then assigned":     {beside(assigned, refused("front")), "nothing", ""},
		"refused in a passed test":   {beside(pending, refused("front"), rt.TestExited(0)), "notes:no-address", ""},
		"pending":                    {beside(pending), "doubt", "has no address"},
		"a conflict on endpoints":    {beside(pending, rt.Warning("Service/front", "FailedToUpdateEndpointSlices", "conflict")), "doubt", ""},
		"an unsupported protocol":    {beside(pending, rt.Warning("Service/front", "UnsupportedProtocol", "no UDP")), "roots:no-address", "no UDP"},
		"the cloud has begun":        {beside(pending, ensuring(1)), "doubt", "has not finished"},
		"the cloud keeps trying":     {beside(pending, ensuring(7)), "roots:no-address", "keeps trying"},
		"an installer waits":         {beside(pending, logged("web-1", 590, "waiting for the external IP of ns/front")), "roots:no-address", "waiting for"},
		"an installer once waited":   {beside(pending, logged("web-1", 10, "waiting for the external IP of ns/front")), "doubt", ""},
		"a wait for another":         {beside(pending, logged("web-1", 590, "waiting for the external IP of front-2")), "doubt", ""},
		"a controller remarks on it": {beside(pending, logged("web-1", 590, "service front has no load balancer status")), "doubt", ""},
		"a test waited":              {beside(pending, waited), "roots:no-address", "front"},
		"a test got no address":      {beside(pending, failedSaying("expected an external IP")), "roots:no-address", "front"},
		"a test failed otherwise":    {beside(pending, failedSaying("expected 3 orders, got 2")), "doubt", ""},
		"a call to its cluster IP":   {beside(pending, failedSaying("curl: (28) Failed to connect to 10.96.0.7 port 80: Timed out after 5 s")), "doubt", ""},
		"Helm timed out":             {timedOut(web(rt.Ready), released), "roots:no-address", "app "},
		"Helm timed out on a pod":    {timedOut(web(rt.Crashing("Error", 1)), released), "roots:crash-loop", ""},
		"Helm did not wait":          {rt.Cluster{rt.Release("app", "", rt.Installed(20)), web(rt.Ready), released, refused("it")}, "roots:no-address", "app "},
	})
}
