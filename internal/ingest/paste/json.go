package paste

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// logEntry is a line of a Flux controller's log, old or new.
type logEntry struct {
	Level          string `json:"level"`
	Time           string `json:"ts"`
	Message        string `json:"msg"`
	Error          string `json:"error"`
	Name           string `json:"name"`
	Namespace      string `json:"namespace"`
	Request        string `json:"request"`
	Controller     string `json:"controller"`
	ControllerKind string `json:"controllerKind"`
	ReconcilerKind string `json:"reconciler kind"`
}

func (r *reader) readJSON(text string) int {
	if at := strings.Index(text, `{"level":`); at >= 0 { // kubectl logs may prefix a time or a pod
		var entry logEntry
		// A line with a numeric time still gives its other fields, and one that was cut off is closed.
		for _, ending := range []string{"", `"}`, "}"} {
			_ = json.Unmarshal([]byte(text[at:]+ending), &entry)
			if entry.Level != "" {
				break
			}
		}
		if namespace, name, ok := strings.Cut(entry.Request, "/"); ok {
			entry.Namespace, entry.Name = namespace, name
		}
		if entry.Name != "" {
			when, _ := parseTime(entry.Time)
			ref := bundle.Ref{Kind: kindOf(cmp.Or(entry.ControllerKind, entry.ReconcilerKind, entry.Controller)), Namespace: entry.Namespace, Name: entry.Name}
			r.addControllerEntry(ref, entry.Level, cmp.Or(entry.Error, entry.Message), when)
		}
		return 1
	}
	if !strings.HasPrefix(text, "{") {
		return 0
	}
	// An indented document ends at the first brace that is back at its margin.
	document, end := text, r.at
	for margin := indentOf(r.lines[r.at].Text); text == "{" && end+1 < len(r.lines); {
		end++
		line := r.lines[end].Text
		if indentOf(line) <= margin && strings.TrimSpace(line) != "" {
			break
		}
	}
	if end > r.at {
		document = joinLines(r.lines[r.at:end+1], 0)
	}
	if !json.Valid([]byte(document)) {
		if end > r.at {
			r.addGap(bundle.Failed, "a block of JSON does not parse")
		}
		return 0
	}
	r.addDocument([]byte(document))
	return end - r.at + 1
}

// addControllerEntry turns what a controller logged about an object into the event that it would have sent.
func (r *reader) addControllerEntry(about bundle.Ref, level, text string, at time.Time) {
	if about.Kind != "HelmRelease" && about.Kind != "Kustomization" {
		return
	}
	event := &bundle.Event{Origin: r.origin()}
	event.InvolvedObject = corev1.ObjectReference{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
	event.Type, event.Reason, event.Message, event.Count = corev1.EventTypeNormal, message.Reason(text), text, 1
	event.FirstTimestamp = metav1.NewTime(at)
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
	default:
		return
	}
	r.found.addEvent(event)
}

func joinLines(lines []Line, margin int) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text[min(margin, indentOf(line.Text)):])
		text.WriteByte('\n')
	}
	return text.String()
}
