package suite

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file finds a test's objects and namespaces.

// mention is a name in a test's output, with the objects that it may stand for.
type mention struct {
	line
	candidates []*cluster.Object
}

// findNamespaces finds the namespaces that each test names. A test that names none borrows the generated namespaces of
// the others, because the first test often creates a namespace that the rest use without printing it.
func (s *Suite) findNamespaces(d directory) {
	var generated []string
	for _, t := range s.Tests {
		t.Namespaces = d.namespacesIn(t.allLines())
		for _, namespace := range t.Namespaces {
			if isGenerated(namespace) && !slices.Contains(generated, namespace) && d.isInUse(namespace) {
				generated = append(generated, namespace)
			}
		}
	}
	for _, t := range s.Tests {
		if len(t.Namespaces) == 0 {
			t.borrowed = generated
		}
	}
}

func (d directory) isInUse(namespace string) bool {
	o := d.ix.Object(cluster.KeyOf(kinds.Namespace, "", namespace))
	return o == nil || o.Living() && !o.Deleting()
}

func (t *Test) allLines() []line {
	return slices.Concat(bothEnds(t.lines), linesIn(t.Message), linesIn(t.Detail))
}

// findObjects finds the objects that a test names in its output and errors, and from them its namespaces.
func (t *Test) findObjects(d directory) {
	t.named, t.awaited, t.words = map[cluster.Key]Tie{}, map[cluster.Key]bool{}, map[string]bool{}
	var mentions []mention
	for _, l := range append(t.allLines(), line{text: t.Name}) {
		if isTableRow(l.text) {
			continue
		}
		hasAName := false
		for word := range wordsOf(l.text) {
			t.words[word], hasAName = true, hasAName || len(d.byName[word]) > 0
		}
		if !hasAName || notFound.MatchString(l.text) {
			continue
		}
		for _, name := range spelled(l.text) {
			mentions = append(mentions, mention{l, d.candidates(name)})
		}
	}
	t.inferNamespaces(mentions)
	if len(t.Namespaces) == 0 && t.hasFailed() {
		t.Namespaces = t.borrowed
	}
	if len(t.Namespaces) == 0 && t.hasFailed() {
		t.inferNamespaces(t.bareMentions(d))
	}
	for _, m := range mentions {
		for _, o := range t.own(m.candidates) {
			t.name(o.Key, Named)
		}
	}
	for i := range t.Errors {
		t.findSubjects(d, &t.Errors[i])
	}
}

// bareMentions returns the words of a test's errors that are the names of objects in generated namespaces, as in
// "orders never answered". For a test that prints no namespace, they are the only clue to which one is its own.
func (t *Test) bareMentions(d directory) (mentions []mention) {
	isCandidate := func(o *cluster.Object) bool {
		return canBeAwaited(o) && isGenerated(o.Namespace) && t.mayHaveTouched(o)
	}
	errors := t.Errors
	if len(errors) == 0 && !t.IsWholeCommand() {
		errors = []Error{{Text: t.Message}} // a failed test's last words need not look like an error
	}
	for _, e := range errors {
		for _, word := range slices.Compact(slices.Sorted(wordsOf(e.Text))) {
			mentions = append(mentions, mention{candidates: list.Where(d.byName[word], isCandidate)})
		}
	}
	return mentions
}

// inferNamespaces adds the namespaces of the objects that a test names without a namespace. Parallel tests often use
// the same object names, so each name votes for the namespaces that have such an object. The vote counts more if the
// object was created just before the test printed its name. Names that the winning namespace lacks then vote again.
func (t *Test) inferNamespaces(mentions []mention) {
	for {
		votes := t.votesForNamespaces(mentions)
		if len(votes) == 0 {
			return
		}
		most := slices.Max(slices.Collect(maps.Values(votes)))
		winners := list.Where(slices.Sorted(maps.Keys(votes)), func(namespace string) bool { return votes[namespace] == most })
		if len(t.Namespaces) == 0 && len(winners) > 1 {
			t.Rivals = winners
		}
		t.Namespaces = append(t.Namespaces, winners...)
	}
}

// votesForNamespaces counts the votes of the names that have no object in the test's known namespaces.
func (t *Test) votesForNamespaces(mentions []mention) map[string]int {
	votes := map[string]int{}
	for _, m := range mentions {
		isPlaced := slices.ContainsFunc(m.candidates, func(o *cluster.Object) bool { return slices.Contains(t.Namespaces, o.Namespace) })
		for _, o := range m.candidates {
			if !isPlaced && o.Namespace != "" && !t.isForeign(o.Namespace) {
				votes[o.Namespace] += t.vote(m, o)
			}
		}
	}
	return votes
}

