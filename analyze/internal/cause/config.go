package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the rule for a missing Secret, ConfigMap or ServiceAccount, or a missing key in one.

var configMissing = &Rule{
	Cause: Cause{
		Code: "config-missing", Family: "Workload", Stage: Starting,
		Meaning: "A Secret, ConfigMap or ServiceAccount that a pod or the deployer needs is absent, or lacks a key.",
		Next:    "create it before the release, or add a dependsOn on whatever does",
	},
	find: func(a *Attempt) *Finding {
		for _, c := range a.containers {
			if f := a.findMissingEnv(c); f != nil {
				return f
			}
		}
		for _, p := range a.Pods {
			if e := a.podObstacle(p, mountLacksConfig); e != nil {
				return a.explainMissingConfig(e.Message, a.blamePod(p), "the pod", a.ix.CiteEvent(e))
			}
		}
		if f := a.findUnmadeSecret(); f != nil {
			return f
		}
		r, m := a.refusedBy(wording.DeployerLacksConfig, wording.ConfigAbsent)
		if m.Wording == nil {
			return a.findUndecrypted()
		}
		if !r.ofPods && a.Failure.BeforeAttempt() || wording.RecordDeleted.In(r.text) {
			return nil
		}
		who := a.Unit.Tool.Name
		if r.ofPods || a.Unit.Controller() == nil {
			who = r.about.Kind + " " + r.about.Name
		}
		return a.explainMissingConfig(r.text, Culprit{Key: r.about}, who, r.cite())
	},
}

func mountLacksConfig(e *cluster.Event) bool {
	return e.Reason == "FailedMount" && (wording.ConfigAbsent.In(e.Message) || wording.MountedKeyAbsent.In(e.Message))
}

// findUndecrypted explains a deployer that could not decrypt a file, or returns nil.
func (a *Attempt) findUndecrypted() *Finding {
	if r, m := a.refusedBy(wording.NotDecrypted); m.Wording != nil {
		return r.explained(m)
	}
	if r, m := a.refusedBy(wording.Undecryptable); m.Wording != nil {
		return r.finding(a.Unit.Tool.Name+" cannot decrypt a file with the keys that it has.", "check that the decryption key is one that the file was encrypted for")
	}
	return nil
}

// findUnmadeSecret finds a missing Secret when there are no events. It looks for a pod that has not started and mounts
// a Secret whose creator, such as a Certificate, reports a failure.
func (a *Attempt) findUnmadeSecret() *Finding {
	for _, p := range a.Pods {
		isHeld := p.NodeName() != "" && len(p.Events) == 0 && !slices.ContainsFunc(p.Containers, (*cluster.Container).HasRun)
		if !isHeld || !a.standsSince(p.Born()) {
			continue
		}
		for _, volume := range p.Spec.Volumes {
			if volume.Secret == nil || volume.Secret.Optional != nil && *volume.Secret.Optional {
				continue
			}
			secret := cluster.KeyOf(kinds.Secret, p.Namespace, volume.Secret.SecretName)
			if a.ix.Maker(secret).IsTroubled() {
				inferred := a.ix.Infer(p.Key, "the pod has not started, and mounts "+secret.Title())
				return &Finding{Culprit: a.blamePod(p), Evidence: cited(inferred), Lacks: wantObject{secret}}
			}
		}
	}
	return nil
}

// findMissingEnv explains a container whose env refers to something that is missing, or returns nil.
func (a *Attempt) findMissingEnv(c *cluster.Container) *Finding {
	waiting := c.Waiting()
	isHeld := waiting.Reason == "CreateContainerConfigError" && a.isBlockedByConfig(c)
	if isHeld && waiting.Message != "" {
		return a.explainMissingConfig(waiting.Message, a.blameContainer(c), c.Title(), a.ix.CiteNow(c.Pod.Object, waiting.Message))
	}
	if e := a.configError(c); e != nil {
		return a.explainMissingConfig(e.Message, a.blameContainer(c), c.Title(), a.ix.CiteEvent(e))
	}
	if isHeld {
		return a.explainMissingConfig("", a.blameContainer(c), c.Title(), a.ix.CiteNow(c.Pod.Object, waiting.Reason))
	}
	return nil
}

