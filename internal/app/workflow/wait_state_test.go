package workflow

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/store/codec"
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

// moment is what the waiter sees at one second of the wait.
type moment struct {
	second   int
	releases []string
	outcome  bundle.Outcome
}

func TestWaiter(t *testing.T) {
	one, two := []string{readyRelease("a")}, []string{readyRelease("a"), readyRelease("b")}
	broken := []string{readyRelease("a"), releaseFailing("b", "parse error at (x:1)")}
	for name, test := range map[string]struct {
		request WaitRequest
		sights  []moment // the wait must end at the last one; second 60 is the deadline
		ready   bool
		summary string
	}{
		"passes once settled":         {WaitRequest{}, []moment{{0, one, bundle.OK}, {4, one, bundle.OK}, {5, one, bundle.OK}}, true, "1/1 ready after 5s"},
		"a new release starts over":   {WaitRequest{}, []moment{{0, one, bundle.OK}, {4, two, bundle.OK}, {8, two, bundle.OK}, {9, two, bundle.OK}}, true, "2/2"},
		"so does an API error":        {WaitRequest{}, []moment{{0, one, bundle.OK}, {5, one, bundle.Failed}, {6, one, bundle.OK}, {11, one, bundle.OK}}, true, "1/1"},
		"still growing at the end":    {WaitRequest{}, []moment{{57, one, bundle.OK}, {60, two, bundle.OK}}, false, "watching"},
		"ready just in time":          {WaitRequest{}, []moment{{57, broken, bundle.OK}, {60, two, bundle.OK}}, true, "2/2"},
		"zero releases":               {WaitRequest{}, []moment{{0, nil, bundle.OK}, {60, nil, bundle.OK}}, false, "no HelmRelease"},
		"an API error":                {WaitRequest{}, []moment{{0, one, bundle.Forbidden}, {60, one, bundle.Forbidden}}, false, "cannot read"},
		"too few":                     {WaitRequest{MinReleases: 3}, []moment{{0, two, bundle.OK}, {60, two, bundle.OK}}, false, "at least 3"},
		"Ready for an older spec":     {WaitRequest{}, []moment{{60, []string{releaseJSON("a", 1, "True", "", "")}, bundle.OK}}, false, "0/1 ready; waiting on a"},
		"a target ignores the others": {WaitRequest{Targets: named("a"), FailFast: true}, []moment{{0, broken, bundle.OK}}, true, "1/1"},
		"a target that never appears": {WaitRequest{Targets: named("z")}, []moment{{0, one, bundle.OK}, {60, one, bundle.OK}}, false, "ns/z does not exist"},
		"failing fast is opt-in":      {WaitRequest{}, []moment{{0, broken, bundle.OK}, {60, broken, bundle.OK}}, false, "timed out"},
		"fails fast on a final cause": {WaitRequest{FailFast: true}, []moment{{0, broken, bundle.OK}}, false, "no retry can fix ns/b (render-failed)"},
		"but not on a missing CRD": {
			WaitRequest{FailFast: true}, []moment{{0, []string{releaseFailing("a", "no matches for kind")}, bundle.OK}, {60, one, bundle.OK}}, true, "1/1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.request.Settle, test.request.Timeout = 5*time.Second, time.Minute
			w := newWaiter(orAllReleases(test.request), waitBegan)
			for i, s := range test.sights {
				ending := w.look(s.clusterState(t), s.second == 60)
				if last := i == len(test.sights)-1; last != (ending != nil) {
					t.Fatalf("at %ds: %+v", s.second, ending)
				} else if last && (ending.Ready != test.ready || !strings.Contains(ending.Summary, test.summary)) {
					t.Errorf("ended with %+v, want %v and %q", ending, test.ready, test.summary)
				}
			}
		})
	}
}

func orAllReleases(request WaitRequest) WaitRequest {
	if request.Targets == nil {
		request.Targets = named("")
	}
	return request
}

func (s moment) clusterState(t *testing.T) clusterState {
	t.Helper()
	evidence := &bundle.Evidence{Time: waitBegan.Add(time.Duration(s.second) * time.Second), Reads: []bundle.Read{{What: "helmreleases", Outcome: s.outcome}}}
	if err := codec.AddObjects(evidence, []byte("["+strings.Join(s.releases, ",")+"]"), "", bundle.Origin{}); err != nil {
		t.Fatal(err)
	}
	listing := collect.Listing{Feeds: evidence.Reads}
	for object := range evidence.All() {
		listing.Items = append(listing.Items, collect.Item{Object: object, Key: object.Ref()})
	}
	return clusterState{collect.View{Evidence: evidence, Listings: map[string]collect.Listing{"helmreleases": listing}}}
}

func TestProgressIsPrintedWhenItChanges(t *testing.T) {
	var lines []string
	w := newWaiter(WaitRequest{Targets: named(""), Progress: func(line string) { lines = append(lines, line) }}, waitBegan)
	stuck := []string{releaseFailing("a", "context deadline exceeded")}
	for _, s := range []moment{{0, stuck, bundle.OK}, {1, stuck, bundle.OK}, {2, append(stuck, readyRelease("b")), bundle.OK}} {
		w.look(s.clusterState(t), false)
	}
	if len(lines) != 2 || !strings.HasPrefix(lines[1], "1/2 ready; waiting on a: helm-timeout") {
		t.Errorf("got %q", lines)
	}
}
