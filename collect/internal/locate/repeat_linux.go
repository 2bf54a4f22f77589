package locate

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// repeat calls do at once, and then at each interval until ctx ends. It uses the kernel's timer, since each tick of a
// time.Ticker wakes three threads, which costs more CPU time than a scan of the processes.
func repeat(ctx context.Context, interval time.Duration, do func()) {
	descriptor, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return
	}
	timer := os.NewFile(uintptr(descriptor), "timer")
	defer func() { _ = timer.Close() }()
	period := unix.NsecToTimespec(interval.Nanoseconds())
	err = unix.TimerfdSettime(descriptor, 0, &unix.ItimerSpec{Value: period, Interval: period}, nil)
	var ticks [8]byte
	for err == nil && ctx.Err() == nil {
		do()
		_, err = timer.Read(ticks[:])
	}
}
