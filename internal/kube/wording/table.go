package wording

// This file is the table. Its order is the order of precedence: an exact cause stands before the errors that wrap it, and symptoms stand last.
// table_test.go has a message for each row, and names its source and version.

const (
	// quote is a quotation mark, which is escaped if the error was logged inside another string.
	quote = `\\*"`
	host  = `(?P<host>[-\w.]+|\[[0-9a-f:]+\])`
	// apiAddress is where an API server usually listens: on its own port, or at the first address of the Services' range.
	apiAddress = `(?:[^/"\s]+:6443|\b(?:10|100|172)\.\d+\.\d+\.1(?::|', port=)443|kubernetes\.default\b)`
	// apiPath is a path that only an API server has.
	apiPath = `/(?:apis/[a-z0-9.]+/v\d|api/v1/(?:namespaces|nodes|pods|services|endpoints|secrets|configmaps|persistentvolume\w+)\b|(?:apis?|version|openapi/v\d)\?timeout=)`
	// apiURL is a request to a Kubernetes API server, known by its address or its path.
	apiURL   = `https?://(?:` + apiAddress + `|[^"\s]+` + apiPath + `)[^"\s]*`
	noAnswer = `(?:dial tcp|read tcp|(?:unexpected )?EOF|net/http: |http2: |tls: |x509: |context deadline exceeded)`
)

// table holds all rows, and pullErrors those about a pull. Go initialises variables in the order of their declaration,
// unless one needs a later one, so whatever rows need is declared before the first row.
var table, pullErrors []*Wording

// These are the contexts that rows need.
var aboutPull = phrasesOf([]string{
	`(?i)\b(?:failed|error|unable|cannot|back-off)(?: to)? pull(?:ing)?(?: and unpack)? image`, `ErrImage(?:Never)?Pull`, `ImagePullBackOff`, `InvalidImageName`,
	`Failed to (?:inspect|apply default) image`, `pull access denied`, `pull policy of Never`, `failing to pull image`, `image can't be pulled`,
	`(?i)unable to fetch image`,
})

var aboutScheduling = []string{`\d+/\d+ nodes are (un)?available`, `FailedScheduling`, `Unschedulable`}

// aboutObject distinguishes the API server's validation errors from a program's complaint about
// its own input, such as "the token is invalid".
var aboutObject = []string{
	`[\w.]+ ` + quote + `[^"]*" is invalid`, `The \w+ is invalid`, `: (Invalid|Required|Unsupported|Duplicate) value`, `error validating (data|")`, `Error from server`,
	`in version ` + quote + `\w+`, `strict decoding error`, `typed patch`, `declared in schema`, `dry-run failed`, `kubernetes objects`, `Request entity too large: limit is`,
}

// What the kubelet and the runtimes say of a pod's sandbox.
// These rows come first, because the error that they wrap is the node's and not the pod's.
var (
	// InitOOMKilled is a memory limit too low for the runtime itself.
	InitOOMKilled = add("oom-killed", `container init was OOM-killed`, `memory limit too low`, `unable to set memory limit to \d+ \(current usage`,
		`set memory limit \d+ too low`, `Minimum memory limit allowed is`)
	// NoPodNetwork is a CNI that is absent, or that failed.
	NoPodNetwork = add("sandbox-failed", `(?i)network is not ready`, `(?i)NetworkPluginNotReady`, `(?i)cni plugin not initialized`, `(?i)no CNI configuration`,
		`(?i)cni config uninitialized`, `(?i)failed to (setup|set up) network`, `(?i)failed to create pod network sandbox`, `(?i)error adding pod \S+ to CNI network`,
		`(?i)failed to set up sandbox container \S+ network`, `(?i)networkPlugin \S+ failed to set up pod`, `(?i)failed to get network status for pod sandbox`,
	).within(`(?i)sandbox`, `(?i)\bCNI\b`, `NetworkPlugin`)
	// NoSandboxImage is a failed pull of the pause image.
	NoSandboxImage = add("sandbox-failed", `sandbox image`, `failed (pulling|to pull|to get) image`, `nitializing source docker://`).within(`(?i)pod ?sandbox`, `get sandbox image`)
	// NoSandbox is any other failure to create a sandbox.
	NoSandbox = add("sandbox-failed", `(?i)failed to create pod ?sandbox`, `CreatePodSandboxError`)
)

