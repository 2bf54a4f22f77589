// Package bundle is the model of what is known about one run, whatever it was read from.
package bundle

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/kube/stored"
)

// Evidence is everything known about one run, whatever it was read from.
// Text in it may be unredacted; whoever prints it scrubs it, with the help of Secrets.
type Evidence struct {
	// Time is when the cluster was captured, or zero if the input does not say.
	Time time.Time
	// TestStatus is the test's exit status, or nil if it is not known.
	TestStatus *int
	// Began is when the test began, if a recorder was started with it, and Run says which CI job it was. Run may be nil.
	Began time.Time
	Run   *Run
	// Tests are the cases of its reports, and Output is what it printed, or nil.
	Tests  []*Test
	Output *Log
	// Health holds the user's health rules. If several are for the same kind, the first applies.
	Health []HealthRule
	// KeptFor holds the health rules that were in force when the bundle was collected. The bundle may lack the fields
	// that any other rule reads.
	KeptFor []HealthRule
	// Label is the name that the user gave the cluster. Each of Clusters has one.
	Label string
	// Clusters is set if the run has several. Each holds the objects, logs and reads of one cluster, and has no
	// Clusters of its own. The outer Evidence then holds no objects, only what is known of the test.
	// The internal function combine.PerCluster joins the two.
	Clusters []*Evidence
	// Reads says what was looked at. A kind with no entry here was not collected.
	Reads []Read

	HelmReleases   []*HelmRelease
	Resources      []*Resource
	Revisions      []*Revision
	Workloads      []*Workload
	Pods           []*Pod
	Events         []*Event
	Nodes          []*Node
	Services       []*Service
	EndpointSlices []*EndpointSlice
	Claims         []*Claim
	Quotas         []*Quota
	Webhooks       []*WebhookConfiguration
	Usage          []Usage
	Logs           []*Log

	// ConditionChanges are the states that releases passed through while a recorder watched.
	ConditionChanges []ConditionChange
	// EarlierStates are releases as a recorder saw them just after a failed attempt, oldest first. They are kept for
	// kinds that report a failure in no condition, and erase it when they retry.
	EarlierStates []*Resource
	// Outages are those that a recorder saw, in order.
	Outages []Outage
	// APIOutages are the times in which the API server did not answer a recorder, in order.
	APIOutages []APIOutage
	// Recording is set if a recorder watched the cluster.
	Recording Recording `json:"-"`
	// Waiters are the waits that a CI job's log shows, in order.
	Waiters []Waiter
	// WaitResults are the lines of a text that say how a wait ended, in order.
	WaitResults []WaitResult
	// ClientErrors are the errors about single objects that a text shows. An error is left out if the text later shows
	// a success.
	ClientErrors []ClientError
	// Errors are the records of a text that report an error. Analysis puts the most informative first.
	Errors []TextError
	// Mentions are the lines of a text that only name an object, in order.
	Mentions []Mention
	// Unread are the passages of a text that no parser recognised.
	Unread []Passage
	// Stored holds the objects as the input has them. It is for inquest serve, and is otherwise empty.
	Stored stored.Cluster `json:"-"`
	// Inputs are the captures that were found in what the user gave, used or not.
	Inputs []Input
	// Secrets are literals found in values, env and rendered Secrets. They are never stored.
	Secrets []string
}

// Ref names an object.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// String returns "namespace/name", or the name alone if there is no namespace.
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// Origin says where a piece of evidence came from and how far it can be trusted.
type Origin struct {
	// Source is the file it was read from, relative to the input.
	Source string
	// Seen is when it was observed, or zero if that is not known.
	Seen time.Time
	// Partial marks a table row or a fragment, in which a missing field proves nothing.
	Partial bool
	// AllowListed marks an object from a bundle, where a custom resource has only some of its fields.
	AllowListed bool
	// HasSpec marks an object from a bundle that was collected with --keep-specs.
	HasSpec bool
	// Deleted is when a recorder saw the object go, or zero if it still exists.
	Deleted time.Time
	// Line is the last line of a text that shows it, from 1. Within one Source it gives the order.
	Line int
	// Subject is the object that the surrounding text was about, for a record that does not name its own owner.
	Subject Ref
	// Guess explains why analysis gave the record an owner or a state that the text does not state. No importer sets it.
	Guess string
}

// Gone reports whether the object had been deleted by the time of the capture.
func (o Origin) Gone() bool { return !o.Deleted.IsZero() }

// Outcome is how one read ended.
type Outcome string

// The ways a read can end.
const (
	OK        Outcome = "ok"
	NotServed Outcome = "not-served"
	Forbidden Outcome = "forbidden"
	Failed    Outcome = "failed"
	CutOff    Outcome = "cut-off"
)

