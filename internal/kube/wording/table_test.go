package wording

import (
	"maps"
	"slices"
	"testing"
)

// The versions in which the wordings were read, in the source or in the released program.
const (
	kubernetes = "Kubernetes 1.34.3"
	containerd = "containerd 1.6.20"
	runc       = "runc 1.1.5"
	helm3      = "Helm 3.19.0"
	helm4      = "Helm 4.2.0"
	helmCtrl   = "helm-controller 1.6.3"
	kustomize  = "kustomize-controller 1.9.4"
	k8s        = "Kubernetes 1.34.3"
	helmNow    = "Helm 4.2.0"
	clientGo   = "client-go 0.36.6"
	goNet      = "Go 1.26, package net"
)

type sample struct{ source, text string }

var samples = map[*Wording][]sample{
	ClaimAbsent:  {{kubernetes, `0/2 nodes are available: persistentvolumeclaim "data" not found.`}},
	ClaimLeaving: {{kubernetes, `0/2 nodes are available: persistentvolumeclaim "data" is being deleted.`}},
	ClaimUnbound: {
		{kubernetes, `pod has unbound immediate PersistentVolumeClaims`},
		{kubernetes, `2 node(s) didn't find available persistent volumes to bind`},
		{kubernetes, `2 node(s) did not have enough free storage`},
		{kubernetes, `waiting for ephemeral volume controller to create the persistentvolumeclaim "web-tmp"`},
		{kubernetes, `2 node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)`},
	},
	VolumeElsewhere: {
		{kubernetes, `2 node(s) didn't match PersistentVolume's node affinity`},
		{kubernetes, `2 node(s) had no available volume zone`},
	},
	VolumeTaken: {
		{kubernetes, `1 node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode`},
		{kubernetes, `2 node(s) had no available disk`},
		{kubernetes, `PVC ns/web-tmp was not created for pod ns/web (pod is not owner)`},
	},
	TooManyVolumes: {{kubernetes, `2 node(s) exceed max volume count`}},
	NoRoom:         {{kubernetes, `1 Insufficient example.test/fpga`}, {kubernetes, `1 Too many pods`}, {kubernetes, `2 cannot allocate all claims`}},
	UnreadyTaint:   {{"Kubernetes 1.33", `1 node(s) had untolerated taint {node.kubernetes.io/unreachable: }`}},
	UnnamedTaint:   {{kubernetes, `2 node(s) had untolerated taint(s)`}},

	NoPodNetwork: {
		{kubernetes, `network is not ready: container runtime network not ready: NetworkReady=false`},
		{containerd, `Network plugin returns error: cni plugin not initialized`},
		{containerd, `failed to setup network for sandbox "9f": plugin type="bridge" failed (add)`},
		{"CRI-O, main", `failed to create pod network sandbox k8s_web_ns_1_0(9f): no address`},
		{"cri-dockerd, after 0.4.3", `failed to set up sandbox container "9f" network for pod "web": networkPlugin cni failed to set up pod "web_ns" network: no address`},
	},
	NoSandboxImage: {{containerd, `failed to get sandbox image "r.test/pause:3": no route to host`}},
	InitOOMKilled: {
		{runc, `unable to start container process: container init was OOM-killed (memory limit too low?)`},
		{runc, `unable to set memory limit to 4096 (current usage: 8192, peak usage: 8192)`},
	},
	RunsAsRoot: {
		{kubernetes, `container has runAsNonRoot and image will run as root`},
		{kubernetes, `container's runAsUser breaks non-root policy`},
	},
	RuntimeRefuses: {{containerd, `failed to create containerd task: failed to create shim task`}, {"Docker, as reported in 2018", `oci runtime error: container_linux.go:247: starting container process`}},
	OverStorageLimit: {
		{kubernetes, `Usage of EmptyDir volume "tmp" exceeds the limit "1Mi". `},
		{kubernetes, `Pod ephemeral local storage usage exceeds the total limit of containers 1Mi. `},
		{kubernetes, `Container web exceeded its local ephemeral storage limit "1Mi". `},
	},
	NodeLowOn: {{kubernetes, `The node was low on resource: memory. Container limiter was using 9Mi, request is 0.`}},

	Immutable: {
		{kubernetes, `spec.selector: field is immutable`},
		{kubernetes, `spec: Forbidden: updates to statefulset spec for fields other than 'replicas'`},
		{kubernetes, `roleRef: Invalid value: {}: cannot change roleRef`},
		{kubernetes, `spec.clusterIPs[0]: Invalid value: ["None"]: may not change once set`},
		{kubernetes, `spec: Forbidden: pod updates may not change fields other than`},
	},
	AddressTaken: {{kubernetes, `provided port is already allocated`}, {kubernetes, `provided IP is already allocated`}},

	APIServerSilent: {
		{helm4, `error validating "": error validating data: failed to download openapi: unknown`},
		{helm4, `could not get server version from Kubernetes: EOF`},
	},
	RecordDeleted: {{"Helm 3.21.4", `update: failed to update: secrets "sh.helm.release.v1.web.v2" not found`}},
	BadYAML: {
		{helm3, `YAML parse error on web/templates/a.yaml: error converting YAML to JSON: yaml: line 2`},
		{helm4, `error merging manifests: parsing web/templates/a.yaml: MalformedYAMLError: yaml: line 2`},
		{helm4, `error while parsing post rendered output: EOF`},
		{"Helm 4.2.4", `error merging hooks: parsing web/templates/a.yaml: EOF`},
	},
	PathAbsent:          {{kustomize, `kustomization path not found: stat /tmp/k/apps: no such file or directory`}},
	ArtifactUnreachable: {{helmCtrl, `Could not load chart: GET http://source-controller/a.tgz giving up after 10 attempt(s)`}},
	NotDecrypted:        {{kustomize, `Secret/ns/db is SOPS encrypted, configuring decryption is required for this secret to be reconciled`}},
	Undecryptable:       {{kustomize, `decryption failed for 'ns/db': cannot get sops data key`}},
	GateDisabled:        {{helmCtrl, `can't access 'ExternalArtifact/ns/web', ExternalArtifact feature gate is disabled`}},

	VolumeFailed:     {{k8s, `AttachVolume.Attach failed for volume "pvc-1" : rpc error: code = Internal desc = no free slot`}},
	NoMetrics:        {{k8s, `unable to fetch metrics from resource metrics API: the server could not find the requested resource (get pods.metrics.k8s.io)`}},
	NoSandbox:        {{k8s, `Failed to create pod sandbox: rpc error: code = Unknown desc = no runtime for "gvisor" is configured`}},
	PullDiskFull:     {{goNet, `write /var/lib/containerd/ingest/data: no space left on device`}},
	PullInvalidName:  {{k8s, `couldn't parse image name "App:1": invalid reference format`}},
	PullPlatform:     {{containerd, `no match for platform in manifest: not found`}},
	PullRateLimited:  {{k8s, `pull QPS exceeded`}},
	PullUnreachable:  {{goNet, `dial tcp: lookup r.test: no such host`}},
	PullUnauthorized: {{containerd, `pull access denied, repository does not exist or may require authorization`}},
	PullLostOnNode:   {{"containerd, version not checked", `parent snapshot sha256:9f does not exist: not found`}},
	PullNever:        {{k8s, `Container image "app:1" is not present with pull policy of Never`}},
	PullNotFound:     {{containerd, `failed to resolve reference "r.test/app:1": r.test/app:1: not found`}},
	PullUnanswered:   {{containerd, `failed to do request: Head "https://r.test/v2/app/manifests/1": EOF`}},
	PullFailed:       {{k8s, `Back-off pulling image "r.test/app:1"`}},
	Insufficient:     {{k8s, `0/2 nodes are available: 2 Insufficient cpu.`}},
	NoNodeFits: {
		{k8s, `0/2 nodes are available: 2 node(s) didn't match Pod's node affinity/selector.`},
		{"Karpenter 0.34.0", `Could not schedule pod, incompatible with nodepool "small"`},
	},
	QuotaNeedsLimits:     {{k8s, `pods "web" is forbidden: failed quota: small: must specify limits.cpu for: main`}},
	QuotaUncounted:       {{k8s, `status unknown for quota: small, resources: pods`}},
	OverQuota:            {{k8s, `pods "web" is forbidden: exceeded quota: small, requested: pods=1`}},
	NoCoveringQuota:      {{k8s, `insufficient quota to match these scopes: [{PriorityClass In [high]}]`}},
	NamespaceTerminating: {{k8s, `unable to create new content in namespace shop because it is being terminated`}},
	ObjectTerminating:    {{k8s, `object is being deleted: namespaces "shop" already exists`}},
	DisruptionBlocked:    {{k8s, `Cannot evict pod as it would violate the pod's disruption budget.`}},
	WebhookNoDryRun:      {{k8s, `admission webhook "v.example.test" does not support dry run`}},
	WebhookDenied:        {{k8s, `admission webhook "v.example.test" denied the request: Widget "a" is invalid: spec.size`}},
	PolicyDenied:         {{k8s, `ValidatingAdmissionPolicy 'small' with binding 'small' denied request: too many`}},
	PodSecurityDenied:    {{k8s, `pods "web" is forbidden: violates PodSecurity "restricted:latest": privileged`}},
	PluginDenied:         {{k8s, `pods "web" is forbidden: maximum cpu usage per Container is 1, but limit is 2`}},
	WebhookFailed:        {{k8s, `failed calling webhook "v.example.test": failed to call webhook: Post "https://hook.shop.svc:443/v": dial tcp 10.0.0.9:443: connect: connection refused`}},
	Forbidden: {
		{k8s, `secrets is forbidden: User "system:serviceaccount:shop:cart" cannot list resource "secrets" in API group ""`},
		{k8s + ", through a shell", `secrets is forbidden: User system:serviceaccount:shop:cart cannot list resource secrets in API group`},
	},
	Escalation:          {{k8s, `user "ci" (groups=[]) is attempting to grant RBAC permissions not currently held:`}},
	KindNotServed:       {{clientGo, `no matches for kind "Widget" in version "example.test/v1"`}},
	SomeKindNotServed:   {{k8s, `the server doesn't have a resource type "widgets"`}, {"Kyverno 1.2.1", `CRDs not installed`}},
	KeyAbsent:           {{k8s, `couldn't find key password in Secret shop/db`}},
	MountedKeyAbsent:    {{k8s, `references non-existent secret key: password`}},
	ConfigAbsent:        {{k8s, `secrets "db" not found`}, {"Strimzi 0.31.1", `Secret shop/db does not exist`}},
	ValuesAbsent:        {{helmCtrl, `could not resolve Secret chart values reference 'shop/db' with key 'values.yaml'`}},
	DeployerLacksConfig: {{k8s, `error looking up service account shop/cart`}},
	StoredKindRemoved:   {{helmNow, `unable to build kubernetes objects from current release manifest`}},
	OwnedByRelease:      {{helmNow, `annotation validation error: key "meta.helm.sh/release-name" must equal "web": current value is "old"`}},
	OwnedElsewhere:      {{helmNow, `Service "web" in namespace "shop" exists and cannot be imported into the current release`}},
	Locked:              {{helmNow, `another operation (install/upgrade/rollback) is in progress`}},
	NoneDeployed:        {{helmNow, `"web" has no deployed releases`}},
	APIServerUnanswered: {
		{k8s, `The connection to the server 127.0.0.1:6443 was refused - did you specify the right host or port?`},
		{goNet, `Get "https://10.96.0.1:443/api/v1/pods": dial tcp 10.96.0.1:443: connect: connection refused`},
	},
	LoggedOut:           {{k8s, `error: You must be logged in to the server (Unauthorized)`}},
	DoesNotRender:       {{helmNow, `execution error at (web/templates/a.yaml:3:4): host is required`}},
	NeverRenders:        {{helmNow, `chart requires kubeVersion: >=1.40`}},
	ChartAbsent:         {{helmNow, `chart "web" version "9" not found in https://charts.example.test repository`}},
	BadExpression:       {{"helm-controller, version not checked", `failed to parse the CEL expression`}},
	RecordTooLarge:      {{helmNow, `create: failed to create: Request entity too large: limit is 3145728`}},
	AnnotationsTooLarge: {{k8s, `metadata.annotations: Too long: may not be more than 262144 bytes`}},
	NamespaceAbsent:     {{k8s, `namespaces "shop" not found`}},
	NoNamespace:         {{"kustomize-controller, version not checked", `Service/web namespace not specified: the server could not find the requested resource`}},
	Invalid:             {{k8s, `Deployment.apps "web" is invalid: spec.replicas: Invalid value: -1`}},
	OOMKilled:           {{containerd, `reason: OOMKilled`}},
	CrashLoop:           {{k8s, `Back-off restarting failed container main in pod web`}},
	HookFailed:          {{helmNow, `failed pre-install: timed out waiting for the condition`}},
	JobFailed:           {{k8s, `Job has reached the specified backoff limit`}},
	VolumeAwaited:       {{k8s, `Waiting for a volume to be created either by the external provisioner 'disk.csi.test' or manually by the system administrator.`}},
	ForbiddenUnexplained: {
		{clientGo, `Failed to watch *v1.Pod: unknown (get pods)`},
		{"client-go of Kubernetes 1.6", `the server does not allow access to the requested resource (get pods web-0)`},
		{k8s, `Forbidden (user=kube-apiserver, verb=get, resource=nodes, subresource(s)=[proxy])`},
		{k8s, `pods "web" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on`},
		{"requests 2", `403 Client Error: Forbidden for url: https://10.43.0.1:443/apis/batch/v1/jobs`},
	},
	APIServerNotConnected: {
		{"urllib3 2", `HTTPSConnectionPool(host='10.43.0.1', port=443): Max retries exceeded with url: /version/`},
		{"Node 22", `connect ECONNREFUSED 127.0.0.1:6443`},
		{"OpenJDK 21", `java.net.UnknownHostException: kubernetes.default.svc`},
	},
	NodeUnderPressure: {{k8s, `Pod was rejected: The node had condition: [DiskPressure].`}},
	MountFailed:       {{k8s, `MountVolume.SetUp failed for volume "share" : mount failed: exit status 32`}},
	MountTimedOut:     {{k8s, `Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[]: timed out waiting for the condition`}},
	KubeletRejects:    {{k8s, `Pod was rejected: Predicate NodePorts failed`}, {k8s, `Node didn't have enough resource: cpu, requested: 500, used: 1900, capacity: 2000`}},
	NodeDown:          {{k8s, `Kubelet stopped posting node status.`}},
	ConfigUnusable:    {{k8s, `container "web" in pod "web-0" is waiting to start: CreateContainerConfigError`}},
	NotStarted:        {{k8s, `container "web" in pod "web-0" is waiting to start: RunContainerError`}},
	ProbeFailed:       {{k8s, `Readiness probe failed: dial tcp 10.244.0.5:80: connect: connection refused`}},
	LogUnreadable:     {{k8s, `Error from server: Get "https://node-1:10250/containerLogs/shop/web-0/web": EOF`}},
	KeepsCrashing:     {{k8s, `CrashLoopBackOff`}},
	NoLoadBalancer:    {{"cloud-provider 0.34", `Error syncing load balancer: failed to ensure load balancer: no subnet`}},
	NoEndpoints:       {{k8s, `no endpoints available for service "web"`}},
	NoSuchHost:        {{goNet, `dial tcp: lookup db on 10.96.0.10:53: no such host`}},
	NoConnection:      {{goNet, `dial tcp 10.0.0.9:5432: connect: connection refused`}},
	Unanswered:        {{goNet, `net/http: TLS handshake timeout`}},
	NotLoggedIn:       {{clientGo, `the server has asked for the client to provide credentials`}},
	Untrusted:         {{"Go 1.26, package x509", `x509: certificate signed by unknown authority`}},
	TimedOut:          {{clientGo, `timed out waiting for the condition`}},
}

