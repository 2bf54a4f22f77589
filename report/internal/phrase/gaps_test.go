package phrase

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/analyze"
)

func lines(facts []Fact) (all []string) {
	for _, fact := range facts {
		all = append(all, fact.Label+": "+fact.Text)
	}
	return all
}

func TestGapsShareALineOnlyForOneReasonAndCluster(t *testing.T) {
	got := lines(GapFacts([]analyze.Gap{
		{What: "pods", Why: "failed", Detail: "HTTP 500"},
		{What: "log", Why: "failed", Detail: "HTTP 500"},
		{What: "events", Why: "forbidden"},
		{What: "events", Why: "forbidden", Cluster: "tenant"},
	}))
	want := []string{"read failed: pods, logs (HTTP 500)", "forbidden: events", "forbidden: [tenant] events"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestForbiddenCustomKindsDoNotCrowdOutPods(t *testing.T) {
	got := lines(GapFacts([]analyze.Gap{
		{What: "gadgets.example.test", Why: "forbidden"}, {What: "pods", Why: "forbidden"}, {What: "widgets.example.test", Why: "forbidden"},
	}))
	if want := []string{"forbidden: pods", "forbidden: 2 custom kinds"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
