// Package collect reads a cluster into a bundle. It only ever reads, bounds every wait, and treats
// whatever the cluster does as evidence: a read that fails is a gap in the bundle, not an error.
//
// The work is done in collect/internal, where a package imports only those before it:
// client, catalog, scrub, fetch, and then snapshot and watch, which do not import each other.
package collect

import (
	"context"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/snapshot"
	"github.com/inquest/inquest/collect/internal/watch"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

type (
	// Options says which cluster to read, and how much of it. The zero value reads all of kubectl's cluster.
	Options = fetch.Options
	// TestRun is what is known of the test that a snapshot follows.
	TestRun = fetch.TestRun
	// Mirror is a redacted copy of a cluster in memory, kept current by watches.
	Mirror = watch.Mirror
	// Awaited says what a Mirror's caller waits for.
	Awaited = watch.Awaited
	// View is what a Mirror holds at one moment.
	View = watch.View
	// Listing is what a View holds of one awaited kind.
	Listing = watch.Listing
	// Item is one object of a Listing.
	Item = watch.Item
)

// Snapshot reads the cluster into w until it is done or ctx ends, and leaves w open. It returns an error
// only for invalid options: how each read ended is recorded in w, with the cause of ctx if that ended it.
func Snapshot(ctx context.Context, w *store.Writer, options Options) error {
	return snapshot.Take(ctx, w, options, client.DefaultLimits)
}

// Record writes the changes in the cluster to w until ctx ends or w is no longer wanted, and closes w.
// It waits for a cluster that is not there yet, and starts over if the kubeconfig moves on to another.
// started is called once, when the first lists are in or have failed. What the cluster does is never an error.
func Record(ctx context.Context, w *journal.Writer, options Options, started func()) error {
	return watch.Record(ctx, w, options, client.DefaultLimits, started)
}

// NewMirror starts to mirror the cluster, and keeps trying until ctx ends, also while there is no
// kubeconfig, no API server or no CRD. It returns an error only for invalid options.
func NewMirror(ctx context.Context, options Options, awaited Awaited) (*Mirror, error) {
	return watch.NewMirror(ctx, options, awaited)
}
