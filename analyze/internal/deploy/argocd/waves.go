package argocd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// addWaves gives each child Application its sync wave, if its parent uses waves.
// The parent's status has the wave even of a child that it has not created yet.
func addWaves(apps map[cluster.Key]*app, units []*deploy.Unit) {
	waves := map[cluster.Key]string{}
	for _, key := range cluster.SortedKeys(apps) {
		parent := apps[key]
		if parent.Remote || !slices.ContainsFunc(parent.status.Resources, func(e entry) bool { return e.SyncWave != 0 }) {
			continue
		}
		for _, child := range parent.status.Resources {
			if child.Kind == kinds.Application.Name {
				waves[parent.keyOf(child.resource)] = fmt.Sprintf("sync wave %d of %s", child.SyncWave, parent.Name)
			}
		}
	}
	for _, u := range units {
		u.Turn = cmp.Or(u.Turn, waves[u.Key])
	}
}
