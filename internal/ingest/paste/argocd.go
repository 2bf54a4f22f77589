package paste

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/argolog"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file reads Argo CD's table rows, errors and log lines, and stores each in the matching field of an Application.

const (
	syncCell   = `(Synced|OutOfSync|Unknown)`
	healthCell = `(Healthy|Progressing|Degraded|Suspended|Missing|Unknown)`
)

var (
	applicationRow = lazy.Regexp(`^((?:\S+\s+){1,2}?)` + syncCell + `\s+` + healthCell + `(?:\s|$)`)
	// halfRow matches an Application's row whose sync or health cell is empty. Almost any short line matches too, so it
	// is used only under the table's header.
	halfRow    = lazy.Regexp(`^((?:[a-z0-9]\S*\s*){1,2}?)(?:\s(Synced|OutOfSync)|\s` + healthCell + `)?$`)
	appListRow = lazy.Regexp(`^(\S+)\s+(\S+)\s+(?:(\S+)\s+)?(\S+)\s+` + syncCell + `\s+` + healthCell + `\s+(Manual|Auto|Auto-Prune|<none>)\s+(\S+)`)

	argoCommand = lazy.Regexp(`\bargocd app (?:get|sync|wait|create)\s+(?:--?\S+\s+)*([a-z0-9][-a-z0-9./]*)`)
	argoEnding  = lazy.Regexp(`timed out \(\d+s\) waiting for app \\?"([^"\\]+)|application '(\S+)' health state has transitioned from \w+ to (\w+)|` +
		`Operation has completed with phase: (\w+)`)
	argoError = lazy.Regexp(`\b(?:(ComparisonError|InvalidSpecError|SyncError|DeletionError):?\s+[^\s\d].*|(Failed to load (?:target|live) state: .*|` +
		"failed to generate manifest for source .*|rpc error: code = \\w+ desc = (?:Manifest generation error|`(?:helm|kustomize) ).*)|" +
		`(one or more (?:objects failed to apply|synchronization tasks (?:are not valid|completed unsuccessfully)).*|The Kubernetes API could not find .*)|` +
		`(waiting for (?:healthy state of|completion of hook) \S*/\w+/.*))`)
	invalidApplication = lazy.Regexp(`application spec for (\S+) is invalid`)
)

// application is an Argo CD Application whose fields are filled in as the text is read.
type application struct{ *bundle.Resource }

func (r *reader) application(ref bundle.Ref) application {
	ref.Kind = kinds.Application.Name
	return application{r.found.resource(kinds.Application.Group+"/"+kinds.Application.Versions[0], ref, r.origin())}.withFields()
}

func (a application) withFields() application {
	if a.Fields == nil {
		a.Fields = bundle.Fields{}
	}
	return a
}

// applicationNamed takes a name as argocd prints it, with or without a namespace.
func applicationNamed(name string) bundle.Ref {
	if namespace, name, qualified := strings.Cut(name, "/"); qualified {
		return bundle.Ref{Kind: kinds.Application.Name, Namespace: namespace, Name: name}
	}
	return bundle.Ref{Kind: kinds.Application.Name, Name: name}
}

func (a application) get(path string) string {
	value, _, _ := unstructured.NestedString(a.Fields, strings.Split(path, ".")...)
	return value
}

// set sets a field, unless the value is an empty string. SetNestedField fails only on a path through a value that is
// not a map, and no caller passes such a path.
func (a application) set(path string, value any) {
	if value != "" {
		_ = unstructured.SetNestedField(a.Fields, value, strings.Split(path, ".")...)
	}
}

func (a application) add(path string, item map[string]any) {
	items, _, _ := unstructured.NestedFieldNoCopy(a.Fields, strings.Split(path, ".")...)
	known, _ := items.([]any)
	a.set(path, append(known, item))
}

// setState sets the sync and health status. If they show that the Application has changed or recovered, it first drops
// the rest of the status, which is out of date.
func (a application) setState(sync, health string) {
	knownSync, knownHealth := a.get("status.sync.status"), a.get("status.health.status")
	hasChanged := knownSync+knownHealth != "" && (knownSync != sync || knownHealth != health)
	hasRecovered := knownSync+knownHealth == "" && sync == "Synced" && health == "Healthy"
	if hasChanged || hasRecovered {
		delete(a.Fields, "status")
		delete(a.Fields, "operation")
		a.Origin.Partial = true
	}
	a.set("status.sync.status", sync)
	a.set("status.health.status", health)
}

func (r *reader) readApplicationRow(text string) int {
	if m := submatchIfAny(appListRow, text, "Manual", "Auto", "<none>"); m != nil {
		a := r.addApplicationRow(applicationNamed(m[1]), m[5], m[6])
		a.setSpec(m[4], m[2], m[3], m[7])
		for _, kind := range strings.FieldsFunc(m[8], func(c rune) bool { return c == ',' }) {
			if kind, _, _ = strings.Cut(kind, "("); kind != "<none>" {
				a.add("status.conditions", map[string]any{"type": kind})
			}
		}
		return 1
	}
	m := submatchIfAny(applicationRow, text, "Synced", "OutOfSync", "Unknown")
	if isHeaded := r.table != nil && slices.Contains(r.table.Headings(), "SYNC") && r.at == r.table.end; m == nil && isHeaded {
		m = halfRow.FindStringSubmatch(text)
		if m != nil && len(strings.Fields(m[1])) != slices.Index(r.table.Headings(), "SYNC") {
			return 0
		}
	}
	if m == nil {
		return 0
	}
	ref, ok := tables.RefIn(r.command.output(), kinds.Application.Name, strings.Fields(m[1]))
	if !ok || ref.Kind != kinds.Application.Name {
		return 0
	}
	r.addApplicationRow(ref, m[2], m[3])
	return 1
}

