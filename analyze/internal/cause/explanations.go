package cause

import (
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/wording"
)

// explanation is the sentence and the next step that a verdict gives for a known error. $who stands for whoever got the
// error, and the other variables for what the wording's pattern captured. If next is empty, the cause's default is
// used.
type explanation struct{ text, next string }

var variable = lazy.Regexp(`\$\w+`)

func (e explanation) fill(values map[string]string) (text, next string) {
	value := func(name string) string { return values[name[len("$"):]] }
	return words.Capitalized(variable.ReplaceAllStringFunc(e.text, value)), variable.ReplaceAllStringFunc(e.next, value)
}

const (
	checkCABundle       = "check the webhook's serving certificate against the caBundle in its configuration"
	moveToServedVersion = "this Kubernetes does not serve that built-in API version; move to one that it does"
	installCRD          = "install the CRD first, and wait until it is established"
	checkAPIServer      = "check the API server at that time, and the address and credentials in the kubeconfig"
	checkVolume         = "check the volume and its storage driver on that node"
	checkServer         = "check that server's name, and that it was running and reachable at that time"
)

// explanations has an entry for each wording that gives a cause.
var explanations = map[*wording.Wording]explanation{
	wording.InitOOMKilled:  {"A container's memory limit is too low for it to start.", "raise the memory limit, and check its unit"},
	wording.NoPodNetwork:   {"The node could not give a pod a network.", ""},
	wording.NoSandboxImage: {"The node cannot pull its sandbox (pause) image.", "check the runtime's sandbox image, and that the node can reach its registry"},
	wording.NoSandbox:      {"The node could not create a pod's sandbox.", ""},

	wording.PullDiskFull:     {"The node's disk is full, so $image could not be pulled.", freeTheDisk},
	wording.PullInvalidName:  {"$image does not have a valid reference.", "correct the reference; an empty value or a capital letter is the usual slip"},
	wording.PullPlatform:     {"$image is not built for the node's platform.", ""},
	wording.PullRateLimited:  {"The pull of $image was rate-limited.", ""},
	wording.PullUnreachable:  {"The node could not reach the registry of $image.", ""},
	wording.PullUnanswered:   {"The node could not reach the registry of $image.", ""},
	wording.PullUnauthorized: {"The registry denied access to $image: it is private, or the repository does not exist.", ""},
	wording.PullLostOnNode:   {"A layer of $image is missing from the node's store.", "remove the image from the node, and pull it again"},
	wording.PullNever:        {"$image is not on the node, and its pull policy is Never.", "load the image onto the node first, or change the policy"},
	wording.PullNotFound:     {"$image does not exist in its registry.", ""},
	wording.PullFailed:       {"$image could not be pulled.", ""},

	wording.ClaimAbsent:    {"A pod needs the claim $claim, which does not exist.", "create the claim, or correct its name"},
	wording.ClaimLeaving:   {"A pod needs the claim $claim, which is being deleted.", "wait until the claim is gone, and create it anew"},
	wording.ClaimUnbound:   {"A pod's claim has no volume.", ""},
	wording.VolumeFailed:   {"A storage driver could not provide a volume.", "read the log of the driver's pods"},
	wording.VolumeAwaited:  {"No storage driver has made a volume for a claim.", ""},
	wording.MountFailed:    {"A volume could not be mounted.", checkVolume},
	wording.MountTimedOut:  {"A volume was not attached or mounted in time.", checkVolume},
	wording.KubeletRejects: {"The kubelet rejected a pod that does not fit its node.", ""},
	wording.NodeDown:       {"A node is not ready.", ""},
	wording.NoMetrics:      {"An autoscaler cannot read its metrics.", "check that metrics-server, or the adapter for that API, is installed and ready"},
	wording.Insufficient:   {"No node has enough $resource for a pod.", ""},
	wording.NoNodeFits:     {"No node can take a pod.", ""},

	wording.QuotaNeedsLimits: {"The quota $quota refused a request from $who.", "set the requests and limits that the quota demands, or add a LimitRange with defaults"},
	wording.QuotaUncounted: {
		"The quota $quota refused a request from $who.",
		"the quota's use has not been counted yet; check that kube-controller-manager runs and can list all that the quota covers",
	},
	wording.OverQuota: {"The quota $quota refused a request from $who.", ""},
	wording.NoCoveringQuota: {
		"No quota covers what $who asked for, and the cluster demands one.", "add a ResourceQuota for that scope to the namespace, or drop the priority class",
	},
	wording.NamespaceTerminating: {"$who cannot create anything in a namespace that is being deleted.", "wait until the namespace is gone, or use another"},
	wording.ObjectTerminating:    {"$who cannot create an object, because an earlier one is still being deleted.", "wait until it is gone, or find which finalizer holds it"},
	wording.DisruptionBlocked:    {"A PodDisruptionBudget refused an eviction by $who.", ""},
	wording.WebhookNoDryRun:      {"The webhook $webhook refused a dry run by $who.", "declare sideEffects: None or NoneOnDryRun on that webhook"},
	wording.WebhookDenied:        {"The webhook $webhook refused a request from $who.", ""},
	wording.PolicyDenied:         {"ValidatingAdmissionPolicy '$policy' refused a request from $who.", ""},
	wording.PodSecurityDenied: {
		"PodSecurity refused a pod of $who.", "fix the pod's security context, or relax the namespace's pod-security.kubernetes.io/enforce label",
	},
	wording.PluginDenied: {"Admission control refused a request from $who.", ""},
	wording.WebhookFailed: {
		"A request from $who failed, because the API server could not call the webhook $webhook.",
		"wait until the webhook's server is ready, or remove its configuration if the server is gone",
	},
	wording.Forbidden:            {"The account $user may not $verb $resource.", "grant the account that permission"},
	wording.ForbiddenUnexplained: {"The API server forbade a request from $who.", "see what its account may do, with kubectl auth can-i --list"},
	wording.Escalation:           {"$who grants permissions that its own account does not hold.", "grant the account those permissions, or the verbs escalate and bind"},
	wording.KindNotServed:        {"$who needs the kind $kind, which the cluster does not serve in $group.", installCRD},
	wording.SomeKindNotServed:    {"$who needs a kind that the cluster does not serve.", installCRD},

	wording.NodeLowOn:         {"The kubelet evicted a pod, because the node was low on $resource.", ""},
	wording.NodeUnderPressure: {"The kubelet turned a pod away, because the node has $resource.", ""},
	wording.OverStorageLimit:  {"The kubelet evicted a pod for exceeding its own storage limit.", "raise the limit, or write less to local storage"},
	wording.RunsAsRoot:        {"A container must run as non-root, and has no numeric, non-root user.", "set runAsUser in the security context, or USER in the image"},
	wording.RuntimeRefuses:    {"The runtime cannot start a container.", ""},
	wording.KeyAbsent:         {"$who needs a key that $kind $name does not have.", "add the key, or correct the reference to it"},
	wording.MountedKeyAbsent:  {"A volume lists a key that its Secret or ConfigMap does not have.", "add the key, or correct the reference to it"},
	wording.ConfigAbsent:      {"$who needs the $kind $name, which does not exist.", "create $name first, or correct the reference to it"},

	wording.RecordDeleted: {
		"Helm's own record of the release was deleted in the middle of the action.",
		"find what uninstalled the release or deleted its namespace meanwhile, such as another job or a clean-up",
	},
	wording.NoneDeployed: {
		"Helm refuses to upgrade, because no revision in the release's history is deployed.",
		"roll back to a revision that worked, or uninstall the release, which deletes its objects, and install it anew",
	},
	wording.NotDecrypted:   {"A Secret is encrypted with SOPS, and no decryption is set up.", "set spec.decryption, with the Secret that holds the key"},
	wording.Undecryptable:  {"$who cannot decrypt a file with the keys that it has.", "check that the decryption key is one that the file was encrypted for"},
	wording.OwnedByRelease: {"One of the release's objects already belongs to the release $release.", ""},
	wording.OwnedElsewhere: {"Something that $who applies already belongs to someone else.", "rename the object, or take ownership of it or its field"},
	wording.Locked:         {"An earlier Helm operation never finished and left the release locked.", ""},
	wording.PathAbsent:     {"Its spec.path does not exist in that revision of its source.", "correct the path, or check the source's branch and ignore rules"},
	wording.BadYAML:        {"$who has a manifest that is not valid YAML.", "correct the YAML at the line that the error names"},
	wording.DoesNotRender:  {"$who could not build its manifests.", "reproduce it with `helm template` or `kustomize build`"},
	wording.ChartAbsent:    {"$who could not get a chart from its repository.", ""},

	wording.APIServerSilent:       {"$who could not reach the API server.", checkAPIServer},
	wording.APIServerUnanswered:   {"$who could not reach the API server.", checkAPIServer},
	wording.APIServerNotConnected: {"$who could not reach the API server.", checkAPIServer},
	wording.LoggedOut:             {"The API server did not accept the credentials of $who.", "check that the token or certificate is this cluster's, and has not expired"},

	wording.RecordTooLarge: {
		"The release is too large for the Secret in which Helm stores it.", "shrink the chart: list stray files in .helmignore, or install its CRDs apart",
	},
	wording.AnnotationsTooLarge: {"An object is too large for a client-side apply, which copies it into an annotation.", "apply it with --server-side"},
	wording.AddressTaken:        {"A Service asks for a node port or an address that is taken.", "pick another or let Kubernetes pick, or remove the Service that has it"},
	wording.Immutable:           {"$who changes a field that cannot be changed.", "keep the old value, or delete the object so that it is created anew, which loses what it holds"},
	wording.NamespaceAbsent:     {"$who uses the namespace $namespace, which does not exist.", "create the namespace first"},
	wording.Invalid:             {"The API server refused an object from $who as invalid.", "correct the field that the error names"},

	wording.OOMKilled:  {"A container ran out of memory.", ""},
	wording.CrashLoop:  {"A container keeps exiting.", "read its log with kubectl logs --previous"},
	wording.HookFailed: {"A $hook hook failed.", ""},
	wording.JobFailed:  {"A Job failed.", ""},

	wording.ConfigUnusable: {"The configuration that a container needs is missing or unusable.", "see which Secret or ConfigMap the pod's events name"},
	wording.NotStarted:     {"The runtime cannot start a container.", ""},
	wording.ProbeFailed:    {"$probe probes of a container fail.", ""},
	wording.NoLoadBalancer: {"A Service could not get a load balancer.", "fix the error that is quoted"},

	wording.NoEndpoints:  {"$who called the Service $host, which has no ready pod.", ""},
	wording.NoSuchHost:   {"$who could not find the host $host.", checkServer},
	wording.NoConnection: {"$who could not connect to $host.", checkServer},
}
