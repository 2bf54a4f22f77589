package phrase

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze"
)

// InStartOrder returns the releases that have times, in the order in which they began, and when the first was created.
func InStartOrder(v *analyze.Verdict) (releases []analyze.Release, began time.Time) {
	for _, release := range v.Releases {
		if !release.Created.IsZero() {
			if releases = append(releases, release); began.IsZero() || release.Created.Time.Before(began) {
				began = release.Created.Time
			}
		}
	}
	start := func(r analyze.Release) time.Time {
		if r.Started.IsZero() {
			return v.Time.Add(time.Hour)
		}
		return r.Started.Time
	}
	slices.SortStableFunc(releases, func(a, b analyze.Release) int { return start(a).Compare(start(b)) })
	return releases, began
}

func TimeSources(releases []analyze.Release) string {
	words := map[string]string{"journal": "the journal", "helm": "Helm's records", "events": "events", "conditions": "conditions"}
	sources := map[string]bool{}
	for _, release := range releases {
		if release.TimesFrom != "" {
			sources[words[release.TimesFrom]] = true
		}
	}
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(sources)), ", "), "creation times alone")
}