func (r *reader) addApplicationRow(ref bundle.Ref, sync, health string) application {
	if r.table == nil {
		r.openTable("")
	}
	r.table.List(ref)
	r.table.end = r.at + 1
	a := r.application(ref)
	a.setState(sync, health)
	return a
}

// setSpec takes the cells that argocd prints.
func (a application) setSpec(project, cluster, namespace, policy string) {
	a.set("spec.project", project)
	a.set("spec.destination.namespace", namespace)
	if strings.Contains(cluster, "://") {
		a.set("spec.destination.server", cluster)
	} else {
		a.set("spec.destination.name", cluster)
	}
	if strings.HasPrefix(policy, "Auto") {
		a.set("spec.syncPolicy.automated.prune", strings.Contains(policy, "Prune"))
	}
}

// readArgoLog keeps the lines of the application controller's log as a log, wherever in the text they stand.
func (r *reader) readArgoLog(text string) int {
	line, ok := argolog.ReadLine(text)
	if !ok {
		return 0
	}
	ref := bundle.Ref(line.Application)
	if _, isNews := line.News(); isNews || r.found.resources.knows(ref) {
		r.application(ref)
	} else if ref.Namespace != "" {
		r.argoNamespaces[ref.Name] = ref.Namespace
	}
	if namespace := r.argoNamespaces[ref.Name]; namespace != "" && r.found.resources.knows(ref) {
		r.application(bundle.Ref{Namespace: namespace, Name: ref.Name})
	}
	r.found.Logs = append(r.found.Logs, &bundle.Log{Container: tools.ApplicationController.Name, Text: text, Origin: r.origin()})
	// A failure is also kept as unread text. An earlier row may show the Application as healthy, and nothing says which
	// of the two is newer.
	if message.MentionsFailure(line.Message) {
		r.leaveUnread(r.lines[r.at : r.at+1])
	}
	return 1
}

// readArgoMessage reads the error with which an argocd command ends, and the errors that people copy from Argo CD's UI.
func (r *reader) readArgoMessage(text string) int {
	if m := submatchIfAny(argoCommand, text, "argocd app "); m != nil {
		r.closeTable()
		r.command, r.subject = command{target: applicationNamed(m[1]), number: r.command.number + 1}, bundle.Ref{}
	}
	if m := submatchIfAny(argoEnding, text, "waiting for app", "has transitioned", "with phase"); m != nil {
		r.addArgoEnding(m[1]+m[2], m[3], m[4])
		return 1
	}
	if submatchIfAny(argoError, text, "Error", "ailed to ", "rpc error", "one or more", "could not find", "waiting for") == nil {
		return 0
	}
	whole, taken := r.paragraph()
	m := argoError.FindStringSubmatch(strings.TrimRight(whole, "*"))
	if m == nil {
		return 0
	}
	ref, isNamed := r.applicationMeant(whole)
	a := r.application(ref)
	if !isNamed {
		r.addAsOne(whole, taken) // so that the error is still quoted if analysis finds no Application for it
	}
	switch {
	case isNamed && a.get("status.operationState.message") != "":
		return 0 // the text has shown the whole status
	case m[3] != "":
		a.set("status.operationState.phase", "Failed")
		a.set("status.operationState.message", m[3])
	case m[4] != "":
		a.set("status.operationState.phase", "Running")
		a.set("status.operationState.message", m[4])
	default:
		a.add("status.conditions", map[string]any{"type": cmp.Or(m[1], "ComparisonError"), "message": strings.TrimLeft(strings.TrimPrefix(m[0], m[1]), ": \t")})
	}
	return taken
}

func (r *reader) addArgoEnding(name, health, phase string) {
	ref := applicationNamed(name)
	if name == "" {
		ref, _ = r.applicationMeant("")
	}
	a := r.application(ref)
	a.set("status.health.status", health)
	a.set("status.operationState.phase", phase)
	if health+phase == "" {
		r.addWaitResult(bundle.WaitResult{Target: ref})
	}
}

// applicationMeant returns the Application that an error names, or that the command or description above it does. Otherwise it is unnamed.
func (r *reader) applicationMeant(text string) (_ bundle.Ref, isNamed bool) {
	if m := invalidApplication.FindStringSubmatch(text); m != nil {
		return applicationNamed(m[1]), true
	}
	for _, ref := range []bundle.Ref{r.command.target, r.subject} {
		if ref.Kind == kinds.Application.Name && ref.Name != "" {
			return ref, true
		}
	}
	return applicationNamed(bundle.Unnamed), false
}

var applicationField = lazy.Regexp(`"(?:operationState|comparedTo)"\s*:|"type"\s*:\s*"(?:Comparison|InvalidSpec|Sync)Error"`)

// isApplicationStatus reports whether a status that was pasted without its object is an Application's.
func isApplicationStatus(status []byte) bool { return applicationField.Match(status) }
