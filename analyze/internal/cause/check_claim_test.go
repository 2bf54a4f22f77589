package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestClaimsThatNoPodUses(t *testing.T) {
	claim := func(phase string) rt.Part {
		return rt.Object(`{kind: PersistentVolumeClaim, metadata: {%s}, status: {phase: %s}}`, made("data"), phase)
	}
	old := rt.Object(`{kind: PersistentVolumeClaim, metadata: {name: data, namespace: ns, creationTimestamp: %s}, status: {phase: Pending}}`, rt.At(-500_000))
	failed := rt.Warning("PersistentVolumeClaim/data", "ProvisioningFailed", `storageclass "fast" not found`)
	unused := rt.Event("Normal", "PersistentVolumeClaim/data", "WaitForFirstConsumer", "waiting for first consumer", 1, 590)
	checkGrades(t, map[string]graded{
		"provisioning fails":   {beside(claim("Pending"), failed), "roots:volume-unbound", "fast"},
		"forgotten for days":   {beside(old, failed), "doubt", "no volume"},
		"bound after all":      {beside(claim("Bound"), failed), "nothing", ""},
		"pending":              {beside(claim("Pending")), "doubt", "no volume"},
		"lost":                 {beside(claim("Lost")), "roots:volume-unbound", "lost"},
		"awaits a pod":         {beside(claim("Pending"), unused), "nothing", ""},
		"a test waited for it": {beside(claim("Pending"), unused, failedSaying("timed out waiting for pvc/data")), "roots:volume-unbound", "when a pod uses it"},
	})
}
