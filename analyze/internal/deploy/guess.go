package deploy

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
)

// guesser finds the likely release of a workload that has no deployer's mark and is in no inventory.
// For example, the Deployment web-api probably belongs to the release web in the same namespace.
type guesser struct {
	ix          *cluster.Index
	set         *Set
	inNamespace map[string][]*Unit
	// hasWorkloads holds the units that are known to own a workload.
	hasWorkloads map[*Unit]bool
}

func newGuesser(ix *cluster.Index, s *Set) guesser {
	g := guesser{ix, s, map[string][]*Unit{}, map[*Unit]bool{}}
	for _, u := range s.units {
		if u.Tool.NamesObjectsAfterUnit && !u.Remote && u.State != Unseen {
			g.inNamespace[u.Installs.Namespace] = append(g.inNamespace[u.Installs.Namespace], u)
		}
	}
	for _, o := range ix.Objects() {
		if o.MakesPods() {
			g.hasWorkloads[s.OwnerOf(o)] = true
		}
	}
	return g
}

// candidates returns the units that install into an object's namespace. Pasted text may leave out either namespace.
func (g guesser) candidates(o *cluster.Object) []*Unit {
	if o.Namespace == "" && len(g.set.units) == 1 {
		return g.set.units
	}
	if units := g.inNamespace[o.Namespace]; len(units) > 0 {
		return units
	}
	return g.inNamespace[""]
}

// guess picks the likeliest owner of an object that no release is known to own. It tries what the input says the object
// belongs to, then its labels, then its name, and then the only release that is still working or has failed.
func (g guesser) guess(o *cluster.Object) ownership {
	subject := g.ix.Resolve(o.Origin.Subject)
	if u := cmp.Or(g.set.Get(subject), g.set.OwnerOf(g.ix.Object(subject))); u != nil {
		return ownership{u, true}
	}
	candidates := g.candidates(o)
	for _, u := range candidates {
		if name := u.Installs.Name; name != "" && (o.Label("app.kubernetes.io/instance") == name || o.Label("release") == name) {
			// An operator copies labels from its custom resource to the workloads that it creates, so there the match is only a guess.
			return ownership{u, u.hasInventory() && o.Whole() && o.Owner != nil}
		}
	}
	if u := g.byName(o, candidates); u != nil {
		return ownership{u, true}
	}
	active := list.Where(candidates, func(u *Unit) bool { return u.State == Failed || u.State == Working })
	if len(active) != 1 {
		return ownership{}
	}
	if only := active[0]; g.plausible(o, only) && (g.isHook(o) || g.ownsNothing(only)) {
		return ownership{only, true}
	}
	return ownership{}
}

// byName returns the unit whose name is the longest prefix of the object's name. For example, web-api-worker belongs
// to the release web-api rather than to web.
func (g guesser) byName(o *cluster.Object, candidates []*Unit) (owner *Unit) {
	for _, u := range candidates {
		namedAfter := strings.HasPrefix(o.Name+"-", u.Installs.Name+"-") || strings.HasPrefix(o.Name+"-", u.Name+"-")
		isLonger := owner == nil || len(u.Name) > len(owner.Name)
		if namedAfter && isLonger && g.plausible(o, u) {
			owner = u
		}
	}
	return owner
}

// plausible reports whether an unmarked object could belong to a unit. Deployers mark everything but hooks,
// so an object that was read in full can belong only to a failed release of which no other object is known.
func (g guesser) plausible(o *cluster.Object, u *Unit) bool {
	failedWithNoObjects := g.ownsNothing(u) && u.State == Failed
	return !o.Whole() || g.isHook(o) || failedWithNoObjects
}

func (g guesser) isHook(o *cluster.Object) bool { return g.set.HookPhases(o) != "" }

func (g guesser) ownsNothing(u *Unit) bool { return !u.hasInventory() && !g.hasWorkloads[u] }
