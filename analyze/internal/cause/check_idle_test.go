package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAWorkloadThatWantsNoPodExplainsOnlyAWaitForIt(t *testing.T) {
	const gaveUpOn = "error: timed out waiting for the condition on "
	suspended := func(kind string) rt.Part {
		return rt.Object(`{apiVersion: batch/v1, kind: %s, metadata: {%s}, spec: {suspend: true}}`, kind, made("tick"))
	}
	atZero := rt.Object(`{apiVersion: apps/v1, kind: Deployment, metadata: {%s}, spec: {replicas: 0}}`, made("worker"))
	nowhere := rt.Object(`{apiVersion: apps/v1, kind: DaemonSet, metadata: {%s}, spec: {template: {spec: {nodeSelector: {role: edge}}}},
  status: {desiredNumberScheduled: 0, observedGeneration: 1}}`, made("agent"))
	checkGrades(t, map[string]graded{
		"a CronJob":         {rt.Cluster{suspended("CronJob"), failedSaying(gaveUpOn + "cronjobs/tick")}, "roots:suspended", "spec.suspend"},
		"a Job":             {rt.Cluster{suspended("Job"), failedSaying(gaveUpOn + "jobs/tick")}, "roots:suspended", "spec.suspend"},
		"a Deployment":      {rt.Cluster{atZero, failedSaying(gaveUpOn + "deployments/worker")}, "roots:suspended", "scaled to zero"},
		"its pods":          {rt.Cluster{atZero, failedSaying("error: no matching resources found")}, "roots:suspended", "scaled to zero"},
		"a DaemonSet":       {rt.Cluster{nowhere, failedSaying(gaveUpOn + "daemonsets/agent")}, "roots:unschedulable", "role=edge"},
		"any other failure": {rt.Cluster{suspended("CronJob"), atZero, nowhere, failedSaying("Timed out after 20s")}, "nothing", ""},
	})
}

func TestAWaitForAPodLeadsToItsWorkloadsHeldUpdate(t *testing.T) {
	set := rt.Object(`[{apiVersion: apps/v1, kind: StatefulSet, metadata: {%s}, spec: {replicas: 1, updateStrategy: {type: OnDelete}}, status: {readyReplicas: 1}},
  {kind: Pod, metadata: {%s, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: log}]}, status: {%s}}]`, made("log"), made("log-0"), rt.Ready)
	checkGrades(t, map[string]graded{
		"OnDelete": {rt.Cluster{set, failedSaying("error: timed out waiting for the condition on pods/log-0")}, "roots:rollout-stuck", "only when it is deleted"},
	})
}
