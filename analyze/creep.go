package analyze

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/internal/kube"
)

// Creep is a release whose install time is growing towards its timeout.
type Creep struct {
	Ref
	Cluster string `json:"cluster,omitempty"`
	// EarlySeconds and LateSeconds are the medians of the first and the last third of the runs in which it became ready.
	EarlySeconds   float64 `json:"earlySeconds"`
	LateSeconds    float64 `json:"lateSeconds"`
	TimeoutSeconds float64 `json:"timeoutSeconds"`
}

const (
	// fewestInstalls is how many successful installs of a release it takes to see a trend.
	fewestInstalls = 6
	// A release is reported if its install time has grown by at least a quarter, and takes at least half of its
	// timeout.
	leastGrowth, leastShare = 1.25, 0.5
)

// clusterRef names an object in a run that may have several clusters.
type clusterRef struct {
	cluster string
	Ref
}

// install is one successful install of a release. Its fields are small, since there is one for each release of each
// run.
type install struct {
	at               int64
	seconds, timeout float32
}

func (t *triageBuilder) addInstalls(v *Verdict) {
	for _, release := range v.Releases {
		if release.State != StateReady || release.TimeoutSeconds == 0 || release.WorkingSeconds == 0 {
			continue
		}
		if t.installs == nil {
			t.installs = map[clusterRef][]install{}
		}
		ref := clusterRef{stableCluster(release.Cluster), stableRef(release.Ref)}
		t.installs[ref] = append(t.installs[ref], install{v.Time.Unix(), float32(release.WorkingSeconds), float32(release.TimeoutSeconds)})
	}
}

// creeping returns the releases whose installs are growing towards their timeouts, the closest first. It compares the
// median of the first third of the runs with that of the last third.
func (t *triageBuilder) creeping() []Creep {
	creeping := []Creep{}
	for ref, installs := range t.installs {
		if len(installs) < fewestInstalls {
			continue
		}
		slices.SortFunc(installs, func(a, b install) int {
			return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.seconds, b.seconds), cmp.Compare(a.timeout, b.timeout))
		})
		third := len(installs) / 3
		c := Creep{ref.Ref, ref.cluster, medianTime(installs[:third]), medianTime(installs[len(installs)-third:]), float64(installs[len(installs)-1].timeout)}
		if c.LateSeconds >= leastGrowth*c.EarlySeconds && c.LateSeconds >= leastShare*c.TimeoutSeconds {
			creeping = append(creeping, c)
		}
	}
	slices.SortFunc(creeping, func(a, b Creep) int {
		return cmp.Or(cmp.Compare(b.LateSeconds/b.TimeoutSeconds, a.LateSeconds/a.TimeoutSeconds), compareRefs(a.Ref, b.Ref), cmp.Compare(a.Cluster, b.Cluster))
	})
	return creeping
}

func medianTime(installs []install) float64 {
	sorted := slices.SortedFunc(slices.Values(installs), func(a, b install) int { return cmp.Compare(a.seconds, b.seconds) })
	return float64(sorted[len(sorted)/2].seconds)
}

// stableRef removes from a name and namespace the generated parts, which differ from run to run.
func stableRef(ref Ref) Ref {
	ref.Namespace, ref.Name = kube.StableNamespace(ref.Namespace), kube.WithoutRun(ref.Namespace)(ref.Name)
	return ref
}
