package deploy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// Set holds the units of a cluster, and knows which unit each object belongs to.
type Set struct {
	// Suite holds the tests of the run. It is set once the index is finished, so only the last deployer can use it.
	Suite *suite.Suite

	deployers []Deployer
	// read counts the deployers whose units have been added so far.
	read  int
	units []*Unit
	byKey map[cluster.Key]*Unit
	// standsFor finds a unit by another key that refers to it, such as a HelmRelease by the key of its Helm release.
	standsFor map[cluster.Key]*Unit
	// adopted maps the objects in the inventory of a tool that only renders charts, such as Argo CD, to their unit.
	// Any Helm annotations on those objects are left over from an earlier install.
	adopted map[cluster.Key]*Unit
	owners  map[*cluster.Object]ownership
}

// Read asks each deployer for its units. If several have marked an object, it belongs to the earliest.
// rest makes units of the objects that none of them owns.
func Read(draft cluster.Draft, deployers []Deployer, rest Deployer) (*cluster.Index, *Set) {
	s := &Set{
		deployers: append(slices.Clone(deployers), rest),
		byKey:     map[cluster.Key]*Unit{}, standsFor: map[cluster.Key]*Unit{}, adopted: map[cluster.Key]*Unit{}, owners: map[*cluster.Object]ownership{},
	}
	for _, deployer := range deployers {
		s.add(deployer.Units(draft.Index, s))
		s.read++
	}
	s.addAwaited(draft.Index)
	listings := s.listings()
	ix := draft.Finish(slices.Collect(maps.Keys(listings)))
	s.Suite = suite.Read(ix)
	s.attribute(ix, listings)

	unowned := rest.Units(ix, s)
	s.add(unowned)
	for _, u := range unowned {
		s.owners[ix.Object(u.Key)] = ownership{unit: u}
	}
	s.distribute(ix)
	return ix, s
}

func (s *Set) add(units []*Unit) {
	s.units = append(s.units, units...)
	slices.SortFunc(s.units, func(a, b *Unit) int { return a.Compare(b.Key) })
	for _, u := range s.units {
		s.byKey[u.Key] = u
		// Two units can claim one Helm release. The sorted order decides, not the input's.
		for _, key := range u.StandsFor {
			s.standsFor[key] = u
		}
		if u.Tool.OnlyRendersCharts && !u.Remote {
			for _, key := range u.Inventory {
				s.adopted[key] = u
			}
		}
	}
}

// addAwaited adds an Unseen unit for each release that another unit waits for, but that is not in the evidence.
func (s *Set) addAwaited(ix *cluster.Index) {
	unseen := map[cluster.Key]*Unit{}
	for _, parent := range s.units {
		if parent.Remote {
			continue
		}
		for _, key := range parent.awaited() {
			isNew := unseen[key] == nil && s.Find(key) == nil
			if isNew && key.Row().Is(kinds.Release) && !ix.Lists(key) {
				unseen[key] = s.StandIn(key, parent.Origin, Unseen)
				unseen[key].NamedBy = parent
			}
		}
	}
	s.add(slices.Collect(maps.Values(unseen)))
}

// StandIn returns a new unit for something that no deployer has a record of. It is not added to the set.
func (s *Set) StandIn(key cluster.Key, origin bundle.Origin, state State) *Unit {
	i := slices.IndexFunc(s.deployers, func(d Deployer) bool { return d.Tool().Kind == nil || key.Is(d.Tool().Kind) })
	return &Unit{Key: key, Tool: s.deployers[i].Tool(), Origin: origin, State: state}
}

// StandInFor is StandIn for some pods of one workload, with the workload and their Jobs as its objects.
func (s *Set) StandInFor(workload *cluster.Object, pods []*cluster.Pod, state State) *Unit {
	u := s.StandIn(workload.Key, workload.Origin, state)
	u.Objects, u.Pods = []*cluster.Object{workload}, pods
	for _, p := range pods {
		if job := p.Ancestor(kinds.Job); job != nil && !slices.Contains(u.Objects, job) {
			u.Objects = append(u.Objects, job)
		}
	}
	return u
}

// All returns the units in order.
func (s *Set) All() []*Unit { return s.units }

// Of returns the units of one tool.
func (s *Set) Of(tool *Tool) []*Unit {
	return list.Where(s.units, func(u *Unit) bool { return u.Tool == tool })
}

// Releases returns the units that a deployer has a record of.
func (s *Set) Releases() []*Unit { return list.Where(s.units, (*Unit).IsRelease) }

// Get returns the unit that has a key or stands for it, or nil.
func (s *Set) Get(key cluster.Key) *Unit { return cmp.Or(s.byKey[key], s.standsFor[key]) }

// Find is Get, but also matches a row of a table that has no namespace column.
func (s *Set) Find(key cluster.Key) *Unit { return cmp.Or(s.Get(key), s.byKey[key.InAnyNamespace()]) }

// Needs returns the missing reads of all deployers, without duplicates.
func (s *Set) Needs(ix *cluster.Index) (needs []Need) {
	for _, deployer := range s.deployers {
		for _, need := range deployer.Needs(ix, s) {
			if !slices.Contains(needs, need) {
				needs = append(needs, need)
			}
		}
	}
	return needs
}

// HookPhases returns the hook phases, such as "pre-install", from the annotations of an object or its owners. It
// returns "" if the object is not a hook.
func (s *Set) HookPhases(o *cluster.Object) string {
	for link := range o.Lineage() {
		if link.Meta == nil {
			continue
		}
		if phases := tools.HookPhases(link.Meta.Annotations); phases != "" {
			return phases
		}
	}
	return ""
}
