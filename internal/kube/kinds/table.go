package kinds

const (
	apps      = "apps"
	batch     = "batch"
	admission = "admissionregistration.k8s.io"
	storage   = "storage.k8s.io"
)

var v1 = []string{"v1"}

// The table. A snapshot lists its rows in this order.
var (
	releases = addKinds(isServedRelease)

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

	sources = addKinds(isSource)

	// No snapshot lists these, but messages, commands and other tools' archives name them.
	Secret         = add(Kind{Name: "Secret", Plural: "secrets"})
	ServiceAccount = add(Kind{Name: "ServiceAccount", Plural: "serviceaccounts", Aliases: []string{"sa"}})
	Endpoints      = add(Kind{Name: "Endpoints", Plural: "endpoints", Aliases: []string{"ep"}})
	CRD            = add(Kind{
		Group: "apiextensions.k8s.io", Name: "CustomResourceDefinition", Plural: "customresourcedefinitions",
		Aliases: []string{"crd", "crds"}, ClusterScoped: true,
	})

	virtual = addKinds(isVirtual)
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
