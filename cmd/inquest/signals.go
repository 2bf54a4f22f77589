package main

import (
	"os"
	"os/signal"
	"syscall"
)

// surviveClosedOutput makes a write to a closed stdout or stderr return an error. By default it would end the process.
func surviveClosedOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
