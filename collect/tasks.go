package collect

import (
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/inquest/inquest/bundle"
)

// tasks runs parts of a snapshot side by side. None can fail the others, even by panicking.
type tasks struct {
	snapshot *snapshot
	group    errgroup.Group
}

func (s *snapshot) newTasks() *tasks { return &tasks{snapshot: s} }

// limit makes start wait while n tasks are running.
func (t *tasks) limit(n int) { t.group.SetLimit(n) }

func (t *tasks) start(what string, task func()) {
	t.group.Go(func() error {
		t.snapshot.guard(what, task)
		return nil
	})
}

func (t *tasks) wait() { _ = t.group.Wait() }

// guard turns a panic into a failed read: a crash would change the exit status of the user's test.
func (s *snapshot) guard(what string, task func()) {
	defer func() {
		if cause := recover(); cause != nil {
			s.record(bundle.Read{What: what, Outcome: bundle.Failed, Detail: fmt.Sprintf("internal error: %v", cause)})
		}
	}()
	task()
}

// workers are the goroutines of a session, which may run inside the user's test. A panic ends only its own.
type workers struct{ sync.WaitGroup }

func (w *workers) Go(work func()) {
	w.WaitGroup.Go(func() {
		defer func() { _ = recover() }()
		work()
	})
}
