package paste

import (
	"regexp"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// waitResult is a line which says that an object became ready, or did not in time.
type waitResult struct {
	// about has no name if the text does not say what timed out.
	about bundle.Ref
	met   bool
	// sure is set if the text shows the command, and so what it waited for.
	sure bool
	line int
	// reads counts those recorded before it.
	reads int
}

var (
	conditionMet  = regexp.MustCompile(`^([\w.-]+)/(\S+) condition met$`)
	rolledOut     = regexp.MustCompile(`^(deployment|daemon set) "(\S+)" successfully rolled out$`)
	targetIsDone  = regexp.MustCompile(`^(statefulset rolling update complete|partitioned roll out complete|✔ (applied|fetched) revision )`)
	namedTimeout  = regexp.MustCompile(`^error: timed out waiting for the condition on ([\w.-]+)/(\S+)$`)
	targetTimeout = regexp.MustCompile(`^error: (timed out waiting for the condition|deployment "\S+" exceeded its progress deadline)$`)
	readinessGoal = regexp.MustCompile(`(?i)^(|condition=(ready|containersready|available|complete)(=true)?|jsonpath=.*phase.*=['"]?(bound|succeeded))$`)
)

func (r *reader) readWaitResult(text string) int {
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
		}
		r.addWaitResult(waitResult{about: about})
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

// addNamedResult completes a result from the command that printed it, unless that waited for something other than readiness.
func (r *reader) addNamedResult(kind, name string, met bool) {
	result := waitResult{about: bundle.Ref{Kind: kind, Name: name}, met: met}
	if r.command.waits && (r.command.target.Kind == kind || r.command.target.Kind == "") {
		if !readinessGoal.MatchString(r.command.goal) {
			return
		}
		result.about.Namespace, result.sure = r.command.target.Namespace, true
	}
	r.addWaitResult(result)
}

func (r *reader) addWaitResult(result waitResult) {
	r.closeTable()
	result.line, result.reads = r.at, len(r.found.Reads)
	r.found.waits = append(r.found.waits, result)
}
