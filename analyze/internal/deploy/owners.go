package deploy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// ownership is the unit that an object belongs to. It is guessed if only a name or a namespace ties the two.
type ownership struct {
	unit    *Unit
	guessed bool
}

// OwnerOf returns the unit that an object, which may be nil, belongs to, or nil.
func (s *Set) OwnerOf(o *cluster.Object) *Unit { return s.ownership(o).unit }

// Guessed reports whether only a name or a namespace ties an object to its unit.
func (s *Set) Guessed(o *cluster.Object) bool { return s.ownership(o).guessed }

// ownership returns the object's own entry, or else that of the nearest object in its chain of owner references that
// has one.
func (s *Set) ownership(o *cluster.Object) ownership {
	for link := range o.Lineage() {
		if owned, known := s.owners[link]; known {
			return owned
		}
	}
	return ownership{}
}

// listings returns the objects that the units' inventories, hooks and failures say they deploy.
func (s *Set) listings() map[cluster.Key]*Unit {
	listings := map[cluster.Key]*Unit{}
	for _, deployer := range slices.Backward(s.deployers) {
		for _, u := range s.Of(deployer.Tool()) {
			for _, key := range u.listed() {
				listings[key] = u
			}
		}
	}
	return listings
}

// listed returns the objects that a unit itself names as its own: its inventory and hooks and, while it is not ready,
// those that its errors and waits name.
func (u *Unit) listed() []cluster.Key {
	if u.Remote {
		return nil
	}
	keys := slices.Clone(u.Inventory)
	for _, hook := range u.Hooks {
		keys = append(keys, hook.Key)
	}
	if u.State == Ready || u.Tool.WaitsForOthers {
		return keys
	}
	for _, f := range slices.Concat(u.Recovered, u.Failures) {
		keys = append(keys, f.Named...)
	}
	return append(keys, u.awaited()...)
}

func (u *Unit) hasInventory() bool { return len(u.Inventory)+len(u.Hooks) > 0 }

// attribute assigns each object to a unit: by labels, annotations and inventories first, and by guesses last.
func (s *Set) attribute(ix *cluster.Index, listings map[cluster.Key]*Unit) {
	for _, o := range ix.Objects() {
		// A label or an annotation outranks an inventory, because a release that failed on an ownership conflict lists
		// an object that belongs to another release.
		if u := cmp.Or(s.markedUnit(o), listings[o.Key]); u != nil {
			s.owners[o] = ownership{unit: u}
		}
	}
	g := newGuesser(ix, s)
	guesses := map[*cluster.Object]ownership{}
	for _, o := range ix.Objects() {
		canBeAwaited := o.Row().Is(kinds.Workload) || o.Is(kinds.Claim)
		if !canBeAwaited || o.Top() != o || s.OwnerOf(o) != nil {
			continue
		}
		if guess := g.guess(o); guess.unit != nil {
			guesses[o] = guess
		}
	}
	maps.Copy(s.owners, guesses)
}

// markedUnit returns the unit that an object's labels or annotations assign it to, or nil. The first deployer that
// claims the object wins.
func (s *Set) markedUnit(o *cluster.Object) *Unit {
	if o.Meta == nil {
		return nil
	}
	for _, deployer := range s.deployers {
		if u := s.Get(deployer.Owner(o)); u != nil && !u.Remote && u.Key != o.Key {
			return u
		}
		if u := s.adopted[o.Top().Key]; u != nil && u.Tool == deployer.Tool() {
			return u
		}
	}
	return nil
}

// distribute fills in each unit's objects and pods.
func (s *Set) distribute(ix *cluster.Index) {
	for _, o := range ix.Objects() {
		u := s.OwnerOf(o)
		if u != nil && (u.Key != o.Key || !u.IsRelease()) {
			u.Objects = append(u.Objects, o)
		}
	}
	for _, p := range ix.Pods() {
		if u := s.OwnerOf(p.Object); u != nil {
			u.Pods = append(u.Pods, p)
		}
	}
}

// Marks reports whether an object bears the mark of a deployer that has been read, even if the unit that it names is gone.
func (s *Set) Marks(o *cluster.Object) bool {
	return s.adopted[o.Top().Key] != nil || slices.ContainsFunc(s.deployers[:s.read], func(d Deployer) bool { return d.Owner(o).Name != "" })
}
