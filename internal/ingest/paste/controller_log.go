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
)

var (
	bareReason    = lazy.Regexp(`^[A-Z][A-Za-z]+$`)
	sourceFetched = lazy.Regexp(`(?i)^(reconciliation finished|stored artifact|artifact up-to-date|no changes since last|pulled '|packaged '|fetched revision)`)
)

// unwrapLogLine joins the pieces of a line that a terminal wrapped, if they make a whole.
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
	entry := record.Parse(strings.TrimRight(text, "`") + `"}`) // this ends a last value that was cut off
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
	failed = failed && !strings.Contains(text, "the object has been modified")
	if about.Kind != "HelmRelease" && about.Kind != "Kustomization" {
		if output.IsFluxKind(about.Kind) {
			r.addSourceEntry(about, failed, text)
		}
		return
	}
	event := &bundle.Event{Origin: r.origin()}
	event.InvolvedObject = corev1.ObjectReference{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
	event.Type, event.Reason, event.Message, event.Count = corev1.EventTypeNormal, message.Reason(text), text, 1
	event.FirstTimestamp = metav1.NewTime(at)
	r.found.sightings++ // the line is understood, even if it is of no interest
	switch {
	case event.Reason == "DependencyNotReady":
		if _, _, names := message.Dependency(text); !names {
			return
		}
	case strings.Contains(text, "exceeded maximum retries"), strings.HasPrefix(text, "release is in a failed state"):
		event.Type, event.Reason, event.Message = corev1.EventTypeWarning, "RetriesExceeded", "retries exhausted"
	case failed:
		event.Type, event.Reason = corev1.EventTypeWarning, cmp.Or(event.Reason, "ReconciliationFailed")
	case text == "release in-sync with desired state", about.Kind == "Kustomization" && event.Reason == "ReconciliationSucceeded":
		event.Reason = "ReconciliationSucceeded"
	case event.Reason == "InstallSucceeded", event.Reason == "UpgradeSucceeded":
	default:
		return
	}
	r.found.addEvent(event)
}

// addSourceEntry keeps the last error logged about a source as its state, unless the text has shown the state itself.
func (r *reader) addSourceEntry(about bundle.Ref, failed bool, text string) {
	switch logged := r.loggedSources[about]; {
	case failed && (logged || !r.found.resources.knows(about)):
		r.loggedSources[about] = true
		r.found.setReady(about, "False", text, false, r.origin())
	case logged && sourceFetched.MatchString(text):
		r.found.resource("", about, r.origin()).Status.Conditions = nil
	}
}
