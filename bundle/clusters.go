package bundle

// NotCollected is the Outcome of a read that was left out on purpose, such as that of a cluster which is not the test's.
const NotCollected Outcome = "not-collected"

// ReadKubeconfigSecret is the Read.What that names a Secret, in another cluster of the run, which holds this cluster's kubeconfig.
const ReadKubeconfigSecret = "kubeconfig-secret"
