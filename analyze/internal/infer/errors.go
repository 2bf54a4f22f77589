package infer

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file ranks the errors in a text, the most informative first, and picks those that may be a root cause.

// The weights that rank errors. An error's base weight depends on its Voice, that is, on whether it was printed as a
// warning, an error and so on.
var weightOfVoice = map[bundle.Voice]int{bundle.InProse: 0, bundle.AsWarning: 3, bundle.InWords: 5, bundle.AsError: 7, bundle.AsFatal: 8}

const (
	weightOfCause = 7
	// weightOfEffect is for a cause that another error often explains, such as a crash loop.
	weightOfEffect = 5
	weightOfReason = 3
	// weightOfChain is for an error that wraps others, as in "cannot start: load settings: the file is empty".
	weightOfChain   = 2
	weightOfObject  = 1
	weightOfSymptom = -4
	// weightOfRetried is for an error that a program gets over by itself, such as a conflict between two writes.
	weightOfRetried = -8
	// mostErrorRoots bounds the objects that are reported for one error.
	mostErrorRoots = 5
)

// weighedError is an error with its cause, the object that it is about, and its weight.
type weighedError struct {
	bundle.TextError
	// cause is the code of the cause that its wording shows, or "".
	cause string
	// crashes is set if the text says elsewhere that the program keeps crashing.
	crashes bool
	owner   owner
	weight  int
}

func (t *text) weigh(err bundle.TextError) weighedError {
	w := weighedError{TextError: err, weight: weightOfVoice[err.Voice]}
	m, isKnown := wording.Classify(err.Text)
	hasBetterEvidence := t.besideObjects || err.Place == bundle.InJob
	if isKnown && givesCause(m, hasBetterEvidence) {
		w.cause = m.Cause
	}
	w.owner = t.ownerOfError(w)
	w.Aside = w.Aside || len(t.events)+len(t.pods) > 0 && wording.LogUnreadable.In(err.Text)
	switch {
	case w.isPassing():
		w.weight += weightOfRetried
	case w.Aside:
	case w.cause != "" && (m.Routine || slices.Contains(effects, m.Wording)):
		w.weight += weightOfEffect
	case w.cause != "":
		w.weight += weightOfCause
	case w.isUnmetWait() && w.owner.Name != "":
	case message.IsSymptom(err.Text):
		w.weight += weightOfSymptom
	case message.GivesReason(err.Text):
		w.weight += weightOfReason
	case strings.Count(err.Text, ": ") > 1:
		w.weight += weightOfChain
	}
	if w.owner.Name != "" {
		w.weight += weightOfObject
	}
	return w
}

func (w weighedError) isUnmetWait() bool {
	return w.cause == "" && (w.Waited || message.IsUnmetWait(w.Text))
}

// isPassing reports whether an error is transient: the program retried it, or it is a write conflict, which is always
// retried.
func (w weighedError) isPassing() bool {
	return w.Retried || message.WriteConflict.MatchString(w.Text)
}

// joinErrors ranks the errors, and records those that may be a root with their objects. Among errors of equal weight,
// the later one comes first.
func (t *text) joinErrors() {
	var weighed []weighedError
	for _, err := range slices.Backward(slices.Concat(t.errorsOfEvents(), t.errors)) {
		weighed = append(weighed, t.weigh(err))
	}
	slices.SortStableFunc(weighed, func(a, b weighedError) int { return cmp.Compare(b.weight, a.weight) })
	t.errors = nil
	for _, w := range weighed {
		w.Retried = w.isPassing()
		t.errors = append(t.errors, w.TextError)
	}
	if len(weighed) == 0 {
		return
	}
	t.nameStatuses(weighed)
	weighed[0].owner = firstNamed(weighed[0].owner, ownerOfWrapper(weighed[0], weighed), t.onlyUnreadyPod(weighed[0]), ownerOfCrash(weighed[0], weighed))
	t.tieToCrash(&weighed[0], weighed)
	for _, w := range rootErrors(weighed) {
		t.addClientError(w)
	}
}

// rootErrors returns the highest-ranked error that has an object or a known cause, and any repeats of it about other
// objects. It returns none if an error with neither ranks much higher.
func rootErrors(weighed []weighedError) (roots []weighedError) {
	at := slices.IndexFunc(weighed, weighedError.mayBeRoot)
	if at < 0 || weighed[0].weight-weighed[at].weight > weightOfReason {
		return nil
	}
	best := weighed[at]
	for _, w := range weighed {
		isKnown := slices.ContainsFunc(roots, func(root weighedError) bool { return sameObject(root.owner.Ref, w.owner.Ref) })
		isOfNewObject := w.owner.Name != "" && !isKnown
		if isOfNewObject && w.repeats(best) && w.mayBeRoot() {
			roots = append(roots, w)
		}
		if len(roots) == mostErrorRoots {
			break
		}
	}
	if len(roots) == 0 {
		return []weighedError{best}
	}
	return roots
}

// repeats reports whether two errors have one cause, or else the same last clause about objects of one kind.
func (w weighedError) repeats(other weighedError) bool {
	if w.cause != "" || other.cause != "" {
		return w.cause == other.cause
	}
	return w.owner.Kind == other.owner.Kind && innermost(w.Text) == innermost(other.Text)
}

