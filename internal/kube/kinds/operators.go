package kinds

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/kube/tools"
)

// Custom is what is known of one kind of custom resource, beyond what its status shows by convention.
// A path is written with dots, and passes through lists.
type Custom struct {
	Group, Name string
	// Operator is a word in the name or image of the pods that reconcile it.
	Operator string
	// Secrets names the Secrets that its operator creates.
	// An entry is a path to the name, or a suffix such as "-ca" that is added to the object's own name.
	Secrets []string
	Needs   []Link
	// Idle, Busy and Failed are tests of the form path=prefix, which hold if the field at the path begins with the prefix.
	// An idle object is unready on purpose.
	Idle, Busy, Failed []string
	// Static are tests that show an object with nothing to reconcile, which never gets a status. An OCI HelmRepository is one.
	Static []string
	// Messages are the paths of its error message, if that is not in one of the usual fields.
	Messages []string
	// TellsInEvents is set if its status has a fixed text, and only its Warning events have the error.
	TellsInEvents bool
	// Summarizes is set if its status only repeats that of other objects. It can then raise a doubt, but is never a root cause.
	Summarizes bool
	// RunsOnce is set if each object is one attempt, which stays as a record after the next has been made.
	RunsOnce bool
	// Makes is the path to the names of the sources that it generates.
	// Scales is the path to the name of the workload that it scales on demand.
	Makes, Scales string
}

// Link is a field that names another object. It holds a name, a reference with a name, or a map from names to readiness.
type Link struct {
	Path string
	// Kind is the kind of the other object, unless the reference gives its own.
	Kind string
}

// OwnName, as a link's path or a Secret's suffix, means that the other object has the same name as this one.
const OwnName = "metadata.name"

// Paused are tests, valid for any kind, which show that an object was stopped on purpose.
var Paused = []string{
	"status.phase=Paused", "status.phase=Suspended", "spec.replicas=0",
	"status.conditions.reason=Paused", "status.conditions.reason=ReconcilePaused", "status.conditions.reason=Suspended",
}

// anyCustom holds the conventions that many operators share.
var anyCustom = Custom{
	Secrets: []string{"spec.secretName", "spec.target.name", "spec.destination.name", "spec.writeConnectionSecretToRef.name"},
	Needs:   []Link{{"spec.issuerRef", "Issuer"}, {"spec.providerConfigRef", "ProviderConfig"}, {"spec.resourceRef", ""}, {"spec.resourceRefs", ""}, {"spec.crossplane.resourceRefs", ""}},
}

var (
	caSecret     = []Link{{"spec.ca.secretName", "Secret"}}
	capiLinks    = []Link{{"spec.infrastructureRef", ""}, {"spec.controlPlaneRef", ""}, {"spec.bootstrap.configRef", ""}}
	routeLinks   = []Link{{"spec.parentRefs", "Gateway"}}
	awaitsAPod   = []string{"status.phase=WaitForFirstConsumer", "status.phase=PendingPopulation", "status.phase=UploadReady"}
	pausedByHand = []string{"status.conditions.type=ReconciliationPaused"}
)