// What registries say, by way of containerd, CRI-O or Docker.
// Order matters: a platform error also ends in "not found", and a token fetch can fail with a network error.
// Status text is matched and never bare digits, because tags and digests contain 404 and 429.
var (
	PullDiskFull    = pull("image-pull-failed", `no space left on device`, `disk quota exceeded`, `not enough space on the disk`)
	PullInvalidName = pull("image-invalid-name", `invalid reference format`, `couldn't parse image`, `InvalidImageName`, `must be lowercase`,
		`short name mode is enforcing`, `invalid checksum digest`, `short-name .* did not resolve`)
	PullPlatform = pull("image-platform-mismatch", `no match for platform`, `no image found in (manifest list|image index) for architecture`,
		`no matching manifest for`, `cannot be used on this platform`)
	PullRateLimited = pull("image-rate-limited", `too many requests`, `toomanyrequests`, `pull rate limit`, `pull qps exceeded`)
	PullUnreachable = pull("image-registry-unreachable", `no such host`, `server misbehaving`, `x509: `, `http response to https client`, `i/o timeout`,
		`tls handshake timeout`, `connection (refused|reset|timed out)`, `no route to host`, `network is unreachable`, `temporary failure in name resolution`,
		`client\.timeout`, `request canceled while waiting`, `RegistryUnavailable`, `: tls: `, `50[0234] (internal server error|bad gateway|service unavailable|gateway time-?out)`)
	PullUnauthorized = pull("image-unauthorized", `pull access denied`, `access to the resource is denied`, `authorization failed`, `401 unauthorized`, `403 forbidden`,
		`no basic auth credentials`, `invalid username/password`, `authentication required`, `insufficient_scope`, `\b(unauthorized|denied): `,
		`: (unauthorized|denied)$`, `requesting bearer token.* 40[13]\b`)
	// PullLostOnNode is a layer that is not found on the node, as opposed to in the registry.
	PullLostOnNode = pull("image-pull-failed", `from content store`, `parent snapshot`)
	PullNever      = pull("image-not-found", `not present with pull policy of never`)
	PullNotFound   = pull("image-not-found", `: not found`, `(manifest|blob|name) unknown`, `unknown blob`, `code = NotFound`, `404 not found`,
		`(manifest for|content at|repository|image|tag) \S+ not found`)
	// PullUnanswered is a request that failed for a reason that no other row knows.
	PullUnanswered = pull("image-registry-unreachable", `failed to do request`, `pinging (container|docker) registry`, `dial tcp`, `/v2/[^"\s]*": (context deadline exceeded|EOF)`)
	// PullFailed is a failed pull whose reason the text does not show.
	PullFailed = pull("image-pull-failed", `pull`)
)

