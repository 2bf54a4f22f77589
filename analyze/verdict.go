// Package analyze turns evidence into a verdict. It does no I/O and reads no clock,
// so the same evidence always gives the same verdict.
package analyze

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

// Ref names an object.
type Ref = bundle.Ref

// Outcome is the verdict in one word.
type Outcome string

// The outcomes. Healthy needs evidence of health. A run with neither that evidence nor a root cause is Inconclusive.
const (
	Failed       Outcome = "failed"
	Healthy      Outcome = "healthy"
	Inconclusive Outcome = "inconclusive"
)

// Cause is the code of a rule, such as "image-not-found". The Cause constants list them.
type Cause string

// Verdict is what went wrong in one run. Its lists are never nil and their order is fixed.
type Verdict struct {
	Schema  string  `json:"schema"`
	Outcome Outcome `json:"outcome"`
	Summary string  `json:"summary"`
	// About names the object or the namespaces that the verdict is limited to. It is empty for a whole run.
	About string `json:"about,omitempty"`
	// Time is when the evidence was captured, or else the last time that it mentions.
	Time       metav1.Time `json:"time"`
	Label      string      `json:"label,omitempty"`
	TestStatus *int        `json:"testStatus" jsonschema:"nullable"`
	// Run is set if the evidence says which commit or CI job it comes from.
	Run *bundle.Run `json:"run,omitempty"`

	// Clusters is set if the run has several. Each root, release, finding and gap then names its own in a field called Cluster.
	Clusters []Cluster `json:"clusters,omitempty"`

	Roots []Root `json:"roots"`
	// Doubts are all the reasons why an inconclusive run is not known to be healthy. Any other run has none,
	// unless one of its clusters could not be judged.
	Doubts    []Finding `json:"doubts"`
	Blocked   []Blocked `json:"blocked"`
	Edges     []Edge    `json:"edges"`
	Notes     []Finding `json:"notes"`
	Gaps      []Gap     `json:"gaps"`
	Resources Resources `json:"resources"`
	Releases  []Release `json:"releases"`
	// Tests are the cases in the test reports, or else those that the output shows. If there are none, a failed command
	// counts as one test, unless a root explains the failure and the output was not kept.
	Tests []Test `json:"tests"`
	// Waiters are the waits in a job's log, in order.
	Waiters []Waiter `json:"waiters"`
	// Comparison is set when there were green runs to compare with.
	Comparison *Diff `json:"comparison,omitempty"`
	// Inputs lists the captures that were found, and which of them were judged.
	Inputs []bundle.Input `json:"inputs"`
	// Details is set by Inspect, for the HTML page.
	Details *Details `json:"-"`
}

// Cluster is one of the clusters of a run that has several.
type Cluster struct {
	// Name is its label, its context, or its folder in the input.
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Summary string  `json:"summary"`
}

// Root is something unready that waits on nothing else that is unready.
type Root struct {
	Ref
	Cluster string `json:"cluster,omitempty"`
	Cause   Cause  `json:"cause"`
	// Signature is the root and its cause, without what varies from run to run.
	Signature string `json:"signature"`
	// Fingerprint is more specific than Signature: two roots share it only if they have the same fault.
	Fingerprint string `json:"fingerprint"`
	// History is set if earlier runs were given, and Known if the user's settings have a note on it.
	History *History `json:"history,omitempty"`
	Known   *Known   `json:"known,omitempty"`
	Text    string   `json:"text"`
	Culprit Culprit  `json:"culprit"`
	// Tests names the failed tests that lead to it.
	Tests []string `json:"tests,omitempty"`
	// AsOf is set if the root was found in the cluster as it was when a test failed, and not at the end of the run.
	AsOf *AsOf `json:"asOf,omitempty"`
	// Trail is each step from the root to the culprit.
	Trail        []Step        `json:"trail"`
	FirstFailure *FirstFailure `json:"firstFailure" jsonschema:"nullable"`
	Retries      []Retry       `json:"retries"`
	Evidence     []Citation    `json:"evidence"`
	Pull         *PullShare    `json:"pull,omitempty"`
	RuledOut     []string      `json:"ruledOut"`
	// Unsettled names the missing evidence that would make the cause more exact.
	Unsettled string `json:"unsettled,omitempty"`
	Next      string `json:"next"`
	// Command checks the culprit's image, if that is the cause. Next ends with it.
	Command string `json:"command,omitempty"`
	// Inspect is a kubectl command about the root that works against the bundle. It is the command in Next, or else one
	// that shows the culprit.
	Inspect string `json:"inspect,omitempty"`
	// Serve is the shell command that runs Inspect against the bundle. It is set if the path of the bundle is known.
	Serve string `json:"serve,omitempty"`
	// Final is set if no retry can fix the cause.
	Final bool `json:"final"`
	// WaitingFor says in a clause what holds up a root that has not failed.
	WaitingFor string `json:"waitingFor,omitempty"`
	// Shared names a registry, source or cycle that other roots have in common with this one.
	Shared string `json:"shared,omitempty"`
	// Blocks are the releases that wait directly on this root. The one with the most releases behind it comes first.
	Blocks []Branch `json:"blocks"`
}

