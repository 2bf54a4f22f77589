package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inquest/inquest/bundle"
)

// Diff is what a run has that green runs of the same install do not. The root's findings come first.
type Diff struct {
	Schema  string `json:"schema"`
	Summary string `json:"summary"`
	// Outcome is the verdict on the run that was compared, and Baselines how many green runs there were.
	Outcome   Outcome `json:"outcome"`
	Baselines int     `json:"baselines"`
	// Warnings say why the comparison itself is doubtful.
	Warnings []string `json:"warnings"`
	// PartsWays is the first release that went differently, or nil.
	PartsWays *Finding `json:"partsWays" jsonschema:"nullable"`

	OnlyInFailure []Finding `json:"onlyInFailure"`
	InBoth        []Finding `json:"inBoth"`
	OnlyInPass    []Finding `json:"onlyInPass"`
	// NotComparable is what one side has and the other did not collect.
	NotComparable []Finding `json:"notComparable"`
	Releases      []Release `json:"releases"`
}

// Baseline is how a release fared in the green runs that have its times. Offsets count from the run's start.
type Baseline struct {
	Runs                 int     `json:"runs"`
	StartedOffsetSeconds float64 `json:"startedOffsetSeconds"`
	ReadyOffsetSeconds   float64 `json:"readyOffsetSeconds"`
	// WorkingSeconds is the median, as are the offsets.
	WorkingSeconds    float64 `json:"workingSeconds"`
	MinWorkingSeconds float64 `json:"minWorkingSeconds"`
	MaxWorkingSeconds float64 `json:"maxWorkingSeconds"`
}

// side is one run in a comparison.
type side struct {
	*inquiry
	verdict *Verdict
	marks   map[markKey]*mark
	// workloads are those with a pod in the run, by stable name.
	workloads map[Ref][]*pod
}

// comparison is the working state of a diff.
type comparison struct {
	Diff
	failure *side
	passes  []*side
}

// Compare reaches a verdict as Run does, and sets its Comparison with one or more green runs.
// What those have too is demoted: to the end of the notes, or from a root to a note.
func Compare(failure *bundle.Evidence, passes ...*bundle.Evidence) *Verdict {
	if len(passes) == 0 {
		return Run(failure)
	}
	// A secret that one run reveals may be quoted in another.
	secrets := slices.Clone(failure.Secrets)
	for _, pass := range passes {
		secrets = append(secrets, pass.Secrets...)
	}
	newSide := func(evidence bundle.Evidence, baselines []*inquiry) *side {
		evidence.Secrets = secrets
		s := &side{inquiry: investigate(&evidence, baselines)}
		s.verdict = s.inquiry.verdict()
		s.findMarks()
		return s
	}
	c := &comparison{}
	var baselines []*inquiry
	for _, pass := range passes {
		c.passes = append(c.passes, newSide(*pass, nil))
		baselines = append(baselines, c.passes[len(c.passes)-1].inquiry)
	}
	c.failure = newSide(*failure, baselines)
	v := c.failure.verdict
	c.Diff = Diff{Schema: "inquest.diff/v1", Outcome: v.Outcome, Baselines: len(passes)}

	c.compareRoots()
	c.compareMarks()
	c.compareVersions()
	c.compareTimes()
	c.compareNodes()
	c.compareCoverage()
	c.rank()
	c.Warnings, c.Summary, c.Releases = c.warnings(), c.summary(), v.Releases
	c.demoteNotes()
	v.Comparison = &c.Diff
	c.failure.finish(v)
	return v
}

// greenRuns reads "3 of 4 green runs", or "the green run".
func greenRuns(some, all int) string {
	switch {
	case all == 1:
		return "the green run"
	case some == all:
		return fmt.Sprintf("all %d green runs", all)
	}
	return fmt.Sprintf("%d of %d green runs", some, all)
}

func (c *comparison) compareRoots() {
	v := c.failure.verdict
	for _, root := range v.Roots {
		finding := Finding{Ref: root.Ref, Code: string(root.Cause), Text: root.Text, Evidence: slices.Clone(root.Evidence)}
		for _, pass := range c.passes {
			if slices.ContainsFunc(pass.verdict.Roots, func(r Root) bool { return r.Signature == root.Signature }) {
				finding.GreenRuns++
			}
		}
		if finding.GreenRuns > 0 {
			finding.Text += " Also in " + greenRuns(finding.GreenRuns, len(c.passes)) + "."
			c.InBoth = append(c.InBoth, finding)
		} else {
			c.OnlyInFailure = append(c.OnlyInFailure, finding)
		}
	}
	if n := len(v.Blocked); n > 0 && len(c.OnlyInFailure) > 0 {
		first := c.OnlyInFailure[0].Ref
		c.OnlyInFailure = append(c.OnlyInFailure, Finding{
			Ref: first, Code: "blocked", Text: counted(n, "release") + " never got past the " + map[bool]string{true: "root", false: "roots"}[len(v.Roots) == 1] + ".",
			Evidence: []Citation{c.failure.infer(first, "from the dependency graph")},
		})
	}
	seen := map[string]bool{}
	for _, pass := range c.passes {
		for _, root := range pass.verdict.Roots {
			if !seen[root.Signature] && !slices.ContainsFunc(v.Roots, func(r Root) bool { return r.Signature == root.Signature }) {
				seen[root.Signature] = true
				c.OnlyInPass = append(c.OnlyInPass, Finding{Ref: root.Ref, Code: string(root.Cause), Text: root.Text, Evidence: slices.Clone(root.Evidence)})
			}
		}
	}
}

