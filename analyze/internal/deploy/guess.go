package deploy

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
)

// guesser gives a workload that nothing marks or lists to the release that its labels, name or namespace suggest.
type guesser struct {
	ix          *cluster.Index
	set         *Set
	inNamespace map[string][]*Unit
	// hasWorkloads holds the units that are known to own one.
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

// candidates allows for pasted text, which leaves namespaces out.
func (g guesser) candidates(o *cluster.Object) []*Unit {
	if o.Namespace == "" && len(g.set.units) == 1 {
		return g.set.units
	}
	if units := g.inNamespace[o.Namespace]; len(units) > 0 {
		return units
	}
	return g.inNamespace[""]
}

func (g guesser) guess(o *cluster.Object) ownership {
	subject := g.ix.Resolve(o.Origin.Subject)
	if u := cmp.Or(g.set.Get(subject), g.set.OwnerOf(g.ix.Object(subject))); u != nil {
		return ownership{u, true}
	}
	candidates := g.candidates(o)
	for _, u := range candidates {
		if name := u.Installs.Name; name != "" && (o.Label("app.kubernetes.io/instance") == name || o.Label("release") == name) {
			// An operator copies the labels of its resource.
			return ownership{u, u.hasInventory() && o.Whole() && o.Owner != nil}
		}
	}
	if u := g.byName(o, candidates); u != nil {
		return ownership{u, true}
	}
	active := list.Where(candidates, func(u *Unit) bool { return u.State == Failed || u.State == Working })
	if len(active) == 1 && g.plausible(o, active[0]) && (g.isHook(o) || g.ownsNothing(active[0])) {
		return ownership{active[0], true}
	}
	return ownership{}
}

// byName returns the unit with the longest name that the object's begins with.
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

// plausible rests on deployers marking all that they install but hooks:
// a whole, unmarked object is not from a release whose objects are known.
func (g guesser) plausible(o *cluster.Object, u *Unit) bool {
	return !o.Whole() || g.isHook(o) || g.ownsNothing(u) && u.State == Failed
}

func (g guesser) isHook(o *cluster.Object) bool { return g.set.HookPhases(o) != "" }

func (g guesser) ownsNothing(u *Unit) bool { return !u.hasInventory() && !g.hasWorkloads[u] }