// Test is one test. Times that are not known are null.
type Test struct {
	Name    string            `json:"name"`
	Status  bundle.TestResult `json:"status"`
	Message string            `json:"message"`
	// Error is the error that ended the test. It is set if Message is the test's whole output, or is uninformative.
	Error string `json:"error,omitempty"`
	// Detail is what else the report has on a failure, such as a traceback and the test's output, up to about 16 KiB.
	Detail string      `json:"detail,omitempty"`
	Start  metav1.Time `json:"start"`
	End    metav1.Time `json:"end"`
	// Meanwhile is what happened in the cluster during a failed test, the most relevant first. These are leads, not
	// causes.
	Meanwhile []Finding `json:"meanwhile"`
	// Remark says how to read the leads in Meanwhile, or what it means that there are none.
	Remark string `json:"remark,omitempty"`
	// Fingerprint, History and Known mean the same as in Root. Only a failed test has them.
	Fingerprint string   `json:"fingerprint,omitempty"`
	History     *History `json:"history,omitempty"`
	Known       *Known   `json:"known,omitempty"`
}

// Failed reports whether the test failed.
func (t Test) Failed() bool { return t.Status == bundle.TestFailed }

// Culprit is the object that explains a root: a pod, a claim, a source, or the root itself.
type Culprit struct {
	Ref
	Container string `json:"container"`
	Image     string `json:"image"`
	Node      string `json:"node"`
	// Guessed is set when only a name or a namespace ties the culprit to the root, or when the input shows an error
	// without saying which object it belongs to.
	Guessed bool `json:"guessed"`
}

// Step is an object on a trail.
type Step struct {
	Ref
	// Group is its API group, which is empty for the core group.
	Group string `json:"group"`
	// Text describes the object's state, if the evidence shows it.
	Text string `json:"text"`
}

// FirstFailure is the earliest failure of which there is still a record.
type FirstFailure struct {
	Reason  string      `json:"reason"`
	Cause   Cause       `json:"cause"`
	Time    metav1.Time `json:"time"`
	Message string      `json:"message"`
	// Text is the error in few words, without the release and chart around it.
	Text   string `json:"text"`
	Source string `json:"source"`
	// Lost is set when an earlier failure is known to have happened and left no record.
	Lost bool `json:"lost"`
}

// Retry counts the failures of one kind that followed the first. Counts are lower bounds.
type Retry struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	// Text is the error of the last of them, if there is still a record of it.
	Text string `json:"text,omitempty"`
}

// PullShare is how much of an action's time went on pulling images or failing to.
type PullShare struct {
	Seconds       float64 `json:"seconds"`
	WindowSeconds float64 `json:"windowSeconds"`
}

// Branch is a release that waits directly on a root, and how many more wait behind it.
type Branch struct {
	Ref
	Cluster  string `json:"cluster,omitempty"`
	Behind   int    `json:"behind"`
	Inferred bool   `json:"inferred"`
}

// Citation is one piece of evidence for a claim.
type Citation struct {
	Source   string      `json:"source"`
	Time     metav1.Time `json:"time"`
	Text     string      `json:"text"`
	Inferred bool        `json:"inferred"`
}

