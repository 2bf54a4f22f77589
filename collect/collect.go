// Package collect reads a cluster into a bundle. It only ever reads, bounds every wait, and treats
// whatever the cluster does as evidence: a read that fails is a gap in the bundle, not an error.
//
// The work is done in collect/internal, where a package imports only those before it:
// client, catalog, scrub, fetch, locate, and then snapshot and watch, which do not import each other.
package collect

import (
	"context"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/locate"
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
	// Run identifies the test whose clusters a recorder records, and holds the recorder's callbacks.
	Run = watch.Run
	// Handover is what a recorder tells the collector that stops it.
	Handover = locate.Handover
	// Part is one cluster that a collector is to read.
	Part = locate.Part
	// Target is one cluster to read, and where to write it.
	Target = snapshot.Target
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

// Plan returns the clusters that a collector is to read, of which there is at least one. journals and handed come from
// the recorder that the collector has stopped, if any.
func Plan(ctx context.Context, options Options, journals []store.Journal, handed []Part) []Part {
	return locate.Plan(ctx, options, client.DefaultLimits, journals, handed)
}

// Snapshot reads each cluster into its writer until it is done or ctx ends, and leaves the writers open. It returns an error
// only for invalid options: how each read ended is recorded in the writer, with the cause of ctx if that ended it.
func Snapshot(ctx context.Context, targets ...Target) error {
	return snapshot.TakeAll(ctx, targets, client.DefaultLimits)
}

// Record finds the clusters of a run and writes a journal for each, starting with w, until ctx ends or w is no longer wanted.
// It closes them all. What a cluster does is never an error.
func Record(ctx context.Context, w *journal.Writer, options Options, run Run) error {
	return watch.Record(ctx, w, options, client.DefaultLimits, run)
}

// NameToRuns asks each enclosing inquest run to record the clusters that the options select, as if its own flags had
// named them. Call finish before the process ends.
func NameToRuns(options Options, label string) (isInRun bool, finish func()) {
	return locate.NameToRuns(options, label)
}

// NewMirror starts to mirror the cluster, and keeps trying until ctx ends, also while there is no
// kubeconfig, no API server or no CRD. It returns an error only for invalid options.
func NewMirror(ctx context.Context, options Options, awaited Awaited) (*Mirror, error) {
	return watch.NewMirror(ctx, options, awaited)
}
