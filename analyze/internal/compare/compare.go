// Package compare builds the timeline of a run, and compares a run with green runs, which are passing runs of the same
// install.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/notes"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

// Run is one judged run.
type Run struct {
	*trace.Result
	// Healthy is set if the outcome is healthy. RootNotes has one note for each root, in the order of Result.Roots.
	Healthy          bool
	RootNotes, Notes []cause.Note
	Timeline         []*Timing
	Tests            []meanwhile.Test
	Load             Load
}

// Diff holds the differences between a run and the green runs. In each list, findings about a root come first.
type Diff struct {
	Summary   string
	Warnings  []string
	PartsWays *cause.Note

	// Changed is what was deployed differently, nearest to the failure first.
	Changed []cause.Note

	OnlyInFailure, InBoth, OnlyInPass, NotComparable []cause.Note
	// Baselines holds how long each release took in the green runs.
	Baselines map[cluster.Key]Baseline
	// Notes are the compared run's own notes. Those that also appear in a green run come last.
	Notes []cause.Note
}

// side is one run in a comparison.
type side struct {
	Run
	incidents map[incidentKey]*incident
	// blamed holds the run's roots, by the workload that each blames.
	blamed map[trace.StableName]*incident
	// workloads holds the run's pods, by workload.
	workloads map[trace.StableName][]*cluster.Pod
	// shapes caches the shape of each warning's text, which many events repeat.
	shapes map[string]string
	// holders names what each IP address belongs to. It is nil until an address has to be looked up.
	holders map[string]string
	deployment
}

// comparison is the working state of a diff.
type comparison struct {
	Diff
	failure *side
	passes  []*side
	// inNoRun names the main kinds of evidence that no run collected.
	inNoRun []string
	// lacksClassParameters is set if a claim uses a StorageClass whose parameters a bundle left out.
	lacksClassParameters bool
}

// Runs compares a run with one or more green ones.
func Runs(failure Run, passes []Run) Diff {
	c := &comparison{failure: newSide(failure)}
	for _, pass := range passes {
		c.passes = append(c.passes, newSide(pass))
	}
	c.compareRoots()
	c.compareIncidents()
	c.compareLeads()
	c.compareVersions()
	c.compareReleaseSets()
	c.compareTimes()
	c.comparePulls()
	c.compareNodes()
	c.compareCoverage()
	c.compareDeployments()
	for _, notes := range []*[]cause.Note{&c.OnlyInFailure, &c.InBoth, &c.OnlyInPass, &c.NotComparable} {
		*notes = withFewErrors(*notes)
	}
	c.rank()
	c.rankChanges()
	c.Warnings, c.Summary, c.Notes = c.warnings(), c.summary(), c.demotedNotes()
	return c.Diff
}

// greenRuns returns a phrase such as "3 of 4 green runs" or "the green run".
func greenRuns(some, all int) string {
	switch {
	case all == 1:
		return "the green run"
	case some == all:
		return fmt.Sprintf("all %d green runs", all)
	}
	return fmt.Sprintf("%d of %d green runs", some, all)
}

func (c *comparison) countPasses(test func(*side) bool) int { return len(list.Where(c.passes, test)) }

// inferred builds a finding that is concluded from the failing run as a whole, and so cites no single record.
func (c *comparison) inferred(about cluster.Key, code, text, from string) cause.Note {
	return cause.Note{Key: about, Code: code, Text: text, Evidence: []cluster.Citation{c.failure.Index.Infer(about, from)}}
}

func (s *side) rootSignatures() map[string]bool {
	signatures := map[string]bool{}
	for _, root := range s.Roots() {
		signatures[root.Signature()] = true
	}
	return signatures
}

// countGreenRuns returns, for each key, how many green runs have it.
func countGreenRuns[K comparable](passes []*side, keysOf func(*side) map[K]bool) map[K]int {
	counts := map[K]int{}
	for _, pass := range passes {
		for key := range keysOf(pass) {
			counts[key]++
		}
	}
	return counts
}

const codeBlocked = "blocked"

