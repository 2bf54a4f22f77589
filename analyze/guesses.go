package analyze

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
)

// labelGuesses marks each root that rests on a guess, such as one of the infer phase, and adds the guess to its evidence.
// The roots are in the order of r.Roots.
func labelGuesses(r *trace.Result, roots []Root) {
	for i, n := range r.Roots() {
		for _, guess := range guessesBehind(r.Index, n) {
			root, label := &roots[i], citationOf(r.Index.Infer(n.Finding.Culprit.Key, "a guess: "+guess))
			root.Culprit.Guessed = true
			// Short reports show only the first lines of evidence, so the label follows the first.
			root.Evidence = slices.Insert(root.Evidence, min(1, len(root.Evidence)), label)
		}
	}
}

// guessesBehind returns the guesses in the records that a root's finding could draw on, each once.
func guessesBehind(ix *cluster.Index, n *trace.Node) []string {
	guesses := []string{n.Origin.Guess}
	for _, failure := range n.Failures {
		guesses = append(guesses, failure.Origin.Guess)
	}
	keys := []cluster.Key{n.Key, n.Finding.Culprit.Key}
	for _, pod := range n.Finding.Attempt.Pods {
		keys = append(keys, pod.Key)
	}
	for _, key := range keys {
		if o := ix.Object(key); o != nil {
			guesses = append(guesses, o.Origin.Guess)
		}
		for _, event := range ix.Events(key) {
			guesses = append(guesses, event.Origin.Guess)
		}
	}
	if n.MayBeANeighbours() {
		guesses = append(guesses, "other tests shared the cluster, and only the time ties this namespace to the failed test")
	}
	guesses = slices.DeleteFunc(guesses, func(guess string) bool { return guess == "" })
	slices.Sort(guesses)
	return slices.Compact(guesses)
}
