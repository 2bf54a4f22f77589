//go:build e2e

package bench

import (
	"encoding/json"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/testing/synthetic"
)

// bundleOf writes objects, by the plural of their kind, into a bundle as a collector would.
func bundleOf(b *testing.B, lists ...map[string]iter.Seq[string]) string {
	b.Helper()
	w, err := store.Create(filepath.Join(b.TempDir(), "bundle.tar.gz"), "bench", store.Snapshot{Time: time.Now()})
	must(b, err)
	files := map[string]*store.ListWriter{}
	for _, list := range lists {
		for resource, objects := range list {
			if files[resource] == nil {
				files[resource] = w.List(resource)
			}
			for object := range objects {
				must(b, files[resource].Add(json.RawMessage(object)))
			}
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(files)) {
		must(b, files[resource].Close())
		w.Record(bundle.Read{What: resource, Outcome: bundle.OK})
	}
	location, err := w.Close()
	must(b, err)
	return location
}

func sequences(lists map[string][]string) map[string]iter.Seq[string] {
	all := map[string]iter.Seq[string]{}
	for resource, objects := range lists {
		all[resource] = slices.Values(objects)
	}
	return all
}

// BenchmarkServeFirstAnswer times all of a first question: reading 93 releases, starting the server, and kubectl with no cache.
func BenchmarkServeFirstAnswer(b *testing.B) {
	for _, input := range []struct{ name, path string }{
		{"bundle", bundleOf(b, sequences(synthetic.Install{Releases: 93}.Objects()))},
		{"dump", "../fixtures/platform-retry-storm/dump.tar.gz"},
	} {
		b.Run(input.name, func(b *testing.B) {
			command := []string{binary(b), "serve", input.path, "--", "kubectl", "get", "hr", "-A", "--no-headers"}
			if rows := strings.Count(output(b, command...), "\n"); rows != 93 {
				b.Fatalf("kubectl printed %d releases", rows)
			}
			measure(b, 11, command)[0].report(b)
		})
	}
}

// BenchmarkServeLargestCluster has kubectl list 150,000 pods. The memory is inquest's own peak, as kubectl takes more.
func BenchmarkServeLargestCluster(b *testing.B) {
	const script = `first=$(date +%s.%N)
rows=$(kubectl get pods -A --no-headers | wc -l)
echo "{\"First\": $first, \"Listed\": $(date +%s.%N), \"Rows\": $rows, \"KiB\": $(awk '/VmHWM/ {print $2}' /proc/$PPID/status)}"`
	large := synthetic.Large{Pods: mostPods}
	inquest, input := binary(b), bundleOf(b, large.Ready(), sequences(large.Crashing()))
	began := time.Now()
	var run struct {
		First, Listed, KiB float64
		Rows               int
	}
	must(b, json.Unmarshal([]byte(output(b, inquest, "serve", input, "--", "sh", "-ec", script)), &run))
	if run.Rows != mostPods+len(large.Crashing()["pods"]) {
		b.Fatalf("kubectl printed %d pods", run.Rows)
	}
	cost{time.UnixMilli(int64(run.First * 1000)).Sub(began), run.KiB / 1024}.report(b)
	b.ReportMetric(run.Listed-run.First, "list-s")
}
