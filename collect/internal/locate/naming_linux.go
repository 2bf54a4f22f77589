package locate

import (
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// socketOf returns the address of a run's recorder. It is an abstract socket, which leaves no file behind. Its name
// includes the PID namespace, because containers that share a network can have the same process IDs.
func socketOf(run int) *net.UnixAddr {
	processes, _ := os.Readlink(procPath(os.Getpid(), "ns/pid"))
	return &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("@inquest/%s/%d", processes, run)}
}

func listenFor(run int) *net.UnixListener {
	listener, _ := net.ListenUnix("unix", socketOf(run))
	return listener
}

// dialRuns connects to the recorder of each run above this process. Anyone can listen at an abstract address, so the
// listener must be a child of that run.
func dialRuns() (recorders []*net.UnixConn) {
	for run := os.Getppid(); run > 0; run = parentOf(run) {
		conn, err := net.DialUnix("unix", nil, socketOf(run))
		if err != nil {
			continue
		}
		if peer := peerOf(conn); peer != nil && parentOf(int(peer.Pid)) == run && isTrusted(peer, run) {
			recorders = append(recorders, conn)
		} else {
			_ = conn.Close()
		}
	}
	return recorders
}

// isTrusted reports whether a listener runs as the same user as its parent. Being a child is not enough, because PID 1
// adopts the orphans of all users.
func isTrusted(peer *unix.Ucred, run int) bool {
	var owner unix.Stat_t
	return unix.Stat(procPath(run, ""), &owner) == nil && owner.Uid == peer.Uid
}

// isOwnUser reports whether the other end runs as this user, or as root under sudo.
func isOwnUser(conn *net.UnixConn) bool {
	peer := peerOf(conn)
	return peer != nil && (peer.Uid == 0 || int(peer.Uid) == os.Geteuid())
}

func peerOf(conn *net.UnixConn) (peer *unix.Ucred) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if found, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				peer = found
			}
		})
	}
	return peer
}