// isBlockedByConfig reports whether a container has waited for its configuration for too long. An operator may be about to
// create the Secret, so a short wait is allowed if the evidence has times.
func (a *Attempt) isBlockedByConfig(c *cluster.Container) bool {
	unmeasurable := !a.ix.Dated() && a.Unit.State.Settled()
	missing, isNamed := message.MissingConfig(c.Waiting().Message)
	missing.Namespace = c.Pod.Namespace
	cannotCome := isNamed && a.comesAfterHook(a.ix.Resolve(bundle.Ref(missing)), c.Pod.Key)
	waitedLongEnough := a.persists(c.Pod.Born()) || unmeasurable || cannotCome
	return a.isLatest && waitedLongEnough
}

// configError returns the event about a missing Secret or ConfigMap that delayed a container, even if the object has
// been created since.
func (a *Attempt) configError(c *cluster.Container) *cluster.Event {
	events := list.Where(cluster.WithReason(c.Events, "Failed"), func(e *cluster.Event) bool {
		_, missing := message.MissingConfig(e.Message)
		return missing
	})
	if len(events) == 0 {
		return nil
	}
	obstacle := when.Interval{Start: events[0].Began(), End: c.FirstStart()}
	if c.HasRun() {
		obstacle.End = when.FirstKnown(obstacle.End, cluster.Newest(events).Last)
	}
	if !a.heldUpBy(obstacle) {
		return nil
	}
	return cluster.Newest(events)
}

// explainMissingConfig builds the finding from text, an error that may name the missing object. who is the one that
// needs the object, such as "the pod".
func (a *Attempt) explainMissingConfig(text string, culprit Culprit, who string, citation cluster.Citation) *Finding {
	f := &Finding{Culprit: culprit, Evidence: cited(citation)}
	missing, ok := message.MissingConfig(text)
	if !ok {
		f.Text, f.Next = "The configuration that "+who+" needs is missing or unusable.", a.inspect(culprit.Key)
		return f
	}
	missing.Namespace = cmp.Or(missing.Namespace, culprit.Namespace)
	key := a.ix.Resolve(bundle.Ref(missing))
	f.Lacks = wantObject{key}
	if wording.KeyAbsent.In(text) {
		f.Text, f.Next = words.Capitalized(who)+" needs a key that "+key.Title()+" does not have.", "add the key, or correct the reference to it"
		return f
	}
	f.Text = words.Capitalized(who) + " needs " + key.Title() + ", which does not exist."
	f.Next = "create " + key.Name + " first, or correct the reference to it"
	if a.Unit.IsRelease() {
		f.Next = "create " + key.Name + " before " + a.itself() + ", or " + cmp.Or(a.Unit.Tool.OrderAfter, "add a dependsOn on") + " whatever creates it"
	}
	if a.comesAfterHook(key, culprit.Key) {
		f.Next = strings.Replace(a.itself(), "release", "chart", 1) + " has " + key.Name + " itself, but its hooks run first; make it a hook too"
	}
	return f
}

// comesAfterHook reports whether the unit deploys an object itself, but only once a hook has finished.
func (a *Attempt) comesAfterHook(object, hook cluster.Key) bool {
	runsFirst := strings.HasPrefix(strings.ToLower(cmp.Or(a.failedHook(), a.hookPhasesOf(hook))), "pre")
	return runsFirst && a.units.OwnerOf(a.ix.Object(object)) == a.Unit
}

// inspect suggests a command that shows an object. For the unit itself, that is the deployer's own command.
func (a *Attempt) inspect(key cluster.Key) string {
	if key == a.Unit.Key {
		return a.Unit.Inspect()
	}
	return key.Describe()
}
