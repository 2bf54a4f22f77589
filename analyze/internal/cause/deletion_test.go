package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestDeletion(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:stuck-deleting",
			Match:   failedWith("unable to create new content in namespace ns because it is being terminated"),
			NoMatch: failedWith(`namespaces "ns" not found`),
		},
	})
}
