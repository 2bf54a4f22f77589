package paste

import (
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

var (
	conditionMet  = lazy.Regexp(`^([\w.-]+)/(\S+) condition met$`)
	rolledOut     = lazy.Regexp(`^(deployment|daemon set) "(\S+)" successfully rolled out$`)
	targetIsDone  = lazy.Regexp(`^(statefulset rolling update complete|partitioned roll out complete|✔ (applied|fetched) revision )`)
	namedTimeout  = lazy.Regexp(`^error: timed out waiting for the condition on ([\w.-]+)/(\S+)$`)
	targetTimeout = lazy.Regexp(`^error: (timed out waiting for the condition|deployment "\S+" exceeded its progress deadline)$`)
	readinessGoal = lazy.Regexp(`(?i)^(|condition=(ready|containersready|available|complete)(=true)?|jsonpath=.*phase.*=['"]?(bound|succeeded))$`)
)

func (r *reader) readWaitResult(text string) int {
	if strings.HasSuffix(text, "progress deadline") {
		r.addToOutput(r.lines[r.at])
	}
	if m := submatchIfAny(conditionMet, text, " condition met"); m != nil {
		r.addNamedResult(kindOf(m[1]), m[2], true)
	} else if m := rolledOut.FindStringSubmatch(text); m != nil {
		r.addNamedResult(kindOf(strings.ReplaceAll(m[1], " ", "")), m[2], true)
	} else if m := namedTimeout.FindStringSubmatch(text); m != nil {
		r.addNamedResult(kindOf(m[1]), m[2], false)
	} else if r.command.waits && (targetIsDone.MatchString(text) || targetTimeout.MatchString(text)) {
		r.addNamedResult(r.command.target.Kind, r.command.target.Name, targetIsDone.MatchString(text))
	} else if isFluxDeadline(text) {
		var about bundle.Ref
		if r.command.waits {
			about = r.command.target
		} else {
			r.addToOutput(r.lines[r.at]) // other tools mark their errors in the same way
		}
		r.addWaitResult(bundle.WaitResult{Target: about})
	} else {
		return 0
	}
	return 1
}

// isFluxDeadline matches the flux CLI giving up, as opposed to its quoting a timeout from an object's status.
func isFluxDeadline(text string) bool {
	m := fluxCLIError.FindStringSubmatch(text)
	return m != nil && message.IsTimeout(m[2])
}

// addNamedResult records the result of a wait, with the namespace of the command that printed it.
// It ignores a wait for anything other than readiness, such as --for=delete.
func (r *reader) addNamedResult(kind, name string, met bool) {
	result := bundle.WaitResult{Target: bundle.Ref{Kind: kind, Name: name}, Met: met}
	if r.command.waits && (r.command.target.Kind == kind || r.command.target.Kind == "") {
		if !readinessGoal.MatchString(r.command.goal) {
			return
		}
		result.Target.Namespace, result.Command = r.command.target.Namespace, r.command.number
	}
	r.addWaitResult(result)
}

func (r *reader) addWaitResult(result bundle.WaitResult) {
	r.closeTable()
	result.Origin = r.origin()
	r.found.WaitResults = append(r.found.WaitResults, result)
}
