package main

import (
	"os"
	"runtime/debug"
)

// Soft limits, at which the garbage collector works harder instead of letting the heap double.
const (
	analysisMemory = 768 << 20
	recorderMemory = 64 << 20
)

// limitMemory leaves the choice to a user who has made one.
func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}
