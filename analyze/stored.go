package analyze

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/inquest/inquest/analyze/internal/compare"
	"github.com/inquest/inquest/internal/base/texts"
)

// This file works with verdicts whose evidence is no longer at hand.

const verdictSchema = "inquest.verdict/v1"

// ParseVerdict reads a verdict.json of this release or an earlier one. Every text passes through scrub, unless that is nil.
func (internalAPI) ParseVerdict(data []byte, scrub func(string) string) (*Verdict, error) {
	v := &Verdict{}
	if err := jsonv2.Unmarshal(data, v); err != nil {
		return nil, fmt.Errorf("a damaged verdict: %w", err)
	}
	isUnfailed := v.Outcome == Healthy || v.Outcome == Inconclusive
	isConsistent := v.Outcome == Failed || isUnfailed && len(v.Roots) == 0
	if v.Schema != verdictSchema || !isConsistent {
		return nil, errors.New("not a verdict of the form " + verdictSchema)
	}
	// Drop what came from comparing with other runs or with known failures. The caller works it out again if it needs
	// it.
	v.Comparison = nil
	for i := range v.Roots {
		v.Roots[i].History, v.Roots[i].Known = nil, nil
	}
	for i := range v.Tests {
		v.Tests[i].History, v.Tests[i].Known = nil, nil
	}
	if scrub != nil {
		tidy(scrub, reflect.ValueOf(v))
	}
	v.addFingerprints()
	return v, nil
}

// CompareVerdicts is Compare for runs of which only the verdicts are left. It can compare roots, failed tests, notes and the set of releases.
func (internalAPI) CompareVerdicts(failure *Verdict, passes ...*Verdict) *Verdict {
	v := *failure
	d := &Diff{Schema: diffSchema, Outcome: v.Outcome, Baselines: len(passes), Releases: v.Releases}
	ours := v.marks()
	greenRuns, reported := make([]int, len(ours)), byKey(ours)
	var hasFailed []bool
	for _, pass := range passes {
		hasFailed = append(hasFailed, len(pass.faults()) > 0 || pass.TestStatus != nil && *pass.TestStatus != 0)
		theirs := pass.marks()
		theirsByKey := byKey(theirs)
		for i, own := range ours {
			if slices.ContainsFunc(theirsByKey[own.key], own.isNoWorseThan) {
				greenRuns[i]++
			}
		}
		for _, other := range theirs {
			if !slices.ContainsFunc(reported[other.key], other.isLike) {
				reported[other.key], d.OnlyInPass = append(reported[other.key], other), append(d.OnlyInPass, other.Finding)
			}
		}
	}
	for i, c := range ours {
		if c.GreenRuns = greenRuns[i]; c.GreenRuns == 0 {
			d.OnlyInFailure = append(d.OnlyInFailure, c.Finding)
		} else if c.Code != "release" {
			d.InBoth = append(d.InBoth, c.Finding)
		}
	}
	d.Warnings = compare.FailedBaselines(hasFailed, v.Outcome == Healthy)
	d.NotComparable = []Finding{{Code: "not-compared", Text: "A verdict holds no objects, events or logs, so those were not compared."}}
	d.Summary = "nothing in the verdicts sets this run apart"
	if n := len(d.OnlyInFailure); n > 0 {
		d.Summary = texts.Counted(n, "finding") + " only in this run's verdict"
	}
	v.Comparison = d
	tidy(func(text string) string { return text }, reflect.ValueOf(d))
	return &v
}

// mark is a finding with a key, which matches it with the same finding in another run.
type mark struct {
	Finding
	key string
}

func byKey(marks []mark) map[string][]mark {
	grouped := map[string][]mark{}
	for _, m := range marks {
		grouped[m.key] = append(grouped[m.key], m)
	}
	return grouped
}

func (m mark) isLike(other mark) bool {
	return m.key == other.key && isSameCluster(m.Cluster, other.Cluster)
}

func (m mark) isNoWorseThan(other mark) bool {
	theirs := other.restarts()
	return m.isLike(other) && (theirs == 0 || !compare.IsFarMore(m.restarts(), theirs))
}

func (v *Verdict) marks() (all []mark) {
	for _, fault := range v.faults() {
		all = append(all, mark{Finding{Ref: fault.Ref, Cluster: fault.Cluster, Code: string(fault.Cause), Text: fault.Text}, fault.Fingerprint})
	}
	for _, note := range v.gated() {
		all = append(all, mark{note, noteKey(note)})
	}
	for _, release := range v.Releases {
		all = append(all, mark{Finding{Ref: release.Ref, Cluster: release.Cluster, Code: "release", Text: "It is deployed."}, stableRef(release.Ref).String()})
	}
	return all
}