func TestEachRowRecognisesItsSamples(t *testing.T) {
	for _, row := range table {
		if len(samples[row]) == 0 {
			t.Errorf("the row of %s has no sample", row.phrases[0].pattern)
		}
		for _, s := range samples[row] {
			if !row.In(s.text) {
				t.Errorf("%s: %q is not recognised", s.source, s.text)
			}
		}
	}
}

// A row with a context is tried on its sample within that context.
func TestNoEarlierRowTakesASample(t *testing.T) {
	for row, its := range samples {
		for _, s := range its {
			text := s.text
			if slices.Contains(pullErrors, row) {
				text = `Failed to pull image "r.test/app:1": ` + text
			} else if row.Cause == "" || len(row.context) > 0 && !slices.ContainsFunc(row.context, newSubject(text).has) {
				continue
			}
			if m, _ := Classify(text); m.Wording != row {
				t.Errorf("%s: %q is taken for %q", s.source, text, m.Said)
			}
		}
	}
}

func TestTheExactCauseWinsOverWhatWrapsIt(t *testing.T) {
	for text, want := range map[string]Match{
		`timed out waiting for the condition: pods \"web\" is forbidden: exceeded quota: small, requested: pods=1`: {Wording: OverQuota, Captured: map[string]string{"quota": "small"}},
		`template: web/templates/a.yaml:1: error calling lookup: User \"ci\" cannot get resource \"secrets\"`: {
			Wording: Forbidden, Captured: map[string]string{"user": "ci", "verb": "get", "resource": "secrets"},
		},
		`Unable to fetch image "r.test/a": failed to resolve image to digest: Get "https://r.test/v2/": context deadline exceeded`: {Wording: PullUnanswered},
		`Get "https://shop.example.test/api/v1/users": dial tcp 10.0.0.9:443: i/o timeout`:                                         {Wording: NoConnection, Captured: map[string]string{"host": "10.0.0.9"}},
	} {
		if got, _ := Classify(text); got.Wording != want.Wording || !maps.Equal(got.Captured, want.Captured) {
			t.Errorf("%q is taken for %q, with %v", text, got.Said, got.Captured)
		}
	}
}

func TestAProgramsOwnWordsHaveNoCause(t *testing.T) {
	for _, text := range []string{
		"the token is invalid: expired", "user 7: not found", "429 Too Many Requests", "this map is immutable", "Insufficient funds", `json: unknown field "colour"`,
		"403 Client Error: Forbidden for url: https://shop.example.test/cart", `OCI runtime exec failed: unable to start container process: exec: "bash": not found`,
		"context deadline exceeded", `Warning: would violate PodSecurity "restricted:latest": runAsNonRoot != true`, "template: index.html:3: unexpected EOF",
	} {
		if m, found := Classify(text); found {
			t.Errorf("%q is taken for %s", text, m.Cause)
		}
	}
}
