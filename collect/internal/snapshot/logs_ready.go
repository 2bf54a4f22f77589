package snapshot

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file takes the logs of Ready pods, with the budget that is left after the logs that can explain a failure.

// readyLogs returns the logs of running containers that are not in wanted. The first fairShare pods of each owner come
// before the rest. Within each part, the namespaces that the test touched come first.
func (x *index) readyLogs(wanted []wantedLog, run *fetch.TestRun) (logs []wantedLog) {
	isWanted, touched := map[wantedLog]bool{}, x.touchedBy(run)
	for _, log := range wanted {
		isWanted[wantedLog{pod: log.pod, container: log.container, previous: log.previous}] = true
	}
	taken := map[bundle.Ref]int{}
	for _, p := range x.pods {
		kind, name := p.Owner()
		owner := bundle.Ref{Kind: kind, Namespace: p.Metadata.Namespace, Name: name}
		taken[owner]++
		for _, container := range p.RunningContainers() {
			if log := (wantedLog{pod: p, container: container}); !isWanted[log] {
				log.reason, log.surplus = readyElsewhere, taken[owner] > fairShare
				if touched[p.Metadata.Namespace] {
					log.reason = readyAndTouched
				}
				logs = append(logs, log)
			}
		}
	}
	slices.SortStableFunc(logs, func(a, b wantedLog) int {
		return cmp.Or(order.FalseFirst(a.surplus, b.surplus), int(a.reason-b.reason))
	})
	return logs
}

// touchedBy returns the namespaces in which a pod was created during the test, or that its output or failures
// mention.
func (x *index) touchedBy(run *fetch.TestRun) map[string]bool {
	touched, said := map[string]bool{}, failureText(run)
	for _, p := range x.pods {
		namespace := p.Metadata.Namespace
		if _, known := touched[namespace]; !known {
			touched[namespace] = strings.Contains(said, namespace)
		}
		if !run.Began.IsZero() && p.Metadata.CreationTimestamp.After(run.Began) {
			touched[namespace] = true
		}
	}
	return touched
}

// quietLogs holds the logs with no error from namespaces that the test did not touch. They get what is left at the end.
type quietLogs struct {
	mu    sync.Mutex
	logs  []fetchedLog
	bytes int
}

type fetchedLog struct {
	*bundle.Log
	read bundle.Read
}

// collectReadyLogs fetches more logs than it keeps, since it cannot know beforehand which have errors.
func (s *snapshot) collectReadyLogs(ctx context.Context, logs []wantedLog, budget *logBudget) {
	const looksPerLog = 2
	var quiet quietLogs
	tasks := s.NewTasks()
	tasks.Limit(s.Limits.InFlight)
	looked := 0
	for _, want := range logs[:min(len(logs), looksPerLog*s.Limits.Logs)] {
		if ctx.Err() != nil || budget.isSpent() {
			break
		}
		if looked++; !budget.refuses(want) {
			tasks.Start(readname.Log, func() { s.collectReadyLog(ctx, want, budget, &quiet) })
		}
	}
	tasks.Wait()
	for _, log := range quiet.logs {
		s.keepIfInBudget(log, budget)
	}
	// No verdict needs these logs, so they are counted and not recorded as failed reads.
	if left := len(logs) - looked + budget.dropped; left > 0 {
		s.writer.SetLogsLeftOut(left)
	}
}

// collectReadyLog reads a running container's log. It is kept at once if the test touched its namespace or it has an
// error. Otherwise it waits in quiet for any budget that is left.
func (s *snapshot) collectReadyLog(ctx context.Context, want wantedLog, budget *logBudget, quiet *quietLogs) {
	log, read, err := s.Log(ctx, want.source())
	if err != nil {
		budget.drop(want, err)
		return
	}
	read.Outcome = bundle.OK
	if want.reason == readyAndTouched || message.HasErrorLine(log.Text) {
		s.keepIfInBudget(fetchedLog{log, read}, budget)
		return
	}
	quiet.mu.Lock()
	defer quiet.mu.Unlock()
	if quiet.bytes += len(log.Text); quiet.bytes > s.Limits.LogBytes {
		budget.drop(want, nil)
		return
	}
	quiet.logs = append(quiet.logs, fetchedLog{log, read})
}

func (s *snapshot) keepIfInBudget(log fetchedLog, budget *logBudget) {
	if budget.awaitRequired(); !budget.spend(len(log.Text)) {
		return
	}
	if err := s.writer.WriteLog(log.Log); err != nil {
		log.read.Outcome, log.read.Count, log.read.Detail = bundle.Failed, 0, err.Error()
	}
	s.record(log.read)
}

func (b *logBudget) isSpent() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.logs <= 0 || b.bytes <= 0
}

func (b *logBudget) spend(bytes int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.logs <= 0 || b.bytes <= 0 {
		b.dropped++
		return false
	}
	b.logs, b.bytes = b.logs-1, b.bytes-bytes
	return true
}

// refuses reports whether the logs of the pod's namespace are known to be forbidden.
func (b *logBudget) refuses(log wantedLog) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	isRefused := b.forbidden[log.pod.Metadata.Namespace]
	if isRefused {
		b.dropped++
	}
	return isRefused
}

func (b *logBudget) drop(log wantedLog, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.dropped++; client.StatusCode(err) == http.StatusForbidden {
		b.forbidden[log.pod.Metadata.Namespace] = true
	}
}
