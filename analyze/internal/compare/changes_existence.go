package compare

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// compareExistence finds what this run has and every green run lacks, and the reverse.
func (c *comparison) compareExistence() {
	for _, ours := range c.failure.deployed {
		anyHas := slices.ContainsFunc(c.passes, func(pass *side) bool { return pass.has(ours) })
		if ours.isLasting() && !anyHas && slices.ContainsFunc(c.passes, func(pass *side) bool { return pass.lacks(ours) }) {
			c.Changed = append(c.Changed, c.change(ours, codeAdded, "No green run has it.", []string{"it exists"}))
		}
	}
	told := map[identity]bool{}
	for _, pass := range c.passes {
		for _, theirs := range pass.deployed {
			id := identityOf(theirs.Key)
			if told[id] || !theirs.isLasting() || !c.failure.lacks(theirs) {
				continue
			}
			told[id] = true
			if !slices.ContainsFunc(c.passes, func(other *side) bool { return other.lacks(theirs) }) {
				having := c.countPasses(func(other *side) bool { return other.has(theirs) })
				text := "This run does not have it, unlike " + greenRuns(having, len(c.passes)) + "."
				c.Changed = append(c.Changed, c.inferred(theirs.Key, codeRemoved, text, "it is not among this run's "+theirs.Read()))
			}
		}
	}
}

// isLasting is false for what comes and goes in the course of any run, and for what an operator made.
func (d *deployed) isLasting() bool {
	if d.release != nil {
		return d.release.Standing != deploy.Unseen && !d.origin.Gone()
	}
	o := d.object
	isEmpty := o.Is(kinds.ConfigMap) && d.owner == nil && d.values().IsEmpty() // as a lock is
	isHook := d.owner != nil && slices.ContainsFunc(d.owner.Hooks, func(hook deploy.Hook) bool { return hook.Key == d.Key })
	return o.Living() && !o.Deleting() && o.Owner == nil && !o.Is(kinds.Pod) && !o.Is(kinds.Job) && !isHook && !isEmpty
}

// has also counts an object that this run does not take for deliberate.
func (s *side) has(item *deployed) bool {
	if o := s.Index.Object(item.Key); o != nil && o.Meta != nil {
		return true
	}
	return len(s.counterparts(item.Key)) > 0
}

// lacks reports whether a run does not have another run's object, for no other reason than that it was not asked for.
func (s *side) lacks(item *deployed) bool {
	if s.has(item) || !s.wouldList(item) {
		return false
	}
	// A harness deletes the namespace of a test that is over.
	if item.isInGeneratedNamespace() && !s.inhabited[trace.Stable(item.Key).Namespace] {
		return false
	}
	if item.owner == nil {
		return item.release != nil || !s.isStillDeployingTo(item.Key)
	}
	// If the whole release is missing, that is the one change.
	return slices.ContainsFunc(s.counterparts(item.owner.Key), func(owner *deployed) bool { return leftOut(owner.release, item.Key) })
}

// wouldList allows for a read of one namespace, which is named differently in each run.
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
	return slices.ContainsFunc(s.Releases(), func(n *trace.Node) bool {
		target := n.Key
		target.Namespace = n.TargetNamespace()
		return !isInstalled(n) && (namespace == "" || trace.Stable(target).Namespace == namespace)
	})
}

func isInstalled(release *trace.Node) bool {
	return release.State.Settled() && !release.Origin.Gone() && !release.Uninstalling && !release.Deleting
}

// leftOut reports whether a release would have made an object by now, or does not mean to.
func leftOut(release *trace.Node, key cluster.Key) bool {
	id := identityOf(key)
	isListed := slices.ContainsFunc(release.Inventory, func(listed cluster.Key) bool {
		return listed.Kind == key.Kind && identityOf(listed).StableName == id.StableName
	})
	return isInstalled(release) || len(release.Inventory) > 0 && !isListed
}
