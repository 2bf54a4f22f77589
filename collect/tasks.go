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
	defer onPanic(func(err error) { s.record(bundle.Read{What: what, Outcome: bundle.Failed, Detail: err.Error()}) })
	task()
}

// onPanic must be deferred. It stops a panic and hands it to report as an error.
func onPanic(report func(error)) {
	cause := recover()
	if cause == nil {
		return
	}
	// If the report panics too, there is nobody left to tell, and the user's test must still not crash.
	defer func() { _ = recover() }()
	report(fmt.Errorf("internal error: %v", cause))
}

// workers are the goroutines of a session, which may run inside the user's test. A panic ends only its own.
type workers struct {
	sync.WaitGroup
	// panicked is told of each panic.
	panicked func(error)
}

func (w *workers) Go(work func()) {
	w.WaitGroup.Go(func() {
		defer onPanic(w.panicked)
		work()
	})
}
