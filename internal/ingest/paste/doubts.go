package paste

import (
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
)

// PodExcerpt is the detail of the gap for a text whose only evidence of health is part of a table of pods.
const PodExcerpt = "the text shows only some of the pods"

// doubtUnlistedKustomizations keeps a few lines of log or events from passing for a list of them all.
func (r *reader) doubtUnlistedKustomizations() {
	for _, event := range r.found.Events {
		if about := refOf(event); about.Kind == "Kustomization" && !r.found.resources.knows(about) {
			r.addRead(bundle.Read{What: "kustomizations", Outcome: bundle.CutOff, Detail: "some are known only from events or a log"})
		}
	}
}

// doubtPodExcerpts does the same for a few pods, where no release speaks for the rest.
func (r *reader) doubtPodExcerpts() {
	podsRead := func(outcome bundle.Outcome) bool {
		return slices.ContainsFunc(r.found.Reads, func(read bundle.Read) bool { return read.What == "pods" && read.Outcome == outcome })
	}
	allFine := !slices.ContainsFunc(r.found.pods.all, func(pod *bundle.Pod) bool { return !podIsFine(pod) })
	if allFine && podsRead(bundle.CutOff) && !podsRead(bundle.OK) && len(r.found.releases.all)+len(r.found.resources.all)+len(r.found.Revisions) == 0 {
		r.addRead(bundle.Read{What: bundle.ReadSnapshot, Outcome: bundle.CutOff, Detail: PodExcerpt})
	}
}

// doubtRestlessPod covers a row that may have caught a pod between two crashes, when it counts as ready.
func (r *reader) doubtRestlessPod(pod *bundle.Pod, restarts int64, sinceRestart string) {
	const manyRestarts, longestBackOff = 5, 5 * time.Minute
	if age, ok := parseAge(sinceRestart); ok && podIsFine(pod) && restarts >= manyRestarts && age < longestBackOff {
		r.addRead(bundle.Read{What: bundle.ReadSnapshot, Outcome: bundle.CutOff, Detail: "a row cannot show whether " + pod.Name + ", which keeps restarting, stays up"})
	}
}
