package serve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file is --at: it finds the moment that the user means, and plays each cluster's journal up to it.

var errNotRecorded = errors.New("--at needs a recording, which inquest run and inquest record make: this input shows only one moment")

// goBack returns the clusters as they were at the moment. One that was not being recorded then is left out with a note.
func (r Request) goBack(clusters []*bundle.Evidence, redactor *redact.Redactor) (then []*bundle.Evidence, err error) {
	var problems []error
	for _, cluster := range clusters {
		state, err := stateAt(cluster, r.At)
		if err != nil {
			problems = append(problems, errors.New(prefixFor(cluster, clusters)+redactor.Text(err.Error())))
			continue
		}
		r.Note(prefixFor(cluster, clusters) + "serving the state at " + state.Time.UTC().Format(time.RFC3339))
		then = append(then, state)
	}
	if len(then) == 0 {
		return nil, problems[0]
	}
	for _, problem := range problems {
		r.Note(problem.Error())
	}
	return then, nil
}

func stateAt(cluster *bundle.Evidence, at string) (*bundle.Evidence, error) {
	if cluster.Recording == nil {
		return nil, errNotRecorded
	}
	from, until := cluster.Recording.Span()
	moment, isTime := parseTime(at, from)
	if !isTime {
		return stateAtTest(cluster, at)
	}
	// Times are printed to the second, so the seconds in which the recording began and ended count as a whole.
	end := slices.MaxFunc([]time.Time{until, cluster.Time}, time.Time.Compare)
	switch {
	case moment.Before(from.Truncate(time.Second)), moment.After(end.Add(time.Second)):
		return nil, fmt.Errorf("%s is outside the recording, which runs from %s to %s", stamp(moment), stamp(from), stamp(end))
	case moment.Before(from):
		moment = from
	case moment.After(until) && cluster.Time.After(until):
		return cluster, nil // the snapshot that followed the recording
	}
	return combine.At(cluster, moment), nil
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// parseTime reads a date and time, or a time of day, as a verdict prints it. That is the first such time since the recording began.
// Without a zone it is in UTC.
func parseTime(text string, began time.Time) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	clock, err := time.Parse(time.TimeOnly, strings.TrimSuffix(text, "Z"))
	if err != nil {
		return time.Time{}, false
	}
	const day = 24 * time.Hour
	at := began.UTC().Truncate(day).Add(clock.Sub(clock.Truncate(day)))
	// A time shortly before the start is more likely a slip than a time on the next day.
	if began.Sub(at) > day/2 {
		at = at.Add(day)
	}
	return at, true
}

// stateAtTest returns the cluster as it was when a test failed, before its cleanup, or else when it ended.
func stateAtTest(cluster *bundle.Evidence, name string) (*bundle.Evidence, error) {
	failures := analyze.Internal(analysis.Key).FailureMoments(cluster)
	moments := slices.Clone(failures)
	for _, test := range cluster.Tests {
		if test.Status == bundle.TestPassed && !test.End.IsZero() {
			moments = append(moments, analysis.TestMoment{Test: test.Name, Time: test.End})
		}
	}
	matches := testsWhere(moments, func(test string) bool { return test == name })
	if len(matches) == 0 {
		matches = testsWhere(failures, func(test string) bool { return strings.Contains(test, name) })
		if len(matches) > 1 {
			return nil, fmt.Errorf("--at %q fits several failed tests: %s", name, namesOf(matches))
		}
	}
	switch {
	case len(matches) == 0:
		return nil, fmt.Errorf("--at %q is neither a time, such as 15:04:05 or 2026-01-02T15:04:05Z, nor a test; the failed tests are: %s", name, cmp.Or(namesOf(failures), "none"))
	case matches[0].Time.IsZero():
		return cluster, nil
	}
	return stateAt(cluster, matches[0].Time.Format(time.RFC3339Nano))
}

func testsWhere(tests []analysis.TestMoment, matches func(name string) bool) []analysis.TestMoment {
	return slices.DeleteFunc(slices.Clone(tests), func(test analysis.TestMoment) bool { return !matches(test.Test) })
}

func namesOf(tests []analysis.TestMoment) string {
	const mostNamed = 10
	var names []string
	for _, test := range tests[:min(len(tests), mostNamed)] {
		names = append(names, fmt.Sprintf("%q", test.Test))
	}
	if len(tests) > mostNamed {
		names = append(names, fmt.Sprintf("and %d more", len(tests)-mostNamed))
	}
	return strings.Join(names, ", ")
}
