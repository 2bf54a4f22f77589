package store

import (
	"io"
	"os"
	"path/filepath"
	"time"
)

// This file lets a recorder pass the values of Secrets, and how to reach each cluster, to the collector that stops it.
// These must never be written to disk, so they go through a named pipe.

const (
	handoverPipe = tempPrefix + "handover"
	// handoverWait bounds the wait for the other process.
	handoverWait = 2 * time.Second
)

// HandOver gives a message to the collector that has asked the recorder to stop, if there is one. Call it before Close.
func (f *JournalFolder) HandOver(message []byte) {
	pipe := openPipe(filepath.Join(f.dir, handoverPipe))
	if pipe == nil {
		return
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, _ = pipe.Write(message) // fails only if the collector has died
		_ = pipe.Close()
	}()
	select {
	case <-sent:
	case <-time.After(handoverWait):
	}
}

// ExpectHandover opens the pipe, and must be called before Stop. Call the returned function after Stop to get the
// recorder's message.
func (r *Recording) ExpectHandover() func() []byte {
	file := filepath.Join(r.dir(), handoverPipe)
	read, write := makePipe(file)
	if read == nil {
		return func() []byte { return nil }
	}
	received := make(chan []byte, 1)
	go func() {
		message, _ := io.ReadAll(read) // a recorder that died has sent none
		received <- message
	}()
	return func() []byte {
		// Close this process's write end, so that the read ends as soon as the recorder closes its own.
		_, _ = os.Remove(file), write.Close()
		defer func() { _ = read.Close() }()
		select {
		case message := <-received:
			return message
		case <-time.After(handoverWait):
			return nil
		}
	}
}
