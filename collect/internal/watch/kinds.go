package watch

import (
	"slices"
	"strings"
	"sync"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// kindFinder starts the feeds of the kinds that are not in the table, each as soon as the cluster serves it.
// One goroutine does it all, so that a kind which is both named and discovered gets one feed.
type kindFinder struct {
	*session
	known   []catalog.Resource
	awaited Awaited
	// onResolved is called with the resources that an awaited name stands for, or with why they are not known yet.
	onResolved func(name string, resources []catalog.Resource, err error)
	// told is how the last search for custom resources ended.
	told bundle.Outcome
}

// watchOtherKinds starts a watch for each kind that was named or is awaited, and for all custom kinds if those are
// wanted. It keeps looking, since a CRD may be installed later.
func (s *session) watchOtherKinds(wants *follower) {
	// The feed of Helm's storage covers only some Secrets, so it does not count as a feed of that kind.
	known := slices.DeleteFunc(slices.Clone(wants.resources), isHelmStorage)
	f := &kindFinder{session: s, known: known, awaited: wants.awaited, onResolved: wants.onResolved, told: bundle.OK}
	named, awaited := slices.Clone(s.options.Kinds), slices.Clone(wants.awaited.Kinds)
	for {
		d := s.discover()
		named = slices.DeleteFunc(named, func(name string) bool { return f.startNamed(d, name) })
		awaited = slices.DeleteFunc(awaited, func(name string) bool { return f.startAwaited(d, name) })
		if wants.allCustom && s.awaitLearning() {
			f.startCustom(d)
		}
		finished := len(named)+len(awaited) == 0 && !wants.allCustom
		if finished || !client.Sleep(s.ctx, maxPause) {
			return
		}
	}
}

// startNamed starts the feeds for a kind given by --kind, and reports whether the cluster knows the name.
func (f *kindFinder) startNamed(d catalog.Discovery, kind string) bool {
	resources, err := d.Resolve(kind)
	var reads []bundle.Read
	if err != nil {
		reads = append(reads, client.Ended(f.ctx, bundle.Read{What: strings.ToLower(kind)}, err))
	}
	f.report("kind "+kind, reads)
	f.startNew(resources)
	return err == nil
}

func (f *kindFinder) startNew(resources []catalog.Resource) {
	for _, r := range resources {
		if !slices.ContainsFunc(f.known, r.Is) {
			f.known = append(f.known, r)
			f.start(r.AsStandard())
		}
	}
}

// startCustom starts a watch for each custom kind that has none yet, except those of aggregated APIs.
func (f *kindFinder) startCustom(d catalog.Discovery) {
	custom, err := d.CustomKinds(f.known)
	if read := client.Ended(f.ctx, bundle.Read{What: kinds.CustomResourcesRead}, err); read.Outcome != f.told {
		f.told = read.Outcome
		f.report(read.What, []bundle.Read{read})
	}
	f.known = append(f.known, custom...)
	for _, r := range slices.DeleteFunc(custom, d.IsAggregated) {
		// An upgrade of its CRD may change the version while it is watched.
		r.Custom = true
		f.start(r)
	}
}

// start starts the feeds of a kind. Nothing waits for their first lists.
func (f *kindFinder) start(r catalog.Resource) { f.watch(r, new(sync.WaitGroup), new(sync.WaitGroup)) }