// What the scheduler says.
var (
	ClaimAbsent  = add("volume-unbound", `persistentvolumeclaim `+quote+`(?P<claim>[^"\\]+)`+quote+` not found`)
	ClaimLeaving = add("volume-unbound", `persistentvolumeclaim `+quote+`(?P<claim>[^"\\]+)`+quote+` is being deleted`)
	// ClaimUnbound is a claim that has no volume, or none yet.
	ClaimUnbound = add("volume-unbound", `unbound (immediate )?PersistentVolumeClaims`, `didn't find available persistent volumes`, `"VolumeBinding"`,
		`did not have enough free storage`, `waiting for ephemeral volume controller`, `bound to non-existent (pv|persistentvolume)`, `persistentvolume "[^"]+" not found`,
		`no persistent volumes available for this claim`, `storageclass\.storage\.k8s\.io `+quote+`[^"]+" not found`)
	// VolumeFailed is a volume that its driver could not make or attach.
	VolumeFailed = add("volume-unbound", `failed to provision volume with StorageClass`, `AttachVolume\.Attach failed for volume "`, `Multi-Attach error for volume`)
	// VolumeAwaited is a claim for which no driver has made a volume yet.
	VolumeAwaited = routine("volume-unbound", `(?i)waiting for a volume to be created`)
	// VolumeElsewhere is a volume that only other nodes can reach.
	VolumeElsewhere = detail(`PersistentVolume's node affinity`, `volume node affinity conflict`, `no available volume zone`)
	// VolumeTaken is a volume that another pod has for itself.
	VolumeTaken = detail(`ReadWriteOncePod`, `had no available disk`, `PVC \S+ was not created for pod`)
	// TooManyVolumes is a node that can attach no more.
	TooManyVolumes = detail(`exceed max volume count`)
	Insufficient   = add("unschedulable", `Insufficient (?P<resource>[-\w./]*\w)`).within(aboutScheduling...)
	// NoRoom is a node that is full.
	NoRoom = detail(`Insufficient `, `Too many pods`, `cannot allocate all claims`)
	// UnreadyTaint is the taint of a node that is down. UnnamedTaint is a message that does not say which taint it means.
	UnreadyTaint = detail(`node\.kubernetes\.io/(not-ready|unreachable)`)
	UnnamedTaint = detail(`untolerated taint\(s\)`, `had taints that the pod didn't tolerate`)
	NoNodeFits   = add("unschedulable", `\b0/\d+ nodes are available`, `no nodes available to schedule pods`, `(?i)could not schedule pod`,
		`(?i)no nodes are available that match all of the`, `pod didn't trigger scale-up`)
)

// What the API server says when it refuses a request.
var (
	// QuotaNeedsLimits is a pod without the requests or limits that a quota counts, and QuotaUncounted a quota that has no status yet.
	QuotaNeedsLimits = add("quota-exceeded", `failed quota: (?P<quota>[-a-z0-9.]*[a-z0-9]): must specify`)
	QuotaUncounted   = add("quota-exceeded", `status unknown for quota: (?P<quota>[-a-z0-9.]*[a-z0-9])`)
	OverQuota        = add("quota-exceeded", `(?:exceeded|failed) quota: (?P<quota>[-a-z0-9.]*[a-z0-9])`)
	// NoCoveringQuota is a scope, such as a priority class, that may only be used under a quota.
	NoCoveringQuota = add("quota-exceeded", `insufficient quota to (?:match these scopes|consume)`)

	NamespaceTerminating = add("stuck-deleting", `(?:namespace (?P<namespace>[-a-z0-9]+) )?because it is being terminated`)
	ObjectTerminating    = add("stuck-deleting", `object is being deleted: \S+ `+quote+`[^"]+" already exists`, `not allowed while custom resource definition is terminating`)
	DisruptionBlocked    = add("disruption-blocked", `would violate the pod's disruption budget`, `has more than one PodDisruptionBudget`)

	WebhookNoDryRun = add("admission-denied", `admission webhook `+quote+`(?P<webhook>[^"\\]+)`+quote+` does not support dry run`)
	WebhookDenied   = add("admission-denied", `admission webhook `+quote+`(?P<webhook>[^"\\]+)`+quote+` denied`)
	PolicyDenied    = add("admission-denied", `ValidatingAdmissionPolicy '(?P<policy>[^']+)'`).within(`denied request`)
	// PodSecurityDenied does not match "would violate PodSecurity", which is only a warning.
	PodSecurityDenied = add("admission-denied", `violates PodSecurity`)
	// PluginDenied is a refusal by a built-in admission plugin, such as LimitRanger.
	PluginDenied = add("admission-denied", `security context constraint`, `pod security policy`, `PodSecurityPolicy: unable to`, `(?:maximum|minimum) \S+ usage per`,
		`limit to request ratio per`, `forbidden sysctl`, `cannot exec into or attach to a`, `no PriorityClass with name`, `RuntimeClass `+quote+`[^"]+" not found`).within(`(?i)forbidden`)
	// WebhookFailed is a webhook that could not be called. A conversion webhook is named by its group and version.
	WebhookFailed = add("webhook-unavailable", `failed calling (?:admission )?webhook `+quote+`(?P<webhook>[^"\\]+)`, `conversion webhook for (?P<webhook>\S+), Kind=\w+ failed`)

	Forbidden = add("rbac-denied", `User `+quote+`(?P<user>[^"\\]+)`+quote+` cannot (?P<verb>\w+) (?:resource|path) `+quote+`(?P<resource>[^"\\]+)`,
		// A shell or another program may have changed the quotation marks, or dropped them.
		`forbidden: User \W*(?P<user>[^"'\\\s]+)\W* cannot (?P<verb>\w+) (?:resource )?\W*(?P<resource>[-\w./]+)`)
	// ForbiddenUnexplained is the same refusal from a client that does not pass on the API server's message.
	ForbiddenUnexplained = add("rbac-denied", `403 Client Error: Forbidden`, `HTTP response code: 403`, `Message: Forbidden!`, `\(403\)\s+Reason: Forbidden`, `\b403,? (?:message=)?'?Forbidden`,
		`: unknown \((?:get|post|put|patch|delete) [a-z]`, `Forbidden \(user=[^,]+, verb=`, `cannot set (?:blockOwnerDeletion|an ownerRef)`,
		`the server does not allow access to the requested resource`,
	).within(apiAddress, apiPath, `the requested resource`, `ApiException`, `(?i)failed to (?:watch|list)`, `, verb=`, `is forbidden: `)
	// Escalation is a role or a binding that grants more than its author has.
	Escalation = add("rbac-denied", `attempting to grant RBAC permissions not currently held`, `attempt to grant extra privileges`)

	KindNotServed = add("crd-missing", `no matches for kind `+quote+`(?P<kind>\w+)`+quote+` in (?:version|group) `+quote+`(?P<group>[^"\\/]*)`,
		`unable to get apiresource from unstructured: (?P<group>[^/\s]+)/\w+, Kind=(?P<kind>\w+): the server could not find`,
		`The Kubernetes API could not find (?:version \S+ of )?(?P<group>\S*)/(?P<kind>\w+) `, `^(?P<group>\S+)/(?P<kind>\w+)/\S+ the server could not find the requested resource`)
	// NoMetrics is an autoscaler's error. It stands here so as not to be taken for a missing CRD.
	NoMetrics = routine("autoscaler-failing", `unable to fetch metrics from (resource|custom|external) metrics API`, `the HPA was unable to compute`,
		`failed to get (cpu|memory) utilization`, `unable to get external metric`)
	// SomeKindNotServed is the same error without a kind and its group.
	SomeKindNotServed = add("crd-missing", `no matches for kind`, `the server could not find the requested resource( \(|$)`, `ensure CRDs are installed first`,
		`unable to get apiresource from unstructured: .*the server could not find`, `The Kubernetes API could not find `, `the server doesn't have a resource type`,
		`\b(?:CRD|CustomResourceDefinition)s? (?:\S+ )?(?:is |are )?not installed`)
)

