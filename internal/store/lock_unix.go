//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"
)

// tryLock locks a file or a folder until it is closed, and fails only if another holds it.
// A file system that has no locks is still worth writing to.
func tryLock(file *os.File, shared bool) bool {
	how := syscall.LOCK_EX
	if shared {
		how = syscall.LOCK_SH
	}
	return !errors.Is(syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
