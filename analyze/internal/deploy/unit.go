package deploy

import (
	"cmp"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/secret/digest"
)

// State is how a unit is doing.
type State int

const (
	// Ready is known to be done.
	Ready State = iota
	// Waiting is held back by a dependency.
	Waiting
	// Working is installing, queued or catching up.
	Working
	// Failed has a failure on record.
	Failed
	// Unseen is known only because something else says that it is not ready.
	Unseen
	// Unreported has no status in the evidence, and is judged by its objects.
	Unreported
)

// Settled reports whether nothing can be waiting on a unit in this state.
func (s State) Settled() bool { return s == Ready || s == Unreported }

// Unit is something that was deployed, as its own status describes it. Nothing changes it once Read has returned.
type Unit struct {
	cluster.Key
	Tool   *Tool
	Origin bundle.Origin
	State  State
	// Status is the unit's current status message.
	Status Statement
	// ShowsReady is set if its status says Ready, even if that status describes an older spec.
	ShowsReady bool
	// Dissent is a condition that reports a failure although the unit is Ready, or zero.
	Dissent Statement
	// Idle says why it is not ready while no attempt runs and none has failed.
	Idle Idle
	// Turn is its place in an ordered rollout, as in "sync wave 1 of bank-root". It is empty if it has none.
	Turn string
	// Running is the attempt in flight, or nil.
	Running *Action

	Suspended bool
	// Deleting is set if the unit has a deletion timestamp, and Uninstalling if its objects are being removed.
	Deleting, Uninstalling bool
	// Respecified is set if the spec has changed since the status was written. The change may have fixed the failure.
	Respecified bool
	// Remote is set if it deploys to another cluster.
	Remote bool
	// Destination names that cluster, if the unit does.
	Destination string
	// KubeconfigSecret names the Secret, in its own namespace, through which it reaches that cluster.
	KubeconfigSecret string
	// WaitsForObjects is false if Ready says nothing about its workloads.
	WaitsForObjects bool
	// OnlyARow is set if the unit appears only as one line of a table, such as that of flux get.
	OnlyARow bool
	Timeout  time.Duration
	// Version is that of its chart.
	Version string

	// Installs is the name and namespace under which the unit installs its objects, such as a HelmRelease's release
	// name and target namespace.
	Installs cluster.Key
	// StandsFor holds other keys that refer to this unit, such as that of a HelmRelease's Helm release.
	StandsFor []cluster.Key
	// Sources are where its chart or manifests come from, nearest first. A table's row does not show them.
	Sources   []cluster.Key
	DependsOn []*Unit
	// Missing are the dependencies that do not exist.
	Missing []Missing
	// HealthChecks are objects that its spec tells it to wait for.
	HealthChecks []cluster.Key
	// NamedBy is the unit that says that an Unseen one is not ready.
	NamedBy   *Unit
	Inventory []cluster.Key
	Hooks     []Hook

	// Given is what it was told to deploy, for comparing runs.
	Given Given

	History
	Times Times

	// Objects and Pods are those that belong to it.
	Objects []*cluster.Object
	Pods    []*cluster.Pod
}

// Given is what a unit's spec asks for.
type Given struct {
	// TakesValues is set if it installs a Helm chart, or may. Values is nil if the evidence does not show them.
	TakesValues bool
	Values      *digest.Values
	// ValuesFrom are the objects that hold further values, in order.
	ValuesFrom []cluster.Key
	// DependsOn is as declared, whether or not those exist.
	DependsOn []cluster.Key
}

// Statement is a message from a unit's status, with its time and origin.
type Statement struct {
	Origin bundle.Origin
	At     time.Time
	Text   string
}

// Idle explains why a unit is not ready although nothing runs or has failed. Text is a sentence without its full stop.
type Idle struct {
	Text, Next string
	// Queued is set if work on the unit has not begun, so the state of its objects cannot be the cause.
	Queued bool
	// Abandoned is set if nothing is going to act on it.
	Abandoned bool
}

// Action is an attempt in flight.
type Action struct {
	// Name is the kind of action, such as "install".
	Name  string
	Since time.Time
	// Lock names the record that the action holds as a lock, such as "Revision 3". It is set if the tool, like Helm,
	// cannot tell a running attempt from one that was killed.
	Lock string
	// Awaits are the objects that it says it is waiting for.
	Awaits []cluster.Key
}

// Missing is a dependency that does not exist.
type Missing struct {
	cluster.Key
	// Said is set if the unit's status says so.
	Said bool
}

// Hook is an object that runs around an attempt.
type Hook struct {
	cluster.Key
	// Phases says when the hook runs, such as "pre-install,pre-upgrade".
	Phases string
	// Unfinished is set if it failed, or still runs, in the latest attempt.
	Unfinished bool
}

// Times are when a unit was created, begun and first Ready.
type Times struct {
	Created, Started, Ready time.Time
	// From names the source of the times, such as "journal", "helm" or "conditions".
	From string
}

// In returns a copy of the unit in another state.
func (u Unit) In(state State) *Unit {
	u.State = state
	return &u
}

// IsRelease reports whether a deployer has a record of the unit, as opposed to a bare workload or a node.
func (u *Unit) IsRelease() bool { return u.Tool.Kind != nil }

// Controller returns the controller that keeps the unit's status current, or nil.
func (u *Unit) Controller() *tools.Controller {
	if !u.IsRelease() {
		return nil
	}
	return u.Tool.Kind.Controller
}

// TargetNamespace is where its objects go unless they say otherwise.
func (u *Unit) TargetNamespace() string { return cmp.Or(u.Installs.Namespace, u.Namespace) }

// Locate finds an object that a chart or a message names, which may leave out its namespace.
func (u *Unit) Locate(ix *cluster.Index, ref bundle.Ref) cluster.Key {
	ref.Namespace = cmp.Or(ref.Namespace, u.TargetNamespace())
	return ix.Resolve(ref)
}

// Cite quotes a statement of the unit's.
func (u *Unit) Cite(ix *cluster.Index, s Statement) cluster.Citation {
	return ix.Cite(s.Origin, u.Key, s.At, s.Text)
}

// Inspect suggests the command that shows the unit.
func (u *Unit) Inspect() string {
	if u.Tool.InspectCommand == "" {
		return u.Describe()
	}
	return u.Command(u.Tool.InspectCommand)
}

// Command suggests one of the tool's commands for the unit.
func (u *Unit) Command(command string) string {
	if u.Tool.Address != nil {
		return command + " " + u.Tool.Address(u.Ref)
	}
	return words.Command(command, u.Ref)
}

// Noun is what the tool's users call the unit.
func (u *Unit) Noun() string { return cmp.Or(u.Tool.Noun, "release") }

// awaited returns the objects that the unit says it is waiting for, or was waiting for when it failed.
func (u *Unit) awaited() []cluster.Key {
	switch {
	case u.State == Failed && u.Latest != nil && u.Latest.Waited:
		return u.Latest.Named
	case u.Running != nil:
		return u.Running.Awaits
	}
	return nil
}

// CiteSuspension cites the field or annotation that suspends the unit.
func (u *Unit) CiteSuspension(ix *cluster.Index) cluster.Citation {
	return ix.Cite(u.Origin, u.Key, ix.Now(), cmp.Or(u.Tool.Suspension, "spec.suspend is true"))
}
