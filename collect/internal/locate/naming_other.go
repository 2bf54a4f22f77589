//go:build !linux

package locate

import "net"

// On Linux, inquest collect and wait tell an enclosing run about their clusters through an abstract socket: see naming.go.
// Other systems have no such sockets, so there a recorder does not listen and is never found.
func listenFor(int) *net.UnixListener { return nil }

func dialRuns() []*net.UnixConn { return nil }

func isOwnUser(*net.UnixConn) bool { return false }
