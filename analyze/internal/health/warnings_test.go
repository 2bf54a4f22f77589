package health_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAControllerThatKeepsFailingIsADoubt(t *testing.T) {
	cronJob := rt.Object(`{kind: CronJob, metadata: {name: backup, namespace: ns}}`)
	refused := func(first, last int) rt.Part {
		return rt.Event("Warning", "CronJob/backup", "FailedCreate", "Error creating job: exceeded quota", first, last)
	}
	created := rt.Event("Normal", "CronJob/backup", "SuccessfulCreate", "Created job backup-1", 590, 590)
	widget := func(conditions string) rt.Part {
		return rt.Object(`{apiVersion: a.test/v1, kind: Widget, metadata: {name: w, namespace: ns}, status: {conditions: [%s]}}`, conditions)
	}
	denied := rt.Warning("Widget/w", "ReconcileFailed", "AccessDenied")
	failing := healthy(cronJob, refused(30, 530))
	rt.Check(t, []rt.Rule{
		{Code: "doubts:not-ready", Match: failing, NoMatch: healthy(cronJob, refused(520, 530))},
		{Code: "doubts:not-ready", Match: failing, NoMatch: healthy(cronJob, refused(30, 130))},
		{Code: "doubts:not-ready", Match: failing, NoMatch: healthy(cronJob, refused(30, 530), created)},
		{Code: "doubts:not-ready", Match: healthy(widget(""), denied), NoMatch: healthy(widget(rt.Installed(20)), denied)},
	})
}
