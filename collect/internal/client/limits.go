package client

import "time"

// Limits bounds what a snapshot may cost. docs/capture.md lists the defaults.
type Limits struct {
	// InFlight is how many requests may be open at once, and how many discovered kinds may have their turn.
	InFlight int
	// Plugin is how long a credential plugin may run.
	Plugin time.Duration
	// Silence is how long a request may go without a byte; request is how long it may take in all.
	Silence, Request time.Duration
	// RelayedSilence replaces silence for what the API server only passes on: logs and usage.
	RelayedSilence time.Duration
	// CustomSilence replaces it for a discovered kind. Its list keeps the next one waiting for at most
	// customTurn, and all of a snapshot's have customTime.
	CustomSilence, CustomTurn, CustomTime time.Duration
	// When the server has sent nothing at all for quiet, it gets probe to state its version, or is dead.
	Quiet, Probe time.Duration
	// Backoff is the pause before the first retry. It doubles with each one.
	Backoff time.Duration
	// PageSize is in objects. Helm's records and ConfigMaps are up to a MiB each, so their pages are shorter.
	PageSize, HelmPageSize int
	// Events are small and many, and etcd counts the rest of a list for every page.
	EventPageSize int
	// HeldBytes is how much of a list is read ahead while secrets are still being learnt. Of one that
	// teaches secrets itself the rest is held compressed, since nothing may reach the disk before then.
	HeldBytes int
	// Logs and logBytes are the budget for all logs together.
	Logs, LogBytes int
	// FollowedLogs is how many running containers a recorder reads at a time. Only LogStreams of them get a stream,
	// and the rest are polled: each stream takes one of a node's inotify instances, of which there are 128 by default.
	FollowedLogs, LogStreams int
	// Kubelets is how many are asked for usage, and podsToJudge the most for which the logs wait for an analysis.
	Kubelets, PodsToJudge int
}

var DefaultLimits = Limits{
	InFlight:       8,
	Plugin:         15 * time.Second,
	Silence:        15 * time.Second,
	Request:        45 * time.Second,
	RelayedSilence: 8 * time.Second,
	CustomSilence:  5 * time.Second,
	CustomTurn:     time.Second,
	CustomTime:     30 * time.Second,
	Quiet:          2 * time.Second,
	Probe:          6 * time.Second,
	Backoff:        250 * time.Millisecond,
	PageSize:       500,
	HelmPageSize:   50,
	EventPageSize:  2500,
	HeldBytes:      16 << 20,
	Logs:           300,
	LogBytes:       32 << 20,
	FollowedLogs:   200,
	LogStreams:     24,
	Kubelets:       200,
	PodsToJudge:    30_000,
}
