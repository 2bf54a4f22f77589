package cause_test

import (
	"slices"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestWhatNeedsAPendingAddress(t *testing.T) {
	balancer := func(name string, created int) rt.Part {
		return rt.Object(`{kind: Service, metadata: {name: %s, namespace: ns, creationTimestamp: %s},
  spec: {type: LoadBalancer, clusterIP: 10.96.0.7, selector: {app: web}, ports: [{port: 80}]}}`, name, rt.At(created))
	}
	pending := balancer("front", 0)
	installer := func(status string) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {%s, ownerReferences: [{kind: Job, name: setup}]}, spec: {nodeName: n1, containers: [{name: main}]}, status: {%s}}`,
			made("setup-1"), status)
	}
	gaveUp := `phase: Failed, containerStatuses: [{name: main, state: {terminated: {exitCode: 1, reason: Error, finishedAt: ` + rt.At(150) + `}}}]`
	installing := func(message string) rt.Part {
		return rt.Object(`{apiVersion: example.test/v1, kind: Platform, metadata: {%s}, status: {phase: Installing, message: %q}}`, made("main"), message)
	}
	const unnamed = "Waiting for the load balancer to get an IP"
	thenMore := append([]string{"waiting for the external IP of ns/front"}, slices.Repeat([]string{"component is ready"}, 30)...)
	ensuring := rt.Event("Normal", "Service/front", "EnsuringLoadBalancer", "Ensuring load balancer", -100, -100)
	checkGrades(t, map[string]graded{
		"a wait in a busy log":           {beside(pending, logged("web-1", 500, thenMore...)), "roots:no-address", "waiting for"},
		"an error that names it":         {beside(pending, logged("web-1", 590, `level=error msg="no external IP for service ns/front"`)), "roots:no-address", "no external IP"},
		"a Job waits without a name":     {beside(pending, installer(rt.Ready), logged("setup-1", 590, unnamed)), "roots:no-address", "front"},
		"a server waits without a name":  {beside(pending, logged("web-1", 590, unnamed)), "doubt", ""},
		"either of two may be meant":     {beside(pending, balancer("back", 0), installer(rt.Ready), logged("setup-1", 590, unnamed)), "doubt", ""},
		"it is not overdue":              {beside(balancer("front", 500), installer(rt.Ready), logged("setup-1", 590, unnamed)), "doubt", ""},
		"an installer gave up":           {beside(pending, installer(gaveUp), logged("setup-1", 149, "Error: timed out waiting for the external IP")), "roots:no-address", "front"},
		"an installer failed otherwise":  {beside(pending, installer(gaveUp), logged("setup-1", 149, "Error: no such table")), "roots:job-failed", ""},
		"it waited, then timed out":      {beside(pending, installer(gaveUp), logged("setup-1", 149, unnamed, "Error: timed out")), "roots:no-address", "front"},
		"it waited, then went on":        {beside(pending, installer(gaveUp), logged("setup-1", 149, unnamed, "Error: no such table")), "roots:job-failed", ""},
		"it waits for another address":   {beside(pending, installer(rt.Ready), logged("setup-1", 590, "waiting for the pod's IP address")), "doubt", ""},
		"an error of a client's address": {beside(pending, logged("web-1", 590, `level=error msg="front: malformed IP address in a header"`)), "doubt", ""},
		"a resource waits":               {beside(pending, installing(unnamed)), "roots:no-address", "front"},
		"a resource is merely busy":      {beside(pending, installing("copying images")), "doubt", ""},
		"the cloud never finishes":       {beside(balancer("front", -100), ensuring), "roots:no-address", "has not finished"},
	})
}