// What the kubelet says of a container.
var (
	NodeLowOn = add("evicted", `The node was low on resource: \[?(?P<resource>[-\w]+)`)
	// NodeUnderPressure is a pod that the kubelet turns away, because the node is already low on something.
	NodeUnderPressure = add("evicted", `The node had condition: \[(?P<resource>\w+)`)
	// OverStorageLimit is an eviction for the pod's own use of the disk.
	OverStorageLimit = add("evicted", `EmptyDir volume \S+ exceeds the limit`, `exceeds the total limit of containers`, `exceeded its local ephemeral storage limit`)
	// RunsAsRoot is a container that runAsNonRoot forbids.
	RunsAsRoot = add("container-start-failed", `runAsNonRoot`, `breaks? non-root policy`).within(`container has runAsNonRoot`, `non-root policy`)
	// RuntimeRefuses is any other refusal to start a container.
	RuntimeRefuses = add("container-start-failed", `OCI runtime (create|start) failed`, `failed to create containerd task`, `no command specified`,
		`oci runtime error: container_linux`, `runc create failed`, `container create failed`, `failed to start container `+quote+`[^"]+": `).within(`OCI runtime`, `(?i)container`)
	// RecordDeleted is Helm's own Secret, gone in the middle of an action. It stands here so as not to be taken for ConfigAbsent.
	RecordDeleted = add("unknown", `(secrets|configmaps) `+quote+`sh\.helm\.release\.v1\.[^"]+" not found`)
	KeyAbsent     = add("config-missing", `couldn't find key \S+ in (?P<kind>Secret|ConfigMap) (?P<name>[-a-z0-9]+/[-a-z0-9.]*[a-z0-9])`)
	// MountedKeyAbsent is a key that a volume lists.
	MountedKeyAbsent = add("config-missing", `references non-existent (secret|config) key`)
	ConfigAbsent     = add("config-missing", `(?i)\b(?P<kind>secret|configmap|serviceaccount)s? `+quote+`(?P<name>[^"\\]+)`+quote+` not found`,
		`(?i)\b(?P<kind>secret|configmap) ["']?(?P<name>[a-z0-9]+[-/][-a-z0-9./]+)["']? (?:does not exist|(?:was )?not found)`)

	// MountFailed is a mount that fails for another reason than those above, and MountTimedOut the kubelet's summary, which gives none.
	MountFailed   = routine("volume-unbound", `(?:Mount|Map)Volume\.\w+ failed for volume`, `not found in the list of registered CSI drivers`)
	MountTimedOut = routine("volume-unbound", `Unable to (?:attach or )?mount volumes`, `unmounted volumes=\[\w`)
	// KubeletRejects is a pod that was sent to a node on which it does not fit.
	KubeletRejects = add("unschedulable", `Predicate \w+ failed`, `Node didn't have enough resource: `)
	NodeDown       = add("node-not-ready", `Kubelet stopped posting node status`, `PLEG is not healthy`, `container runtime is down`)
)

