package analyze_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

func TestABlockedReleaseCountsTheRootsThatItDoesNotName(t *testing.T) {
	c := newCluster(t)
	var roots []string
	for i := range 25 {
		c = c.release(fmt.Sprint("root", i), "", timedOut)
		roots = append(roots, fmt.Sprintf("{name: root%d}", i))
	}
	c = c.release("platform", "dependsOn: ["+strings.Join(roots, ", ")+"]", waitingOn("root0")).release("app", "dependsOn: [{name: platform}]", waitingOn("platform"))
	v := analyze.Run(c.Evidence)
	if len(v.Roots) != 25 || len(v.Blocked) != 2 || len(v.Edges) != 26 {
		t.Fatalf("%d roots, %d blocked, %d edges", len(v.Roots), len(v.Blocked), len(v.Edges))
	}
	for _, blocked := range v.Blocked {
		if len(blocked.Roots) != 20 || blocked.MoreRoots != 5 {
			t.Errorf("%s names %d roots and counts %d", blocked.Name, len(blocked.Roots), blocked.MoreRoots)
		}
	}
}

// BenchmarkManyRoots has n roots behind one shared release, which n more wait for. The time must grow as n does.
func BenchmarkManyRoots(b *testing.B) {
	for _, n := range []int{400, 1600, 6400} {
		red, green := newCluster(b), newCluster(b)
		var roots []string
		for i := range n {
			root, app := fmt.Sprint("root", i), fmt.Sprint("app", i)
			red.release(root, "", timedOut).release(app, "dependsOn: [{name: platform}]", waitingOn("platform"))
			green.release(root, "", ready).release(app, "dependsOn: [{name: platform}]", ready)
			roots = append(roots, "{name: "+root+"}")
		}
		dependsOn := "dependsOn: [" + strings.Join(roots, ", ") + "]"
		red.release("platform", dependsOn, waitingOn("root0"))
		green.release("platform", dependsOn, ready)
		v, other := analyze.Run(red.Evidence), newCluster(b).release("other", "", ready)
		for name, work := range map[string]func(){
			"analyze":       func() { analyze.Run(red.Evidence) },
			"diff":          func() { writeComparison(b, analyze.Compare(red.Evidence, green.Evidence)) },
			"diff-same":     func() { writeComparison(b, analyze.Compare(red.Evidence, red.Evidence)) },
			"diff-unlike":   func() { writeComparison(b, analyze.Compare(red.Evidence, other.Evidence)) },
			"diff-verdicts": func() { writeComparison(b, analyze.Internal(analysis.Key).CompareVerdicts(v, v)) },
			"triage":        func() { triageOf([]*analyze.Verdict{v, v}) },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					work()
				}
			})
		}
	}
}

// writeComparison writes the text of diff, and that of analyze --baseline.
func writeComparison(b *testing.B, v *analyze.Verdict) {
	if err := errors.Join(report.Diff(io.Discard, "text", v, report.Style{}), report.Verdict(io.Discard, "text", v, report.Style{})); err != nil {
		b.Fatal(err)
	}
}
