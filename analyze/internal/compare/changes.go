package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file finds what was deployed differently than in the green runs, and ranks those changes.

// The codes of a change.
const (
	codeService   = "service"
	codeValues    = "values"
	codeConfig    = "config"
	codeWorkload  = "workload"
	codeSpec      = "spec"
	codeDependsOn = "depends-on"
	codeRemoved   = "removed"
	codeAdded     = "added"
)

const codeNotCompared = "not-compared"

// changeOrder ranks the changes to one object. A Service's change comes first because it shows the old and new
// setting. Helm values come before the objects that a chart renders from them.
var changeOrder = []string{codeService, codeValues, codeConfig, codeWorkload, codeSpec, codeDependsOn, codeRemoved, codeAdded}

// counterpart is a green run's version of an object in the failing run.
type counterpart struct {
	*deployed
	pass *side
}

// uncompared holds the objects that could not be fully compared, grouped by the sentence that gives the reason.
type uncompared map[string][]cluster.Key

func (u uncompared) add(sentence string, key cluster.Key) { u[sentence] = append(u[sentence], key) }

// compareDeployments compares each object of the failing run with its counterparts in the green runs.
func (c *comparison) compareDeployments() {
	missed := uncompared{}
	for _, ours := range c.failure.deployed {
		var theirs []counterpart
		for _, pass := range c.passes {
			for _, other := range pass.counterparts(ours.Key) {
				theirs = append(theirs, counterpart{other, pass})
			}
		}
		if len(theirs) > 0 {
			c.compareValues(ours, theirs, missed)
			c.compareSpecs(ours, theirs, missed)
		}
	}
	c.compareExistence()
	c.findUnread(missed)
	c.compareLogCoverage(missed)
	c.reportUncompared(missed)
}

// reportUncompared reports what could not be compared: the objects in missed, and the kinds that only one side read.
func (c *comparison) reportUncompared(missed uncompared) {
	report := func(text string) {
		c.NotComparable = append(c.NotComparable, c.inferred(cluster.Whole("changes"), codeNotCompared, text, text))
	}
	for _, sentence := range slices.Sorted(maps.Keys(missed)) {
		keys := missed[sentence]
		note := cause.Note{Key: cluster.Whole("changes"), Code: codeNotCompared, Text: sentence + ": " + cluster.Titles(keys) + "."}
		for _, key := range keys[:min(len(keys), maxCitations)] {
			note.Evidence = append(note.Evidence, c.failure.Index.Infer(key, sentence+"."))
		}
		c.NotComparable = append(c.NotComparable, note)
	}
	if failed := c.failedReads(); len(failed) > 0 {
		report("These could not be read in full, so a change in them may go unseen: " + words.Listed(failed, 5) + ".")
	}
	read := kinds.ConfigMap.Plural
	readsThem := func(s *side) bool { return s.Index.Collected(read) || len(s.Index.OfKind(kinds.ConfigMap)) > 0 }
	switch ours, theirs := readsThem(c.failure), slices.ContainsFunc(c.passes, readsThem); {
	case ours && !theirs:
		report("ConfigMaps were not compared, since no green run read them.")
	case !ours && (theirs || c.failure.Index.Tried(read)):
		report("ConfigMaps were not compared, since this run did not read them.")
	}
}

// failedReads names the compared kinds that this run, or every green run, tried and failed to read. Without it, two runs
// that may not list NetworkPolicies would look the same.
func (c *comparison) failedReads() []string {
	failed := c.failure.failedReads()
	for read, count := range countGreenRuns(c.passes, (*side).failedReads) {
		if count == len(c.passes) {
			failed[read] = true
		}
	}
	return slices.Sorted(maps.Keys(failed))
}

func (s *side) failedReads() map[string]bool {
	failed := map[string]bool{}
	for _, read := range s.Index.Evidence().Reads {
		kind := kinds.OfRead(read.What)
		_, hasRule := manifestRules[kind]
		isCustom := kinds.IsCustomRead(read.What) || read.What == kinds.CustomResourcesRead
		isCompared := hasRule || isCustom || kind.Is(kinds.Release) || slices.Contains(kinds.AccessRules, kind)
		if isCompared && s.Index.FellShort(read) {
			failed[read.What] = true
		}
	}
	return failed
}

