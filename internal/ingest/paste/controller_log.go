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
	"github.com/inquest/inquest/internal/kube/message"
)

// logEntry is a line of a Flux controller's log, old or new.
type logEntry struct {
	Level          string `json:"level"`
	Time           string `json:"ts"`
	Logger         string `json:"logger"`
	Message        string `json:"msg"`
	Error          string `json:"error"`
	Name           string `json:"name"`
	Namespace      string `json:"namespace"`
	Request        string `json:"request"`
	Controller     string `json:"controller"`
	ControllerKind string `json:"controllerKind"`
	ReconcilerKind string `json:"reconciler kind"`
	// At debug level a controller also logs each event that it sends. Old ones put its type in msg.
	Object       bundle.Ref `json:"object"`
	EventType    string     `json:"type"`
	EventReason  string     `json:"reason"`
	EventMessage string     `json:"message"`
}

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

func (r *reader) addLogLine(text string) {
	var entry logEntry
	// A line with a numeric time still gives its other fields, and one that was cut off is closed.
	for _, ending := range []string{"", `"}`, "}"} {
		_ = json.Unmarshal([]byte(strings.TrimRight(text, "`")+ending), &entry)
		if entry.Level != "" {
			break
		}
	}
	if namespace, name, ok := strings.Cut(entry.Request, "/"); ok {
		entry.Namespace, entry.Name = namespace, name
	}
	about := bundle.Ref{Kind: kindOf(cmp.Or(entry.ControllerKind, entry.ReconcilerKind, entry.Controller)), Namespace: entry.Namespace, Name: entry.Name}
	said := cmp.Or(entry.Error, entry.Message)
	switch {
	case entry.Logger == "events":
		about, said = entry.Object, cmp.Or(entry.EventMessage, entry.Message)
		if entry.EventType == corev1.EventTypeWarning || entry.Message == corev1.EventTypeWarning || entry.EventReason == "error" {
			entry.Level = "error"
		}
	case bareReason.MatchString(entry.Error): // the event recorder logs a warning's reason as its error
		said = entry.Message
	}
	if about.Name != "" {
		when, _ := parseTime(entry.Time)
		r.addControllerEntry(about, entry.Level, said, when)
	}
}

// addControllerEntry turns what a controller logged about an object into the event that it would have sent.
func (r *reader) addControllerEntry(about bundle.Ref, level, text string, at time.Time) {
	if about.Kind != "HelmRelease" && about.Kind != "Kustomization" {
		if isFluxKind(about.Kind) {
			r.addSourceEntry(about, level, text)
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
	case level == "error" && !strings.Contains(text, "the object has been modified"):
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
func (r *reader) addSourceEntry(about bundle.Ref, level, text string) {
	failed := level == "error" && !strings.Contains(text, "the object has been modified")
	switch logged := r.loggedSources[about]; {
	case failed && (logged || !r.found.resources.knows(about)):
		r.loggedSources[about] = true
		r.found.setReady(about, "False", text, false, r.origin())
	case logged && sourceFetched.MatchString(text):
		r.found.resource("", about, r.origin()).Status.Conditions = nil
	}
}
