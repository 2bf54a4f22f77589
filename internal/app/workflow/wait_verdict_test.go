package workflow

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
)

func named(names ...string) (targets []Target) {
	for _, name := range names {
		targets = append(targets, ReleaseTarget("ns", name))
	}
	return targets
}

func TestAFailedWaitLeadsWithItsOwnReason(t *testing.T) {
	const timedOut = "the wait timed out after 1m0s: "
	ready, b, c := readyRelease("a"), releaseFailing("b", "parse error at (x:1)"), releaseFailing("c", "parse error at (x:1)")
	for name, test := range map[string]struct {
		request       WaitRequest
		releases      []string
		summary, root string
	}{
		"absent beside a failure": {WaitRequest{Targets: named("z")}, []string{ready, b}, timedOut + "0/1 ready; ns/z does not exist yet. Elsewhere in the cluster: 1 root", "b"},
		"absent and failing":      {WaitRequest{Targets: named("b", "y", "z")}, []string{b}, timedOut + "0/3 ready; ns/y and 1 more do not exist yet. Also: 1 root", "b"},
		"absent alone":            {WaitRequest{Targets: named("z")}, []string{ready}, timedOut + "0/1 ready; ns/z does not exist yet", ""},
		"too few and failing":     {WaitRequest{MinReleases: 5}, []string{ready, b}, timedOut + "1/2 ready; waiting for at least 5 releases to exist. Also: ", "b"},
		"too few alone":           {WaitRequest{MinReleases: 5}, []string{ready}, timedOut + "1/1 ready; waiting for at least 5", ""},
		"none":                    {WaitRequest{MinReleases: 1}, nil, timedOut + "there is no HelmRelease in the namespace ns yet", ""},
		"its own root first":      {WaitRequest{Targets: named("c")}, []string{b, c}, "2 root causes", "c"},
	} {
		test.request.Timeout = time.Minute
		last := moment{60, test.releases, bundle.OK}.clusterState(t)
		verdict := newWaiter(orAllReleases(test.request), waitBegan).look(last, true).failure.verdict(last.Evidence)
		root := ""
		if len(verdict.Roots) > 0 {
			root = verdict.Roots[0].Name
		}
		if !strings.HasPrefix(verdict.Summary, test.summary) || root != test.root || verdict.Outcome == analyze.Healthy || verdict.Roots == nil {
			t.Errorf("%s: %s, %q, first root %q", name, verdict.Outcome, verdict.Summary, root)
		}
		if len(verdict.Tests) > 0 {
			t.Errorf("%s: no test ran, but the verdict has %+v", name, verdict.Tests)
		}
	}
}

func TestAPassedWaitJudgesOnlyItsReleases(t *testing.T) {
	last := moment{0, []string{readyRelease("a"), releaseFailing("b", "parse error at (x:1)")}, bundle.OK}.clusterState(t)
	if verdict := analyze.Internal(analysis.Key).Passed(last.Evidence, objectsOf(last.find(named("a")[0]))); verdict.Outcome != analyze.Healthy || len(verdict.Releases) != 1 {
		t.Errorf("%+v", verdict)
	}
}

// isReadyToFlux is Flux's own test of a dependency: Ready, and for the present spec.
func isReadyToFlux(release *bundle.HelmRelease) bool {
	ready := apimeta.FindStatusCondition(release.Status.Conditions, "Ready")
	return ready != nil && ready.Status == "True" && release.DeletionTimestamp == nil &&
		cmp.Or(release.Status.ObservedGeneration, ready.ObservedGeneration) == release.Generation
}

func TestReadyObjectsOfAFailedRunPass(t *testing.T) {
	dumps, _ := filepath.Glob("../../../fixtures/*/dump.tar.gz")
	if len(dumps) == 0 {
		t.Fatal("no fixtures")
	}
	for _, dump := range dumps {
		evidence, err := Load([]string{dump}, ingest.Options{})
		if err != nil {
			t.Fatal(err)
		}
		objects := slices.Collect(evidence.All())
		_, unready := analyze.Internal(analysis.Key).Await(evidence, objects)
		ready := map[string][]bundle.Object{}
		for _, object := range objects {
			isReady := !slices.ContainsFunc(unready, func(u analysis.Unready) bool { return u.Value == object.Value })
			if release, ok := object.Value.(*bundle.HelmRelease); ok && isReady != isReadyToFlux(release) {
				t.Errorf("%s: %s is ready: %v, but not so to Flux", dump, object.Ref(), isReady)
			}
			if isReady {
				ready[object.Kind] = append(ready[object.Kind], object)
			}
		}
		for kind, objects := range ready {
			if verdict := analyze.Internal(analysis.Key).Passed(evidence, objects); verdict.Outcome != analyze.Healthy {
				t.Errorf("%s, each ready %s: %s: %s", dump, kind, verdict.Outcome, verdict.Summary)
			}
		}
	}
}
