package fetch

import (
	"golang.org/x/sync/errgroup"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
)

// Tasks runs reads side by side. None can fail the others, even by panicking.
type Tasks struct {
	reader *Reader
	group  errgroup.Group
}

// NewTasks returns an empty group of tasks.
func (r *Reader) NewTasks() *Tasks { return &Tasks{reader: r} }

// Limit makes Start wait while n tasks are running.
func (t *Tasks) Limit(n int) { t.group.SetLimit(n) }

// Start runs a task in a new goroutine. what is the Read.What under which a panic is reported.
func (t *Tasks) Start(what string, task func()) {
	t.group.Go(func() error {
		t.reader.Guard(what, task)
		return nil
	})
}

// Wait returns when all tasks have ended.
func (t *Tasks) Wait() { _ = t.group.Wait() }

// Guard turns a panic into a failed read: a crash would change the exit status of the user's test.
func (r *Reader) Guard(what string, task func()) {
	defer client.OnPanic(func(err error) {
		if r.ReportPanic != nil {
			r.ReportPanic(bundle.Read{What: what, Outcome: bundle.Failed, Detail: err.Error()})
		}
	})
	task()
}
