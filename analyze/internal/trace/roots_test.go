package trace_test

import (
	"slices"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestRoots(t *testing.T) {
	needs := func(name, dependency string) rt.Part {
		return rt.Release(name, "dependsOn: [{name: "+dependency+"}]", rt.WaitingOn(dependency))
	}
	controller := func(replicas int) rt.Part {
		return rt.Object(`{kind: Deployment, metadata: {name: helm-controller, namespace: flux-system}, status: {readyReplicas: %[1]d},
  spec: {replicas: %[1]d, template: {spec: {containers: [{name: manager, image: "r.test/fluxcd/helm-controller:v1"}]}}}}`, replicas)
	}
	node := func(ready string) rt.Part {
		return rt.Object(`{kind: Node, metadata: {name: n1}, status: {conditions: [%s]}}`, rt.Condition("Ready", ready, "", "", 100))
	}
	failed := func(name string) rt.Part { return rt.Release(name, "", rt.TimedOut) }
	installing, strayCrash := rt.Release("app", "", rt.Installing), rt.Pod("", "stray-1", rt.Crashing("Error", 1))
	appPod, dbPod := rt.Pod("app", "web-1", rt.Unready), rt.Pod("db", "db-1", rt.Unready)

	for name, test := range map[string]struct {
		cluster rt.Cluster
		want    []string
	}{
		"a failed dependency":                   {rt.Cluster{needs("app", "db"), failed("db")}, []string{"db=helm-timeout"}},
		"unrelated failures":                    {rt.Cluster{failed("app"), failed("db")}, []string{"app=helm-timeout", "db=helm-timeout"}},
		"a cycle":                               {rt.Cluster{needs("app", "db"), needs("db", "app")}, []string{"app=dependency-cycle", "db=dependency-cycle"}},
		"a controller that is down":             {rt.Cluster{installing, controller(0)}, []string{"helm-controller=controller-down"}},
		"a controller that runs":                {rt.Cluster{installing, controller(1)}, []string{"app=in-progress"}},
		"two releases on a dead node":           {rt.Cluster{failed("app"), failed("db"), appPod, dbPod, node("Unknown")}, []string{"n1=node-not-ready"}},
		"a stray workload alone":                {rt.Cluster{strayCrash}, []string{"stray=crash-loop"}},
		"a stray workload and a failed release": {rt.Cluster{strayCrash, failed("app"), appPod}, []string{"app=helm-timeout"}},
		"a stray workload and a passed test":    {rt.Cluster{strayCrash, rt.TestExited(0)}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, root := range rt.Verdict(t, test.cluster, nil).Roots {
				got = append(got, root.Name+"="+string(root.Cause))
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("the roots are %v, want %v", got, test.want)
			}
		})
	}
}
