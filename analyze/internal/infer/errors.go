package infer

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file puts the errors of a text in order, the most telling first, and picks those that may be a root.

// The weights that order errors. An error starts with that of its voice.
var weightOfVoice = map[bundle.Voice]int{bundle.InProse: 0, bundle.AsWarning: 3, bundle.InWords: 5, bundle.AsError: 7, bundle.AsFatal: 8}

const (
	weightOfCause  = 7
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

// weighedError is an error with what its words say.
type weighedError struct {
	bundle.TextError
	// cause is the code of the cause that its wording shows, or "".
	cause  string
	owner  owner
	weight int
}

func (t *text) weigh(err bundle.TextError) weighedError {
	w := weighedError{TextError: err, cause: causeOf(err.Text), weight: weightOfVoice[err.Voice]}
	w.owner = t.ownerOfError(w)
	switch {
	case w.isPassing():
		w.weight += weightOfRetried
	case w.Aside:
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

// isPassing reports whether the program tried again, or always does.
func (w weighedError) isPassing() bool {
	return w.Retried || message.WriteConflict.MatchString(w.Text)
}

// joinErrors orders the errors, and gives the most telling one to its object. Of equals the later comes first.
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
	weighed[0].owner = firstNamed(weighed[0].owner, ownerOfWrapper(weighed[0], weighed), t.onlyUnreadyPod(weighed[0]), ownerOfCrash(weighed[0], weighed))
	for _, w := range rootErrors(weighed) {
		t.addClientError(w)
	}
}

// rootErrors returns the most telling error that has an object or a cause, and the same error about other objects.
// It returns none if an error with neither says much more.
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
		// A sentence may quote an error, or only retell one.
		return w.cause != "" && strings.ContainsAny(w.Text, `:"`)
	case w.cause != "":
		return true
	case w.Place == bundle.InJob:
		// A job's log has many errors that the job ignored, as from its cleanup.
		return w.owner.Name != "" && w.isUnmetWait()
	}
	return w.owner.Name != "" && w.Voice >= bundle.InWords
}

func (t *text) addClientError(w weighedError) {
	err := bundle.ClientError{About: w.owner.Ref, Text: w.Text, Logged: w.Place == bundle.InPodLog, OfStatus: w.OfStatus, Origin: w.Origin}
	err.Waited, err.Deleting = w.isUnmetWait(), w.Deleting
	err.Origin.Guess = w.owner.guess("error")
	if err.About.Name == "" {
		err.About = bundle.Ref{Kind: bundle.AnyKind, Namespace: w.Command.Namespace, Name: bundle.Unnamed}
	}
	t.clientErrors = append(t.clientErrors, err)
	if err.Waited {
		t.addAwaitedWorkload(err.About)
	}
}

const rbacDenied, unknownCause = "rbac-denied", "unknown"

// causeOf returns the code of the cause that an error's wording shows, or "". A refused connection is a symptom, and shows none.
func causeOf(text string) string {
	if m, isKnown := wording.Classify(text); isKnown && !m.Symptom && m.Cause != unknownCause {
		return m.Cause
	}
	return ""
}

// isComplaint reports whether an event tells of a failure. Some do with the type Normal, such as a claim's FailedBinding.
func isComplaint(event *bundle.Event) bool {
	return event.Type == corev1.EventTypeWarning || strings.HasPrefix(event.Reason, "Failed")
}

// errorsOfEvents returns the warnings that the text shows as rows, since no rule may know their reason or their object's kind.
// It leaves out those of a pod that is fine, and those that a success follows.
func (t *text) errorsOfEvents() (errors []bundle.TextError) {
	pods := t.podCandidates()
	succeeded := map[corev1.ObjectReference]bool{}
	for _, event := range slices.Backward(t.events) {
		about := event.InvolvedObject
		if !isComplaint(event) {
			succeeded[about] = succeeded[about] || strings.Contains(event.Reason, "Succe") || event.Reason == "Started"
			continue
		}
		// The objects beside an operator's warning say nothing of it, if not even its object's kind is known.
		isOutweighed := t.besideObjects && about.Kind != bundle.AnyKind
		err := bundle.TextError{Text: message.Head(event.Message), Voice: bundle.InWords, Aside: isOutweighed, Origin: event.Origin}
		if !hasNoOwner(event) {
			err.Subject = bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
		}
		pod := pods.find(err.Subject)
		isOver := succeeded[about] || isOutweighed && (pod == nil || kube.PodIsFine(&pod.Status))
		if event.Origin.Partial && !isOver {
			errors = append(errors, err)
		}
	}
	slices.Reverse(errors)
	return errors
}
