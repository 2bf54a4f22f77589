package serve

import (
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

// This file implements --at: it finds the moment that the user means, and replays each cluster's journal up to it.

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
		r.Note(prefixFor(cluster, clusters) + "serving the state at " + stamp(state.Time))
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

// stateAt returns the cluster as it was at the value of --at: a time, or the name of a failed test.
func stateAt(cluster *bundle.Evidence, at string) (*bundle.Evidence, error) {
	if cluster.Recording == nil {
		return nil, errNotRecorded
	}
	from, until := cluster.Recording.Span()
	moment, isTime := parseTime(at, from)
	if !isTime {
		var err error
		if moment, err = momentOfTest(cluster, at); err != nil {
			return nil, err
		}
	}
	// Verdicts print times to the second, so any time within the first or last second of the recording is accepted.
	end := slices.MaxFunc([]time.Time{until, cluster.Time}, time.Time.Compare)
	switch {
	case moment.Before(from.Truncate(time.Second)), moment.After(end.Add(time.Second)):
		return nil, fmt.Errorf("%s is outside the recording, which runs from %s to %s", stamp(moment), stamp(from), stamp(end))
	case moment.Before(from):
		moment = from
	case moment.After(until) && cluster.Time.After(until):
		return cluster, nil // the snapshot that followed the recording
	}
	then := combine.At(cluster, moment)
	then.Stored.Name, then.Stored.Version = cluster.Stored.Name, cluster.Stored.Version
	then.Stored.Definitions = cluster.Stored.Definitions
	return then, nil
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// parseTime reads a date and time, or a time of day as a verdict prints it. A time of day means its first occurrence
// since the recording began. A time without a zone is in UTC.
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
	// A time up to 12 hours before the start is more likely a mistake than a time on the next day, so it is not moved.
	if began.Sub(at) > day/2 {
		at = at.Add(day)
	}
	return at, true
}

// momentOfTest returns when a test failed, before its cleanup, or when one that passed ended.
func momentOfTest(cluster *bundle.Evidence, name string) (time.Time, error) {
	isNamed := func(test *bundle.Test) bool { return test.Name == name || test.FullName == name }
	hasFailed := slices.ContainsFunc(cluster.Tests, func(test *bundle.Test) bool { return isNamed(test) && test.Status == bundle.TestFailed })
	for _, test := range cluster.Tests {
		if isNamed(test) && !hasFailed && !test.End.IsZero() {
			return test.End, nil
		}
	}
	moment, err := analyze.Internal(analysis.Key).MomentOf(cluster, name)
	if err != nil {
		return moment, fmt.Errorf("--at needs a time, such as 15:04:05 or 2026-01-02T15:04:05Z, or a test: %w", err)
	}
	return moment, nil
}
