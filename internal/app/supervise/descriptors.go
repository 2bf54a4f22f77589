//go:build unix

package supervise

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// descriptorOf returns a file's descriptor. File.Fd would also switch it to blocking mode, for every process that
// shares it.
func descriptorOf(file *os.File) (descriptor int) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { descriptor = int(fd) })
	}
	return descriptor
}

// inheritedDescriptors lists the descriptors that would survive an exec.
func inheritedDescriptors() (inherited []int) {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			inherited = append(inherited, fd)
		}
	}
	return inherited
}

// statusFlags returns the flags that the descriptor was opened with, such as O_APPEND.
func statusFlags(fd int) int {
	flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	return flags
}

func sameFile(a, b int) bool {
	var first, second unix.Stat_t
	if unix.Fstat(a, &first) != nil || unix.Fstat(b, &second) != nil {
		return false
	}
	return first.Dev == second.Dev && first.Ino == second.Ino
}

func isNullDevice(device os.FileInfo) bool {
	null, err := os.Stat(os.DevNull)
	return err == nil && null.Sys().(*syscall.Stat_t).Rdev == device.Sys().(*syscall.Stat_t).Rdev
}

// reopenForReading opens the descriptor's file with an offset of its own. It needs /proc.
func reopenForReading(fd int) (*os.File, error) {
	return os.Open(fmt.Sprint("/proc/self/fd/", fd))
}

func readable(file *os.File) unix.PollFd {
	return unix.PollFd{Fd: int32(descriptorOf(file)), Events: unix.POLLIN}
}

// awaitReadable reports whether the file has data, or has ended, within the limit.
func awaitReadable(file *os.File, limit time.Duration) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{readable(file)}, int(limit.Milliseconds()))
		if !errors.Is(err, syscall.EINTR) {
			return ready > 0
		}
	}
}
