package message

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/internal/base/lazy"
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
)

type wording struct{ version, text string }

var corpus = map[*lazy.Pattern][]wording{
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
	RuntimeRefuses: {{containerd, `failed to create containerd task: failed to create shim task`}},
	OverStorageLimit: {
		{kubernetes, `Usage of EmptyDir volume "tmp" exceeds the limit "1Mi". `},
		{kubernetes, `Pod ephemeral local storage usage exceeds the total limit of containers 1Mi. `},
		{kubernetes, `Container web exceeded its local ephemeral storage limit "1Mi". `},
	},
	NodeLowOn: {{kubernetes, `The node was low on resource: memory. Container limiter was using 9Mi, request is 0.`}},

	OverQuota: {
		{kubernetes, `exceeded quota: small, requested: pods=1`},
		{kubernetes, `status unknown for quota: small, resources: pods`},
		{kubernetes, `insufficient quota to match these scopes: [{PriorityClass In [high]}]`},
	},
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
}

func TestEachWordingHasItsMeaningAndNoOther(t *testing.T) {
	for meaning, wordings := range corpus {
		for _, w := range wordings {
			for other := range corpus {
				if matches := other.MatchString(w.text); matches != (other == meaning) {
					t.Errorf("%s: %q matches %s: %t", w.version, w.text, other, matches)
				}
			}
		}
	}
}

func TestHowAWaitEnded(t *testing.T) {
	web, job := Object{"Deployment", "ns", "web"}, Object{"Job", "ns", "seed"}
	for _, test := range []struct {
		wording
		timedOut bool
		awaited  []Object
	}{
		{wording{helm3, `job is failed: ns/seed`}, false, []Object{job}},
		{wording{helm3, `Error: INSTALLATION FAILED: release web failed, and has been uninstalled due to atomic being set: context deadline exceeded`}, true, nil},
		{wording{helm4, `resource Job/ns/seed not ready. status: Failed, message: Job Failed. failed: 1/1`}, false, []Object{job}},
		{wording{helm4, "resource Deployment/ns/web not ready. status: InProgress, message: Available: 0/1\ncontext deadline exceeded"}, true, []Object{web}},
		{wording{"Helm 4.2.4", "resource Gadget//one not ready. status: InProgress, message: x\ncontext deadline exceeded"}, true, []Object{{Kind: "Gadget", Name: "one"}}},
		{wording{helm4, "resource Deployment/ns/web still exists. status: Terminating, message: x\ncontext deadline exceeded"}, true, []Object{web}},
	} {
		if timedOut, awaited := IsTimeout(Error(test.text)), WaitingFor(test.text); timedOut != test.timedOut || !slices.Equal(awaited, test.awaited) {
			t.Errorf("%s: %q: timed out %t, waiting for %v", test.version, test.text, timedOut, awaited)
		}
	}
}

// All are of Kubernetes 1.34.3.
func TestWhyAPodEnded(t *testing.T) {
	for reason, want := range map[string]PodEnd{
		"OutOfmemory": RejectedForFit, "OutOfexample.test/fpga": RejectedForFit, "UnexpectedAdmissionError": RejectedForFit,
		"SysctlForbidden": RejectedByPolicy, "DeadlineExceeded": PastDeadline, "Preempting": Preempted,
		"EvictionByEvictionAPI": Drained, "Evicted": NotEnded, "": NotEnded,
	} {
		if got := ClassifyEnd(reason, ""); got != want {
			t.Errorf("%q is %d, want %d", reason, got, want)
		}
	}
}
