package trace_test

import (
	"slices"
	"strings"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

// crashing is a Deployment whose pod logs a line and exits.
func crashing(name, line string) rt.Cluster {
	return rt.Cluster{rt.Pod("", name+"-1", rt.Crashing("Error", 1)), rt.PreviousLog(name+"-1", line)}
}

func TestRootsAreFewAndTheLikeliestIsFirst(t *testing.T) {
	const refused, badConfig = "fatal: dial tcp db.example.test:5432: connection refused", "fatal: invalid configuration"
	replica := func(name string) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {name: %s, namespace: ns}, status: {%s}}`, name, rt.Crashing("Error", 1))
	}
	for name, test := range map[string]struct {
		cluster rt.Cluster
		want    []string
		says    string
	}{
		"the pods of one workload": {cluster: rt.Cluster{replica("web-5d9c7b6f4-b8fjz"), replica("web-5d9c7b6f4-x2k8p")}, want: []string{"web"}},
		"three clients of one database": {
			slices.Concat(crashing("api", badConfig), crashing("cart", refused), crashing("pay", refused), crashing("ship", refused)),
			[]string{"cart", "api"}, "fail on db.example.test too: pay and ship",
		},
		"three faults of their own": {
			cluster: slices.Concat(crashing("api", badConfig), crashing("cart", badConfig), crashing("pay", badConfig)), want: []string{"api", "cart", "pay"},
		},
		"a node that is shown alone": {
			cluster: rt.Cluster{rt.Object(`{kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}`)}, want: []string{"n1"},
		},
		"a client beside another fault": {cluster: slices.Concat(crashing("api", refused), crashing("pay", badConfig)), want: []string{"pay", "api"}},
		"a crash without a log":         {cluster: append(crashing("pay", badConfig), replica("api")), want: []string{"pay", "api"}},
	} {
		t.Run(name, func(t *testing.T) {
			roots := rt.Verdict(t, test.cluster, nil).Roots
			var got []string
			for _, root := range roots {
				got = append(got, root.Name)
			}
			if !slices.Equal(got, test.want) {
				t.Fatalf("the roots are %v, want %v", got, test.want)
			}
			if !strings.Contains(roots[0].Text, test.says) {
				t.Errorf("the first root says %q, want %q in it", roots[0].Text, test.says)
			}
		})
	}
}
