package analyze

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/analysis"
)

// This file finds the object or the namespaces that a question means.

// mostSuggested is how many objects an error lists.
const mostSuggested = 5

// knownKeys returns every object that a cluster has or that a finding names, in the final state and at the moments when
// tests failed. The list may have duplicates.
func (j judged) knownKeys() (keys []cluster.Key) {
	for _, o := range j.Index.Objects() {
		keys = append(keys, o.Key)
	}
	for _, n := range j.Nodes {
		keys = append(keys, n.Key, n.Finding.Culprit.Key)
	}
	for _, root := range j.verdict.Roots {
		if !slices.ContainsFunc(j.Nodes, func(n *trace.Node) bool { return n.Ref == root.Ref }) && root.AsOf == nil {
			keys = append(keys, j.Index.Resolve(root.Ref))
		}
	}
	for _, state := range j.earlier {
		keys = append(keys, state.knownKeys()...)
	}
	return keys
}

func (run judgedRun) knownKeys() (keys []cluster.Key) {
	for _, c := range run.clusters {
		keys = append(keys, c.knownKeys()...)
	}
	slices.SortFunc(keys, cluster.Key.Compare)
	return slices.Compact(keys)
}

func isInNamespace(key cluster.Key, namespace string) bool {
	return key.Namespace == namespace || key == cluster.KeyOf(kinds.Namespace, "", namespace)
}

// lookUp returns the object that a question is about, which is zero if it is about namespaces.
func (run judgedRun) lookUp(q analysis.Question) (cluster.Key, error) {
	known := run.knownKeys()
	switch {
	case q.Name == "":
		return cluster.Key{}, run.checkNamespaces(known, q.Namespaces...)
	case kinds.Spelled(q.Kind) == kinds.Namespace:
		return cluster.KeyOf(kinds.Namespace, "", q.Name), run.checkNamespaces(known, q.Name)
	}
	ofKind := list.Where(known, func(key cluster.Key) bool { return words.IsNamed(key.Name) && kinds.Means(q.Kind, key.Group, key.Kind) })
	// As for kubectl, "service" is the built-in kind, although an operator may have one of that name.
	if row := kinds.Spelled(q.Kind); row != nil && !row.Custom {
		ofKind = list.Where(ofKind, func(key cluster.Key) bool { return key.Is(row) })
	}
	named := list.Where(ofKind, func(key cluster.Key) bool { return key.Name == q.Name })
	found := list.Where(named, func(key cluster.Key) bool {
		return len(q.Namespaces) == 0 || slices.Contains(q.Namespaces, key.Namespace)
	})
	if len(found) == 0 {
		// The kind may be cluster-scoped, or the object may come from a kubectl table without a namespace column.
		found = list.Where(named, func(key cluster.Key) bool { return key.Namespace == "" })
	}
	if captured := list.Where(found, run.hasCaptured); len(captured) > 0 {
		found = captured
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return cluster.Key{}, fmt.Errorf("%s/%s fits several objects: %s; add -n, or the kind's group", q.Kind, q.Name, spelledOut(found))
	case len(named) > 0:
		ofKind = named
	}
	return cluster.Key{}, run.errAbsent(q, ofKind)
}

func (run judgedRun) hasCaptured(key cluster.Key) bool {
	return slices.ContainsFunc(run.clusters, func(c judged) bool { return c.Index.Object(key) != nil && c.Index.Object(key).Meta != nil })
}

func spelledOut(keys []cluster.Key) string {
	var names []string
	for _, key := range keys {
		resource := strings.ToLower(key.Kind)
		if key.Row() == nil && key.Group != "" && key.Group != kinds.UnknownGroup {
			resource += "." + key.Group
		}
		names = append(names, words.InNamespace(resource+"/"+key.Name, key.Namespace))
	}
	return words.Listed(names, mostSuggested)
}

// errAbsent returns the error for an object that was not found. It says whether the object was deleted, does not exist
// or was not collected. others are the objects that the user may have meant.
func (run judgedRun) errAbsent(q analysis.Question, others []cluster.Key) error {
	asked := q.Kind + "/" + q.Name
	if len(q.Namespaces) > 0 {
		asked += " in " + strings.Join(q.Namespaces, ", ")
	}
	isAsked := func(life bundle.Lifetime) bool {
		isInNamespaces := len(q.Namespaces) == 0 || slices.Contains(q.Namespaces, life.Namespace)
		return life.Name == q.Name && kinds.Means(q.Kind, "", life.Kind) && isInNamespaces
	}
	var text string
	switch {
	case run.hadOnce(isAsked):
		return errors.New(asked + " was deleted during the run; inquest serve --at shows an earlier time")
	case run.listsInFull(q, others):
		text = "there is no " + asked
	default:
		text = asked + " is not in the input, which has no complete list of that kind: it may exist, and was not collected"
	}
	if len(others) > 0 {
		text += "; the input has " + spelledOut(others)
	}
	return errors.New(text)
}

func (run judgedRun) hadOnce(isAsked func(bundle.Lifetime) bool) bool {
	return slices.ContainsFunc(run.clusters, func(c judged) bool {
		recording := c.Index.Evidence().Recording
		return recording != nil && slices.ContainsFunc(recording.Lifetimes(), isAsked)
	})
}

// listsInFull reports whether each cluster would show the object if it existed.
func (run judgedRun) listsInFull(q analysis.Question, ofKind []cluster.Key) bool {
	read := strings.ToLower(q.Kind)
	if row := kinds.Spelled(q.Kind); row != nil {
		read = row.Plural
	} else if len(ofKind) > 0 {
		read = ofKind[0].Read()
	}
	namespaces := q.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{""}
	}
	return !slices.ContainsFunc(run.clusters, func(c judged) bool {
		return slices.ContainsFunc(namespaces, func(namespace string) bool { return !c.Index.Complete(read, namespace) })
	})
}

// checkNamespaces returns an error for the first namespace of which the evidence has nothing. The error says what it
// has instead.
func (run judgedRun) checkNamespaces(known []cluster.Key, namespaces ...string) error {
	for _, namespace := range namespaces {
		if slices.ContainsFunc(known, func(key cluster.Key) bool { return isInNamespace(key, namespace) }) {
			continue
		}
		if run.hadOnce(func(life bundle.Lifetime) bool { return life.Namespace == namespace }) {
			return fmt.Errorf("the namespace %s was deleted during the run; inquest serve --at shows an earlier time", namespace)
		}
		var others []string
		for _, key := range known {
			if words.IsNamed(key.Namespace) {
				others = append(others, key.Namespace)
			}
		}
		if len(others) == 0 {
			return fmt.Errorf("the input does not say which namespace its objects are in, so leave out -n %s", namespace)
		}
		return fmt.Errorf("the input has nothing of the namespace %s; it has %s", namespace, words.Listed(slices.Compact(others), mostSuggested))
	}
	return nil
}