// customs is the table of operators. A row with no Name is for the rest of its group.
var customs = []Custom{
	{Group: "cert-manager.io", Name: "Issuer", Operator: "cert-manager", Needs: caSecret},
	{Group: "cert-manager.io", Name: "CertificateRequest", Operator: "cert-manager", RunsOnce: true},
	{Group: "cert-manager.io", Operator: "cert-manager"},
	{Group: "acme.cert-manager.io", Operator: "cert-manager", RunsOnce: true},

	{
		Group: "external-secrets.io", Name: "ExternalSecret", Operator: "external-secrets", TellsInEvents: true,
		Secrets: []string{OwnName}, Needs: []Link{{"spec.secretStoreRef", "SecretStore"}},
	},
	{Group: "external-secrets.io", Operator: "external-secrets", TellsInEvents: true},
	{Group: "bitnami.com", Name: "SealedSecret", Operator: "sealed-secrets", Secrets: []string{OwnName}},

	{
		Group: "postgresql.cnpg.io", Name: "Cluster", Operator: "cloudnative-pg", Secrets: []string{"-app", "-superuser", "-ca", "-server", "-replication"},
		Idle: []string{"status.conditions.reason=Hibernated"}, Busy: []string{"status.phase=Setting up", "status.phase=Failing over"},
		Failed: []string{"status.phase=Cluster has incomplete", "status.phase=Waiting for user action"},
	},
	{Group: "postgresql.cnpg.io", Operator: "cloudnative-pg", Failed: []string{"status.applied=false"}},
	{Group: "acid.zalan.do", Operator: "postgres-operator", Failed: []string{"status.PostgresClusterStatus=CreateFailed", "status.PostgresClusterStatus=Invalid"}},

	{Group: "monitoring.coreos.com", Operator: "prometheus-operator"},
	{
		Group: "operator.victoriametrics.com", Operator: "victoria-metrics-operator",
		Busy: []string{"status.updateStatus=expanding", "status.clusterStatus=expanding"}, Failed: []string{"status.clusterStatus=failed"},
	},

	{
		Group: "kafka.strimzi.io", Name: "Kafka", Operator: "strimzi", Idle: pausedByHand,
		Secrets: []string{"-cluster-ca-cert", "-cluster-ca", "-clients-ca-cert", "-clients-ca"},
	},
	{Group: "kafka.strimzi.io", Name: "KafkaUser", Operator: "strimzi", Idle: pausedByHand, Secrets: []string{OwnName}},
	{Group: "kafka.strimzi.io", Operator: "strimzi", Idle: pausedByHand},

	{Group: "cluster.x-k8s.io", Name: "Cluster", Operator: "capi", Needs: capiLinks, Secrets: []string{"-kubeconfig", "-ca", "-etcd", "-sa", "-proxy"}},
	{Group: "cluster.x-k8s.io", Operator: "capi", Needs: capiLinks, Messages: []string{"status.failureMessage", "status.deprecated.v1beta1.failureMessage"}},
	{Group: "pkg.crossplane.io", Operator: "crossplane", Idle: []string{"spec.desiredState=Inactive"}},
	{Group: "apiextensions.crossplane.io", Name: "ManagedResourceDefinition", Operator: "crossplane", Idle: []string{"spec.state=Inactive"}},

	{
		Group: "operators.coreos.com", Name: "Subscription", Operator: "catalog-operator",
		Needs: []Link{{"status.installPlanRef", "InstallPlan"}, {"status.currentCSV", "ClusterServiceVersion"}},
	},
	{Group: "operators.coreos.com", Name: "InstallPlan", Operator: "olm-operator", Busy: []string{"status.phase=RequiresApproval"}, RunsOnce: true},
	// OLM copies a ClusterServiceVersion, with its phase, to each namespace that the operator watches.
	{
		Group: "operators.coreos.com", Name: "ClusterServiceVersion", Operator: "olm-operator",
		Busy: []string{"status.phase=InstallReady"}, Idle: []string{"status.reason=Copied"},
	},
	{
		Group: "operators.coreos.com", Operator: "olm-operator", Busy: []string{"status.phase=RequiresApproval"},
		Failed: []string{"status.connectionState.lastObservedState=TRANSIENT_FAILURE"},
	},

	{Group: "gateway.networking.k8s.io", Name: "Gateway", Needs: []Link{{"spec.gatewayClassName", "GatewayClass"}, {"spec.listeners.tls.certificateRefs", "Secret"}}},
	{Group: "gateway.networking.k8s.io", Needs: routeLinks},

	{
		Group: "kubevirt.io", Name: "VirtualMachine", Operator: "virt-controller", Needs: []Link{{"spec.template.spec.volumes.dataVolume", "DataVolume"}},
		Idle: []string{"status.printableStatus=Stopped", "status.printableStatus=Paused"},
	},
	{Group: "kubevirt.io", Name: "VirtualMachineInstance", Operator: "virt-controller", Idle: []string{"status.phase=Succeeded", "status.conditions.type=Paused"}},
	{Group: "cdi.kubevirt.io", Name: "DataVolume", Operator: "cdi-deployment", Idle: awaitsAPod},

	{Group: tools.HelmRepository.Group, Name: tools.HelmRepository.Name, Static: []string{"spec.type=oci"}},
	{Group: "fluxcd.controlplane.io", Operator: "flux-operator", Needs: []Link{{"spec.dependsOn", ""}}},
	{Group: "source.extensions.fluxcd.io", Name: "ArtifactGenerator", Operator: "source-watcher", Needs: []Link{{"spec.sources", ""}}, Makes: "spec.artifacts.name"},
	{Group: "cozystack.io", Name: "Package", Operator: "cozystack-operator", Needs: []Link{{OwnName, "PackageSource"}, {"status.dependencies", "Package"}}},
	{Group: "cozystack.io", Name: "PackageSource", Operator: "cozystack-operator", Needs: []Link{{"spec.sourceRef", ""}, {OwnName, "ArtifactGenerator"}}},
	{Group: "cozystack.io", Name: "WorkloadMonitor", Summarizes: true},
	// A Workload only repeats the state of one pod, and is not operational once that has completed.
	{Group: "cozystack.io", Name: "Workload", Idle: []string{"status.operational=false"}},

	// Even a healthy OpenShift has image tags that it could not import, and checks of addresses that are gone.
	// If a pod needs either, that pod shows the failure.
	{Group: "image.openshift.io", Name: "ImageStream", Summarizes: true},
	{Group: "controlplane.operator.openshift.io", Name: "PodNetworkConnectivityCheck", Summarizes: true},
	// An approver denies requests in the course of its work, and the requester asks again.
	{Group: "certificates.k8s.io", Name: "CertificateSigningRequest", Summarizes: true},
	{Group: "keda.sh", Operator: "keda", Scales: "spec.scaleTargetRef.name"},
	{Group: "autoscaling.internal.knative.dev", Idle: []string{"status.conditions.reason=NoTraffic"}},
	{Group: "networking.internal.knative.dev", Name: "ServerlessService", Summarizes: true, Idle: []string{"spec.mode=Proxy"}},
	{Group: "longhorn.io", Name: "BackupTarget", Idle: []string{"status.conditions.message=backup target URL is empty"}},
}