func (t *Test) vote(m mention, o *cluster.Object) int {
	const hasTheName, createdDuringTest, createdAsSaid = 1, 3, 6
	// A creationTimestamp is rounded down to the second.
	const printedWithin = 2 * time.Second
	if o.Meta == nil || !t.Ran(o.Meta.CreationTimestamp.Time) {
		return hasTheName
	}
	if delay := m.time.Sub(o.Meta.CreationTimestamp.Time); delay >= 0 && delay < printedWithin {
		return createdAsSaid
	}
	return createdDuringTest
}

// own returns the objects that are in the test's namespaces or are cluster-scoped.
func (t *Test) own(objects []*cluster.Object) []*cluster.Object {
	return list.Where(objects, func(o *cluster.Object) bool { return o.Namespace == "" || slices.Contains(t.Namespaces, o.Namespace) })
}

// name ties an object to the test, with its owners and, for a Service, the workloads behind it.
func (t *Test) name(key cluster.Key, tie Tie) {
	ix := t.suite.ix
	t.named[key] = max(t.named[key], tie)
	objects := []*cluster.Object{ix.Object(key)}
	if service := ix.Living(key); service != nil && service.Service() != nil {
		objects = append(objects, ix.Backends(service)...)
	}
	for _, o := range objects {
		for link := range o.Lineage() {
			t.named[link.Key] = max(t.named[link.Key], tie)
		}
	}
}

// findSubjects finds the objects that an error is about.
func (t *Test) findSubjects(d directory, e *Error) {
	e.About = append(t.resolve(d, spelled(e.Text)), d.servicesAt(e.Text)...)
	// kubectl rollout status names its target only while it waits, and kubectl delete only when it begins.
	isDeletion := strings.Contains(e.before, `" deleted`) && byCommand.MatchString(e.Text)
	isNamedAbove := isDeletion || strings.Contains(strings.ToLower(e.before), "waiting")
	if e.Waited && len(e.About) == 0 && isNamedAbove {
		e.About = t.resolve(d, spelled(e.before))
	}
	if len(e.About) == 0 {
		e.About, e.IsGuessed = t.lookUpWords(d, e.Text), true
	}
	for _, key := range e.About {
		t.name(key, InError)
		if o := d.ix.Living(key); e.Waited {
			t.awaited[key] = true
			wasBeingDeleted := o != nil && o.Deleting() && o.Meta.DeletionTimestamp.Time.Before(e.Time.Add(-time.Second))
			e.Deleting = e.Deleting || wasBeingDeleted
		}
	}
}

// resolve returns the test's own objects with the given names. A name that matches none still gets a key, since the
// object may be missing.
func (t *Test) resolve(d directory, names []record.Name) (keys []cluster.Key) {
	for _, name := range names {
		found := t.own(d.candidates(name))
		if len(found) == 0 {
			keys = append(keys, d.keyOf(name, t.MainNamespace()))
		}
		for _, o := range found {
			if !slices.Contains(keys, o.Key) {
				keys = append(keys, o.Key)
			}
		}
	}
	return keys
}

// lookUpWords finds the objects that a test calls by their bare name, as in "widget orders never became ready". An
// object whose kind is in the text too is preferred. Without that, it must be in one of the test's namespaces.
func (t *Test) lookUpWords(d directory, text string) []cluster.Key {
	words := slices.Compact(slices.Sorted(wordsOf(text)))
	var withKind, bare []cluster.Key
	for _, word := range words {
		for _, o := range d.byName[word] {
			if !o.Living() || !canBeAwaited(o) {
				continue
			}
			isOwn := slices.Contains(t.Namespaces, o.Namespace)
			hasKind := slices.ContainsFunc(words, func(kind string) bool { return kind != word && isSpelledAs(o.Key, kind) })
			if hasKind && (isOwn || len(t.Namespaces) == 0) {
				withKind = append(withKind, o.Key)
			} else if isOwn {
				bare = append(bare, o.Key)
			}
		}
	}
	if len(withKind) > 0 {
		return withKind
	}
	return bare
}

// canBeAwaited rules out the kinds that have no state, whose names are often everyday words such as "default" or "view".
func canBeAwaited(o *cluster.Object) bool {
	hasNoState := o.Is(kinds.ConfigMap) || o.Is(kinds.Secret) || slices.Contains(kinds.AccessRules, o.Row())
	return o.Namespace != "" && !hasNoState
}

// MainNamespace returns the first of the test's namespaces, or "".
func (t *Test) MainNamespace() string {
	if len(t.Namespaces) == 0 {
		return ""
	}
	return t.Namespaces[0]
}
