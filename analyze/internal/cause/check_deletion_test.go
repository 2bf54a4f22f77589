package cause_test

import (
	"testing"
	"time"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// undated makes the evidence that of a file which someone saved by hand.
var undated = rt.Edit(func(e *bundle.Evidence) { e.Time, e.Reads = time.Time{}, nil })

func TestADeletionThatTakesLong(t *testing.T) {
	namespace := rt.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: old, deletionTimestamp: %s}, status: {phase: Terminating, conditions: [%s]}}`,
		rt.At(500), rt.Condition("NamespaceFinalizersRemaining", "True", "SomeFinalizersRemain", "example.test/drain in 2 resource instances", 560))
	kept := rt.Object(`{kind: ConfigMap, metadata: {%s, deletionTimestamp: %s, finalizers: [example.test/keep]}}`, made("settings"), rt.At(560))
	podDeletedAt := func(second int) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {%s, deletionTimestamp: %s}, status: {%s}}`, made("db-0"), rt.At(second), rt.Ready)
	}
	claim := rt.Object(`{kind: PersistentVolumeClaim, metadata: {%s, deletionTimestamp: %s, finalizers: [kubernetes.io/pvc-protection]}}`, made("data"), rt.At(100))
	user := rt.Object(`{kind: Pod, metadata: {%s}, spec: {volumes: [{persistentVolumeClaim: {claimName: data}}]}, status: {%s}}`, made("holder"), rt.Ready)
	cannotKill := rt.Warning("Pod/db-0", "FailedKillPod", "error killing pod: failed to destroy network")
	checkGrades(t, map[string]graded{
		"a claim in use":          {beside(claim, user), "roots:stuck-deleting", "delete Pod ns/holder too"},
		"a pod on its way":        {beside(podDeletedAt(500)), "nothing", ""},
		"a pod that lingers":      {beside(podDeletedAt(100)), "doubt", "its kubelet has not finished"},
		"a test saw a pod remain": {beside(podDeletedAt(100), cannotKill, failedSaying("expected it to be gone")), "roots:stuck-deleting", "failed to destroy network"},
		"a namespace shown alone": {rt.Cluster{namespace, undated}, "roots:stuck-deleting", "example.test/drain"},
		"a namespace on its way":  {beside(namespace), "nothing", ""},
		"a test saw it remain":    {beside(kept, failedSaying("expected it to be gone")), "roots:stuck-deleting", "example.test/keep"},
		"a test failed otherwise": {beside(kept, failedSaying("expected 3 orders, got 2")), "nothing", ""},
	})
}