// CustomOf returns the row for a kind, with the shared conventions. A kind with no row gets only those.
func CustomOf(group, name string) Custom {
	row := customRow(group, name)
	row.Secrets, row.Needs = slices.Concat(anyCustom.Secrets, row.Secrets), slices.Concat(anyCustom.Needs, row.Needs)
	return row
}

func customRow(group, name string) Custom {
	if i := slices.IndexFunc(customs, func(c Custom) bool { return c.Group == group && (c.Name == name || c.Name == "") }); i >= 0 {
		return customs[i]
	}
	return Custom{}
}

// RunsOnce reports whether the table of operators says that a kind runs once.
func RunsOnce(group, name string) bool { return customRow(group, name).RunsOnce }

// SpellsCustom reports whether a word is the name or the plural of a kind in the table of operators.
func SpellsCustom(word string) bool {
	return slices.ContainsFunc(customs, func(c Custom) bool {
		return c.Name != "" && (strings.EqualFold(word, c.Name) || strings.EqualFold(word, c.Name+"s"))
	})
}

// KeptFields returns the paths that a bundle keeps of a kind of custom resource, beyond those that it keeps of all.
func KeptFields(group, name string) (kept [][]string) {
	row := CustomOf(group, name)
	paths := slices.Concat(row.Secrets, Paused, row.Idle, row.Busy, row.Failed, row.Static, row.Messages, []string{row.Makes, row.Scales})
	for _, link := range row.Needs {
		for _, field := range []string{"", ".name", ".namespace", ".kind", ".*.ready"} {
			paths = append(paths, link.Path+field)
		}
	}
	for _, path := range paths {
		if path, _, _ = strings.Cut(path, "="); strings.Contains(path, ".") {
			kept = append(kept, strings.Split(path, "."))
		}
	}
	return kept
}