// What Helm, Kustomize and the deployers that use them say.
var (
	// ValuesAbsent names the object of a reference in valuesFrom.
	ValuesAbsent = detail(`(?P<kind>Secret|ConfigMap) (?:chart values reference )?'(?P<name>[^'\s]+)'`)
	// DeployerLacksConfig is a Secret or an account that the deployer itself needs.
	DeployerLacksConfig = detail(`(?i)decryption secret`, `(?i)KubeConfig secret`, `(?i)substitute from`, `(?i)error looking up service account`)
	// NotDecrypted is an encrypted Secret with no decryption set up, and Undecryptable one that the key does not open.
	NotDecrypted  = add("config-missing", `is SOPS encrypted`)
	Undecryptable = add("config-missing", `decryption failed for '`, `error decrypting (env )?sources`, `cannot get sops data key`, `failed to import '[^']+' data from`)
	// StoredKindRemoved is a kind that is in Helm's record of an earlier install, and not in the new manifests.
	StoredKindRemoved = detail(`current release manifest`)

	OwnedByRelease = add("ownership-conflict", `release-name`+quote+` must equal \S+ current value is `+quote+`(?P<release>[^"\\]+)`)
	// OwnedElsewhere is an object, a field or a release's name that belongs to someone else.
	OwnedElsewhere = add("ownership-conflict", `Apply failed with \d+ conflict`, `conflict occurred while applying`, `cannot be imported into the current release`,
		`invalid ownership metadata`, `resource that already exists`, `cannot re-?use a name that is still in use`, `Shared resource found`)
	// Locked is an earlier operation that never finished, and blocks this one.
	Locked = add("operation-in-progress", `another operation \(install/upgrade/rollback\) is in progress`, `unlocked from stale`, `Unlock(ed| of) Helm release`)
	// NoneDeployed is a release whose history has no revision to upgrade from.
	NoneDeployed = add("unknown", `has no deployed releases`)

	// APIServerSilent is a failure to reach the cluster, or to learn what it serves. Errors of rendering and validation wrap it.
	APIServerSilent = add("api-unreachable", `(?i)Kubernetes cluster unreachable`, `(?i)failed to download openapi`, `(?i)could not get server version from Kubernetes`)
	// APIServerUnanswered is any client's request that the API server did not answer.
	APIServerUnanswered = add("api-unreachable", apiURL+`(?:`+quote+`)?: `+noAnswer, `The connection to the server \S+ was refused`, `Unable to connect to the server`,
		`couldn't get current server API group list`, `etcdserver: (request timed out|leader changed|no leader)`, `apiserver (is shutting down|not ready)`)
	// APIServerNotConnected is the same in the words of the HTTP clients of Python, Java, Node, Ruby, Rust and Go.
	APIServerNotConnected = add("api-unreachable", `Max retries exceeded with url`, `Read timed out`, `Cannot connect to host`, `CERTIFICATE_VERIFY_FAILED`,
		`(?:UnknownHost|SocketTimeout|Connect|NoRouteToHost|SSLHandshake|SSLPeerUnverified)Exception`, `(?i)failed to connect to`,
		`\bE(?:CONNREFUSED|CONNRESET|TIMEDOUT|HOSTUNREACH|NOTFOUND|AI_AGAIN)\b`, `Failed to open TCP connection`, `error trying to connect`, `dial tcp`,
	).within(apiAddress, `with url: \S*`+apiPath, `KubernetesClientException`)
	LoggedOut = add("api-unreachable", `You must be logged in to the server`, `the server has asked for the client to provide credentials`,
		`(?i)(?:failed to list|error listing) \*?[\w.]+: Unauthorized`)

	// PathAbsent is a Kustomization's path that its source lacks.
	PathAbsent = add("render-failed", `kustomization path not found`)
	// BadYAML is a manifest, or a template's output, that does not parse.
	BadYAML = add("render-failed", `YAML parse error`, `error converting YAML to JSON`, `MalformedYAMLError`, `error merging (manifests|hooks): `,
		`error while parsing post rendered output`)
	// DoesNotRender is a chart or a kustomization from which no manifests could be built.
	DoesNotRender = add("render-failed", `(^|[ "])template: `, `execution error at`, `parse error (at|in|on)`, `executing `+quote+`[^"]+" at <`,
		`values don't meet the specifications`, `chart requires kubeVersion`, `error while running post render`, `found in Chart.yaml, but missing`,
		`kustomize (build|create) failed`, `post build failed`, `accumulating resources`, `failed to decode Kubernetes YAML`,
	).within(`/templates/`, `(?i)chart`, `(?i)kustomiz`, `(?i)helm`, `FAILED: `, `post (build|render)`, `accumulating resources`, `Kubernetes YAML`)
	// NeverRenders is an error that no change in the cluster can fix.
	// Other rendering errors may come from a lookup of something that does not exist yet.
	NeverRenders = detail(`parse error`, `at <\.Values`, `values don't meet`, `kubeVersion`, `Chart\.yaml`)
	// ArtifactUnreachable is a failed download from source-controller.
	ArtifactUnreachable = detail(`(?i)could not load chart`, `(?i)failed to download (artifact|archive|chart)`, `(?i)failed to verify (archive|artifact)`, `(?i)giving up after \d+ attempt`)
	// ChartAbsent is a chart, or a version of it, that the repository does not give.
	ChartAbsent = add("source-not-ready", `chart `+quote+`[^"]+"(?: (?:version|matching) \S*)? +not found in `, `no chart (name|version) found`, `is not a valid chart repository`,
		`failed to fetch \S+(?:\.tgz|/index\.yaml) : `, `(?:^|Error: |FAILED: )(?:failed to download `+quote+`|repo \S+ not found)`, `no cached repo found`, `no repository definition for`)
	// BadExpression is a health check or a readiness test that does not compile.
	BadExpression = detail(`CEL (expression|environment|program)`, `failed to create custom status evaluator`)
	// GateDisabled is a field that needs a feature gate of the controller.
	GateDisabled = detail(`feature gate is disabled`, `enable the \w+ feature gate`)
)

