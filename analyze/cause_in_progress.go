package analyze

import (
	"cmp"
	"fmt"
	"strings"
)

var inProgress = register(rule{
	CauseInfo: CauseInfo{
		Code: "in-progress", Family: "No deeper cause",
		Meaning: "Nothing has failed: the release was still installing, queued or catching up.",
		Next:    "let the test wait at least as long as the release's timeout",
	},
	rank: rankNoCause + 10,
	find: func(s *scene) *diagnosis {
		u := s.unit
		if s.failure != nil || u.state == stateUnseen || u.state == stateFailed {
			return nil
		}
		action, since, running := u.running()
		d := s.whatHoldsUp()
		holdUp := d.text
		ready := u.condition("Ready")
		switch elapsed := (interval{since, s.now}).length(); {
		case u.deleting:
			d.text, d.next, holdUp = "It is being deleted, and had not gone yet", findFinalizers, ""
		case running && elapsed > 0 && elapsed < u.timeout && s.testFailed():
			d.text = fmt.Sprintf("The test gave up %s into the %s %s timeout, so %s had recorded no failure yet", span(elapsed), span(u.timeout), action, u.waiter())
		case running && elapsed > 0 && u.timeout > 0:
			d.text = fmt.Sprintf("Its %s was still running, %s into the %s timeout", action, span(elapsed), span(u.timeout))
		case running:
			d.text = "Its " + action + " was still running"
		case !u.isFlux():
			d.text, d.next = "It is still starting", "wait longer"
		case u.state == stateWaiting && strings.Contains(ready.Message, "readyExpr"):
			d.text, d.next, holdUp = "Its dependencies are Ready, but a readyExpr in its dependsOn was false when Flux last checked", "check that expression against the dependency", ""
		case u.state == stateWaiting:
			d.text, d.next, holdUp = "Its dependencies are Ready, and Flux had not acted on that yet; it checks every 30s by default", "let the test wait longer", ""
		case ready.Status == "True":
			d.text, d.next = "Its spec has changed, and Ready still describes the old one", "wait for status.observedGeneration as well as Ready"
		case ready.Status == "":
			d.text, d.next = "Flux had not picked it up yet: it has no status", "check that the controller runs, watches this namespace and has a free worker"
		default:
			d.text = "Flux was still reconciling it"
		}
		if d.waitingFor = cmp.Or(holdUp, action, "not started yet"); holdUp != "" {
			d.text += ": " + holdUp
		}
		if d.text += "."; ready.Message != "" {
			d.evidence = append(d.evidence, s.citeCondition(u, ready))
		} else if revision := u.lastRevision(); revision != nil {
			d.evidence = append(d.evidence, s.cite(revision.Origin, u.ref, revision.Started, revision.Status+": "+revision.Description))
		} else if len(d.evidence) == 0 {
			d.evidence = append(d.evidence, s.cite(u.origin, u.ref, s.now, "no Ready condition"))
		}
		if running {
			d.next, d.unsettled = "", s.missingWitnesses()
		}
		if running && u.origin.Partial && len(u.conditions) == 1 && len(u.events) == 0 {
			d.next, d.unsettled = describeCommand(u.ref), "a row does not show whether this attempt retries a failure; the release's events would"
		}
		return d
	},
})
