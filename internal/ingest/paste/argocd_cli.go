package paste

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file reads what argocd app get, sync and wait print of one Application.

var (
	appLabel = lazy.Regexp(`^(?:- )?(Name|Project|Server|Namespace|URL|Sources?|Repo|Target|Path|Ref|Helm Values|Name Prefix|SyncWindow|Assigned Windows|` +
		`Sync Policy|Sync Status|Health Status|Operation|Sync Revision|Phase|Start|Finished|Duration|Message):(?:\s+(.*))?$`)
	appHeader    = lazy.Regexp(`^((TIMESTAMP\s+)?GROUP\s+KIND\s+NAMESPACE\s+NAME\s+STATUS\s+HEALTH\b|CONDITION\s+MESSAGE\s+LAST TRANSITION$)`)
	appCondition = lazy.Regexp(`^(\w+(?:Error|Warning))\s+(.*?)(?:\s+(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [-+]\d{4} \S+))?$`)
	// appResource matches a row of the resource table by the form of each cell, since any cell may be empty and the
	// columns do not always line up.
	appResource = lazy.Regexp(`^(?:\d{4}-\d\d-\d\dT\S+\s+)?(?:([a-z][-a-z0-9.]*)\s+)?([A-Z]\w+)\s+(?:([a-z0-9][-a-z0-9]*)\s+)?([a-z0-9][-\w.:]*)` +
		`(?:\s+(Synced|OutOfSync|Unknown|Running|Succeeded|Failed|Error|Terminating)\b)?(?:\s+(?:` + healthCell + `|(Synced|SyncFailed|Pruned|PruneSkipped))\b)?` +
		`(?:\s+(PreSync|Sync|PostSync|SyncFail)\b)?(?:\s+(.*))?$`)
)

// appOutput is the labels and rows of one Application. A later row of an object replaces an earlier one.
type appOutput struct {
	labels     map[string]string
	conditions []map[string]any
	resources  [][]string
}

func (r *reader) startsAppOutput(text string) bool {
	if strings.HasPrefix(text, "Name:") {
		below := r.lines[r.at+1:]
		next := slices.IndexFunc(below, func(l Line) bool { return strings.TrimSpace(l.Text) != "" })
		return next >= 0 && strings.HasPrefix(strings.TrimSpace(below[next].Text), "Project:")
	}
	isLoneOperation := strings.HasPrefix(text, "Operation:") && strings.HasSuffix(text, " Sync")
	isLoneState := strings.HasPrefix(text, "Sync Status:") || strings.HasPrefix(text, "Sync Policy:  ")
	return isLoneOperation || isLoneState || submatchIfAny(appHeader, text, "HEALTH", "CONDITION") != nil
}

func (r *reader) readAppOutput(text string) (taken int) {
	if !r.startsAppOutput(text) {
		return 0
	}
	r.closeTable()
	out, header := appOutput{labels: map[string]string{}}, ""
	for i := r.at; i < len(r.lines); i++ {
		line := strings.TrimSpace(r.lines[i].Text)
		label := appLabel.FindStringSubmatch(line)
		isOfTheNext := out.labels["Name"] != "" && (strings.HasPrefix(line, "Name:") || strings.HasPrefix(line, "TIMESTAMP"))
		switch {
		case isOfTheNext, isFence(line), isTyped(line):
			i = len(r.lines)
			continue
		case line == "", elision.MatchString(line), strings.HasPrefix(line, "This is the state of the app after"):
			continue
		case label != nil:
			out.labels[label[1]], header = cmp.Or(out.labels[label[1]], label[2]), ""
		case appHeader.MatchString(line):
			header = line
		case !out.addRow(header, line) && !out.continueMessage(header, line, r.lines[i-1].Text):
			i = len(r.lines)
			continue
		}
		taken = i - r.at + 1
	}
	r.at += taken - 1 // the Application's origin is the last line of the output
	r.addAppOutput(out)
	r.at -= taken - 1
	return taken
}

