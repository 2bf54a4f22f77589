//go:build e2e

package testcluster

import (
	"net"
	"sync"
	"syscall"
	"testing"
)

// listener keeps hold of its connections, for the faults that happen below HTTP.
type listener struct {
	net.Listener
	mu          sync.Mutex
	connections []net.Conn
	mute        *Injection
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		connection, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		l.mu.Lock()
		l.connections = append(l.connections, connection)
		mute := l.mute
		l.mu.Unlock()
		if mute == nil || mute.lifted.Load() {
			return connection, nil
		}
		mute.fired.Add(1)
	}
}

// Mute makes the proxy accept connections and send nothing on them, not even its half of the TLS handshake.
func (p *Proxy) Mute() *Injection {
	p.listener.mu.Lock()
	defer p.listener.mu.Unlock()
	p.listener.mute = &Injection{}
	return p.listener.mute
}

// DropConnections closes every open connection, which ends the watches on them.
func (p *Proxy) DropConnections() {
	p.listener.mu.Lock()
	defer p.listener.mu.Unlock()
	for _, connection := range p.listener.connections {
		_ = connection.Close()
	}
	p.listener.connections = nil
}

// Refuse drops the open connections and refuses new ones for the rest of the test.
func (p *Proxy) Refuse(t testing.TB) {
	t.Helper()
	must(t, p.listener.Close())
	p.DropConnections()
	// A socket that is bound and does not listen refuses, and keeps the port from going to another server.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	must(t, err)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	must(t, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	// A child of a parallel test holds a copy of the listener between its fork and its exec.
	Eventually(t, "the port is free", func() error {
		return syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: p.port()})
	})
}