// compareRoots sorts the roots into those that only the failing run has, those that green runs have too, and those that
// only green runs have.
func (c *comparison) compareRoots() {
	roots, inGreen := c.failure.Roots(), countGreenRuns(c.passes, (*side).rootSignatures)
	for i, root := range roots {
		note := c.failure.RootNotes[i]
		note.GreenRuns = inGreen[root.Signature()]
		if note.GreenRuns == 0 {
			c.OnlyInFailure = append(c.OnlyInFailure, note)
			continue
		}
		note.Text += " Also in " + greenRuns(note.GreenRuns, len(c.passes)) + "."
		c.InBoth = append(c.InBoth, note)
	}
	blocked := len(list.Where(c.failure.Nodes, func(n *trace.Node) bool { return len(n.BlockedBy) > 0 }))
	if blocked > 0 && len(c.OnlyInFailure) > 0 {
		text := texts.Counted(blocked, "release") + " never got past the root."
		if len(roots) > 1 {
			text = texts.Counted(blocked, "release") + " never got past the roots."
		}
		c.OnlyInFailure = append(c.OnlyInFailure, c.inferred(c.OnlyInFailure[0].Key, codeBlocked, text, "from the dependency graph"))
	}
	reported := c.failure.rootSignatures()
	for _, pass := range c.passes {
		for i, root := range pass.Roots() {
			isNoteHere := c.failure.incidents[incidentKey{code: notes.UnhealthyPod, subject: pass.BlamedWorkload(root)}] != nil
			if signature := root.Signature(); !reported[signature] && !isNoteHere {
				reported[signature] = true
				c.OnlyInPass = append(c.OnlyInPass, pass.RootNotes[i])
			}
		}
	}
}

// rank sorts each list of findings: the roots, other findings about the roots, the count of blocked releases, and then
// the rest.
func (c *comparison) rank() {
	ofRoot := map[trace.StableName]bool{}
	for _, root := range c.failure.Roots() {
		ofRoot[trace.Stable(root.Key)] = true
		for _, p := range root.Pods {
			ofRoot[c.failure.StableWorkload(p.Object)] = true
		}
	}
	const isRoot, aboutRoot, blockedReleases, other = 0, 1, 2, 3
	tier := func(note cause.Note) int {
		switch n := c.failure.Node(note.Key); {
		case n != nil && n.IsRoot && n.Finding.Cause.Code == note.Code:
			return isRoot
		case note.Code == codeBlocked:
			return blockedReleases
		case ofRoot[trace.Stable(note.Key)]:
			return aboutRoot
		}
		return other
	}
	for _, notes := range [][]cause.Note{c.OnlyInFailure, c.InBoth, c.NotComparable} {
		slices.SortStableFunc(notes, func(a, b cause.Note) int { return cmp.Compare(tier(a), tier(b)) })
	}
}

