package bundle

import (
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file holds what pasted text and job logs state without saying what follows from it.
// Importers record these facts, and analysis draws the conclusions.

// Mention is a line of text that names an object without showing its state, such as `kubectl logs web-0`.
type Mention struct {
	Ref Ref
	// Deployed is set if the line is Helm's report that it deployed this release.
	Deployed bool
	Origin   Origin
}

// IsHelmRelease reports whether the line names a release of the helm CLI.
func (m Mention) IsHelmRelease() bool { return m.Ref.Kind == kinds.PlainRelease.Name }

// UnnumberedAttempt is the Revision.Version of an error that Helm printed, which does not say what revision failed.
// It sorts after every numbered revision.
const UnnumberedAttempt = math.MaxInt32

// Release names the release that the revision belongs to.
func (r *Revision) Release() Ref {
	return Ref{Kind: kinds.PlainRelease.Name, Namespace: r.Namespace, Name: r.Name}
}

// PodRow holds the columns of a `kubectl get pods` row whose STATUS does not give the pod's phase.
// kubectl prints Completed for a pod that has finished, and also for a running pod in which one container has exited.
type PodRow struct {
	// Ready and Containers are the two numbers of the READY column.
	Ready, Containers int
	Restarts          int32
	LastRestart       metav1.Time
	Age               time.Duration
}

// ScriptEnd is how a step, a job's script or a test ended, as far as its log says.
type ScriptEnd int

const (
	// EndNotShown means that the log gives no exit status.
	EndNotShown ScriptEnd = iota
	// ScriptPassed means an exit status of 0.
	ScriptPassed
	// ScriptFailed means any other exit status.
	ScriptFailed
	// ScriptStopped means that the runner cancelled the job, or that the job reached its time limit.
	ScriptStopped
	// ScriptRetried means that a test failed and was then run again.
	ScriptRetried
	// ScriptAfterResult means that the script ran when the job's result was already decided, as GitLab's after_script does.
	ScriptAfterResult
)

// WaitContext is what a job's log shows of a wait and of the script around it.
type WaitContext struct {
	// Failed is set if the wait reported a failure, and Succeeded if its last line reported success.
	Failed, Succeeded bool
	// Traced is set if the log shows the command being run, and InSource if only the script's printed source shows it.
	Traced, InSource bool
	// Guarded is set if its line cannot end the script by failing, as in `if kubectl wait` or a pipeline.
	Guarded bool
	// OrTrue is set if its line ends in `|| true`.
	OrTrue bool
	// Concurrent is set if other commands ran meanwhile, and Background if its output was printed later from a file.
	Concurrent, Background bool
	// NamedByHarness is set if the test harness says that the test failed at this command.
	NamedByHarness bool
	// StatusKept is set if it failed and the script could act on that later: it ran concurrently, or `rc=1` follows.
	StatusKept bool

	Script ScriptFacts
	After  AfterWait
}

// ScriptFacts describes the script that a wait is part of.
type ScriptFacts struct {
	End ScriptEnd
	// TestFailedInside is set on a step in which a test had already failed.
	TestFailedInside bool
	// ErrexitOff is set if its source has `set +e`.
	ErrexitOff bool
	// HarnessNamesCommand is set if the harness says at which command the test failed, and HarnessNamesWait if that is a wait.
	HarnessNamesCommand, HarnessNamesWait bool
	// StatusesKept counts its waits that have StatusKept.
	StatusesKept int
}

// AfterWait sums up what a script did between a wait and its own end.
type AfterWait struct {
	// Commands is set if the log shows any command, and Output if it shows any output.
	Commands, Output bool
	// NextIsTrue and NextIsColon are set if the next command is `true` or `:`, which is how a trace shows `|| true`.
	NextIsTrue, NextIsColon bool
	// Work is set if the test went on, as with `kubectl apply` or another wait.
	Work bool
	// UnknownCommand is set if a command ran that is not known as work, reporting or cleanup.
	UnknownCommand bool
	// FailedWait is set if a later wait failed.
	FailedWait bool
	// LastIsFailingExit is set if the last command is one like `exit 1`, and LastIsCheck if it is one like `grep` or
	// `test`.
	LastIsFailingExit, LastIsCheck bool
	// LastPrintedError is set if the last command printed one of kubectl's errors.
	LastPrintedError bool
}
