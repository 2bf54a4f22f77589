package kinds

const (
	apps      = "apps"
	batch     = "batch"
	admission = "admissionregistration.k8s.io"
	source    = "source.toolkit.fluxcd.io"
	storage   = "storage.k8s.io"
	argo      = "argoproj.io"
)

var (
	v1           = []string{"v1"}
	fluxVersions = []string{"v1", "v1beta2"}
)

// The table. A snapshot lists its rows in this order.
var (
	HelmRelease = add(Kind{
		Group: "helm.toolkit.fluxcd.io", Name: "HelmRelease", Plural: "helmreleases", Aliases: []string{"hr"}, Role: Release,
		Versions: []string{"v2", "v2beta2", "v2beta1"}, Custom: true, HoldsSecrets: true, Controller: HelmController,
	})
	Kustomization = add(Kind{
		Group: "kustomize.toolkit.fluxcd.io", Name: "Kustomization", Plural: "kustomizations", Aliases: []string{"ks"}, Role: Release,
		Versions: fluxVersions, Custom: true, HoldsSecrets: true, Controller: KustomizeController,
	})
	Application = add(Kind{
		Group: argo, Name: "Application", Plural: "applications", Aliases: []string{"app", "apps"}, Role: Release,
		Versions: []string{"v1alpha1"}, Custom: true, HoldsSecrets: true, Controller: ApplicationController, Kept: applicationFields,
	})
	ApplicationSet = add(Kind{
		Group: argo, Name: "ApplicationSet", Plural: "applicationsets", Aliases: []string{"appset", "appsets"}, Role: Release,
		Versions: []string{"v1alpha1"}, Custom: true, HoldsSecrets: true, Controller: ApplicationSetController, Kept: applicationSetFields,
	})

	Pod         = add(Kind{Name: "Pod", Plural: "pods", Aliases: []string{"po"}, Role: Workload, Versions: v1, HoldsSecrets: true})
	Deployment  = add(workload(apps, "Deployment", "deployments", "deploy"))
	ReplicaSet  = add(workload(apps, "ReplicaSet", "replicasets", "rs"))
	DaemonSet   = add(workload(apps, "DaemonSet", "daemonsets", "ds"))
	StatefulSet = add(workload(apps, "StatefulSet", "statefulsets", "sts"))
	Job         = add(workload(batch, "Job", "jobs"))
	CronJob     = add(workload(batch, "CronJob", "cronjobs", "cj"))

	Event         = add(Kind{Name: "Event", Plural: "events", Aliases: []string{"ev"}, Versions: v1, OtherGroups: []string{"events.k8s.io"}})
	Node          = add(Kind{Name: "Node", Plural: "nodes", Aliases: []string{"no"}, Versions: v1, ClusterScoped: true})
	Service       = add(Kind{Name: "Service", Plural: "services", Aliases: []string{"svc"}, Versions: v1})
	EndpointSlice = add(Kind{Group: "discovery.k8s.io", Name: "EndpointSlice", Plural: "endpointslices", Versions: v1})
	Claim         = add(Kind{Name: "PersistentVolumeClaim", Plural: "persistentvolumeclaims", Aliases: []string{"pvc", "pvcs"}, Versions: v1})
	Quota         = add(Kind{Name: "ResourceQuota", Plural: "resourcequotas", Aliases: []string{"quota"}, Versions: v1})
	ConfigMap     = add(Kind{Name: "ConfigMap", Plural: "configmaps", Aliases: []string{"cm"}, Versions: v1, HoldsSecrets: true})

	ValidatingWebhooks = add(clusterWide(admission, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations"))
	MutatingWebhooks   = add(clusterWide(admission, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"))
	APIService         = add(clusterWide("apiregistration.k8s.io", "APIService", "apiservices"))

	Namespace        = add(clusterWide("", "Namespace", "namespaces", "ns"))
	StorageClass     = add(clusterWide(storage, "StorageClass", "storageclasses", "sc"))
	CSIDriver        = add(clusterWide(storage, "CSIDriver", "csidrivers"))
	PersistentVolume = add(clusterWide("", "PersistentVolume", "persistentvolumes", "pv"))
	NetworkPolicy    = add(Kind{
		Group: "networking.k8s.io", Name: "NetworkPolicy", Plural: "networkpolicies", Aliases: []string{"netpol"}, Versions: v1,
	})

	HelmChart        = add(fluxSource("HelmChart", "helmcharts", fluxVersions, "hc"))
	HelmRepository   = add(fluxSource("HelmRepository", "helmrepositories", fluxVersions, "helmrepo"))
	GitRepository    = add(fluxSource("GitRepository", "gitrepositories", fluxVersions, "gitrepo"))
	OCIRepository    = add(fluxSource("OCIRepository", "ocirepositories", fluxVersions, "ocirepo"))
	Bucket           = add(fluxSource("Bucket", "buckets", fluxVersions))
	ExternalArtifact = add(fluxSource("ExternalArtifact", "externalartifacts", v1))

	// No snapshot lists these, but messages, commands and other tools' archives name them.
	Secret         = add(Kind{Name: "Secret", Plural: "secrets"})
	ServiceAccount = add(Kind{Name: "ServiceAccount", Plural: "serviceaccounts", Aliases: []string{"sa"}})
	Endpoints      = add(Kind{Name: "Endpoints", Plural: "endpoints", Aliases: []string{"ep"}})
	CRD            = add(Kind{
		Group: "apiextensions.k8s.io", Name: "CustomResourceDefinition", Plural: "customresourcedefinitions",
		Aliases: []string{"crd", "crds"}, ClusterScoped: true,
	})

	// PlainRelease is a release in Helm's storage. No API serves it, and its plural names the read of that storage.
	PlainRelease = add(Kind{Group: "helm.sh", Name: "Release", Plural: "helm-storage", Role: Release, Virtual: true})
)

// The controllers that reconcile the kinds above.
var (
	HelmController      = &Controller{Name: "helm-controller", Tool: "Flux"}
	KustomizeController = &Controller{Name: "kustomize-controller", Tool: "Flux"}
	SourceController    = &Controller{Name: "source-controller", Tool: "Flux", StandsBy: true}

	ApplicationController    = &Controller{Name: "application-controller", Tool: "Argo CD", Prefix: "argocd-"}
	ApplicationSetController = &Controller{Name: "applicationset-controller", Tool: "Argo CD", Prefix: "argocd-"}
	RepoServer               = &Controller{Name: "repo-server", Tool: "Argo CD", Prefix: "argocd-"}
)

func workload(group, name, plural string, aliases ...string) Kind {
	return Kind{
		Group: group, Name: name, Plural: plural, Aliases: aliases, Role: Workload, Versions: v1, HoldsSecrets: true,
		OtherGroups: []string{"extensions"},
	}
}

func clusterWide(group, name, plural string, aliases ...string) Kind {
	return Kind{Group: group, Name: name, Plural: plural, Aliases: aliases, Versions: v1, ClusterScoped: true}
}

func fluxSource(name, plural string, versions []string, aliases ...string) Kind {
	return Kind{
		Group: source, Name: name, Plural: plural, Aliases: aliases, Role: Source, Versions: versions, Custom: true,
		Controller: SourceController,
	}
}
