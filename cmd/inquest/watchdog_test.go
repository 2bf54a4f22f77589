package main

import (
	"context"
	"runtime"
	"testing"
)

func TestWatchdogSeesWhatIsHeld(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	held := make([]byte, 64<<20)
	if !outgrows(ended, uint64(len(held))) || outgrows(ended, 1<<40) {
		t.Error("64 MiB are held, which is over the first limit and under the second")
	}
	runtime.KeepAlive(held)
}
