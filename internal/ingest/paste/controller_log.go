package paste

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

var bareReason = lazy.Regexp(`^[A-Z][A-Za-z]+$`)

// fluxEvent describes the Kubernetes event that corresponds to a line in a Flux controller's log.
type fluxEvent struct {
	// wording is nil if the line is known by its reason alone.
	wording  *wording.Wording
	onlyKind string
	// An empty eventType is Normal, and an empty message is the line's own.
	eventType, reason, message string
}

var fluxEvents = []fluxEvent{
	{wording: wording.FluxGaveUp, eventType: corev1.EventTypeWarning, reason: "RetriesExceeded", message: "retries exhausted"},
	{wording: wording.FluxInSync, reason: "ReconciliationSucceeded"},
	{onlyKind: "Kustomization", reason: "ReconciliationSucceeded"},
	{reason: "InstallSucceeded"},
	{reason: "UpgradeSucceeded"},
}

// unwrapLogLine rejoins a JSON log line that a terminal wrapped. If the pieces do not make valid JSON, it returns the
// first line alone.
func (r *reader) unwrapLogLine(first string) (whole string, lines int) {
	const mostPieces = 40
	whole = first
	for i := r.at + 1; i < min(len(r.lines), r.at+mostPieces) && !strings.HasSuffix(first, "}"); i++ {
		piece := strings.TrimSpace(r.lines[i].Text)
		if isFence(piece) || logEntryAt(piece) >= 0 {
			break
		}
		if whole += piece; strings.HasSuffix(piece, "}") && json.Valid([]byte(whole)) {
			return whole, i - r.at + 1
		}
	}
	return first, 1
}

// addLogLine takes a line of a Flux controller's log. Any other program's is left to fileErrors.
func (r *reader) addLogLine(text string) {
	entry := record.Parse(strings.TrimRight(text, "`") + `"}`) // the suffix closes the last value, in case the line was cut off
	subjects := record.Subjects(entry)
	if len(subjects) == 0 {
		return
	}
	about := bundle.Ref{Kind: kindOf(subjects[0].Kind), Namespace: subjects[0].Namespace, Name: subjects[0].Name}
	said, failed := cmp.Or(entry.Error, entry.Message), entry.Level >= record.Error
	switch {
	case entry.Field("logger") == "events":
		// At debug level a controller also logs each event that it sends. Old ones put its type in the message.
		said = cmp.Or(entry.Field("message"), entry.Message)
		failed = failed || cmp.Or(entry.Field("type"), entry.Message) == corev1.EventTypeWarning || entry.Field("reason") == "error"
	case bareReason.MatchString(entry.Error): // the event recorder logs a warning's reason as its error
		said = entry.Message
	}
	r.addControllerEntry(about, failed, said, entry.Time)
}

// addControllerEntry turns what a controller logged about an object into the event that it would have sent.
func (r *reader) addControllerEntry(about bundle.Ref, failed bool, text string, at time.Time) {
	failed = failed && !message.WriteConflict.MatchString(text)
	if about.Kind != "HelmRelease" && about.Kind != "Kustomization" {
		if output.IsFluxKind(about.Kind) {
			r.addSourceEntry(about, failed, text)
		}
		return
	}
	r.found.sightings++ // the line is understood, even if it is of no interest
	news, isNews := newsIn(text, about.Kind, failed)
	if !isNews {
		return
	}
	event := &bundle.Event{Origin: r.origin()}
	event.InvolvedObject = corev1.ObjectReference{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
	event.Type, event.Reason, event.Message = cmp.Or(news.eventType, corev1.EventTypeNormal), news.reason, cmp.Or(news.message, text)
	event.Count, event.FirstTimestamp = 1, metav1.NewTime(at)
	r.found.addEvent(event)
}

// newsIn returns the event for a log line, if the line deserves one. It does if it is in fluxEvents, is an error, or
// names the dependency that a release is waiting for.
func newsIn(text, kind string, failed bool) (_ fluxEvent, isNews bool) {
	reason := message.Reason(text)
	if reason == "DependencyNotReady" {
		_, _, namesIt := message.Dependency(text)
		return fluxEvent{reason: reason}, namesIt
	}
	for _, row := range fluxEvents {
		isContradicted := failed && row.eventType != corev1.EventTypeWarning
		if row.fits(text, reason) && !isContradicted && cmp.Or(row.onlyKind, kind) == kind {
			return row, true
		}
	}
	return fluxEvent{eventType: corev1.EventTypeWarning, reason: cmp.Or(reason, "ReconciliationFailed")}, failed
}

func (e fluxEvent) fits(text, reason string) bool {
	if e.wording == nil {
		return e.reason == reason
	}
	return e.wording.In(text)
}

// addSourceEntry keeps the last error logged about a source as its state, unless the text has shown the state itself.
func (r *reader) addSourceEntry(about bundle.Ref, failed bool, text string) {
	switch logged := r.loggedSources[about]; {
	case failed && (logged || !r.found.resources.knows(about)):
		r.loggedSources[about] = true
		r.found.setReady(about, "False", text, false, r.origin())
	case logged && wording.FluxFetched.In(text):
		r.found.resource("", about, r.origin()).Status.Conditions = nil
	}
}
