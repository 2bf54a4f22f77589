// Package readname has the values of bundle.Read.What that are not Kubernetes resources.
// They are stored in bundles and shown in verdicts, so they must not change.
package readname

// What a collector reads besides objects.
const (
	HelmStorage = "helm-storage"
	NodeUsage   = "node-usage"
	PodUsage    = "pod-usage"
	Log         = "log"
	PreviousLog = "previous-log"
)

// A test's report and output. Such a read is recorded only if it failed or was incomplete.
const (
	TestReport = "test-report"
	TestOutput = "test-output"
)

// What a journal says about its recording.
const (
	// Journal says that a stretch of the recording is missing.
	Journal = "journal"
	// AfterTeardown says that the evidence is the recording up to a teardown, not the snapshot after it.
	AfterTeardown = "snapshot-after-teardown"
	// Uninstall says that an uninstall failed in that teardown.
	Uninstall = "uninstall"
	// ClusterGone says that the evidence is the recording up to the moment at which the cluster vanished,
	// as it does when a test deletes it.
	ClusterGone = "cluster-gone"
	// ConnectionLost says that the evidence is the recording up to the moment at which the API server stopped
	// answering, or began to refuse requests. The cluster may have changed after that.
	ConnectionLost = "connection-lost"
)

// What a snapshot says about itself.
const (
	// Snapshot says that a snapshot was never finished.
	Snapshot = "snapshot"
	// Settings says that the settings file had a mistake when the snapshot was taken.
	Settings = "settings"
	// KubeconfigSecret names a Secret, in another cluster of the run, which holds this cluster's kubeconfig.
	KubeconfigSecret = "kubeconfig-secret"
)
