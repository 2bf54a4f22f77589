package client

import (
	"fmt"
	"sync"
)

// OnPanic must be deferred. It stops a panic and hands it to report as an error.
func OnPanic(report func(error)) {
	cause := recover()
	if cause == nil {
		return
	}
	// If the report panics too, there is nobody left to tell, and the user's test must still not crash.
	defer func() { _ = recover() }()
	report(fmt.Errorf("internal error: %v", cause))
}

// Workers are the goroutines of a session, which may run inside the user's test. A panic ends only its own.
type Workers struct {
	sync.WaitGroup
	// Panicked is told of each panic.
	Panicked func(error)
}

func (w *Workers) Go(work func()) {
	w.WaitGroup.Go(func() {
		defer OnPanic(w.Panicked)
		work()
	})
}
