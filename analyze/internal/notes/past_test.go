package notes_test

import (
	"strings"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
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

func TestARestartQuotesOnlyTheInstanceThatEnded(t *testing.T) {
	for _, isPrevious := range []bool{true, false} {
		log := rt.Edit(func(e *bundle.Evidence) {
			e.Logs = append(e.Logs, &bundle.Log{Namespace: "ns", Pod: "web-1", Container: "main", Previous: isPrevious, Text: "error: slow request"})
		})
		notes := rt.Verdict(t, rt.Cluster{rt.Pod("", "web-1", rt.Restarted(1, 100)), log}, nil).Notes
		if len(notes) != 1 || strings.Contains(notes[0].Text, "slow request") != isPrevious {
			t.Errorf("with previous=%v, the notes are %v", isPrevious, notes)
		}
	}
}
