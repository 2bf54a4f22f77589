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
