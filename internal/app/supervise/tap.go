//go:build unix

package supervise

import (
	"bytes"
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	// largestPipe is the largest pipe buffer, and so the most output that can still be unread when the command ends.
	largestPipe = 1 << 20
	// readSize is how much is read from a tap at a time.
	readSize = 64 << 10
	// followInterval is how often a file is checked for new output. A kept line's time is late by at most this much.
	followInterval = 10 * time.Millisecond
)

// tapKind says how the command's output is obtained.
type tapKind int

const (
	// viaPipe and viaTerminal put a pipe or a pseudo-terminal between the command and the caller's stream.
	viaPipe tapKind = iota
	viaTerminal
	// followedFile lets the command write to the caller's file itself, so that it sees a full disk. The file is read back.
	followedFile
	// untapped lets the command write to a device such as /dev/full itself. Nothing is kept.
	untapped
)

// tap gives inquest a copy of what the command writes to one of the caller's streams.
type tap struct {
	kind tapKind
	// sink is the caller's stream.
	sink *os.File
	// input is what the command writes to instead of sink, or nil if it writes to sink.
	input *os.File
	// source is where the output is read.
	source *os.File
	// aliases are the caller's other descriptors for the same pipe, such as 3 after "3>&1".
	aliases []int
	// writeErr is why sink did not take something that the command had written.
	writeErr error
}

// newTap chooses how to copy one of the command's streams, by what it is connected to: a terminal, a file, another
// device or a pipe.
func newTap(sink *os.File) (*tap, error) {
	info, err := sink.Stat()
	if err != nil {
		return nil, err
	}
	t := &tap{sink: sink}
	switch {
	case term.IsTerminal(descriptorOf(sink)):
		return t, t.openTerminal()
	case info.Mode().IsRegular() && t.openFile() == nil:
		return t, nil
	case info.Mode()&os.ModeDevice != 0 && !isNullDevice(info):
		t.kind = untapped
		return t, nil
	}
	return t, t.openPipe(info)
}

func (t *tap) openTerminal() (err error) {
	t.kind = viaTerminal
	if t.source, t.input, err = pty.Open(); err != nil {
		return err
	}
	t.copySize()
	// The real terminal turns \n into \r\n. Raw mode keeps the pseudo-terminal from doing that a second time.
	_, err = term.MakeRaw(descriptorOf(t.input))
	return err
}

// openFile opens the caller's file again for reading, at the place where the command's first byte will land.
// It fails if the user may not read the file.
func (t *tap) openFile() error {
	fd := descriptorOf(t.sink)
	source, err := reopenForReading(fd)
	if err != nil {
		return err
	}
	offset, whence := int64(0), io.SeekEnd
	if statusFlags(fd)&unix.O_APPEND == 0 {
		offset, _ = unix.Seek(fd, 0, io.SeekCurrent)
		whence = io.SeekStart
	}
	if _, err := source.Seek(offset, whence); err != nil {
		return errors.Join(err, source.Close())
	}
	t.kind, t.source = followedFile, source
	return nil
}

// openPipe puts a pipe between the command and the sink. It also points the aliases at that pipe until the command has
// inherited them. Otherwise lines written to an alias would overtake those written to stdout.
func (t *tap) openPipe(sink os.FileInfo) (err error) {
	if t.source, t.input, err = os.Pipe(); err != nil || sink.Mode()&os.ModeNamedPipe == 0 {
		return err
	}
	for _, fd := range inheritedDescriptors() {
		isWriteEnd := statusFlags(fd)&unix.O_ACCMODE == unix.O_WRONLY
		isAlias := fd > syscall.Stderr && isWriteEnd && sameFile(fd, descriptorOf(t.sink))
		if isAlias && unix.Dup2(descriptorOf(t.input), fd) == nil {
			t.aliases = append(t.aliases, fd)
		}
	}
	return nil
}

