package store

import (
	"io"
	"os"
	"path/filepath"
	"time"
)

// This file passes what a recorder knows, and no file may hold, to the collector that stops it: the values of Secrets,
// and how to reach each cluster. It goes through a named pipe, and so never reaches the disk.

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
		// With this end closed, the reading ends as soon as the recorder's is.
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
