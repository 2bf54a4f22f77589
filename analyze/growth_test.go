package analyze_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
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
	for _, n := range []int{400, 1600} {
		c := newCluster(b)
		var roots []string
		for i := range n {
			c = c.release(fmt.Sprint("root", i), "", timedOut).release(fmt.Sprint("app", i), "dependsOn: [{name: platform}]", waitingOn("platform"))
			roots = append(roots, fmt.Sprintf("{name: root%d}", i))
		}
		c = c.release("platform", "dependsOn: ["+strings.Join(roots, ", ")+"]", waitingOn("root0"))
		v := analyze.Run(c.Evidence)
		for name, work := range map[string]func(){
			"analyze": func() { analyze.Run(c.Evidence) },
			"diff":    func() { analyze.Compare(c.Evidence, c.Evidence) },
			"triage":  func() { triageOf([]*analyze.Verdict{v, v}) },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					work()
				}
			})
		}
	}
}
