package compare_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestChangedValues(t *testing.T) {
	with := func(values string) rt.Cluster { return rt.Cluster{installed("app", "values: {"+values+"}", 1, 20)} }
	rt.Check(t, []rt.Rule{{Code: "changed:values", Green: with("a: 1, b: 2"), Match: with("a: 1, b: 3"), NoMatch: with("b: 2, a: 1")}})
}
