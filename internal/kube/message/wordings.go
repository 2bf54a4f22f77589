package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file is one table: a meaning, and each way in which a program or one of its versions words it.
// wordings_test.go has a message for each, and names the version.

func anyOf(wordings ...string) *lazy.Pattern { return lazy.Regexp(strings.Join(wordings, "|")) }

// What the scheduler says.
var (
	// ClaimAbsent and ClaimLeaving capture the claim's name.
	ClaimAbsent  = anyOf(`persistentvolumeclaim "([^"]+)" not found`)
	ClaimLeaving = anyOf(`persistentvolumeclaim "([^"]+)" is being deleted`)
	// ClaimUnbound is a claim that has no volume, or none yet.
	ClaimUnbound = anyOf(`unbound (immediate )?PersistentVolumeClaims`, `didn't find available persistent volumes`, `"VolumeBinding"`,
		`did not have enough free storage`, `waiting for ephemeral volume controller`, `bound to non-existent (pv|persistentvolume)`, `persistentvolume "[^"]+" not found`)
	// VolumeElsewhere is a volume that only other nodes can reach.
	VolumeElsewhere = anyOf(`PersistentVolume's node affinity`, `volume node affinity conflict`, `no available volume zone`)
	// VolumeTaken is a volume that another pod has for itself.
	VolumeTaken = anyOf(`ReadWriteOncePod`, `had no available disk`, `PVC \S+ was not created for pod`)
	// TooManyVolumes is a node that can attach no more.
	TooManyVolumes = anyOf(`exceed max volume count`)
	// Insufficient captures a resource that a node has too little of.
	Insufficient = anyOf(`Insufficient ([-\w./]*\w)`)
	// NoRoom is a node that is full.
	NoRoom = anyOf(`Insufficient `, `Too many pods`, `cannot allocate all claims`)
	// UnreadyTaint names the taint of a node that is down. UnnamedTaint may mean any.
	UnreadyTaint = anyOf(`node\.kubernetes\.io/(not-ready|unreachable)`)
	UnnamedTaint = anyOf(`untolerated taint\(s\)`, `had taints that the pod didn't tolerate`)
)

// What the kubelet and the runtimes say.
var (
	// NoPodNetwork is a CNI that is absent, or that failed.
	NoPodNetwork = anyOf(`(?i)network is not ready`, `NetworkPluginNotReady`, `cni plugin not initialized`, `no CNI configuration`, `cni config uninitialized`,
		`failed to (setup|set up) network`, `failed to create pod network sandbox`, `error adding pod \S+ to CNI network`,
		`failed to set up sandbox container \S+ network`, `networkPlugin \S+ failed to set up pod`, `failed to get network status for pod sandbox`)
	// NoSandboxImage is a failed pull of the pause image, in an error about a sandbox.
	NoSandboxImage = anyOf(`sandbox image`, `failed (pulling|to pull|to get) image`, `nitializing source docker://`)
	// InitOOMKilled is a memory limit too low for the runtime itself.
	InitOOMKilled = anyOf(`container init was OOM-killed`, `memory limit too low`, `unable to set memory limit to \d+ \(current usage`,
		`set memory limit \d+ too low`, `Minimum memory limit allowed is`)
	// RunsAsRoot is a container that runAsNonRoot forbids.
	RunsAsRoot = anyOf(`runAsNonRoot`, `breaks? non-root policy`)
	// RuntimeRefuses is any other refusal to start a container.
	RuntimeRefuses = anyOf(`OCI runtime (create|start) failed`, `failed to create containerd task`, `no command specified`)
	// OverStorageLimit is an eviction for the pod's own use of the disk.
	OverStorageLimit = anyOf(`EmptyDir volume \S+ exceeds the limit`, `exceeds the total limit of containers`, `exceeded its local ephemeral storage limit`)
	// NodeLowOn captures what an eviction was to free.
	NodeLowOn = anyOf(`The node was low on resource: \[?([-\w]+)`)
)

// What the API server says.
var (
	// OverQuota captures the quota, if there is one.
	OverQuota = anyOf(`(?:(?:exceeded|failed) quota|status unknown for quota): ([-a-z0-9.]*[a-z0-9])`, `insufficient quota to (?:match these scopes|consume)`)
	// Immutable is a change to a field that takes none.
	Immutable = anyOf(`immutable`, `updates to statefulset spec`, `cannot change roleRef`, `may not change once set`, `pod updates may not change fields`,
		`updates to \w+ are forbidden`, `may not be changed in an update`)
	// AddressTaken is a Service's port or address that another has.
	AddressTaken = anyOf(`provided (port|IP) is already allocated`, `range is full`)
)

// What Helm and Flux say.
var (
	// APIServerSilent is a failure to reach the cluster, or to learn what it serves.
	APIServerSilent = anyOf(`(?i)Kubernetes cluster unreachable`, `failed to download openapi`, `could not get server version from Kubernetes`)
	// RecordDeleted is Helm's own Secret, gone in the middle of an action.
	RecordDeleted = anyOf(`(secrets|configmaps) \\?"sh\.helm\.release\.v1\.[^"]+" not found`)
	// BadYAML is a template whose output does not parse.
	BadYAML = anyOf(`YAML parse error`, `error converting YAML to JSON`, `MalformedYAMLError`, `error merging (manifests|hooks): `, `error while parsing post rendered output`)
	// PathAbsent is a Kustomization's path that its source lacks.
	PathAbsent = anyOf(`kustomization path not found`)
	// ArtifactUnreachable is a failed download from source-controller.
	ArtifactUnreachable = anyOf(`(?i)could not load chart`, `failed to download (artifact|archive|chart)`, `failed to verify (archive|artifact)`, `giving up after \d+ attempt`)
	// NotDecrypted is an encrypted Secret with no decryption set up, and Undecryptable one that the key does not open.
	NotDecrypted  = anyOf(`is SOPS encrypted`)
	Undecryptable = anyOf(`decryption failed for '`, `error decrypting (env )?sources`, `cannot get sops data key`, `failed to import '[^']+' data from`)
	// BadExpression is a health check or a readiness test that does not compile.
	BadExpression = anyOf(`CEL (expression|environment|program)`, `failed to create custom status evaluator`)
	// GateDisabled is a field that needs a feature gate of the controller.
	GateDisabled = anyOf(`feature gate is disabled`, `enable the \w+ feature gate`)
)
