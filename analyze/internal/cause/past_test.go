package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAnOldFailureIsNoRoot(t *testing.T) {
	const twoDays = 2 * 24 * 60 * 60
	failedAt := func(second int) rt.Cluster {
		return rt.Cluster{rt.Object(`{kind: Job, metadata: {name: migrate, namespace: ns}, status: {conditions: [%s]}}`,
			rt.Condition("Failed", "True", "BackoffLimitExceeded", "", second))}
	}
	rt.Check(t, []rt.Rule{
		{Code: "roots:job-failed", Match: failedAt(100), NoMatch: failedAt(-twoDays)},
		{Code: "notes:old-failure", Match: failedAt(-twoDays), NoMatch: failedAt(100)},
	})
}
