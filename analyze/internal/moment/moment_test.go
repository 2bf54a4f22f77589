package moment

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
)

var epoch = time.Date(2026, time.March, 1, 10, 0, 0, 0, time.UTC)

// second returns the zero time for 0.
func second(n int) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return epoch.Add(time.Duration(n) * time.Second)
}

func life(kind, namespace, name string, created, deleting, gone int) bundle.Lifetime {
	return bundle.Lifetime{Ref: bundle.Ref{Kind: kind, Namespace: namespace, Name: name}, Created: second(created), Deleting: second(deleting), Gone: second(gone)}
}

// namespace returns a namespace with a Deployment in it.
func namespace(name, deployment string, created, deleting, gone int) []bundle.Lifetime {
	return []bundle.Lifetime{life("Namespace", "", name, created, deleting, gone), life("Deployment", name, deployment, created+1, deleting, gone)}
}

func TestMoments(t *testing.T) {
	type lives = []bundle.Lifetime
	stays := namespace("owl", "web", 1, 0, 0)
	// Each test runs from second 0 to 100.
	for name, c := range map[string]struct {
		lives             lives
		mentions, awaited string
		errorAt           int
		mayBeSeveral      bool
		want              []int
	}{
		"nothing is deleted":                   {lives: stays, want: []int{100}},
		"the error came long before the end":   {lives: stays, errorAt: 40, want: []int{40, 100}},
		"the namespace is deleted":             {lives: namespace("owl", "web", 1, 90, 99), want: []int{90}},
		"nobody waits for the namespace to go": {lives: namespace("owl", "web", 1, 99, 0), want: []int{99}},
		"the namespace never goes":             {lives: namespace("owl", "web", 1, 40, 0), want: []int{40, 100}},
		"the error is printed at once":         {lives: namespace("owl", "web", 1, 90, 99), errorAt: 80, want: []int{80, 90}},
		"the error is printed afterwards":      {lives: namespace("owl", "web", 1, 90, 99), errorAt: 100, want: []int{90}},
		"the result is printed after all tests": {
			lives: slices.Concat(namespace("owl", "web", 1, 20, 30), namespace("elk", "web", 1, 90, 99)), mentions: "owl", want: []int{20},
		},
		"the objects go before their namespace": {
			lives: lives{life("Namespace", "", "owl", 1, 92, 99), life("Service", "owl", "web", 2, 60, 60), life("Deployment", "owl", "web", 2, 61, 90)}, want: []int{60},
		},
		"a step deletes an object long before the cleanup": {
			lives: append(namespace("owl", "web", 1, 90, 99), life("Secret", "owl", "login", 2, 50, 50)), want: []int{90},
		},
		"a step deletes an object just before the error": {
			lives: append(namespace("owl", "web", 1, 90, 99), life("Secret", "owl", "login", 2, 86, 86)), errorAt: 89, want: []int{89, 90},
		},
		"a step deletes one of several objects": {lives: append(stays, life("Secret", "owl", "login", 2, 50, 50)), want: []int{100}},
		"the last step deletes its pod":         {lives: append(stays, life("Pod", "owl", "smoke", 90, 98, 98)), want: []int{100, 98}},
		"only the awaited object is deleted":    {lives: append(stays, life("Deployment", "owl", "db", 2, 98, 98)), awaited: "db", want: []int{98}},
		"the awaited object does not come back": {lives: append(stays, life("Deployment", "owl", "db", 2, 70, 70)), awaited: "db", want: []int{100}},
		"the test gives up on a deletion":       {lives: lives{life("Bucket", "owl", "media", 2, 80, 0)}, want: []int{100}},
		"the test goes on in a new namespace":   {lives: slices.Concat(namespace("elk", "web", 1, 20, 30), namespace("owl", "web", 31, 0, 0)), want: []int{100}},
		"a command runs two tests": {
			lives: slices.Concat(namespace("owl", "db", 1, 20, 30), namespace("elk", "web", 31, 90, 99)), mayBeSeveral: true, want: []int{90, 20},
		},
		"and names what the first waited for": {
			lives: slices.Concat(namespace("owl", "db", 1, 20, 30), namespace("elk", "web", 31, 90, 99)), mayBeSeveral: true, awaited: "db", want: []int{20},
		},
	} {
		test := Test{
			Ran: when.Interval{Start: epoch, End: second(100)}, ErrorAt: second(c.errorAt), MayBeSeveral: c.mayBeSeveral,
			Mentions: func(name string) bool { return slices.Contains(strings.Fields(c.mentions), name) },
			Awaited:  []bundle.Ref{{Kind: "Deployment", Name: c.awaited}},
		}
		var got []int
		for _, m := range Of(test, c.lives) {
			got = append(got, int(m.Time.Sub(epoch).Round(time.Second).Seconds()))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the moments are at %v, want %v", name, got, c.want)
		}
	}
}
