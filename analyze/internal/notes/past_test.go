package notes_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestACronJobThatAlwaysWarns(t *testing.T) {
	runs := func(firstLog, secondLog string) rt.Cluster {
		const pod = `{kind: Pod, metadata: {name: %s, namespace: ns, ownerReferences: [{kind: CronJob, name: backup}]}, status: {phase: Succeeded}}`
		return rt.Cluster{
			rt.Object(pod, "backup-1"), rt.PreviousLog("backup-1", firstLog),
			rt.Object(pod, "backup-2"), rt.PreviousLog("backup-2", secondLog),
		}
	}
	const warning = "WARNING: no database to back up"
	rt.Check(t, []rt.Rule{{Code: "notes:repeats-warning", Match: runs(warning, warning), NoMatch: runs(warning, "saved 3 tables")}})
}
