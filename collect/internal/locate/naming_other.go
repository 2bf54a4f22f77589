//go:build !linux

package locate

import "net"

func listenFor(int) *net.UnixListener { return nil }

func dialRuns() []*net.UnixConn { return nil }

func isOwnUser(*net.UnixConn) bool { return false }