func (out *appOutput) addRow(header, line string) bool {
	if strings.HasPrefix(header, "CONDITION") {
		m := appCondition.FindStringSubmatch(line)
		if m != nil {
			condition := map[string]any{"type": m[1], "message": m[2]}
			if at, ok := output.ParseTime(m[3]); ok {
				condition["lastTransitionTime"] = at.UTC().Format(time.RFC3339)
			}
			out.conditions = append(out.conditions, condition)
		}
		return m != nil
	}
	m := appResource.FindStringSubmatch(line)
	if header == "" || m == nil || m[5]+m[6]+m[7]+m[8] == "" {
		return false
	}
	isSame := func(known []string) bool { return slices.Equal(known[1:5], m[1:5]) && known[8] == m[8] }
	out.resources = append(slices.DeleteFunc(out.resources, isSame), m)
	return true
}

// continueMessage reports whether a line continues a multi-line message, which argocd prints unchanged inside its
// table. It appends the line if the message is a condition's.
func (out *appOutput) continueMessage(header, line, previous string) bool {
	if isLogged := record.Parse(line).Level != record.Unstated; isLogged || argoEnding.MatchString(line) {
		return false
	}
	if n := len(out.conditions); n > 0 && strings.HasPrefix(header, "CONDITION") && out.conditions[n-1]["lastTransitionTime"] == nil {
		rest := appCondition.FindStringSubmatch("NoError " + line)
		if out.conditions[n-1]["message"] = out.conditions[n-1]["message"].(string) + "\n" + rest[2]; rest[3] != "" {
			at, _ := output.ParseTime(rest[3])
			out.conditions[n-1]["lastTransitionTime"] = at.UTC().Format(time.RFC3339)
		}
		return true
	}
	// The message of a ClusterRole's row has its rules, one to an indented line.
	return header != "" && strings.TrimSpace(previous) != "" && strings.Contains(previous+line, "reconciliation required")
}

func (r *reader) addAppOutput(out appOutput) {
	ref := applicationNamed(out.labels["Name"])
	if ref.Name == "" {
		ref, _ = r.applicationMeant("")
	}
	a, labels := r.application(ref), out.labels
	delete(a.Fields, "status")
	r.subject = bundle.Ref{Kind: kinds.Application.Name, Namespace: a.Namespace, Name: a.Name}
	// Without a sync policy the Application would look manually synced, so its project is left unset too.
	if labels["Sync Policy"] == "" {
		labels["Project"] = ""
	}
	a.setSpec(labels["Project"], labels["Server"], labels["Namespace"], labels["Sync Policy"])
	a.set("spec.source.repoURL", labels["Repo"])
	for label, path := range map[string]string{"Sync Status": "sync.status", "Health Status": "health.status", "Phase": "operationState.phase"} {
		word, _, _ := strings.Cut(labels[label], " ")
		a.set("status."+path, word)
	}
	a.set("status.operationState.message", labels["Message"])
	for label, path := range map[string]string{"Start": "startedAt", "Finished": "finishedAt"} {
		if at, ok := output.ParseTime(labels[label]); ok {
			a.set("status.operationState."+path, at.UTC().Format(time.RFC3339))
		}
	}
	for _, condition := range out.conditions {
		a.add("status.conditions", condition)
	}
	for _, m := range out.resources {
		a.addResource(m)
	}
}

// addResource stores a row of the resource table in status.resources, in the result of the last sync, or in both. In
// the row of a hook, or of an object that the Application does not declare, STATUS is the phase and HEALTH is the
// result of the apply.
func (a application) addResource(cells []string) {
	object := func(fields map[string]any) map[string]any {
		fields["group"], fields["kind"], fields["namespace"], fields["name"] = cells[1], cells[2], cells[3], cells[4]
		return fields
	}
	status, health, applied, hook, said := cells[5], cells[6], cells[7], cells[8], cells[9]
	const results = "status.operationState.syncResult.resources"
	switch {
	case hook != "" || !slices.Contains([]string{"Synced", "OutOfSync", "Unknown"}, status):
		a.add(results, object(map[string]any{"hookPhase": status, "status": applied, "hookType": hook, "message": said}))
		return
	case status == "OutOfSync":
		a.add(results, object(map[string]any{"message": said}))
	}
	entry := map[string]any{"status": status, "health": map[string]any{"status": health, "message": said}}
	entry["requiresPruning"] = strings.Contains(said, "requires pruning")
	a.add("status.resources", object(entry))
}
