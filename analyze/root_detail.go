package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/message"
)

// describeRoots returns the roots, those that block most first.
func (q *inquiry) describeRoots(resources Resources) []Root {
	blocks := map[*unit]int{}
	for _, u := range q.units {
		for _, root := range u.blockedBy {
			blocks[root]++
		}
	}
	units := filter(q.units, func(u *unit) bool { return u.isRoot })
	slices.SortStableFunc(units, func(a, b *unit) int { return blocks[b] - blocks[a] })
	var roots []Root
	shares := map[string]int{}
	for _, u := range units {
		root := q.describeRoot(u, resources)
		if u.ref.Kind == "Pod" && root.Shared == "" {
			root.Shared = "workload " + withoutGeneratedSuffix(u.ref)
		}
		roots = append(roots, root)
		shares[root.Shared]++
	}
	for i := range roots {
		if shares[roots[i].Shared] == 1 {
			roots[i].Shared = ""
		}
	}
	return roots
}

func (d *diagnosis) nextStep() string { return cmp.Or(d.next, d.rule.Next) }

func (q *inquiry) describeRoot(u *unit, resources Resources) Root {
	d, s := u.diagnosis, u.scene
	root := Root{
		Ref: u.ref, Cause: d.rule.Code, Signature: signature(u), Text: d.text, Culprit: d.culprit,
		Evidence: slices.Clone(d.evidence), Unsettled: d.unsettled, Next: d.nextStep(), Shared: d.shared, Blocks: u.branches(),
		Final: d.rule.Final && !d.mendable && !u.respecified(), WaitingFor: d.waitingFor,
	}
	if root.Command = q.imageCommand(d); root.Command != "" {
		root.Next += "; " + root.Command
	}
	if u.condition("Ready").Status == "True" && !u.stale && !u.suspended || u.state == stateReady {
		root.Text += " The release itself reports success: " + u.waiter() + " did not wait for this, or it broke afterwards."
	}
	if remediated := u.condition("Remediated"); remediated.Status == "True" {
		root.Evidence = append(root.Evidence, q.citeCondition(u, remediated))
	} else if last := u.lastRevision(); u.rolledBack() && !u.settled() {
		root.Evidence = append(root.Evidence, q.cite(last.Origin, u.ref, last.Started, last.Description))
	}
	if d.culprit.Guessed {
		root.Evidence = append(root.Evidence, q.infer(d.culprit.Ref, "a guess: only its name or namespace ties it to "+u.ref.Name))
	}
	for _, e := range u.awaitedBy {
		if e.inferred && e.unready() && u.isRelease() {
			root.Evidence = append(root.Evidence, q.infer(e.from.ref, e.from.ref.Name+" is blocked because "+e.why))
		}
	}
	if first := u.firstFailure(); first != nil {
		root.FirstFailure, root.Retries = q.describeFailures(u, first)
		// Reports show the time of day alone.
		if at := root.FirstFailure.Time.UTC(); !at.IsZero() && q.now.Sub(at) > 12*time.Hour {
			root.Text += " It has been failing since " + at.Format(time.DateOnly) + "."
		}
	}
	if u.deleting {
		return root // no pull or shortage holds up an uninstall
	}
	if s.waiting && s.pullsMeasurable() {
		busy, _ := s.pullTime()
		root.Pull = &PullShare{Seconds: busy.Seconds(), WindowSeconds: s.window.length().Seconds()}
		if d.rule.Family != "Image" && !s.isHalf(busy) && s.failure != nil && d.rule.rank >= rankKilled {
			root.RuledOut = append(root.RuledOut, "image pull: "+s.pullShare())
		}
	}
	if s.waiting && resources.Status == resourcesRuledOut && d.rule.Family != "Capacity" && d.rule.rank >= rankStart && len(s.pods) > 0 {
		root.RuledOut = append(root.RuledOut, "resources: "+resources.Text)
	}
	return root
}

func (q *inquiry) describeFailures(u *unit, first *failure) (*FirstFailure, []Retry) {
	described := &FirstFailure{
		Reason: q.redactor.Text(first.reason), Cause: u.diagnosis.rule.Code, Time: stamp(first.first),
		Message: q.quote(message.Head(first.message)), Text: q.failureText(first),
		Source: q.cite(first.origin, u.ref, first.first, "").Source, Lost: u.lostFirst(first),
	}
	attempts := u.attempts()
	if total(attempts) > 1 || u.scene.failure == nil || u.diagnosis.rule.rank < rankGraph+40 {
		then := q.newScene(u, first, first.first, false).judge()
		// With less to go on for the first attempt, finding nothing there is no sign of a different cause.
		if then.deep() || !u.scene.waiting || u.scene.failure == nil || u.diagnosis.rule.rank < rankStart {
			described.Cause = then.rule.Code
		}
	}
	if described.Lost {
		described.Cause = "unknown"
		if attempts["InstallFailed"] > 0 {
			attempts["InstallFailed"]--
		} else if u.helmRelease != nil {
			attempts[first.reason]--
		}
	} else {
		attempts[first.reason]--
	}
	var retries []Retry
	for _, reason := range slices.Sorted(maps.Keys(attempts)) {
		if prerequisite := (&failure{reason: reason}).isPrerequisite(); attempts[reason] > 0 && !prerequisite {
			retries = append(retries, Retry{Reason: q.redactor.Text(reason), Count: attempts[reason]})
		}
	}
	return described, retries
}

// respecified reports whether the spec has changed since Flux last reported on it, which may be the fix.
func (u *unit) respecified() bool {
	observed := u.condition("Ready").ObservedGeneration
	return u.helmRelease != nil && observed != 0 && observed != u.helmRelease.Generation
}

// signature is made of the root and its cause alone, so nothing that varies between runs or input forms is in it.
func signature(u *unit) string {
	ref := u.ref
	if ref.Kind == "Pod" || ref.Kind == "ReplicaSet" || ref.Kind == "Job" {
		ref.Name = withoutGeneratedSuffix(ref)
	}
	if ref.Kind == "Node" {
		ref.Name = "node" // few clusters keep their nodes' names from run to run
	}
	ref.Namespace = generatedTail.ReplaceAllString(ref.Namespace, "$1$2-*")
	return strings.Join([]string{"v1", ref.String(), string(u.diagnosis.rule.Code)}, ":")
}

// withoutGeneratedSuffix returns the name of the workload that an object's name was generated from.
func withoutGeneratedSuffix(ref Ref) string {
	name := ref.Name
	for _, kind := range []string{"Pod", "ReplicaSet", "Job"} {
		for _, generated := range generatedNames {
			applies := generated.child == kind && (ref.Kind == kind || ref.Kind == "Pod" && name != ref.Name)
			if m := generated.shape.FindStringSubmatch(name); applies && m != nil {
				name = m[1]
				break
			}
		}
	}
	return name
}
