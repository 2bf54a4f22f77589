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
	// If the report panics too, the panic is dropped: the user's test must not crash.
	defer func() { _ = recover() }()
	report(fmt.Errorf("internal error: %v", cause))
}

// Workers is a group of goroutines that may run inside the user's test. A panic ends only the goroutine that has it.
type Workers struct {
	sync.WaitGroup
	// Panicked is called with each panic.
	Panicked func(error)
}

// Go runs work in a new goroutine.
func (w *Workers) Go(work func()) {
	w.WaitGroup.Go(func() {
		defer OnPanic(w.Panicked)
		work()
	})
}
