package trace_test

import (
	"slices"
	"strings"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// crashing is a Deployment whose pod logs a line and exits.
func crashing(name, line string) rt.Cluster {
	return rt.Cluster{rt.Pod("", name+"-1", rt.Crashing("Error", 1)), rt.PreviousLog(name+"-1", line)}
}

func TestRootsAreFewAndTheLikeliestIsFirst(t *testing.T) {
	const refused, badConfig = "fatal: dial tcp db.example.test:5432: connection refused", "fatal: invalid configuration"
	replica := func(name string) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {name: %s, namespace: ns}, status: {%s}}`, name, rt.Crashing("Error", 1))
	}
	for name, test := range map[string]struct {
		cluster rt.Cluster
		want    []string
		says    string
	}{
		"the pods of one workload": {cluster: rt.Cluster{replica("web-5d9c7b6f4-b8fjz"), replica("web-5d9c7b6f4-x2k8p")}, want: []string{"web"}},
		"three clients of one database": {
			slices.Concat(crashing("api", badConfig), crashing("cart", refused), crashing("pay", refused), crashing("ship", refused)),
			[]string{"cart", "api"}, "fail on db.example.test too: pay and ship",
		},
		"three faults of their own": {
			cluster: slices.Concat(crashing("api", badConfig), crashing("cart", badConfig), crashing("pay", badConfig)), want: []string{"api", "cart", "pay"},
		},
		"a node that is shown alone": {
			cluster: rt.Cluster{rt.Object(`{kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}`)}, want: []string{"n1"},
		},
		"a client beside another fault": {cluster: slices.Concat(crashing("api", refused), crashing("pay", badConfig)), want: []string{"pay", "api"}},
		"a crash without a log":         {cluster: append(crashing("pay", badConfig), replica("api")), want: []string{"pay", "api"}},
	} {
		t.Run(name, func(t *testing.T) {
			roots := rt.Verdict(t, test.cluster, nil).Roots
			var got []string
			for _, root := range roots {
				got = append(got, root.Name)
			}
			if !slices.Equal(got, test.want) {
				t.Fatalf("the roots are %v, want %v", got, test.want)
			}
			if !strings.Contains(roots[0].Text, test.says) {
				t.Errorf("the first root says %q, want %q in it", roots[0].Text, test.says)
			}
		})
	}
}

func TestOneFaultDoesNotHideOrOutrankALikelierOne(t *testing.T) {
	const lastMonth = -30 * 24 * 3600
	pod := func(name string, born int, spec, status string) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {name: %s-0, namespace: ns, creationTimestamp: %s, ownerReferences: [{kind: StatefulSet, name: %[1]s}]},
  spec: {%[3]s}, status: {%s}}`, name, rt.At(born), spec, status)
	}
	pulling := func(name, image, err string) rt.Part {
		return pod(name, 0, `nodeName: n1, containers: [{name: main, image: "`+image+`"}]`, rt.Waiting("ErrImagePull", err))
	}
	three := func(err string, images ...string) rt.Cluster {
		return rt.Cluster{pulling("api", images[0], err), pulling("cart", images[1], err), pulling("pay", images[2], err)}
	}
	deadNode := func(second int, more ...rt.Part) rt.Cluster {
		return append(more, pod("agent", lastMonth, "nodeName: n2, containers: [{name: main}]", rt.Unready),
			rt.Object(`{kind: Node, metadata: {name: n2}, status: {conditions: [%s]}}`, rt.Condition("Ready", "Unknown", "", "", second)))
	}
	withClaim := func(name string) rt.Cluster {
		unbound := rt.Condition("PodScheduled", "False", "Unschedulable", "pod has unbound immediate PersistentVolumeClaims", 0)
		return rt.Cluster{
			pod(name, 0, "volumes: [{name: data, persistentVolumeClaim: {claimName: "+name+"}}]", "phase: Pending, conditions: ["+unbound+"]"),
			rt.Object(`{kind: PersistentVolumeClaim, metadata: {name: %s, namespace: ns}, spec: {storageClassName: fast}, status: {phase: Pending}}`, name),
		}
	}
	noImage := pulling("pay", "r.test/pay:2", "manifest unknown")
	unready := rt.Cluster{rt.Pod("", "api-1", rt.Unready), rt.Warning("Pod/api-1", "Unhealthy", "Readiness probe failed: statuscode: 503")}
	installer := rt.Cluster{
		rt.Object(`{kind: Job, metadata: {name: install, namespace: ns}}`), rt.PreviousLog("install-1", "error: timed out waiting for the condition"),
		rt.Object(`{kind: Pod, metadata: {name: install-1, namespace: ns, ownerReferences: [{kind: Job, name: install}]}, status: {%s}}`, rt.Crashing("Error", 1)),
	}
	silent := rt.Cluster{rt.Release("shop", "", rt.Installed(20)), rt.Pod("shop", "web-1", rt.Crashing("Error", 1))}
	unseen := rt.Cluster{
		rt.Warning("Pod/pay", "FailedScheduling", "0/1 nodes are available: 1 Insufficient cpu"),
		rt.Edit(func(e *bundle.Evidence) { e.Reads = nil }),
	}
	for name, test := range map[string]struct {
		cluster rt.Cluster
		want    []string
	}{
		"a node that died last month":     {deadNode(lastMonth, crashing("api", "fatal: no")...), []string{"api", "n2"}},
		"a node that has just died":       {deadNode(300, crashing("api", "fatal: no")...), []string{"n2"}},
		"a node explains no missing tag":  {deadNode(300, noImage), []string{"n2", "pay"}},
		"nor does a release that crashes": {append(silent, noImage), []string{"pay", "shop"}},
		"a pod with no known owner":       {append(silent, unseen...), []string{"shop"}},
		"an unready server":               {append(unready, noImage), []string{"pay", "api"}},
		"an installer that gave up":       {append(installer, noImage), []string{"pay", "install"}},
		"one registry denies them all":    {three("401 Unauthorized", "r.test/a:1", "r.test/b:2", "r.test/c:3"), []string{"api"}},
		"one version is missing":          {three("manifest unknown", "r.test/a:2", "r.test/b:2", "r.test/c:2"), []string{"api"}},
		"three images are missing":        {three("manifest unknown", "r.test/a:1", "r.test/b:2", "r.test/c:3"), []string{"api", "cart", "pay"}},
		"one storage class":               {slices.Concat(withClaim("db"), withClaim("logs"), withClaim("queue")), []string{"db"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, root := range rt.Verdict(t, test.cluster, nil).Roots {
				got = append(got, root.Name)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("the roots are %v, want %v", got, test.want)
			}
		})
	}
}
