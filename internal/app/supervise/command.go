//go:build unix

package supervise

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

var errCommandNotFound = errors.New("command not found")

// userCommand is the user's command, once it has started.
//
// Without a terminal it leads a process group of its own, so that a signal to the job reaches it only after the
// snapshot. With a terminal it stays in the job's group, which it needs in order to read the keyboard and to obey
// Ctrl-Z and fg.
type userCommand struct {
	process *os.Process
	// terminal is the controlling terminal, or nil.
	terminal *os.File
	status   chan int
}

func startCommand(argv []string, stdout, stderr *os.File) (*userCommand, error) {
	c := &userCommand{status: make(chan int, 1)}
	c.terminal, _ = os.Open("/dev/tty")
	path, err := findProgram(argv[0])
	if err == nil {
		c.process, err = startProgram(path, argv, &os.ProcAttr{
			Files: []*os.File{os.Stdin, stdout, stderr},
			Sys:   &syscall.SysProcAttr{Setpgid: c.terminal == nil},
		})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", argv[0], cmp.Or(errors.Unwrap(err), err))
	}
	go func() { c.status <- shellStatus(c.process.Wait()) }()
	return c, nil
}

// findProgram searches PATH as a shell does. exec.LookPath will not do: it refuses relative entries, and reports a file
// without execute permission as missing.
func findProgram(name string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	search, isSet := os.LookupEnv("PATH")
	if !isSet {
		search = "/usr/local/bin:/usr/bin:/bin"
	}
	failure := errCommandNotFound
	for dir := range strings.SplitSeq(search, ":") {
		path := cmp.Or(dir, ".") + "/" + name
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		if unix.Access(path, unix.X_OK) == nil {
			return path, nil
		}
		failure = syscall.EACCES
	}
	return "", failure
}

// startProgram hands a script with no #! line to sh, as a shell does.
func startProgram(path string, argv []string, attr *os.ProcAttr) (*os.Process, error) {
	process, err := os.StartProcess(path, argv, attr)
	if errors.Is(err, syscall.ENOEXEC) && !isBinary(path) {
		return os.StartProcess("/bin/sh", append([]string{"sh", "--", path}, argv[1:]...), attr)
	}
	return process, err
}

// isBinary looks for a NUL in the first line.
func isBinary(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	head := make([]byte, 128)
	n, _ := file.Read(head)
	line, _, _ := bytes.Cut(head[:n], []byte("\n"))
	return bytes.IndexByte(line, 0) >= 0
}

func startFailureStatus(err error) int {
	if errors.Is(err, errCommandNotFound) || errors.Is(err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

func shellStatus(state *os.ProcessState, err error) int {
	if err != nil {
		return 126 // The real status is unknown, and must not be reported as success.
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return signalStatus(status.Signal())
	}
	return state.ExitCode()
}

// job returns the argument of kill(2) that reaches as many of the command's processes as it can without reaching the
// caller's.
func (c *userCommand) job() int {
	if c.terminal == nil {
		return -c.process.Pid
	}
	return c.process.Pid
}

// signal forwards a signal to the command. A signal that ends a job goes to the command's children too, because a shell
// does not run its trap until they have ended.
func (c *userCommand) signal(sig os.Signal) {
	if !endsTheJob(sig) || syscall.Kill(c.job(), sig.(syscall.Signal)) != nil {
		_ = c.process.Signal(sig)
	}
}

// gotFromTerminal reports whether the signal is taken to be a key press, which the whole foreground job receives.
func (c *userCommand) gotFromTerminal(sig os.Signal) bool {
	if c.terminal == nil || sig != syscall.SIGINT && sig != syscall.SIGQUIT {
		return false
	}
	foreground, err := unix.IoctlGetInt(int(c.terminal.Fd()), unix.TIOCGPGRP)
	group, _ := syscall.Getpgid(c.process.Pid)
	return err == nil && foreground == syscall.Getpgrp() && foreground == group
}
