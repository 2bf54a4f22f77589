package notes_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAPodThatStartsBeforeItExistsShowsClockSkew(t *testing.T) {
	startedAt := func(second int) rt.Cluster {
		return rt.Cluster{rt.Pod("", "web-1", rt.Ready+", startTime: "+rt.At(second))}
	}
	rt.Check(t, []rt.Rule{{Code: "notes:clock-skew", Match: startedAt(-120), NoMatch: startedAt(120)}})
}
