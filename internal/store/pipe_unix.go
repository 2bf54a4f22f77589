//go:build unix

package store

import (
	"io/fs"
	"os"
	"syscall"
)

// makePipe creates a named pipe that only this user can open, and returns both its ends, or nil.
func makePipe(file string) (read, write *os.File) {
	_ = os.Remove(file) // left by a collector that was killed
	if syscall.Mkfifo(file, 0o600) != nil {
		return nil, nil
	}
	read, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		if write = openPipe(file); write != nil {
			// Go cannot poll a named pipe on macOS, so the reading has to block.
			_ = syscall.SetNonblock(int(read.Fd()), false)
			return read, write
		}
		_ = read.Close()
	}
	_ = os.Remove(file)
	return nil, nil
}

// openPipe opens a named pipe for writing. It returns nil if nobody is reading, or if the file is not a pipe owned by
// this user or root.
func openPipe(file string) *os.File {
	pipe, err := os.OpenFile(file, os.O_WRONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	if info, err := pipe.Stat(); err != nil || info.Mode().Type() != fs.ModeNamedPipe || !isTrusted(info) {
		_ = pipe.Close()
		return nil
	}
	_ = syscall.SetNonblock(int(pipe.Fd()), false)
	return pipe
}

func isTrusted(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && (int(stat.Uid) == os.Geteuid() || stat.Uid == 0)
}
