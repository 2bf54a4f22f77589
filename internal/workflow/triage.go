package workflow

import (
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/redact"
)

// TriageWorkers is how many runs Triage holds at a time.
func TriageWorkers() int { return min(runtime.GOMAXPROCS(0), 4) }

// Triage judges each path as a run of its own. Only a few are in memory at a time, however many there are.
func Triage(paths []string, options ingest.Options, progress func(done int)) *analyze.Triage {
	triage := analyze.NewTriage()
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(TriageWorkers())
	for _, path := range paths {
		group.Go(func() error {
			verdict, err := verdictOnPath(path, options)
			if err != nil {
				err = errors.New(redact.New().Text(err.Error())) // it may quote the file
			}
			mu.Lock()
			defer mu.Unlock()
			triage.Add(path, verdict, err)
			progress(triage.Runs)
			return nil
		})
	}
	_ = group.Wait() // a run's error is part of the triage
	return triage
}

func verdictOnPath(path string, options ingest.Options) (_ *analyze.Verdict, err error) {
	defer recoverAs(&err)
	evidence, err := Load([]string{path}, options)
	if err != nil {
		return nil, err
	}
	return analyze.Run(evidence), nil
}
