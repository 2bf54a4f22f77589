package collect

import "time"

// limits bounds what a snapshot may cost. docs/capture.md lists the defaults.
type limits struct {
	// inFlight is how many requests may be open at once, and how many discovered kinds may have their turn.
	inFlight int
	// plugin is how long a credential plugin may run.
	plugin time.Duration
	// silence is how long a request may go without a byte; request is how long it may take in all.
	silence, request time.Duration
	// relayedSilence replaces silence for what the API server only passes on: logs and usage.
	relayedSilence time.Duration
	// customSilence replaces it for a discovered kind. Its list keeps the next one waiting for at most
	// customTurn, and all of a snapshot's have customTime.
	customSilence, customTurn, customTime time.Duration
	// When the server has sent nothing at all for quiet, it gets probe to state its version, or is dead.
	quiet, probe time.Duration
	// backoff is the pause before the first retry. It doubles with each one.
	backoff time.Duration
	// pageSize is in objects. Helm's records and ConfigMaps are up to a MiB each, so their pages are shorter.
	pageSize, helmPageSize int
	// Events are small and many, and etcd counts the rest of a list for every page.
	eventPageSize int
	// heldBytes is how much of a list is read ahead while secrets are still being learnt. Of one that
	// teaches secrets itself the rest is held compressed, since nothing may reach the disk before then.
	heldBytes int
	// logs and logBytes are the budget for all logs together.
	logs, logBytes int
	// kubelets is how many are asked for usage, and podsToJudge the most for which the logs wait for an analysis.
	kubelets, podsToJudge int
}

var defaultLimits = limits{
	inFlight:       8,
	plugin:         15 * time.Second,
	silence:        15 * time.Second,
	request:        45 * time.Second,
	relayedSilence: 8 * time.Second,
	customSilence:  5 * time.Second,
	customTurn:     time.Second,
	customTime:     30 * time.Second,
	quiet:          2 * time.Second,
	probe:          6 * time.Second,
	backoff:        250 * time.Millisecond,
	pageSize:       500,
	helmPageSize:   50,
	eventPageSize:  2500,
	heldBytes:      16 << 20,
	logs:           300,
	logBytes:       32 << 20,
	kubelets:       200,
	podsToJudge:    30_000,
}
