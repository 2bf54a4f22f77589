package ingest

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/model/combine"
)

// A loadedInput is one path that the user gave, after it has been read.
type loadedInput struct {
	path     string
	captures []*capture
	// clusters has a part for each cluster in the input. shared holds the parts that are not about any one cluster,
	// such as a test report.
	clusters, shared []*part
	// logs are the files that may be the logs of pods, of this input or another.
	logs []archive.File
}

// assemble reads the captures of one input that are worth judging, and sorts them into clusters.
func (in *loadedInput) assemble(snapshot string) error {
	chosen := in.choose(snapshot)
	best := slices.MaxFunc(chosen, compareCaptures)
	var parts []*part
	for _, c := range chosen {
		evidence, err := c.read()
		if err != nil && c == best {
			return err
		}
		if err != nil {
			evidence = &bundle.Evidence{Reads: []bundle.Read{{What: combine.ReadCluster, Outcome: bundle.Failed, Detail: firstLine(err.Error()), Opaque: true}}}
		}
		c.used = true
		read := partsOf(evidence, c, in.path)
		read[0].isUnreadable = err != nil
		parts = append(parts, read...)
	}
	in.clusters, in.shared = sortIntoClusters(parts)
	in.addJobLogs()
	return nil
}

// choose returns the capture that the user picked, or else all that may show a cluster of their own.
func (in *loadedInput) choose(snapshot string) []*capture {
	for _, c := range in.captures {
		if snapshot != "" && (c.name == snapshot || in.qualified(c) == snapshot) {
			c.picked = true
			return []*capture{c}
		}
	}
	best := slices.MaxFunc(in.captures, compareCaptures)
	if best.rank == rankLogs {
		return []*capture{best}
	}
	if best.rank == rankJobLog {
		// CI stores a log for each step beside the whole job's log. So another log counts as a different job only if it
		// has the same file name.
		return slices.DeleteFunc(slices.Clone(in.captures), func(c *capture) bool {
			return compareCaptures(c, best) != 0 || path.Base(c.place) != path.Base(best.place)
		})
	}
	return slices.DeleteFunc(slices.Clone(in.captures), func(c *capture) bool {
		isQuotedInADocument := c.rank == rankProse && best.rank > rankProse
		return isQuotedInADocument || slices.Contains([]rank{rankLogs, rankEarlier, rankJobLog}, c.rank)
	})
}

// qualified names a capture together with its input, for when another input has a capture of the same name.
func (in *loadedInput) qualified(c *capture) string {
	if strings.HasSuffix("/"+in.path, "/"+c.name) {
		return in.path
	}
	return path.Join(in.path, c.name)
}

// addJobLogs adds to each cluster the log of the job that captured it.
func (in *loadedInput) addJobLogs() {
	var logs []*capture
	for _, cluster := range in.clusters {
		if log := jobLogOf(cluster.main, in.captures); log != nil && !slices.Contains(logs, log) {
			logs = append(logs, log)
		}
	}
	for _, log := range logs {
		evidence, _ := log.read() // it was read when it was found
		log.used = true
		clusters, shared := addTexts(in.clusters, partsOf(evidence, log, in.path))
		in.clusters, in.shared = clusters, append(in.shared, shared...)
	}
}

// addShared adds evidence that comes from no capture, such as a test report.
func (in *loadedInput) addShared(evidence *bundle.Evidence) {
	if len(in.clusters) == 1 {
		combine.Merge(in.clusters[0].Evidence, evidence)
		return
	}
	shared := newPart(evidence, &capture{rank: rankLogs}, in.path)
	shared.captures = nil
	in.shared = append(in.shared, shared)
}

// joinInputs makes one run of all the inputs.
func joinInputs(inputs []*loadedInput) *bundle.Evidence {
	var clusters, shared []*part
	for _, in := range inputs {
		clusters, shared = append(clusters, in.clusters...), append(shared, in.shared...)
	}
	if len(inputs) > 1 || len(clusters) < 2 {
		clusters, shared = sortIntoClusters(append(clusters, shared...))
	}
	placeLogs(inputs, clusters)
	run := clusters[0].Evidence
	if len(clusters) > 1 {
		run = runOfSeveral(clusters, shared)
	}
	run.Inputs = listInputs(inputs, clusters)
	return run
}

// runOfSeveral builds the evidence of a run with several clusters. shared holds what belongs to the test rather than to
// one cluster.
func runOfSeveral(clusters, shared []*part) *bundle.Evidence {
	var ofTheTest []*bundle.Evidence
	for _, p := range shared {
		ofTheTest = append(ofTheTest, p.Evidence)
	}
	run := mergeRun(ofTheTest)
	// A job keeps running after its clusters were captured, so the job log's time must not override theirs.
	if slices.ContainsFunc(clusters, func(cluster *part) bool { return !cluster.isText() }) {
		run.Time = time.Time{}
	}
	nameClusters(clusters)
	for _, cluster := range clusters {
		run.Clusters = append(run.Clusters, cluster.Evidence)
	}
	slices.SortFunc(run.Clusters, func(a, b *bundle.Evidence) int { return strings.Compare(a.Label, b.Label) })
	return run
}

// listInputs lists every capture for the verdict, with whether it was used and for which cluster.
func listInputs(inputs []*loadedInput, clusters []*part) (listed []bundle.Input) {
	namesakes := map[string]int{}
	for _, in := range inputs {
		for _, c := range in.captures {
			namesakes[c.name]++
		}
	}
	for _, in := range inputs {
		for _, c := range in.captures {
			entry := bundle.Input{Name: c.name, Format: c.format, Used: c.used}
			if namesakes[c.name] > 1 {
				entry.Name = in.qualified(c)
			}
			homes := slices.DeleteFunc(slices.Clone(clusters), func(cluster *part) bool { return !slices.Contains(cluster.captures, c) })
			if len(clusters) > 1 && len(homes) == 1 {
				entry.Cluster = homes[0].Label
			}
			listed = append(listed, entry)
		}
	}
	return listed
}
