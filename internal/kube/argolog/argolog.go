// Package argolog reads the changes to an Application that Argo CD's application controller reports in events and in its log.
// The log's format is read by package record, and the messages are rows of the table of wordings.
package argolog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

// News is a change to an Application. Fields that did not change are empty.
type News struct {
	Sync, Health string
	// Started is set when a sync begins. Phase and Message are those of the operation.
	Started        bool
	Phase, Message string
	// Result is set if the change is about one object of the sync.
	Result *Result
}

// Result is how one object fared in a sync.
type Result struct {
	message.Object
	Status, Phase, Message string
	// SyncPhase is such as "PreSync".
	SyncPhase string
}

// implied holds the changes that a message implies without stating them as values, such as the phase Failed for a failed sync.
var implied = map[*wording.Wording]News{
	wording.ArgoSyncStarted:   {Started: true},
	wording.ArgoSyncSucceeded: {Phase: "Succeeded"},
	wording.ArgoSyncFailed:    {Phase: "Failed"},
}

// ReadNews reads an event's message, or the message of a log's line.
func ReadNews(text string) (News, bool) {
	m, isNews := wording.First(text, wording.ArgoStatusChanged, wording.ArgoSyncSucceeded, wording.ArgoSyncFailed,
		wording.ArgoPhaseChanged, wording.ArgoResultChanged, wording.ArgoSyncStarted)
	said, news := m.Captured, implied[m.Wording]
	if m.Wording == wording.ArgoResultChanged {
		return News{Result: &Result{Status: said["status"], Phase: said["phase"], Message: said["message"]}}, true
	}
	news.Sync, news.Health, news.Phase, news.Message = said["sync"], said["health"], cmp.Or(said["phase"], news.Phase), said["message"]
	return news, isNews
}

// Line is a line of the application controller's log.
type Line struct {
	record.Record
	// Application has no namespace if the line gives none.
	Application message.Object
}

// entryStart matches the start of JSON, or of logfmt as Argo CD wrote it up to 2.14.
var entryStart = lazy.Regexp(`\{\s*"|\b(?:time|level)=`)

// ReadLine reads a line that is about an Application. Anything may stand before it, such as the pod's name.
func ReadLine(text string) (Line, bool) {
	if !strings.Contains(text, "application=") && !strings.Contains(text, `"application"`) {
		return Line{}, false
	}
	start := entryStart.FindStringIndex(text)
	if start == nil {
		return Line{}, false
	}
	r := record.Parse(text[start[0]:])
	app := message.Object{Kind: kinds.Application.Name, Namespace: r.Field("app-namespace"), Name: r.Field("application")}
	if namespace, name, isQualified := strings.Cut(app.Name, "/"); isQualified {
		app.Namespace, app.Name = namespace, name
	}
	return Line{r, app}, app.Name != "" && r.Message != "" && r.Level != record.Unstated
}

// News returns what the line says has changed, if anything.
func (l Line) News() (News, bool) {
	news, isNews := ReadNews(l.Message)
	if news.Result != nil {
		news.Result.Object = message.Object{Kind: l.Field("kind"), Namespace: l.Field("namespace"), Name: l.Field("name")}
		news.Result.SyncPhase = l.Field("phase")
	}
	return news, isNews
}

// MayBeNews is a quick check that rules out most lines of a log before ReadLine decodes them.
func MayBeNews(line string) bool {
	// Two of these lack their first letter, whose case varies.
	phrases := []string{"resource result, ", "operation state. ", " status: ", "ync operation ", "nitiated "}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(line, phrase) })
}