// Read records one attempt to read something, so that "none" can be told from "did not look".
type Read struct {
	// What is a lower-case plural such as "pods", a name such as "helm-storage" or "log", or a file's path.
	What string `json:"what"`
	// Namespace is set when the read covered one namespace only.
	Namespace string `json:"namespace,omitempty"`
	// Name is the node, or "pod/container", when the read was of one thing.
	Name    string  `json:"name,omitempty"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
	Count   int     `json:"count,omitempty"`
	// Excerpt marks a list of which the input's author chose to show only a part. It does not mean that a read failed.
	Excerpt bool `json:"-"`
	// Opaque marks a file, or a part of one, that could not be read and may have held any object.
	Opaque bool `json:"-"`
}

// Usage is one measurement of a node, or of a pod if Pod is set. A nil figure was not reported.
type Usage struct {
	Time        time.Time `json:"time"`
	Node        string    `json:"node,omitempty"`
	Namespace   string    `json:"namespace,omitempty"`
	Pod         string    `json:"pod,omitempty"`
	MilliCPU    *int64    `json:"milliCPU,omitempty"`
	MemoryBytes *int64    `json:"memoryBytes,omitempty"`
	// From is "metrics.k8s.io" or "kubelet".
	From string `json:"from"`
}

// Log is the output of one container instance. Lines may start with the kubelet's timestamp.
type Log struct {
	Namespace, Pod, Container string
	// Previous marks an instance that has ended and been replaced.
	Previous bool
	Text     string
	// Scan is set if a recorder followed this instance. Its text may then be split over two Logs, with no line in both.
	Scan   *LogScan
	Origin Origin
}

// ConditionChange is a condition of a release at the moment it changed.
type ConditionChange struct {
	Object    Ref
	Condition metav1.Condition
	Origin    Origin
}

// Waiter is a command in a job's log that waited for something.
type Waiter struct {
	Command string
	// Target has an empty name if the command waited for all objects of its kind.
	Target   Ref
	Timeout  time.Duration
	TimedOut bool
	// Context is what the log shows around it, or nil.
	Context *WaitContext
	// OwnsExit says whether its failure ended the job. Analysis works it out from Context, and leaves it nil if that cannot settle it.
	OwnsExit *bool
	// Why gives the reason for OwnsExit in a clause.
	Why string
	// Blamed counts the objects that it reported as timed out. Some of them may have been ready.
	Blamed int
	// Origin.Seen is when it ended.
	Origin Origin
}

// WaitResult is a line which says that an object became ready, or did not in time.
type WaitResult struct {
	// Target has no name if the text does not say what timed out.
	Target Ref
	Met    bool
	// Command is the number of the text's command that this result belongs to. It is 0 if no command shows what was
	// waited for.
	Command int
	Origin  Origin
}

// ClientError is an error that kubectl, a test or another client printed about an object.
type ClientError struct {
	// About is the object, or the Service of a webhook that could not be called.
	About Ref
	Text  string
	// Waited is set if a wait for the object failed, and Deleting if that wait was for its deletion.
	Waited, Deleting bool
	// Logged is set if a pod logged the error, and OfStatus if it is the message of a condition.
	Logged, OfStatus bool
	// Crashes is set if the text says elsewhere that the program keeps crashing.
	Crashes bool
	Origin  Origin
}

// Passage is a run of lines that no parser recognised. Origin.Line is the number of its first line.
type Passage struct {
	Text  string
	Place Place
	// Header is the header row of the table that the passage is in, if there is one.
	Header string
	Origin Origin
}

// Place is where in a text a passage stands.
type Place int

const (
	// Loose is any place other than those below.
	Loose Place = iota
	// InTable is among the rows of a table.
	InTable
	// InJob is in the log of a CI runner that marks a failure itself.
	InJob
	// InPodLog is below kubectl logs, whose output has no marked end.
	InPodLog
)

// Unnamed stands in for a name that a text never gives.
const Unnamed = "(unnamed)"

// Input is one capture inside an input: a snapshot, another tool's report, or text.
type Input struct {
	// Name is what --snapshot takes to pick it.
	Name   string `json:"name"`
	Format string `json:"format"`
	Used   bool   `json:"used"`
	// Cluster names the cluster that it shows, in a run that has several.
	Cluster string `json:"cluster,omitempty"`
}

// Undated stands in for the time of capture when an input gives only ages, such as "5m". Times up to Undated put events
// in order, but are not real dates.
var Undated = time.Date(1990, time.January, 1, 0, 0, 0, 0, time.UTC)