// differences returns the fields in which the failing run differs from every green run. A field is a change if the
// green runs agree on it, and noise if they differ among themselves.
// A green run may have several counterparts of the object, and any one of them may match.
func differences(ours fields, green map[*side][]fields) (changed, noise []string) {
	all := slices.Concat(slices.Collect(maps.Values(green))...)
	names := maps.Clone(ours)
	for _, theirs := range all {
		maps.Copy(names, theirs)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		isLike := func(one fields, others []fields) bool {
			return slices.ContainsFunc(others, func(other fields) bool { return one.agrees(other, name) })
		}
		isInEveryRun := func(one fields) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Values(green)), func(others []fields) bool { return !isLike(one, others) })
		}
		switch {
		case isLike(ours, all):
		case slices.ContainsFunc(all, isInEveryRun):
			changed = append(changed, name)
		default:
			noise = append(noise, name)
		}
	}
	return changed, noise
}

// maxCitations limits the citations of one change.
const maxCitations = 50

// change builds the finding for a changed object, with one citation for each detail.
func (c *comparison) change(about *deployed, code, text string, details []string) cause.Note {
	ix := c.failure.Index
	note := cause.Note{Key: about.Key, Code: code, Text: text}
	for _, detail := range details[:min(len(details), maxCitations)] {
		note.Evidence = append(note.Evidence, ix.Cite(about.origin, about.Key, ix.Now(), detail))
	}
	return note
}

// reportNoise reports the fields that also differ among the green runs, and so are unlikely to explain the failure.
func (c *comparison) reportNoise(about *deployed, code string, noise []string, greenRuns int) {
	if len(noise) == 0 {
		return
	}
	note := c.change(about, code, "The green runs differ among themselves too, in "+words.Listed(noise, 3)+".", noise)
	note.GreenRuns = greenRuns
	c.InBoth = append(c.InBoth, note)
}

// rankChanges sorts the changes by how close they are to the failure: first a root and the objects on its trail, then
// other objects with a finding, then objects in the same namespaces, then the rest.
func (c *comparison) rankChanges() {
	const ofRoot, ofTrouble, nearby, elsewhere = 0, 1, 2, 3
	tiers, namespaces := map[identity]int{}, map[string]bool{}
	mark := func(key cluster.Key, tier int) {
		keys := []cluster.Key{key}
		if o := c.failure.Index.Object(key); o != nil {
			keys = append(keys, o.Top().Key)
			if owner := c.failure.OwnerOf(o); owner != nil {
				keys = append(keys, owner.Key)
			}
		}
		for _, key := range keys {
			tiers[identityOf(key)], namespaces[trace.Stable(key).Namespace] = tier, true
		}
	}
	for _, note := range list.Where(c.OnlyInFailure, func(note cause.Note) bool { return note.Code != codeRelease }) {
		mark(note.Key, ofTrouble)
	}
	for _, o := range c.failure.Index.Objects() {
		if slices.ContainsFunc(c.failure.Tests, func(test meanwhile.Test) bool { return test.Names(o) }) {
			mark(o.Key, ofTrouble)
		}
	}
	for _, root := range c.failure.Roots() {
		for _, key := range involvedIn(root) {
			mark(key, ofRoot)
		}
	}
	tierOf := func(note cause.Note) int {
		tier := elsewhere
		if note.Namespace != "" && namespaces[trace.Stable(note.Key).Namespace] {
			tier = nearby
		}
		for _, id := range c.withOwner(note.Key) {
			if marked, isMarked := tiers[id]; isMarked {
				tier = min(tier, marked)
			}
		}
		return tier
	}
	ranks := map[cluster.Key]int{}
	for _, note := range c.Changed {
		ranks[note.Key] = tierOf(note)
	}
	slices.SortStableFunc(c.Changed, func(a, b cause.Note) int {
		return cmp.Or(ranks[a.Key]-ranks[b.Key], slices.Index(changeOrder, a.Code)-slices.Index(changeOrder, b.Code))
	})
}

func involvedIn(root *trace.Node) []cluster.Key {
	keys := slices.Concat([]cluster.Key{root.Key, root.Finding.Culprit.Key}, root.Given.ValuesFrom)
	for _, step := range root.Finding.Trail {
		keys = append(keys, step.Key)
	}
	return keys
}

// withOwner returns an object's identity, and that of the release that deployed it in any of the runs.
func (c *comparison) withOwner(key cluster.Key) []identity {
	ids := []identity{identityOf(key)}
	for _, run := range append([]*side{c.failure}, c.passes...) {
		for _, item := range run.counterparts(key) {
			if item.owner != nil {
				ids = append(ids, identityOf(item.owner.Key))
			}
		}
	}
	return ids
}

// firstFew joins the first few sentences, and says how many more there are.
func firstFew(sentences []string) string {
	const shown = 3
	text := strings.Join(sentences[:min(shown, len(sentences))], " ")
	if hidden := len(sentences) - shown; hidden > 0 {
		text += " And " + texts.Counted(hidden, "more difference") + "."
	}
	return text
}
