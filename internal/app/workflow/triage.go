package workflow

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
)

// TriageWorkers is how many runs Triage holds at a time.
func TriageWorkers() int { return min(runtime.GOMAXPROCS(0), 4) }

// Triage judges each path as a run of its own. Only a few are in memory at a time, however many there are.
// The options must have a Redactor, which learns from all of them.
func Triage(ctx context.Context, paths []string, options ingest.Options, settings Settings, progress func(done int)) *analyze.Triage {
	triage := analyze.Internal(analysis.Key).NewTriage(settings.Known...)
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(TriageWorkers())
	for _, path := range paths {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			verdict, err := verdictOnPath(path, options, settings)
			mu.Lock()
			defer mu.Unlock()
			triage.Add(path, verdict, err)
			progress(triage.Runs)
			return nil
		})
	}
	_ = group.Wait() // a run's error is part of the triage
	triage.Finish(options.Redactor.Text)
	return triage.Triage
}

func verdictOnPath(path string, options ingest.Options, settings Settings) (_ *analyze.Verdict, err error) {
	defer recoverAs(&err)
	run, err := LoadRun([]string{path}, options, settings.Health)
	if err != nil {
		return nil, err
	}
	return Judge(run), nil
}
