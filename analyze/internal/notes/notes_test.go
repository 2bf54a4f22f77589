package notes_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func node(conditions string) rt.Part {
	return rt.Object(`{kind: Node, metadata: {name: n2}, status: {allocatable: {cpu: "2", memory: 4Gi}, conditions: [%s]}}`, conditions)
}

func TestNotes(t *testing.T) {
	installed, failed := rt.Release("app", "", rt.Installed(20)), rt.Release("app", "", rt.TimedOut)
	crashing, nodeReady := rt.Pod("app", "web-1", rt.Crashing("Error", 1)), rt.Condition("Ready", "True", "", "", 0)
	rt.Check(t, []rt.Rule{
		{
			Code:    "notes:also-failing",
			Match:   rt.Cluster{failed, crashing, rt.Pod("app", "db-1", rt.Waiting("InvalidImageName", "invalid reference format"))},
			NoMatch: rt.Cluster{failed, crashing, rt.Pod("app", "db-1", rt.Ready)},
		},
		{
			Code:    "notes:unhealthy-pod",
			Match:   rt.Cluster{failed, rt.Pod("other", "db-1", rt.Crashing("Error", 1)), rt.Release("other", "", rt.Installed(20))},
			NoMatch: rt.Cluster{failed, crashing},
		},
		{
			Code:    "notes:restarted",
			Match:   rt.Cluster{installed, rt.Pod("app", "web-1", rt.Restarted(1, 15))},
			NoMatch: rt.Cluster{installed, rt.Pod("app", "web-1", rt.Ready)},
		},
		{
			Code:    "notes:recovered",
			Match:   rt.Cluster{installed, rt.Event("Warning", "HelmRelease/app", "InstallFailed", "Helm install failed: boom", 5, 5)},
			NoMatch: rt.Cluster{installed},
		},
		{
			Code:    "notes:suspended",
			Match:   rt.Cluster{rt.Release("app", "suspend: true", rt.Installed(20))},
			NoMatch: rt.Cluster{installed},
		},
		{
			Code:    "notes:node-not-ready",
			Match:   rt.Cluster{failed, crashing, node(rt.Condition("Ready", "False", "KubeletNotReady", "", 100))},
			NoMatch: rt.Cluster{failed, crashing, node(nodeReady)},
		},
		{
			Code:    "notes:resources-short",
			Match:   rt.Cluster{failed, crashing, node(nodeReady + ", " + rt.Condition("MemoryPressure", "True", "", "", 100))},
			NoMatch: rt.Cluster{failed, crashing, node(nodeReady)},
		},
	})
}