// Blocked is a release that waits, directly or not, on one or more roots.
type Blocked struct {
	Ref
	Cluster string `json:"cluster,omitempty"`
	// Roots has the first 20 of the roots that it waits on, and MoreRoots counts the rest. The verdict's edges lead to them all.
	Roots     []Ref `json:"roots"`
	MoreRoots int   `json:"moreRoots,omitempty"`
	// RootClusters has the cluster of each of the Roots, in a run that has several.
	RootClusters []string `json:"rootClusters,omitempty"`
}

// Edge says that From waits on To.
type Edge struct {
	From     Ref  `json:"from"`
	To       Ref  `json:"to"`
	Inferred bool `json:"inferred"`
	// Cluster is that of From. ToCluster is set if To is in another.
	Cluster   string `json:"cluster,omitempty"`
	ToCluster string `json:"toCluster,omitempty"`
	// Why is set for every edge that does not come from dependsOn.
	Why string `json:"why,omitempty"`
}

// Finding is something worth knowing about an object, other than a root cause.
type Finding struct {
	Ref
	Cluster  string     `json:"cluster,omitempty"`
	Code     string     `json:"code"`
	Text     string     `json:"text"`
	Evidence []Citation `json:"evidence"`
	// GreenRuns counts the baselines that have the finding too.
	GreenRuns int `json:"greenRuns,omitempty"`
}

// Gap is evidence that is missing. Why is not-collected, not-served, forbidden, failed or cut-off.
type Gap struct {
	Cluster string `json:"cluster,omitempty"`
	What    string `json:"what"`
	Why     string `json:"why"`
	Detail  string `json:"detail"`
}

// Resources says whether the nodes were short of anything.
type Resources struct {
	// Status is "confirmed", "ruled-out" or "not-collected".
	Status             string          `json:"status"`
	Text               string          `json:"text"`
	Nodes              []NodeResources `json:"nodes"`
	OOMKills           int             `json:"oomKills"`
	Evictions          int             `json:"evictions"`
	SchedulingFailures int             `json:"schedulingFailures"`
}

// NodeResources is one node's capacity and load. Requests and Usage are nil if not collected.
type NodeResources struct {
	Cluster     string   `json:"cluster,omitempty"`
	Name        string   `json:"name"`
	Ready       bool     `json:"ready"`
	Allocatable Amount   `json:"allocatable"`
	Requests    *Amount  `json:"requests" jsonschema:"nullable"`
	Usage       *Amount  `json:"usage" jsonschema:"nullable"`
	Pressure    []string `json:"pressure"`
	OOMKills    int      `json:"oomKills"`
	Evictions   int      `json:"evictions"`
}

// Amount is a quantity of CPU and memory.
type Amount struct {
	MilliCPU    int64 `json:"milliCPU"`
	MemoryBytes int64 `json:"memoryBytes"`
}

// Release is one node of the graph and its timeline. Times that are not known are null.
type Release struct {
	Ref
	Cluster string `json:"cluster,omitempty"`
	// State is "ready", "root", "blocked", "in-progress" or "unknown".
	State             string      `json:"state"`
	Created           metav1.Time `json:"created"`
	DependenciesReady metav1.Time `json:"dependenciesReady"`
	Started           metav1.Time `json:"started"`
	Ready             metav1.Time `json:"ready"`
	BlockedSeconds    float64     `json:"blockedSeconds"`
	WorkingSeconds    float64     `json:"workingSeconds"`
	// PullingSeconds is the part of the working time in which one of its pods was pulling an image.
	PullingSeconds float64 `json:"pullingSeconds"`
	// Pulls are the periods in which it was pulling. FailedAt has the times of the failures that left a record.
	Pulls    []Span        `json:"pulls"`
	FailedAt []metav1.Time `json:"failedAt"`
	// Baseline is set when green runs have the release's times.
	Baseline       *Baseline `json:"baseline,omitempty"`
	TimeoutSeconds float64   `json:"timeoutSeconds"`
	Failures       int       `json:"failures"`
	// Stalled is set if it has failed and nothing will try again.
	Stalled bool `json:"stalled,omitempty"`
	// Critical marks the chain of releases that decided how long the install took.
	Critical bool `json:"critical"`
	// TimesFrom is "journal", "helm", "events" or "conditions".
	TimesFrom string `json:"timesFrom"`
}

// Span is a stretch of time.
type Span struct {
	Start metav1.Time `json:"start"`
	End   metav1.Time `json:"end"`
}
