package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// This file passes the secrets that a recorder has learnt to the collector that stops it, since a log can still quote
// a Secret that has been rotated or deleted. They go through a named pipe, and so never reach the disk.

const (
	handoverPipe = tempPrefix + "handover"
	// handoverWait bounds the wait for the other process.
	handoverWait = 2 * time.Second
)

// HandOver gives the secrets to the collector that has asked the recorder to stop, if there is one. Call it before Close.
func (f *JournalFolder) HandOver(secrets []string) {
	pipe := openPipe(filepath.Join(f.dir, handoverPipe))
	if pipe == nil {
		return
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_ = json.NewEncoder(pipe).Encode(secrets) // fails only if the collector has died
		_ = pipe.Close()
	}()
	select {
	case <-sent:
	case <-time.After(handoverWait):
	}
}

// ExpectSecrets opens the pipe, and must be called before Stop. Call the returned function after Stop to get the
// recorder's secrets.
func (r *Recording) ExpectSecrets() func() []string {
	file := filepath.Join(r.dir(), handoverPipe)
	read, write := makePipe(file)
	if read == nil {
		return func() []string { return nil }
	}
	received := make(chan []string, 1)
	go func() {
		var secrets []string
		_ = json.NewDecoder(read).Decode(&secrets) // a recorder that died has told none
		received <- secrets
	}()
	return func() []string {
		// With this end closed, the reading ends as soon as the recorder's is.
		_, _ = os.Remove(file), write.Close()
		defer func() { _ = read.Close() }()
		select {
		case secrets := <-received:
			return secrets
		case <-time.After(handoverWait):
			return nil
		}
	}
}
