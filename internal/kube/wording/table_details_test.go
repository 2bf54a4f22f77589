package wording

import "maps"

const (
	argoCD       = "Argo CD 3.4.3"
	apiMachinery = "apimachinery 0.36.6"
)

func init() { maps.Copy(samples, samplesOfDetails) }

var samplesOfDetails = map[*Wording][]sample{
	Absent:     {{apiMachinery, `secrets "db" not found`}, {argoCD, `Application referencing project shop which does not exist`}},
	Exists:     {{apiMachinery, `jobs.batch "migrate" already exists`}},
	InLookup:   {{helm4, `error calling lookup: the server could not find the requested resource`}},
	InResolver: {{goNet, `dial tcp: lookup source-controller on 10.96.0.10:53: server misbehaving`}},

	KeptApart:     {{kubernetes, `1 node(s) didn't match pod anti-affinity rules`}},
	HostPortTaken: {{kubernetes, `2 node(s) didn't have free ports for the requested pod ports`}},
	NotSelected:   {{kubernetes, `2 node(s) didn't match Pod's node affinity/selector`}},
	AwaitsProvisioner: {
		{kubernetes, `Waiting for a volume to be created either by the external provisioner 'disk.example.test' or manually by the system administrator.`},
	},
	KubeletCacheBehind: {{kubernetes, `failed to sync secret cache: timed out waiting for the condition`}, {kubernetes, `object "shop"/"db" not registered`}},
	PullAttempted:      {{kubernetes, `Failed to pull image "r.test/app:1": context canceled`}},
	NotExecutable:      {{"Go 1.26, package syscall", `exec /app: exec format error`}},
	PostStartFailed:    {{kubernetes, `PostStartHook failed`}},
	OfStartupProbe:     {{kubernetes, `Container web failed startup probe`}},
	RootByUser:         {{kubernetes, `container's runAsUser breaks non-root policy`}},
	PastDeadline:       {{kubernetes, `Job was active longer than specified deadline`}},

	ArgoStatusChanged:  {{argoCD, `Updated sync status: OutOfSync -> Synced`}, {argoCD, `Updated health status:  -> Missing`}},
	ArgoSyncStarted:    {{argoCD, `Initiated automated sync to '4f2a9c1'`}, {argoCD, `admin initiated partial sync to HEAD (4f2a9c1)`}},
	ArgoSyncSucceeded:  {{argoCD, `Sync operation to 4f2a9c1 succeeded`}},
	ArgoSyncFailed:     {{argoCD, `Partial sync operation to 4f2a9c1 failed: one or more objects failed to apply`}},
	ArgoPhaseChanged:   {{argoCD, `Updating operation state. phase: Running -> Failed, message: '' -> 'one or more objects failed to apply'`}},
	ArgoSchemaOutdated: {{"Argo CD 3.5.1", `error building typed value from live resource: .status.terminatingReplicas: field not declared in schema`}},
	ArgoShared:         {{"Argo CD 3.5.1", `Deployment/web is part of applications argocd/web and storefront`}},
	ArgoWindowClosed:   {{"Argo CD 3.5.1", `Sync operation blocked by sync window`}},
	ArgoResultChanged: {
		{argoCD, `Adding resource result, status: 'Synced', phase: 'Running', message: 'service/web created'`},
		{argoCD, `Updating resource result, status: 'Synced' -> 'Synced', phase 'Running' -> 'Failed', message 'job.batch/migrate created' -> 'Job has failed'`},
	},
}
