package deploy_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestWhichReleaseOwnsAFailingPod(t *testing.T) {
	failed := func(name string) rt.Part { return rt.Release(name, "", rt.TimedOut) }
	installed := func(name string) rt.Part { return rt.Release(name, "", rt.Installed(20)) }
	crashing := func(release string) rt.Part { return rt.Pod(release, "web-1", rt.Crashing("Error", 1)) }
	for _, c := range []struct {
		situation string
		cluster   rt.Cluster
		root      string
		isGuessed bool
	}{
		{"the label wins over the name", rt.Cluster{failed("shop"), installed("web"), crashing("shop")}, "HelmRelease shop", false},
		{"an unmarked pod has a failed release's name", rt.Cluster{failed("web"), failed("shop"), crashing("")}, "HelmRelease web", true},
		{"only one release has failed", rt.Cluster{failed("shop"), installed("db"), crashing("")}, "HelmRelease shop", true},
		{"a release that installed has marked all its objects", rt.Cluster{installed("web"), crashing("")}, "Deployment web", false},
	} {
		t.Run(c.situation, func(t *testing.T) {
			verdict := rt.Verdict(t, append(c.cluster, rt.TestExited(1)), nil)
			for _, root := range verdict.Roots {
				if root.Culprit.Name != "web-1" {
					continue
				}
				if got := root.Kind + " " + root.Name; got != c.root || root.Culprit.Guessed != c.isGuessed {
					t.Errorf("the root is %s, and guessed is %t", got, root.Culprit.Guessed)
				}
				return
			}
			t.Errorf("no root blames the pod: %s", verdict.Summary)
		})
	}
}
