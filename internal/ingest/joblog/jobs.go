package joblog

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/paste"
	"github.com/inquest/inquest/internal/model/combine"
)

// job is the part of a run's log that one job printed.
type job struct {
	name  string
	lines []paste.Line
}

// splitJobs splits the output of gh run view --log by the job name in its first column. Any other log is one job.
func splitJobs(lines []paste.Line) []job {
	if !slices.ContainsFunc(lines, func(line paste.Line) bool { return jobOf(line.Text) != "" }) {
		return []job{{lines: lines}}
	}
	var jobs []job
	places, name := map[string]int{}, ""
	for _, line := range lines {
		if named := jobOf(line.Text); named != "" {
			name = named
		}
		if _, known := places[name]; !known {
			places[name], jobs = len(jobs), append(jobs, job{name: name})
		}
		jobs[places[name]].lines = append(jobs[places[name]].lines, line)
	}
	return jobs
}

func jobOf(text string) string {
	if !strings.Contains(text, "Z") || otherStamp.MatchString(text) {
		return ""
	}
	columns := ghColumns.FindStringSubmatch(text)
	if columns == nil {
		return ""
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(columns[1], "\t", "  "), "  ")
	return name
}

// Read returns the evidence in a log, which may be none. Each job is taken to have its own cluster, so several jobs are
// returned in Clusters. If some jobs failed, the others are left out.
func Read(lines []paste.Line, source string) *bundle.Evidence {
	jobs := splitJobs(lines)
	if len(jobs) == 1 {
		return readJob(lines, source)
	}
	var shown []*bundle.Evidence
	rest := &bundle.Evidence{}
	for _, j := range jobs {
		for _, e := range combine.PerCluster(readJob(j.lines, source)) {
			rest.Secrets, e.Secrets = append(rest.Secrets, e.Secrets...), nil
			if paste.ShowsAnything(e) || len(e.Waiters) > 0 {
				e.Label, shown = strings.TrimSpace(j.name+" "+e.Label), append(shown, e)
			} else {
				combine.Merge(rest, e)
			}
		}
	}
	if slices.ContainsFunc(shown, hasFailed) {
		shown = slices.DeleteFunc(shown, func(e *bundle.Evidence) bool { return !hasFailed(e) })
		rest = &bundle.Evidence{Secrets: rest.Secrets}
	}
	if len(shown) == 0 {
		return rest
	}
	combine.Merge(shown[0], rest)
	if len(shown) == 1 {
		return shown[0]
	}
	return &bundle.Evidence{Clusters: shown}
}

func hasFailed(e *bundle.Evidence) bool { return e.TestStatus != nil && *e.TestStatus != 0 }
