package ingest

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
)

// A capture is what one tool saw of one cluster at one moment.
type capture struct {
	format string
	// place is its folder or its file.
	place string
	// owns lists the folders that belong to the capture, if only part of its place does. Otherwise it is nil.
	owns []string
	// snapshot tells apart the captures in one place.
	snapshot string
	rank     rank
	// failed means that the test is known to have failed.
	failed bool
	// taken is when the capture was made, if that is known without reading it.
	taken time.Time
	// clusterUID is that of the kube-system namespace, and clusterName what the tool calls the cluster. Either may be empty.
	clusterUID, clusterName string
	// isWholeCluster marks a dump that holds everything that was saved of its cluster. Two such dumps are never merged as halves of one.
	isWholeCluster bool
	read           func() (*bundle.Evidence, error)

	name string
	// picked means that --snapshot names the capture, and used that it went into the evidence.
	picked, used bool
}

// rank says how informative a capture is, from least to most. Of several captures of one cluster, the highest is
// judged.
type rank int

const (
	rankLogs      rank = iota // adds container logs to another capture
	rankNested                // a nested cluster
	rankEarlier               // another moment of a cluster that a better capture shows
	rankProse                 // output quoted in a document
	rankJobLog                // adds the job's waits to another capture
	rankText                  // output saved as text
	rankWorkloads             // never holds Flux's objects
	rankObjects               // whatever someone chose to save
	rankReport                // a collector's whole output
	rankSnapshot              // every object, at the moment of failure
	rankBundle
)

// newCapture describes a capture that is read at most once, and only if it is needed.
func newCapture(format, place string, rank rank, read func() *bundle.Evidence) *capture {
	return &capture{format: format, place: place, rank: rank, read: sync.OnceValues(func() (*bundle.Evidence, error) { return read(), nil })}
}

func (c *capture) isSame(other *capture) bool {
	return c.format == other.format && c.place == other.place && c.snapshot == other.snapshot
}

// nameCaptures names each capture by its snapshot if that is unique, and else by its place.
func nameCaptures(captures []*capture, inputName string) {
	snapshots, taken := map[string]int{}, map[string]bool{}
	for _, c := range captures {
		snapshots[c.snapshot]++
	}
	for _, c := range captures {
		c.name = c.snapshot
		if c.snapshot == "" || snapshots[c.snapshot] > 1 {
			c.name = cmp.Or(path.Join(c.place, c.snapshot), inputName)
		}
		if taken[c.name] {
			c.name += ":" + c.format
		}
		taken[c.name] = true
	}
}

// compareCaptures prefers the higher rank, then a capture of a failed test, then the later one, then the one with the
// shorter folder path.
func compareCaptures(a, b *capture) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), order.FalseFirst(a.failed, b.failed), a.taken.Compare(b.taken), depth(b.place)-depth(a.place))
}

func depth(place string) int { return strings.Count(place, "/") }

// jobLogOf returns the log of the job that made a capture, or nil. It prefers the log in the nearest folder, then one of a
// failed job, then the one nearest the top. If two logs tie, it returns neither.
func jobLogOf(main *capture, captures []*capture) *capture {
	if main.rank == rankJobLog || main.rank == rankNested {
		return nil
	}
	logs := slices.DeleteFunc(slices.Clone(captures), func(c *capture) bool { return c.rank != rankJobLog })
	// A log that is closer to another dump of objects belongs to that dump.
	logs = slices.DeleteFunc(logs, func(log *capture) bool {
		return slices.ContainsFunc(captures, func(c *capture) bool {
			return !c.used && c.rank >= rankWorkloads && sharedDepth(c.place, log.place) > sharedDepth(main.place, log.place)
		})
	})
	better := func(a, b *capture) int {
		return cmp.Or(sharedDepth(b.place, main.place)-sharedDepth(a.place, main.place), order.FalseFirst(b.failed, a.failed), depth(a.place)-depth(b.place))
	}
	slices.SortStableFunc(logs, better)
	if len(logs) == 0 || len(logs) > 1 && better(logs[0], logs[1]) == 0 {
		return nil
	}
	return logs[0]
}

// sharedDepth counts the folders that two places are both in.
func sharedDepth(a, b string) int {
	return depth(a[:sharedPrefix(a, b)])
}