// What the API server says of an invalid object.
var (
	// RecordTooLarge is a release that Helm cannot store.
	RecordTooLarge      = add("manifest-invalid", `"sh\.helm\.release\.v1\.\S+ is invalid: \S+ Too long`, `create: failed to create: Request entity too large`)
	AnnotationsTooLarge = add("manifest-invalid", `metadata\.annotations: Too long`)
	// AddressTaken is a Service's port or address that another has.
	AddressTaken = add("manifest-invalid", `provided (port|IP) is already allocated`, `range is full`).within(`(?i)service`)
	// Immutable is a change to an immutable field.
	Immutable = add("manifest-invalid", `immutable`, `updates to statefulset spec`, `cannot change roleRef`, `may not change once set`, `pod updates may not change fields`,
		`updates to \w+ are forbidden`, `may not be changed in an update`).within(aboutObject...)
	NamespaceAbsent = add("manifest-invalid", `namespaces `+quote+`(?P<namespace>[^"\\]+)`+quote+` not found`)
	NoNamespace     = detail(`namespace not specified`)
	Invalid         = add("manifest-invalid", `is invalid[:.]`, `is immutable`, `error validating (data|")`, `unknown field`, `field not declared in schema`,
		`failed to create typed patch`, `cannot be handled as a`, `strict decoding error`, `cannot unmarshal \w+ into Go struct field`, `Request entity too large`,
		`Too long: (must have at most|may not be more)`, `dry-run failed \(Invalid\)`, `unable to build kubernetes objects`, `duplicate entries for key`,
		`error decoding from json`, `dry-run failed, reason: Invalid`).within(aboutObject...)
)

