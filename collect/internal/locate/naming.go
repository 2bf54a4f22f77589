package locate

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
)

// This file lets inquest collect and inquest wait tell the recorder of an enclosing inquest run which clusters they
// use. They find it at a socket named after the run's process ID, since run adds nothing to the test's environment.

const (
	// namingInterval is how often a command looks for a kubeconfig that is not there yet.
	namingInterval = 500 * time.Millisecond
	// namingPatience is how long a command that has ended waits for the recorder, as the script may destroy the cluster next.
	namingPatience = 3 * time.Second
)

// Naming is a request to record some clusters. Close Done when they are being recorded, or cannot be.
type Naming struct {
	Candidates []Candidate
	Done       chan struct{}
}

// HearNamings listens for requests from the descendants of the process whose ID is run, until ctx ends. It works only
// on Linux.
func HearNamings(ctx context.Context, run int) <-chan Naming {
	namings := make(chan Naming)
	listener := listenFor(run)
	if listener == nil {
		return namings
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.AcceptUnix(); err == nil; conn, err = listener.AcceptUnix() {
			go hear(ctx, conn, namings)
		}
	}()
	return namings
}

// hear reads the clusters that one process of the same user names. It keeps the connection open until the recorder has
// dealt with them.
func hear(ctx context.Context, conn *net.UnixConn, namings chan<- Naming) {
	defer func() { _ = conn.Close() }()
	naming := Naming{Done: make(chan struct{})}
	if !isOwnUser(conn) || json.NewDecoder(io.LimitReader(conn, maxKubeconfigSize)).Decode(&naming.Candidates) != nil {
		return
	}
	select {
	case namings <- naming:
	case <-ctx.Done():
	}
	select {
	case <-naming.Done:
	case <-ctx.Done():
	}
}

// NameToRuns tells each inquest run above this process to record the clusters that the options lead to, as soon as
// there are any. A single cluster is called by the label, if there is one. Call finish before the process ends.
func NameToRuns(options fetch.Options, label string) (isInRun bool, finish func()) {
	recorders := dialRuns()
	ctx, stop := context.WithCancel(context.Background())
	var telling sync.WaitGroup
	for _, conn := range recorders {
		telling.Go(func() {
			defer func() { _ = conn.Close() }()
			if candidates := awaitSelected(ctx, options, label); len(candidates) > 0 && json.NewEncoder(conn).Encode(candidates) == nil {
				_, _ = io.Copy(io.Discard, conn)
			}
		})
	}
	return len(recorders) > 0, func() {
		stop()
		for _, conn := range recorders {
			_ = conn.SetDeadline(time.Now().Add(namingPatience))
		}
		telling.Wait()
	}
}

// awaitSelected waits until the options lead to a cluster, and returns those that they lead to. It returns none if a
// kubeconfig is a pipe, which can be read only once.
func awaitSelected(ctx context.Context, options fetch.Options, label string) (candidates []Candidate) {
	// A pipe can be read only once, and the command needs it.
	isPipe := func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && !info.Mode().IsRegular()
	}
	for !slices.ContainsFunc(options.Kubeconfigs(), isPipe) {
		for _, selection := range NewFinder(options, time.Now()).Look().Selections {
			if selection.Standing = Named; selection.Err == nil && len(selection.Kubeconfig) > 0 {
				candidates = append(candidates, selection.Candidate)
			}
		}
		if len(candidates) > 0 || !client.Sleep(ctx, namingInterval) {
			break
		}
	}
	if len(candidates) == 1 && label != "" {
		candidates[0].Name = label
	}
	return candidates
}
