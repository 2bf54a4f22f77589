package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/message"
)

// isSlow reports whether a duration lies beyond the green runs by more than their own spread.
// One run has no spread, so it takes twice as long and half a minute more.
func isSlow(took float64, green []float64) bool {
	if len(green) == 0 {
		return false
	}
	longest := slices.Max(green)
	margin := max(longest-slices.Min(green), longest/4, 10)
	if len(green) == 1 {
		margin = max(longest, 30)
	}
	return took > longest+margin
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func spanOf(seconds float64) string { return span(time.Duration(seconds * float64(time.Second))) }

// rangeWords reads "12s", or "9s to 14s in 3 green runs".
func rangeWords(green []float64, runs int) string {
	words := spanOf(slices.Min(green))
	if longest := spanOf(slices.Max(green)); longest != words {
		words += " to " + longest
	}
	return words + " in " + greenRuns(len(green), runs)
}

// began returns when a run's first release was created.
func began(releases []Release) (first time.Time) {
	for _, release := range releases {
		first = earliest(first, release.Created.Time)
	}
	return first
}

func (c *comparison) compareTimes() {
	type timings struct{ started, ready, working []float64 }
	green := map[Ref]timings{}
	for _, pass := range c.passes {
		start := began(pass.verdict.Releases)
		for _, r := range pass.verdict.Releases {
			if t := green[stableRef(r.Ref)]; !r.Started.IsZero() && !r.Ready.IsZero() {
				green[stableRef(r.Ref)] = timings{append(t.started, r.Started.Sub(start).Seconds()), append(t.ready, r.Ready.Sub(start).Seconds()), append(t.working, r.WorkingSeconds)}
			}
		}
	}
	var partedAt time.Time
	releases := c.failure.verdict.Releases
	for i := range releases {
		r, t := &releases[i], green[stableRef(releases[i].Ref)]
		if len(t.working) > 0 {
			r.Baseline = &Baseline{len(t.working), median(t.started), median(t.ready), median(t.working), slices.Min(t.working), slices.Max(t.working)}
		}
		// Between two green runs, slowness matters only when it nears the timeout.
		slow := isSlow(r.WorkingSeconds, t.working) && (c.Outcome != Healthy || r.TimeoutSeconds > 0 && 2*r.WorkingSeconds >= r.TimeoutSeconds)
		if !slow && r.State != "root" {
			continue
		}
		finding := c.describeLag(*r, t.working)
		if slow && r.State != "root" {
			c.OnlyInFailure = append(c.OnlyInFailure, finding)
		}
		if at := firstKnown(r.Started.Time, r.DependenciesReady.Time, c.failure.now); c.PartsWays == nil || at.Before(partedAt) {
			c.PartsWays, partedAt = &finding, at
		}
	}
	c.comparePulls()
}

func (c *comparison) describeLag(r Release, green []float64) Finding {
	text := "It took " + spanOf(r.WorkingSeconds)
	switch {
	case r.State == "root" && r.Ready.IsZero() && r.WorkingSeconds > 0:
		text = "It was not Ready after " + spanOf(r.WorkingSeconds)
	case r.State == "root":
		text = "It is the root"
	case r.Ready.IsZero():
		text = "It had been working for " + spanOf(r.WorkingSeconds)
	}
	if len(green) > 0 {
		text += "; it took " + rangeWords(green, len(c.passes))
	}
	return Finding{Ref: r.Ref, Code: "slow-release", Text: text + ".", Evidence: []Citation{c.failure.infer(r.Ref, "from its start and Ready times")}}
}

type longestPull struct {
	seconds float64
	*pull
}

// longestPulls returns the longest pull of each repository, finished or not.
func (s *side) longestPulls() map[string]longestPull {
	longest := map[string]longestPull{}
	for _, p := range s.pods {
		for _, c := range p.containers {
			pulling := pullOf(c)
			if pulling == nil || pulling.failing != nil {
				continue
			}
			var took time.Duration
			if pulling.finished != nil {
				took, _ = message.PullDuration(pulling.finished.Message)
			} else if pulling.unfinished() && p.living() {
				took = interval{pulling.began.first, s.now}.length()
			}
			repository, _, _ := strings.Cut(c.image, "@")
			if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
				repository = repository[:colon]
			}
			// A mirror changes an image's host and path, but not its workload.
			for _, key := range []string{repository, s.stableWorkload(p.object).String() + " " + c.name} {
				if took.Seconds() > longest[key].seconds {
					longest[key] = longestPull{took.Seconds(), pulling}
				}
			}
		}
	}
	return longest
}

func (c *comparison) comparePulls() {
	green := map[string][]float64{}
	for _, pass := range c.passes {
		for key, p := range pass.longestPulls() {
			green[key] = append(green[key], p.seconds)
		}
	}
	ours, told := c.failure.longestPulls(), map[*container]bool{}
	for _, key := range slices.Sorted(maps.Keys(ours)) {
		p := ours[key]
		if c.Outcome == Healthy || told[p.container] || !isSlow(p.seconds, green[key]) {
			continue
		}
		told[p.container] = true
		verb, cited := "had taken", p.began
		if p.finished != nil {
			verb, cited = "took", p.finished
		}
		c.OnlyInFailure = append(c.OnlyInFailure, Finding{
			Ref: p.pod.top().ref, Code: "slow-pull", Evidence: []Citation{c.failure.citeEvent(cited)},
			Text: fmt.Sprintf("The pull %s %s, against %s.", verb, spanOf(p.seconds), rangeWords(green[key], len(c.passes))),
		})
	}
}
