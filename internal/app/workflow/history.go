package workflow

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Labels holds the known failures and the earlier runs with which a finished verdict is labelled. Neither changes its
// outcome.
type Labels struct {
	Known []analysis.KnownFailure
	// History is a folder of earlier runs, or empty. Own lists the paths of this run, which are skipped if they are in
	// that folder.
	History string
	Own     []string
	Warn    func(error)
}

// Apply labels the verdict. If reading the history takes longer than patience, it warns and leaves the history out.
func (l Labels) Apply(v *analyze.Verdict, patience time.Duration) {
	analyze.Internal(analysis.Key).LabelKnown(v, l.Known)
	if l.History == "" || v.Outcome == analyze.Healthy {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	past, err := within(ctx, patience, func() (*analyze.Triage, error) { return l.readHistory(ctx) })
	if err != nil {
		l.Warn(fmt.Errorf("no history: %w", err))
		return
	}
	if n := len(past.Unreadable); n > 0 {
		l.Warn(fmt.Errorf("the history lacks %s, such as %s", texts.Counted(n, "run"), past.Unreadable[0].Error))
	}
	analyze.Internal(analysis.Key).AddHistory(v, past)
}

// readHistory reads the earlier runs in the history folder, except this run's own bundle. It reads only the
// verdict.json of a run that has one.
func (l Labels) readHistory(ctx context.Context) (*analyze.Triage, error) {
	paths, err := runsIn(l.History)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(l.Own, func(own string) bool { return isSameRun(path, own) })
	})
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no earlier run", l.History)
	}
	for i, path := range paths {
		// A bundle holds its verdict, which is faster to read than to work out again.
		if stored := filepath.Join(path, "verdict.json"); exists(stored) {
			paths[i] = stored
		}
	}
	past := Triage(ctx, paths, ingest.Options{Redactor: redact.New()}, Settings{}, func(int) {})
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%s took too long to read; keep only the verdict.json of each run", l.History)
	}
	return past, nil
}

// runsIn returns the entries of a folder, or the path itself if that is one run.
func runsIn(path string) (paths []string, _ error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() || exists(filepath.Join(path, "manifest.json")) {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && !strings.HasSuffix(entry.Name(), stagingSuffix) {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths, err
}

func isSameRun(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
