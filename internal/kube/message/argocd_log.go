package message

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
)

// ArgoNews is a change to an Application, as an event or a line of the application controller's log reports it.
// Fields that did not change are empty.
type ArgoNews struct {
	Sync, Health string
	// Started is set when a sync begins. Phase and Message are those of the operation.
	Started        bool
	Phase, Message string
	// Result is set if the change is about one object of the sync.
	Result *ArgoResult
}

// ArgoResult is how one object fared in a sync.
type ArgoResult struct {
	Object
	Status, Phase, Message string
	// SyncPhase is such as "PreSync".
	SyncPhase string
}

var (
	argoStatusChange = lazy.Regexp(`^Updated (sync|health) status: +(?:\w+ )?-> (\w+)`)
	argoSyncStart    = lazy.Regexp(`^(?:\S+ )?[Ii]nitiated (?:automated |partial )?sync `)
	argoSyncEnd      = lazy.Regexp(`(?s)^(?:Partial s|S)ync operation(?: to (?:\[[^\]]*\]|\S*))? +(?:succeeded|failed: (.*))$`)
	argoPhaseChange  = lazy.Regexp(`(?s)^Updating operation state\. phase: \w* -> (\w+), message: '.*?' -> '(.*)'$`)
	argoResultChange = lazy.Regexp(`(?s)^(?:Adding resource result, status: '(\w*)', phase: '(\w*)', message: '(.*)'|` +
		`Updating resource result, status: '\w*' -> '(\w*)', phase '\w*' -> '(\w*)', message '.*?' -> '(.*)')$`)
)

// ReadArgoNews reads an event's message, or the msg of a log's line.
func ReadArgoNews(text string) (ArgoNews, bool) {
	if m := argoStatusChange.FindStringSubmatch(text); m != nil {
		if m[1] == "sync" {
			return ArgoNews{Sync: m[2]}, true
		}
		return ArgoNews{Health: m[2]}, true
	}
	if m := argoSyncEnd.FindStringSubmatch(text); m != nil {
		if m[1] == "" {
			return ArgoNews{Phase: "Succeeded"}, true
		}
		return ArgoNews{Phase: "Failed", Message: m[1]}, true
	}
	if m := argoPhaseChange.FindStringSubmatch(text); m != nil {
		return ArgoNews{Phase: m[1], Message: m[2]}, true
	}
	if m := argoResultChange.FindStringSubmatch(text); m != nil {
		return ArgoNews{Result: &ArgoResult{Status: m[1] + m[4], Phase: m[2] + m[5], Message: m[3] + m[6]}}, true
	}
	started := argoSyncStart.MatchString(text)
	return ArgoNews{Started: started}, started
}

// ArgoLine is a line of the application controller's log.
type ArgoLine struct {
	Time time.Time
	// Application has no namespace if the line gives none.
	Application Object
	Text        string
	fields      map[string]string
}

var logfmtField = lazy.Regexp(`([\w-]+)=("(?:[^"\\]|\\.)*"|\S*)`)

var jsonStart = lazy.Regexp(`\{\s*"`)

// ReadArgoLine reads a line in logfmt, as up to 2.14, or in JSON. Anything may stand before it.
func ReadArgoLine(text string) (ArgoLine, bool) {
	if !strings.Contains(text, "application=") && !strings.Contains(text, `"application"`) {
		return ArgoLine{}, false
	}
	fields := map[string]string{}
	if at := jsonStart.FindStringIndex(text); at != nil && !strings.Contains(text[:at[0]], "msg=") {
		_ = json.Unmarshal([]byte(text[at[0]:]), &fields) // a field of another type leaves the rest filled in
	} else {
		for _, m := range logfmtField.FindAllStringSubmatch(text, -1) {
			unquoted, _ := strconv.Unquote(m[2])
			fields[m[1]] = cmp.Or(unquoted, strings.Trim(m[2], `"`))
		}
	}
	line := ArgoLine{Application: objectAt("Application", fields["application"]), Text: fields["msg"], fields: fields}
	line.Application.Namespace = cmp.Or(line.Application.Namespace, fields["app-namespace"])
	line.Time, _ = time.Parse(time.RFC3339, fields["time"])
	return line, line.Application.Name != "" && line.Text != "" && fields["level"] != ""
}

// News returns what the line says has changed, if anything.
func (l ArgoLine) News() (ArgoNews, bool) {
	news, ok := ReadArgoNews(l.Text)
	if news.Result != nil {
		news.Result.Object, news.Result.SyncPhase = Object{l.fields["kind"], l.fields["namespace"], l.fields["name"]}, l.fields["phase"]
	}
	return news, ok
}

// MayBeArgoNews is a quick check that rules out most lines of a log before ReadArgoLine decodes them.
func MayBeArgoNews(line string) bool {
	// Two of these lack their first letter, whose case varies.
	phrases := []string{"resource result, ", "operation state. ", " status: ", "ync operation ", "nitiated "}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(line, phrase) })
}
