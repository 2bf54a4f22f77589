// Package supervise runs a test command while a recorder watches the cluster, and then takes a snapshot. The recorder
// and the collector are separate processes, so that no failure of theirs can change the test's exit status.
package supervise

import "time"

// AnnotationsFlag is the flag that makes a command also write its verdict as GitHub annotations.
const AnnotationsFlag = "github-annotations"

// OwnerFlag is the hidden flag with which run tells its recorder and its collector that they belong together.
const OwnerFlag = "owner"

// RunRequest is a command to run while the cluster is recorded.
type RunRequest struct {
	// Command is the user's program and its arguments. It inherits this process's descriptors and environment.
	Command []string
	// Self is the inquest binary. All work on the cluster and the bundle is done in its child processes.
	Self string
	Out  string
	// Flags are passed to record and collect as they are.
	Flags          []string
	CollectTimeout time.Duration
	// CollectFlags are passed to collect alone.
	CollectFlags []string
	// KeepOutput copies the command's stdout and stderr into the bundle.
	KeepOutput bool
	// Annotate has the verdict written as GitHub annotations too.
	Annotate bool
	// Warn must scrub what it prints: the error may quote the command or a child's output.
	Warn func(error)
}

// Hidden flags of inquest run, which make the process a guard or a relay.
const (
	GuardFlag = "guard"
	RelayFlag = "relay"
)

// DetachedReadyFD is the descriptor to which a detached recorder writes Ready once it has started, or else its error.
const DetachedReadyFD = 3

// Ready is what a recorder writes when it has started.
const Ready = "\n"