// rank puts first the roots, then whatever else concerns them, then the cascade, then the rest.
func (c *comparison) rank() {
	ofRoot := map[Ref]bool{}
	for _, u := range filter(c.failure.units, func(u *unit) bool { return u.isRoot }) {
		ofRoot[stableRef(u.ref)] = true
		for _, p := range u.pods {
			ofRoot[c.failure.stableWorkload(p.object)] = true
		}
	}
	tier := func(f Finding) int {
		switch {
		case slices.ContainsFunc(c.failure.verdict.Roots, func(r Root) bool { return r.Ref == f.Ref && string(r.Cause) == f.Code }):
			return 0
		case f.Code == "blocked":
			return 2
		case ofRoot[stableRef(f.Ref)]:
			return 1
		}
		return 3
	}
	for _, list := range [][]Finding{c.OnlyInFailure, c.InBoth, c.NotComparable} {
		slices.SortStableFunc(list, func(a, b Finding) int { return cmp.Compare(tier(a), tier(b)) })
	}
}

func (c *comparison) warnings() (warnings []string) {
	failed := len(filter(c.passes, func(pass *side) bool { return pass.verdict.Outcome == Failed || pass.testFailed() }))
	switch {
	case failed > 0 && c.Outcome == Healthy:
		warnings = append(warnings, "the arguments look swapped: a baseline failed and the last run is healthy; green runs go first")
	case failed > 0:
		warnings = append(warnings, fmt.Sprintf("%d of %s failed too", failed, counted(len(c.passes), "baseline")))
	}
	ours := c.failure.names()
	for i, pass := range c.passes {
		theirs, common := pass.names(), 0
		for name := range theirs {
			if ours[name] {
				common++
			}
		}
		if smaller := min(len(ours), len(theirs)); smaller > 0 && 2*common < smaller {
			warnings = append(warnings, fmt.Sprintf("baseline %d looks like a different install: the two have %d of %d names in common", i+1, common, smaller))
		}
	}
	return warnings
}

// names returns what a run installs: its releases, or with none its workloads.
func (s *side) names() map[Ref]bool {
	names := map[Ref]bool{}
	members, _ := s.members()
	for _, u := range members {
		names[stableRef(u.ref)] = true
	}
	return names
}

func (c *comparison) summary() string {
	against := greenRuns(len(c.passes), len(c.passes))
	switch n := len(c.OnlyInFailure); {
	case n == 0 && len(c.NotComparable) > 0:
		return "nothing that could be compared sets this run apart from " + against
	case n == 0:
		return "nothing that matters sets this run apart from " + against
	}
	return counted(len(c.OnlyInFailure), "finding") + " only in this run, against " + against
}

func (c *comparison) demoteNotes() {
	notes := c.failure.verdict.Notes
	for i := range notes {
		key := c.failure.noteKey(notes[i])
		for _, pass := range c.passes {
			if slices.ContainsFunc(pass.verdict.Notes, func(note Finding) bool { return note.Code == notes[i].Code && pass.noteKey(note) == key }) ||
				notes[i].Code == noteUnhealthy && slices.ContainsFunc(pass.verdict.Roots, func(r Root) bool { return pass.culpritWorkload(pass.unitByRef[r.Ref]) == key }) {
				notes[i].GreenRuns++
			}
		}
		if notes[i].GreenRuns > 0 {
			notes[i].Text = "Also in " + greenRuns(notes[i].GreenRuns, len(c.passes)) + ". " + notes[i].Text
		}
	}
	slices.SortStableFunc(notes, func(a, b Finding) int { return compareBools(a.GreenRuns > 0, b.GreenRuns > 0) })
}

func (s *side) noteKey(note Finding) Ref {
	if u := s.unitByRef[note.Ref]; u != nil && note.Code == noteUnhealthy {
		return s.culpritWorkload(u)
	}
	if o := s.objects[note.Ref]; o != nil {
		return s.stableWorkload(o)
	}
	return stableRef(note.Ref)
}
