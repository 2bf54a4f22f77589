package workflow

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest"
)

func named(names ...string) (targets []bundle.Ref) {
	for _, name := range names {
		targets = append(targets, bundle.Ref{Kind: "HelmRelease", Namespace: "ns", Name: name})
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
		"none":                    {WaitRequest{MinReleases: 1}, nil, timedOut + "there is no HelmRelease yet", ""},
		"its own root first":      {WaitRequest{Targets: named("c")}, []string{b, c}, "2 root causes", "c"},
	} {
		test.request.Timeout = time.Minute
		evidence := sight{60, test.releases, bundle.OK}.evidence(t)
		verdict := newWaiter(test.request, waitBegan).look(evidence, true).failure.verdict(evidence)
		root := ""
		if len(verdict.Roots) > 0 {
			root = verdict.Roots[0].Name
		}
		if !strings.HasPrefix(verdict.Summary, test.summary) || root != test.root || verdict.Outcome == analyze.Healthy || verdict.Roots == nil {
			t.Errorf("%s: %s, %q, first root %q", name, verdict.Outcome, verdict.Summary, root)
		}
	}
}

func TestAPassedWaitJudgesOnlyItsReleases(t *testing.T) {
	evidence := sight{0, []string{readyRelease("a"), releaseFailing("b", "parse error at (x:1)")}, bundle.OK}.evidence(t)
	if verdict := (WaitRequest{Targets: named("a")}).passingVerdict(evidence); verdict.Outcome != analyze.Healthy || len(verdict.Releases) != 1 {
		t.Errorf("%+v", verdict)
	}
}

func TestReadyReleasesOfAFailedRunPass(t *testing.T) {
	dumps, _ := filepath.Glob("../../fixtures/*/dump.tar.gz")
	if len(dumps) == 0 {
		t.Fatal("no fixtures")
	}
	for _, dump := range dumps {
		evidence, err := Load([]string{dump}, ingest.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var request WaitRequest
		for _, release := range evidence.HelmReleases {
			if isReady(release) {
				request.Targets = append(request.Targets, bundle.Ref{Namespace: release.Namespace, Name: release.Name})
			}
		}
		if len(request.Targets) == 0 {
			continue
		}
		if verdict := request.passingVerdict(evidence); verdict.Outcome != analyze.Healthy {
			t.Errorf("%s: %s: %s", dump, verdict.Outcome, verdict.Summary)
		}
	}
}