// What is said of a workload that has failed, with no word on why.
var (
	OOMKilled  = add("oom-killed", `\bOOMKilled\b`).within(`(?i)(reason|status|terminated|failed|was|error)\W+OOMKilled`)
	CrashLoop  = add("crash-loop", `CrashLoopBackOff`, `(?i)back-off (\S+ )?restarting failed container`)
	HookFailed = add("hook-failed", `failed (?P<hook>(?:pre|post)-(?:install|upgrade|rollback|delete))`, `(?P<hook>(?:pre|post)-(?:install|upgrade|rollback|delete)) hooks? failed`)
	JobFailed  = add("job-failed", `BackoffLimitExceeded`, `Job has reached the specified backoff limit`, `Job was active longer than specified deadline`)
	// ConfigUnusable and NotStarted are a container's waiting reason, quoted without its message.
	ConfigUnusable = add("config-missing", `\bCreateContainerConfigError\b`)
	NotStarted     = add("container-start-failed", `\b(?:Run|Create)ContainerError\b`)
	ProbeFailed    = routine("probe-failing", `(?P<probe>Liveness|Readiness|Startup) probe (?:failed|errored)`, `failed (?P<probe>liveness|startup) probe`)
	// NoLoadBalancer is an error of the cloud's controller, or of MetalLB.
	NoLoadBalancer = add("no-address", `Error (?:syncing|creating) load balancer`, `failed to ensure load balancer`, `Failed to allocate IP for `+quote)
)

// What network clients say.
var (
	NoEndpoints = add("service-unavailable", `no endpoints available for service `+quote+`(?:https?:)?(?P<host>[-a-z0-9]+)`)
	NoSuchHost  = symptom("service-unavailable", `lookup `+host+`(?: on \S+)?: no such host`, `ENOTFOUND `+host, `UnknownHostException: `+host, `Could not resolve host: `+host)
	// NoConnection is a connection that was refused, or that timed out.
	NoConnection = symptom("service-unavailable", `dial tcp `+host+`:\d+: (?:connect: |i/o timeout)`, `connect E(?:CONNREFUSED|TIMEDOUT|HOSTUNREACH) `+host,
		`(?i)failed to connect to `+host+` port`, `(?i)connection refused`)
	// Unanswered is an error of the network or of an unhealthy server, at whatever step it occurred.
	Unanswered = detail(`dial tcp`, `i/o timeout`, `TLS handshake timeout`, `connection reset by peer`, `http2: client connection lost`,
		`etcdserver: (request timed out|leader changed)`, `the server (is currently unable|was unable to return a response)`,
		`https?://[^"]+": (unexpected EOF|EOF|context deadline exceeded|net/http: )`)
	// NotLoggedIn is a server that was not found or not trusted, or that refused the credentials.
	NotLoggedIn = detail(`Unauthorized`, `asked for the client to provide credentials`, `x509: `, `no such host`)
	Untrusted   = detail(`x509: `)
	// TimedOut is a wait that ran out.
	TimedOut = detail(`timed out waiting for the condition`, `context deadline exceeded`, `would exceed context deadline`, `timeout waiting for`, `termination timeout`,
		`(?:not ready|still exists)(?:\.|, name: \S+ kind: \w+,) status: (?:InProgress|Terminating|NotFound|Unknown|Current)`)
)
