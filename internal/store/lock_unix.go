//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"
)

// tryLock locks a file or a folder until it is closed. It returns false only if someone else holds the lock, so that
// bundles can still be written on a file system without locks.
func tryLock(file *os.File, shared bool) bool {
	how := syscall.LOCK_EX
	if shared {
		how = syscall.LOCK_SH
	}
	return !errors.Is(syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
