package workflow

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
)

var waitBegan = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)

func releaseJSON(name string, observed int, status, reason, text string) string {
	return fmt.Sprintf(`{"kind":"HelmRelease","metadata":{"name":%q,"namespace":"ns","generation":2},
		"status":{"observedGeneration":%d,"conditions":[{"type":"Ready","status":%q,"reason":%q,"message":%q}]}}`, name, observed, status, reason, text)
}

func readyRelease(name string) string { return releaseJSON(name, 2, "True", "InstallSucceeded", "") }

func releaseFailing(name, err string) string {
	return releaseJSON(name, 2, "False", "InstallFailed", "Helm install failed: "+err)
}

// sight is what the waiter sees at one second of the wait.
type sight struct {
	second   int
	releases []string
	outcome  bundle.Outcome
}

func TestWaiter(t *testing.T) {
	one, two := []string{readyRelease("a")}, []string{readyRelease("a"), readyRelease("b")}
	broken := []string{readyRelease("a"), releaseFailing("b", "parse error at (x:1)")}
	target := func(name string) []bundle.Ref {
		return []bundle.Ref{{Kind: "HelmRelease", Namespace: "ns", Name: name}}
	}
	for name, test := range map[string]struct {
		request WaitRequest
		sights  []sight // the wait must end at the last one; second 60 is the deadline
		ready   bool
		summary string
	}{
		"passes once settled":         {WaitRequest{}, []sight{{0, one, bundle.OK}, {4, one, bundle.OK}, {5, one, bundle.OK}}, true, "1/1 ready after 5s"},
		"a new release starts over":   {WaitRequest{}, []sight{{0, one, bundle.OK}, {4, two, bundle.OK}, {8, two, bundle.OK}, {9, two, bundle.OK}}, true, "2/2"},
		"so does an API error":        {WaitRequest{}, []sight{{0, one, bundle.OK}, {5, one, bundle.Failed}, {6, one, bundle.OK}, {11, one, bundle.OK}}, true, "1/1"},
		"still growing at the end":    {WaitRequest{}, []sight{{57, one, bundle.OK}, {60, two, bundle.OK}}, false, "watching"},
		"ready just in time":          {WaitRequest{}, []sight{{57, broken, bundle.OK}, {60, two, bundle.OK}}, true, "2/2"},
		"zero releases":               {WaitRequest{}, []sight{{0, nil, bundle.OK}, {60, nil, bundle.OK}}, false, "no HelmRelease"},
		"an API error":                {WaitRequest{}, []sight{{0, one, bundle.Forbidden}, {60, one, bundle.Forbidden}}, false, "cannot read"},
		"too few":                     {WaitRequest{MinReleases: 3}, []sight{{0, two, bundle.OK}, {60, two, bundle.OK}}, false, "at least 3"},
		"Ready for an older spec":     {WaitRequest{}, []sight{{60, []string{releaseJSON("a", 1, "True", "", "")}, bundle.OK}}, false, "0/1 ready; waiting on a"},
		"a target ignores the others": {WaitRequest{Targets: target("a"), FailFast: true}, []sight{{0, broken, bundle.OK}}, true, "1/1"},
		"a target that never appears": {WaitRequest{Targets: target("z")}, []sight{{0, one, bundle.OK}, {60, one, bundle.OK}}, false, "ns/z does not exist"},
		"failing fast is opt-in":      {WaitRequest{}, []sight{{0, broken, bundle.OK}, {60, broken, bundle.OK}}, false, "timed out"},
		"fails fast on a final cause": {WaitRequest{FailFast: true}, []sight{{0, broken, bundle.OK}}, false, "no retry can mend ns/b (render-failed)"},
		"but not on a missing CRD": {
			WaitRequest{FailFast: true}, []sight{{0, []string{releaseFailing("a", "no matches for kind")}, bundle.OK}, {60, one, bundle.OK}}, true, "1/1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.request.Settle, test.request.Timeout = 5*time.Second, time.Minute
			w := newWaiter(test.request, waitBegan)
			for i, s := range test.sights {
				ending := w.look(s.evidence(t), s.second == 60)
				if last := i == len(test.sights)-1; last != (ending != nil) {
					t.Fatalf("at %ds: %+v", s.second, ending)
				} else if last && (ending.Ready != test.ready || !strings.Contains(ending.Summary, test.summary)) {
					t.Errorf("ended with %+v, want %v and %q", ending, test.ready, test.summary)
				}
			}
		})
	}
}

func (s sight) evidence(t *testing.T) *bundle.Evidence {
	t.Helper()
	evidence := &bundle.Evidence{Time: waitBegan.Add(time.Duration(s.second) * time.Second), Reads: []bundle.Read{{What: "helmreleases", Outcome: s.outcome}}}
	if err := evidence.AddObjects([]byte("["+strings.Join(s.releases, ",")+"]"), "", bundle.Origin{}); err != nil {
		t.Fatal(err)
	}
	return evidence
}

func TestProgressIsPrintedWhenItChanges(t *testing.T) {
	var lines []string
	w := newWaiter(WaitRequest{Progress: func(line string) { lines = append(lines, line) }}, waitBegan)
	stuck := []string{releaseFailing("a", "context deadline exceeded")}
	for _, s := range []sight{{0, stuck, bundle.OK}, {1, stuck, bundle.OK}, {2, append(stuck, readyRelease("b")), bundle.OK}} {
		w.look(s.evidence(t), false)
	}
	if len(lines) != 2 || !strings.HasPrefix(lines[1], "1/2 ready; waiting on a: helm-timeout") {
		t.Errorf("got %q", lines)
	}
}
