package compare

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// compareExistence finds the objects that were added or removed, compared with every green run.
func (c *comparison) compareExistence() {
	for _, ours := range c.failure.deployed {
		anyHas := slices.ContainsFunc(c.passes, func(pass *side) bool { return pass.has(ours) })
		if ours.isPermanent() && !anyHas && slices.ContainsFunc(c.passes, func(pass *side) bool { return pass.lacks(ours) }) {
			c.Changed = append(c.Changed, c.change(ours, codeAdded, "No green run has it.", []string{"it exists"}))
		}
	}
	reported := map[identity]bool{}
	for _, pass := range c.passes {
		for _, theirs := range pass.deployed {
			id := identityOf(theirs.Key)
			if reported[id] || !theirs.isPermanent() || !c.failure.lacks(theirs) {
				continue
			}
			reported[id] = true
			if !slices.ContainsFunc(c.passes, func(other *side) bool { return other.lacks(theirs) }) {
				having := c.countPasses(func(other *side) bool { return other.has(theirs) })
				text := "This run does not have it, unlike " + greenRuns(having, len(c.passes)) + "."
				c.Changed = append(c.Changed, c.inferred(theirs.Key, codeRemoved, text, "it is not among this run's "+theirs.Read()))
			}
		}
	}
}

// findUnread finds the objects that one side has, and that the other side would not have collected if it had them.
// Releases and ConfigMaps are reported elsewhere.
func (c *comparison) findUnread(missed uncompared) {
	seen := map[identity]bool{}
	find := func(run *side, others []*side, sentence string) {
		for _, item := range run.deployed {
			if item.release != nil || item.Is(kinds.ConfigMap) || !item.isPermanent() || seen[identityOf(item.Key)] {
				continue
			}
			if !slices.ContainsFunc(others, func(other *side) bool { return other.has(item) || other.wouldList(item) }) {
				seen[identityOf(item.Key)], missed[sentence] = true, append(missed[sentence], item.Key)
			}
		}
	}
	find(c.failure, c.passes, "Objects not compared, since no green run read them")
	for _, pass := range c.passes {
		find(pass, []*side{c.failure}, "Objects not compared, since this run did not read them")
	}
}

// ordinal ends the name of a claim that a StatefulSet made for one of its pods, such as data-db-0.
var ordinal = lazy.Regexp(`-\d+$`)

// isPermanent reports whether an object is expected in every run. Pods, Jobs, hooks and objects that an operator creates
// come and go, so their presence or absence is not a change.
func (d *deployed) isPermanent() bool {
	if d.release != nil {
		return d.release.Standing != deploy.Unseen && !d.origin.Gone()
	}
	o := d.object
	isEmpty := o.Is(kinds.ConfigMap) && d.owner == nil && d.values().IsEmpty() // probably a leader election lock
	isHook := d.owner != nil && slices.ContainsFunc(d.owner.Hooks, func(hook deploy.Hook) bool { return hook.Key == d.Key })
	exists := o.Living() && !o.Deleting()
	isOneTests := d.Namespace == "" && identityOf(d.Key).Name != d.Name // such as the ClusterRole e2e-x7k2p
	isTemporary := o.Is(kinds.Pod) || o.Is(kinds.Job) || isHook || isOneTests
	isOfAReplica := o.Is(kinds.Claim) && ordinal.MatchString(d.Name)
	isGenerated := o.Owner != nil || isEmpty || isOfAReplica || d.hasGeneratedName()
	return exists && !isTemporary && !isGenerated
}

// has reports whether this run contains an object that another run deployed. The object counts even if it is not among
// this run's deployed objects, for example because a controller created it here.
func (s *side) has(item *deployed) bool {
	if o := s.Index.Object(item.Key); o != nil && o.Meta != nil {
		return true
	}
	return len(s.counterparts(item.Key)) > 0
}

// lacks reports whether another run's object is missing from this run because nobody deployed it. An object that was
// not collected, was cleaned up, or is still to be installed does not count.
func (s *side) lacks(item *deployed) bool {
	if s.has(item) || !s.wouldList(item) {
		return false
	}
	// Test frameworks delete a test's namespace when the test ends.
	if item.isInGeneratedNamespace() && !s.usedNamespaces[trace.Stable(item.Key).Namespace] {
		return false
	}
	if item.owner == nil {
		return item.release != nil || !s.isStillDeployingTo(item.Key)
	}
	// If the whole release is missing, only the release is reported, and not each of its objects.
	return slices.ContainsFunc(s.counterparts(item.owner.Key), func(owner *deployed) bool { return omits(owner.release, item.Key) })
}

// wouldList reports whether this run would have collected an object if it existed. A generated namespace has a
// different name in each run, so a full read of its equivalent counts.
func (s *side) wouldList(item *deployed) bool {
	if s.Index.Lists(item.Key) {
		return true
	}
	namespace := trace.Stable(item.Key).Namespace
	return item.isInGeneratedNamespace() && slices.ContainsFunc(s.deployed, func(other *deployed) bool {
		return trace.Stable(other.Key).Namespace == namespace && s.Index.Complete(item.Read(), other.Namespace)
	})
}

func (s *side) isStillDeployingTo(key cluster.Key) bool {
	namespace := trace.Stable(key).Namespace
	return s.unfinishedNamespaces[namespace] || namespace == "" && len(s.unfinishedNamespaces) > 0
}

func isInstalled(release *trace.Node) bool {
	isRemoved := release.Origin.Gone() || release.Uninstalling || release.Deleting
	return release.State.Settled() && !isRemoved
}

// omits reports whether a release omits an object on purpose: it has finished installing, or its inventory does not
// list the object.
func omits(release *trace.Node, key cluster.Key) bool {
	id := identityOf(key)
	isListed := slices.ContainsFunc(release.Inventory, func(listed cluster.Key) bool {
		return listed.Kind == key.Kind && identityOf(listed).StableName == id.StableName
	})
	return isInstalled(release) || len(release.Inventory) > 0 && !isListed
}
