package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAQuotaExplainsAMissingObject(t *testing.T) {
	quota := func(namespace, resource, used, hard string) rt.Part {
		return rt.Object(`{kind: ResourceQuota, metadata: {name: cap, namespace: %s}, status: {used: {%[2]s: %[3]q}, hard: {%[2]s: %[4]q}}}`, namespace, resource, used, hard)
	}
	lacksService := func(quota rt.Part) rt.Cluster {
		return rt.Cluster{
			quota, rt.Pod("", "web-1", rt.Crashing("Error", 1)),
			rt.PreviousLog("web-1", "fatal: dial tcp: lookup db.ns.svc.cluster.local on 10.96.0.10:53: no such host"),
		}
	}
	lacksClaim := func(quota rt.Part) rt.Cluster {
		unscheduled := rt.Condition("PodScheduled", "False", "Unschedulable", `0/1 nodes are available: persistentvolumeclaim "data" not found.`, 1)
		return rt.Cluster{quota, rt.Object(`{kind: Pod, metadata: {%s}, status: {phase: Pending, conditions: [%s]}}`, made("db"), unscheduled)}
	}
	full := lacksClaim(quota("ns", "persistentvolumeclaims", "1", "1"))
	lookalike := rt.Object(`{kind: PersistentVolumeClaim, metadata: {%s}, status: {phase: Bound}}`, made("datas"))
	itsUser := rt.Object(`{kind: Pod, metadata: {%s}, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: datas}}]}, status: {%s}}`, made("other"), rt.Ready)
	checkGrades(t, map[string]graded{
		"no more Services":         {lacksService(quota("ns", "services", "4", "4")), "roots:quota-exceeded", "services: 4 of 4 used"},
		"room for a Service":       {lacksService(quota("ns", "services", "3", "4")), "roots:service-unavailable", ""},
		"another namespace's":      {lacksService(quota("other", "services", "4", "4")), "roots:service-unavailable", ""},
		"a quota of another kind":  {lacksService(quota("ns", "pods", "4", "4")), "roots:service-unavailable", ""},
		"no more claims":           {lacksClaim(quota("ns", "count/persistentvolumeclaims", "2", "2")), "roots:quota-exceeded", "cap is full"},
		"the claim is misspelt":    {append(rt.Cluster{lookalike}, full...), "roots:volume-unbound", ""},
		"a like claim is in use":   {append(rt.Cluster{lookalike, itsUser}, full...), "roots:quota-exceeded", ""},
		"no more storage":          {lacksClaim(quota("ns", "requests.storage", "1024Mi", "1Gi")), "roots:quota-exceeded", "cap is full"},
		"some storage is left yet": {lacksClaim(quota("ns", "requests.storage", "3Gi", "5Gi")), "roots:volume-unbound", "more than 2Gi"},
	})
}
