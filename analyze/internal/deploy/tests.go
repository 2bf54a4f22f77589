package deploy

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
)

// StandInForWait returns a failed unit for an object that a test gave up waiting for. The unit includes everything
// that the object owns, and is not added to the set.
func (s *Set) StandInForWait(ix *cluster.Index, o *cluster.Object, e suite.Error) *Unit {
	failure := &Failure{
		Reason: "Error", Message: e.Text, Err: e.Text, Count: 1, Record: InLog, Origin: e.Origin,
		Waited: true, Named: []cluster.Key{o.Key}, First: e.Time, Last: e.Time,
	}
	if e.Deleting {
		failure.Stage = Removing
	}
	isOwned := func(other *cluster.Object) bool { return slices.Contains(slices.Collect(other.Lineage()), o) }
	return &Unit{
		Key: o.Key, Tool: client, Origin: o.Origin, State: Failed,
		History: History{Failures: []*Failure{failure}, Latest: failure},
		Objects: list.Where(ix.Objects(), func(other *cluster.Object) bool { return other == o || other.Owner != nil && isOwned(other) }),
		Pods:    list.Where(ix.Pods(), func(p *cluster.Pod) bool { return isOwned(p.Object) }),
	}
}
