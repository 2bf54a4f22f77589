package health_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// unreadyRow shows the first pod again, in a table of another file.
func unreadyRow(restarts int32) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) {
		row := &bundle.Pod{Origin: bundle.Origin{Source: "other.txt", Partial: true}}
		row.Namespace, row.Name = e.Pods[0].Namespace, e.Pods[0].Name
		row.Status = corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{RestartCount: restarts}}}
		e.Pods = append(e.Pods, row)
	})
}

func TestATableThatMayBeLaterThanTheJudgedRecordIsADoubt(t *testing.T) {
	asTable := rt.Edit(func(e *bundle.Evidence) { e.Pods[0].Origin = bundle.Origin{Source: "first.txt", Partial: true} })
	rt.Check(t, []rt.Rule{
		{Code: "doubts:status-unknown", Match: healthy(unreadyRow(6)), NoMatch: healthy(unreadyRow(0))},
		{Code: "doubts:status-unknown", Match: healthy(asTable, unreadyRow(0)), NoMatch: healthy(asTable)},
	})
}
