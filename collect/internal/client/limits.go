package client

import "time"

// Limits bounds the time, memory and requests that reading a cluster may cost.
type Limits struct {
	// InFlight is how many requests may be open at once, and also how many discovered kinds are listed at once.
	InFlight int
	// Plugin is how long a credential plugin may run.
	Plugin time.Duration
	// Silence is how long a request may go without receiving a byte. Request is how long it may take in all.
	Silence, Request time.Duration
	// RelayedSilence replaces Silence for logs and usage, which the API server only passes on.
	RelayedSilence time.Duration
	// CustomSilence replaces Silence for a discovered kind. Its list delays the next for at most CustomHeadStart, and
	// all such lists of a snapshot must end within CustomTime.
	CustomSilence, CustomHeadStart, CustomTime time.Duration
	// A server that has sent nothing for Quiet is asked for its version. With no answer within Probe, it counts as
	// dead.
	Quiet, Probe time.Duration
	// Backoff is the pause before the first retry. It doubles with each one.
	Backoff time.Duration
	// PageSize is in objects. Helm's records and ConfigMaps are up to a MiB each, so their pages are shorter.
	PageSize, HelmPageSize int
	// EventPageSize is larger, because events are small and many, and etcd counts the rest of a list for every page.
	EventPageSize int
	// HeldBytes is how much of a list is held in memory until all secrets are known and writing may start. A longer
	// list pauses. A list that can itself reveal secrets cannot pause, so the rest of it is held compressed.
	HeldBytes int
	// Logs and LogBytes are the budget for all logs together.
	Logs, LogBytes int
	// FollowedLogs is how many running containers a recorder reads at a time. Only LogStreams of them get a stream,
	// and the rest are polled: each stream takes one of a node's inotify instances, of which there are 128 by default.
	FollowedLogs, LogStreams int
	// Kubelets is how many nodes are asked for usage. With more pods than PodsToAnalyze, logs are fetched without an
	// analysis to order them.
	Kubelets, PodsToAnalyze int
}

// DefaultLimits are the limits that docs/capture.md lists.
var DefaultLimits = Limits{
	InFlight:        8,
	Plugin:          15 * time.Second,
	Silence:         15 * time.Second,
	Request:         45 * time.Second,
	RelayedSilence:  8 * time.Second,
	CustomSilence:   5 * time.Second,
	CustomHeadStart: time.Second,
	CustomTime:      30 * time.Second,
	Quiet:           2 * time.Second,
	Probe:           6 * time.Second,
	Backoff:         250 * time.Millisecond,
	PageSize:        500,
	HelmPageSize:    50,
	EventPageSize:   2500,
	HeldBytes:       16 << 20,
	Logs:            300,
	LogBytes:        32 << 20,
	FollowedLogs:    200,
	LogStreams:      24,
	Kubelets:        200,
	PodsToAnalyze:   30_000,
}