// commandStream returns what the command gets in place of the caller's stream.
func (t *tap) commandStream(callers *os.File) *os.File {
	if t.input == nil {
		return callers
	}
	return t.input
}

// releaseInput closes inquest's own copies of the input, so that source ends when the command's copies are closed.
func (t *tap) releaseInput() {
	if t.input == nil {
		return
	}
	_ = t.input.Close()
	for _, alias := range t.aliases {
		_ = unix.Dup2(descriptorOf(t.sink), alias)
	}
}

func (t *tap) name() string {
	if t.sink == os.Stderr {
		return "stderr"
	}
	return "stdout"
}

func (t *tap) copySize() {
	if t.kind != viaTerminal {
		return
	}
	if size, err := unix.IoctlGetWinsize(descriptorOf(t.sink), unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(descriptorOf(t.source), unix.TIOCSWINSZ, size)
	}
}

// copy passes the output on until the command has ended, which makes end readable, or until the reader has gone.
// It reports whether a process that the command left behind may write more.
func (t *tap) copy(end *os.File, keep func([]byte)) (isStillHeld bool) {
	buffer := make([]byte, readSize)
	for {
		// With no event asked for, the sink reports only that its reader has gone.
		watched := []unix.PollFd{readable(t.source), readable(end), {Fd: int32(descriptorOf(t.sink))}}
		if _, err := unix.Poll(watched, -1); errors.Is(err, syscall.EINTR) {
			continue
		}
		if hasEnded := watched[1].Revents != 0; hasEnded {
			return t.copyRest(keep)
		}
		if isReaderGone := watched[2].Revents&(unix.POLLERR|unix.POLLHUP) != 0; isReaderGone && watched[0].Revents == 0 {
			return false
		}
		n, err := t.source.Read(buffer)
		if err != nil {
			return false
		}
		keep(buffer[:n])
		if isOpen := t.write(buffer[:n]); !isOpen {
			return false
		}
	}
}

// copyRest passes on what the command wrote before it ended.
func (t *tap) copyRest(keep func([]byte)) (isStillHeld bool) {
	var rest []byte
	buffer := make([]byte, readSize)
	isStillHeld = true
	for isStillHeld && len(rest) < largestPipe && awaitReadable(t.source, 0) {
		n, err := t.source.Read(buffer)
		rest, isStillHeld = append(rest, buffer[:n]...), err == nil
	}
	if len(rest) == 0 {
		return isStillHeld
	}
	keep(rest)
	return t.write(rest) && isStillHeld
}

// write forwards data to the sink, and reports whether its reader is still there. Any error but EPIPE is only recorded,
// and the command carries on.
func (t *tap) write(data []byte) (isOpen bool) {
	_, err := t.sink.Write(data)
	if t.writeErr == nil {
		t.writeErr = errors.Unwrap(err)
	}
	return !errors.Is(err, syscall.EPIPE)
}

// follow reads what is added to the file until the command has ended, which makes end readable.
func (t *tap) follow(end *os.File, keep func([]byte)) {
	buffer := make([]byte, readSize)
	for hasEnded := false; !hasEnded; {
		hasEnded = awaitReadable(end, followInterval)
		for left := t.unread(); left > 0; {
			n, err := t.source.Read(buffer[:min(left, readSize)])
			if err != nil {
				break
			}
			left -= int64(n)
			// A file that was truncated under its writer has a hole of NUL bytes.
			keep(bytes.ReplaceAll(buffer[:n], []byte{0}, nil))
		}
	}
}

// unread returns how many bytes of the file are still to be read.
// It starts over if the file was truncated, as "echo x >/dev/stdout" does.
func (t *tap) unread() int64 {
	info, err := t.source.Stat()
	if err != nil {
		return 0
	}
	offset, _ := t.source.Seek(0, io.SeekCurrent)
	if info.Size() < offset {
		offset, _ = t.source.Seek(0, io.SeekStart)
	}
	return info.Size() - offset
}