// innermost returns the last clause of an error, without its numbers.
func innermost(text string) string { return message.Shape(text[strings.LastIndex(text, ": ")+1:]) }

func (w weighedError) mayBeRoot() bool {
	switch {
	case w.isPassing(), w.Aside:
		return false
	case w.Voice == bundle.InProse:
		// Prose may quote an error or merely paraphrase it. A colon or a quotation mark suggests a real quotation.
		return w.cause != "" && strings.ContainsAny(w.Text, `:"`)
	case w.cause != "", w.crashes:
		return true
	case w.Place == bundle.InJob:
		// A job's log has many errors that the job ignored, as from its cleanup.
		return w.owner.Name != "" && w.isUnmetWait()
	}
	return w.owner.Name != "" && w.Voice >= bundle.InWords
}

func (t *text) addClientError(w weighedError) {
	err := bundle.ClientError{About: w.owner.Ref, Text: w.Text, Logged: w.Place == bundle.InPodLog, OfStatus: w.OfStatus, Origin: w.Origin}
	err.Waited, err.Deleting, err.Crashes = w.isUnmetWait(), w.Deleting, w.crashes
	err.Origin.Guess = w.owner.guess("error")
	if err.About.Name == "" {
		namespace := cmp.Or(record.NamespaceIn(w.Text), w.Command.Namespace)
		err.About = bundle.Ref{Kind: bundle.AnyKind, Namespace: namespace, Name: bundle.Unnamed}
	}
	t.clientErrors = append(t.clientErrors, err)
	if err.Waited {
		t.addAwaitedWorkload(err.About)
	}
}

const rbacDenied, unknownCause = "rbac-denied", "unknown"

// effects are the wordings that say how something failed, and leave the reason to another error.
var effects = []*wording.Wording{
	wording.CrashLoop, wording.JobFailed, wording.HookFailed, wording.PullFailed, wording.ConfigUnusable, wording.NotStarted,
	wording.APIServerUnanswered, wording.APIServerNotConnected,
}

// givesCause reports whether a wording names a cause. A refused connection is a symptom, and names none.
func givesCause(m wording.Match, hasBetterEvidence bool) bool {
	isOutweighed := m.Routine && hasBetterEvidence
	return !m.Symptom && !isOutweighed && m.Cause != unknownCause
}

// isComplaint reports whether an event describes a failure. Some such events have the type Normal, such as a claim's
// FailedBinding.
func isComplaint(event *bundle.Event) bool {
	// The controller repeats that it waits for a volume about four times a minute.
	const longWait = 10
	isStuck := event.Count >= longWait && wording.VolumeAwaited.In(event.Message)
	return event.Type == corev1.EventTypeWarning || strings.HasPrefix(event.Reason, "Failed") || isStuck
}

// errorsOfEvents returns the warnings in a pasted table of events as errors, since there may be no rule for their
// reason or their object's kind. It leaves out warnings about a pod that is fine, and those that a success follows.
func (t *text) errorsOfEvents() (errors []bundle.TextError) {
	pods := t.podCandidates()
	succeeded := map[corev1.ObjectReference]bool{}
	for _, event := range slices.Backward(t.events) {
		about := event.InvolvedObject
		if !isComplaint(event) {
			succeeded[about] = succeeded[about] || strings.Contains(event.Reason, "Succe") || event.Reason == "Started"
			continue
		}
		// If the evidence shows objects, their state outweighs a warning. The exception is a warning about an object
		// of unknown kind, such as an operator's, on which they shed no light.
		isOutweighed := t.besideObjects && about.Kind != bundle.AnyKind
		err := bundle.TextError{Text: message.Head(event.Message), Voice: bundle.InWords, Aside: isOutweighed, Origin: event.Origin}
		if !hasNoOwner(event) {
			err.Subject = bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
		}
		isOver := succeeded[about] || isOutweighed && t.showsBetter(err.Subject, pods)
		if event.Origin.Partial && !isOver {
			errors = append(errors, err)
		}
	}
	slices.Reverse(errors)
	return errors
}

// showsBetter reports whether the text shows something that says more than a warning about an object: the pod as it is now,
// a pod or a release of the same workload, or another pod that is failing. Ready pods of other workloads say nothing about it.
func (t *text) showsBetter(about bundle.Ref, pods *podCandidates) bool {
	if pod := pods.find(about); pod != nil {
		return kube.PodIsFine(&pod.Status)
	}
	// A node matters only through its pods, and a source through the releases that wait for it.
	isJudgedByOthers := about.Kind == kinds.Node.Name || kinds.Named(about.Kind).Is(kinds.Source) && len(t.releases)+len(t.resources) > 0
	if len(pods.unready) > 0 || len(t.pods) == 0 || isJudgedByOthers {
		return true
	}
	var shown []string
	for _, pod := range t.pods {
		shown = append(shown, pod.Name)
	}
	for _, release := range t.releases {
		shown = append(shown, release.Name)
	}
	for _, revision := range t.revisions {
		shown = append(shown, revision.Name)
	}
	return slices.ContainsFunc(shown, func(name string) bool { return firstWord(name) == firstWord(about.Name) })
}

// firstWord returns "web" for web-5d8f7c6b9-k2x7p.
func firstWord(name string) string {
	word, _, _ := strings.Cut(name, "-")
	return word
}
