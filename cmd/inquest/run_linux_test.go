package main

import (
	"fmt"
	"io"
	"os"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// onTerminal makes the job the foreground of a new terminal, and returns its keyboard and display.
func (j *job) onTerminal() io.ReadWriter {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		j.t.Skip(err)
	}
	j.t.Cleanup(func() { _ = keyboard.Close() })
	j.must(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	j.must(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	j.must(err)
	j.t.Cleanup(func() { _ = terminal.Close() })
	j.Stdin, j.SysProcAttr.Setctty = terminal, true
	return keyboard
}

func TestRunOnATerminal(t *testing.T) {
	t.Parallel()
	j := newRun(t, `test -t 0 && read -r line </dev/tty && echo "$line" >typed
		trap 'echo INT >>got' INT; trap 'exit 9' USR1; touch started; while :; do sleep 0.05; done`)
	keyboard := j.onTerminal()
	j.start()
	fmt.Fprintln(keyboard, "hello")
	j.awaitFile("started")
	fmt.Fprint(keyboard, "\x03")
	j.until("the verdict", func() bool { return j.read("stdout") != "" })
	// A second delivery would follow the collector's exit.
	time.Sleep(500 * time.Millisecond)
	j.must(j.Process.Signal(syscall.SIGUSR1))
	j.exits(9).has("typed", "hello").captured("out", ":130")
	if got := j.read("got"); got != "INT\n" {
		t.Errorf("one Ctrl-C was delivered as %q", got)
	}
}

func TestRunForwardsSIGTERMOnATerminal(t *testing.T) {
	t.Parallel()
	j := newRun(t, waitsForASignal)
	j.onTerminal()
	j.start().awaitFile("started")
	j.must(j.Process.Signal(syscall.SIGTERM))
	j.exits(9).captured("seen", ":143")
}
