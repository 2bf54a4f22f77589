package snapshot

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
)

// logBudget is what is left to spend on logs.
type logBudget struct {
	mu          sync.Mutex
	logs, bytes int
	// skipped counts the logs that were not asked for, and why says what ran out.
	skipped int
	why     bundle.Read
	// dropped counts the logs of Ready pods that were not kept.
	dropped int
	// awaitRequired returns when the logs that can explain a failure are written. Logs of Ready pods are fetched
	// meanwhile, but wait for it before they use the budget.
	awaitRequired func()
	// forbidden holds the namespaces that answered a request for a log with 403. They are not asked again.
	forbidden map[string]bool
}

// collectLogs reads the logs that a verdict may need, the likeliest first, until the budget is spent. After a test it
// also reads those of running containers.
func (s *snapshot) collectLogs(ctx context.Context) {
	logs := s.index.wantedLogs()
	var suspects []bundle.Ref
	// Finding the suspects takes an analysis. That is not worth it for a few logs, which are fetched almost at once
	// anyway.
	isWorthIt := len(logs) > 2*s.Limits.InFlight && len(s.index.pods) <= s.Limits.PodsToAnalyze
	if s.Options.Suspects != nil && isWorthIt && ctx.Err() == nil {
		s.Guard("log-order", func() { suspects = s.Options.Suspects() })
	}
	s.index.orderLogs(logs, suspects)

	budget := &logBudget{logs: s.Limits.Logs, bytes: s.Limits.LogBytes, forbidden: map[string]bool{}}
	tasks := s.NewTasks()
	tasks.Limit(s.Limits.InFlight)
	for _, log := range logs {
		if budget.admit(ctx, log) {
			tasks.Start(readname.Log, func() { s.collectLog(ctx, log, budget) })
		}
	}
	if budget.skipped > 0 {
		budget.why.Detail = fmt.Sprintf("%d of %d logs not read: %s", budget.skipped, len(logs), budget.why.Detail)
		s.record(budget.why)
	}
	budget.awaitRequired = sync.OnceFunc(tasks.Wait)
	defer budget.awaitRequired()
	if s.Options.Test != nil {
		s.collectReadyLogs(ctx, s.index.readyLogs(logs, s.Options.Test), budget)
	}
}

// admit reports whether there is budget for one more log, and takes it. Otherwise it notes why the log is skipped.
func (b *logBudget) admit(ctx context.Context, log wantedLog) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.forbidden[log.pod.Metadata.Namespace]:
		return false
	case ctx.Err() != nil:
		b.why = client.Ended(ctx, bundle.Read{What: readname.Log}, context.Cause(ctx))
	case b.logs <= 0 || b.bytes <= 0:
		b.why = bundle.Read{What: readname.Log, Outcome: bundle.CutOff, Detail: "the budget for logs is spent"}
	default:
		b.logs--
		return true
	}
	b.skipped++
	return false
}

// collectLog reads and writes one log. If the previous log is gone, it may take the current one. Once a namespace's
// logs are forbidden, that is recorded only once.
func (s *snapshot) collectLog(ctx context.Context, want wantedLog, budget *logBudget) {
	log, read, err := s.Log(ctx, want.source())
	isGone := errors.Is(err, fetch.ErrLogGone) || client.StatusCode(err) == http.StatusBadRequest
	if want.orCurrent && log == nil && isGone {
		want.previous = false
		if current, currentRead, currentErr := s.Log(ctx, want.source()); current != nil {
			log, read, err = current, currentRead, currentErr
		}
	}
	if log != nil {
		if writeErr := s.writer.WriteLog(log); writeErr != nil {
			read.Count, err = 0, writeErr
		}
	}
	read = client.Ended(ctx, read, err)

	budget.mu.Lock()
	defer budget.mu.Unlock()
	if log != nil {
		budget.bytes -= len(log.Text)
	}
	if read.Outcome == bundle.Forbidden {
		if budget.forbidden[read.Namespace] {
			return
		}
		budget.forbidden[read.Namespace] = true
		read.What, read.Name = readname.Log, ""
	}
	s.record(read)
}
