package wording

// This file has more rows of the table. They name no cause, so Classify skips them and their order does not matter.
// Each is used by a rule that already knows what kind of message it has.

// What the API server, Helm and network clients say.
var (
	// Absent and Exists are about any object.
	Absent = detail(`not found`, `does not exist`)
	Exists = detail(`already exists`)
	// InLookup is an error that a chart's lookup function met.
	InLookup = detail(`error calling lookup`)
	// InResolver is an error that came while a host's name was being resolved.
	InResolver = detail(`lookup `)
)

// What the scheduler, the kubelet and the built-in controllers say.
var (
	HostPortTaken = detail(`free ports`)
	// KeptApart is a node that already has a pod which this one must not run beside.
	KeptApart = detail(`anti-affinity`)
	// NotSelected is a node that the pod's affinity or selector rules out.
	NotSelected = detail(`affinity/selector`)
	// AwaitsProvisioner is a claim that waits for its driver.
	AwaitsProvisioner = detail(`external provisioner \\?['"](?P<driver>[^'"\\]+)`)
	// KubeletCacheBehind is a mount of a Secret or a ConfigMap that fails for a moment, and clears by itself.
	KubeletCacheBehind = detail(`failed to sync`, `not registered`)
	// PullAttempted is the kubelet's own report of a pull, which has the runtime's whole error.
	PullAttempted   = detail(`Failed to pull image`)
	NotExecutable   = detail(`exec format error`)
	PostStartFailed = detail(`PostStartHook`)
	OfStartupProbe  = detail(`(?i)startup probe`)
	// RootByUser is a container that must not run as root, and whose runAsUser is 0.
	RootByUser = detail(`runAsUser`)
	// KeepsCrashing is a crash loop, also in the words of someone who reports one.
	KeepsCrashing = detail(`(?i)crash[- ]?loop`, `(?i)back-off (\S+ )?restarting failed container`, `(?i)\bkeeps? (?:on )?(?:crashing|restarting)`)
	// LogUnreadable is a failure of kubectl logs itself, which says nothing about why the pod fails.
	LogUnreadable = detail(`\( pods/log `, `/containerLogs/`)
	PastDeadline  = detail(`(?i)deadline`)
)

// What Argo CD's application controller says of an Application, in events and in its log.
var (
	ArgoStatusChanged = detail(`^Updated sync status: +(?:\w+ )?-> (?P<sync>\w+)`, `^Updated health status: +(?:\w+ )?-> (?P<health>\w+)`)
	ArgoSyncStarted   = detail(`^(?:\S+ )?[Ii]nitiated (?:automated |partial )?sync `)
	ArgoSyncSucceeded = detail(argoSync + `succeeded$`)
	ArgoSyncFailed    = detail(`(?s)` + argoSync + `failed: (?P<message>.*)$`)
	ArgoPhaseChanged  = detail(`(?s)^Updating operation state\. phase: \w* -> (?P<phase>\w+), message: '.*?' -> '(?P<message>.*)'$`)
	// ArgoSchemaOutdated is a field of a live object that is newer than the schema built into Argo CD.
	ArgoSchemaOutdated = detail(`error building typed value from live resource`)
	// ArgoShared is an object that two Applications declare.
	ArgoShared = detail(`(?P<object>\S+) is part of applications \S+ and (?P<other>[-\w./]*\w)`)
	// ArgoWindowClosed is a sync that a project's sync window holds back.
	ArgoWindowClosed = detail(`blocked by sync window`)
	// ArgoResultChanged is about one object of a sync.
	ArgoResultChanged = detail(`(?s)^Adding resource result, status: '(?P<status>\w*)', phase: '(?P<phase>\w*)', message: '(?P<message>.*)'$`,
		`(?s)^Updating resource result, status: '\w*' -> '(?P<status>\w*)', phase '\w*' -> '(?P<phase>\w*)', message '.*?' -> '(?P<message>.*)'$`)
)

const argoSync = `^(?:Partial s|S)ync operation(?: to (?:\[[^\]]*\]|\S*))? +`