// FailedBaselines returns a warning if any baseline failed. hasFailed has one entry for each baseline, and isHealthy
// says whether the run that is compared with them is healthy.
func FailedBaselines(hasFailed []bool, isHealthy bool) []string {
	var numbers []string
	for i, failed := range hasFailed {
		if failed {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	which := "baselines " + words.Listed(numbers, 5)
	switch {
	case len(numbers) == 0:
		return nil
	case len(hasFailed) == 1:
		which = "the baseline"
	case len(numbers) == 1:
		which = "baseline " + numbers[0]
	}
	if isHealthy {
		return []string{"the arguments look swapped: " + which + " failed and the last run is healthy; green runs go first"}
	}
	return []string{which + " failed too, so what is in both may be the cause, and not noise"}
}

// warnings says if a baseline is a poor one: it failed too, or it shares too few names with the failing run to be the
// same install.
func (c *comparison) warnings() []string {
	var hasFailed []bool
	for _, pass := range c.passes {
		hasFailed = append(hasFailed, len(pass.RootNotes) > 0 || pass.Index.TestFailed())
	}
	warnings := FailedBaselines(hasFailed, c.failure.Healthy)
	ours := c.failure.names()
	for i, pass := range c.passes {
		theirs, common := pass.names(), 0
		for name := range theirs {
			if ours[name] {
				common++
			}
		}
		smaller := min(len(ours), len(theirs))
		if sharesUnderHalf := 2*common < smaller; sharesUnderHalf {
			warnings = append(warnings, fmt.Sprintf("baseline %d looks like a different install: the two have %d of %d names in common", i+1, common, smaller))
		}
	}
	return warnings
}

// names returns the names of a run's releases, or of its workloads if it has no release.
func (s *side) names() map[trace.StableName]bool {
	names := map[trace.StableName]bool{}
	members, _ := s.Members()
	for _, n := range members {
		names[trace.Stable(n.Key)] = true
	}
	return names
}

func (c *comparison) summary() string {
	against := greenRuns(len(c.passes), len(c.passes))
	switch n := len(c.OnlyInFailure); {
	case len(c.Changed) > 0 && n > 0:
		return texts.Counted(len(c.Changed), "change") + " and " + texts.Counted(n, "finding") + " only in this run, against " + against
	case len(c.Changed) > 0:
		return texts.Counted(len(c.Changed), "change") + " in what was deployed, against " + against
	case n > 0:
		return texts.Counted(n, "finding") + " only in this run, against " + against
	case len(c.NotComparable) > 0:
		return "nothing that could be compared sets this run apart from " + against
	}
	summary := "nothing that matters sets this run apart from " + against
	if len(c.inNoRun) > 0 {
		summary += "; no run has " + words.Listed(c.inNoRun, len(c.inNoRun)) + " to compare"
	}
	if c.lacksClassParameters {
		summary += "; a bundle has no StorageClass parameters to compare"
	}
	return summary
}

// demotedNotes returns the failing run's notes. Those that a green run has too are marked, and moved to the end.
func (c *comparison) demotedNotes() []cause.Note {
	demoted, inGreen := slices.Clone(c.failure.Notes), countGreenRuns(c.passes, (*side).noteKeys)
	for i, note := range demoted {
		if green := inGreen[noteKey{note.Code, c.failure.subjectOf(note)}]; green > 0 {
			demoted[i].GreenRuns, demoted[i].Text = green, "Also in "+greenRuns(green, len(c.passes))+". "+note.Text
		}
	}
	slices.SortStableFunc(demoted, func(a, b cause.Note) int { return order.FalseFirst(a.GreenRuns > 0, b.GreenRuns > 0) })
	return demoted
}

// noteKey identifies a note across runs.
type noteKey struct {
	code    string
	subject trace.StableName
}

// noteKeys returns the keys of a run's notes. A root counts as a note about an unhealthy pod of the workload that it
// blames.
func (s *side) noteKeys() map[noteKey]bool {
	keys := map[noteKey]bool{}
	for _, note := range s.Notes {
		keys[noteKey{note.Code, s.subjectOf(note)}] = true
	}
	for _, root := range s.Roots() {
		keys[noteKey{notes.UnhealthyPod, s.BlamedWorkload(root)}] = true
	}
	return keys
}

func (s *side) subjectOf(note cause.Note) trace.StableName {
	if n := s.Node(note.Key); n != nil && note.Code == notes.UnhealthyPod {
		return s.BlamedWorkload(n)
	}
	if o := s.Index.Object(note.Key); o != nil {
		return s.StableWorkload(o)
	}
	return trace.Stable(note.Key)
}

// compareCoverage reports the kinds of evidence that only one side collected, since a difference in them would go
// unnoticed.
func (c *comparison) compareCoverage() {
	for _, topic := range []struct {
		name string
		has  func(*side) bool
	}{
		{"releases", (*side).showsReleases},
		{"pods", func(s *side) bool { return s.Index.ShowsPods() }},
		{"events", func(s *side) bool { return s.Index.Collected(kinds.Event.Plural) }},
		{"logs", (*side).hasLogs},
		{"nodes", func(s *side) bool { return s.Load.Nodes > 0 }},
		{"usage", func(s *side) bool { return len(s.Index.Evidence().Usage) > 0 }},
	} {
		ours := topic.has(c.failure)
		if ours == slices.ContainsFunc(c.passes, topic.has) {
			if !ours && slices.Contains([]string{"pods", "events", "logs"}, topic.name) {
				c.inNoRun = append(c.inNoRun, topic.name)
			}
			continue
		}
		text := "This run did not collect " + topic.name + "."
		if ours {
			text = "No green run collected " + topic.name + "."
		}
		c.NotComparable = append(c.NotComparable, c.inferred(cluster.Whole(topic.name), "not-collected", text, text))
	}
}

func (s *side) showsReleases() bool {
	isCaptured := func(n *trace.Node) bool { return s.Index.Living(n.Key) != nil }
	return len(s.Index.Evidence().Revisions) > 0 || slices.ContainsFunc(s.Releases(), isCaptured)
}

// hasLogs reports whether logs were collected. That includes a snapshot by inquest that found no log worth fetching,
// which is recognised by its read of node usage.
func (s *side) hasLogs() bool {
	ix := s.Index
	wantedNone := ix.Tried(readname.NodeUsage) && !ix.Tried(readname.Log) && !ix.Tried(readname.PreviousLog)
	return len(ix.Evidence().Logs) > 0 || wantedNone
}
