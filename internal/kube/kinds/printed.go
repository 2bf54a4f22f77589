package kinds

import (
	"slices"
	"strings"
)

// Printed describes how to recognise a custom resource in pasted text that does not spell out its kind.
type Printed struct {
	Group, Name string
	// Short are its short names.
	Short []string
	// Headers are runs of adjacent headings in kubectl's table that no other kind has. They may vary with the operator's version.
	Headers []string
	// Conditions are types or reasons that no other kind has.
	Conditions []string
	// Owner is the kind after which its objects are named.
	Owner string
}

// printed is in order of precedence, where two share a name.
var printed = []Printed{
	{Group: "cert-manager.io", Name: "Certificate", Short: []string{"cert", "certs"}, Headers: []string{"NAME READY SECRET"}, Conditions: []string{"Issuing"}},
	{Group: "cert-manager.io", Name: "CertificateRequest", Short: []string{"cr", "crs"}, Headers: []string{"APPROVED DENIED READY"}, Owner: "Certificate"},
	{Group: "cert-manager.io", Name: "Issuer"},
	{Group: "cert-manager.io", Name: "ClusterIssuer"},
	{Group: "acme.cert-manager.io", Name: "Order", Owner: "CertificateRequest"},
	{Group: "acme.cert-manager.io", Name: "Challenge", Headers: []string{"NAME STATE DOMAIN"}, Owner: "Order"},

	{Group: "external-secrets.io", Name: "ExternalSecret", Short: []string{"es"}, Headers: []string{"STORE REFRESH INTERVAL"}},
	{Group: "external-secrets.io", Name: "SecretStore", Short: []string{"ss"}, Headers: []string{"STATUS CAPABILITIES READY"}},
	{Group: "external-secrets.io", Name: "ClusterSecretStore", Short: []string{"css"}},
	{Group: "bitnami.com", Name: "SealedSecret"},

	{Name: "Cluster"},
	{Group: "postgresql.cnpg.io", Name: "Cluster", Headers: []string{"INSTANCES READY STATUS PRIMARY"}, Conditions: []string{"ContinuousArchiving"}},
	{Group: "cluster.x-k8s.io", Name: "Cluster", Headers: []string{"NAME CLUSTERCLASS"}, Conditions: []string{"ControlPlaneInitialized"}},
	{Group: "cluster.x-k8s.io", Name: "Machine", Headers: []string{"NODENAME PROVIDERID PHASE", "CLUSTER NODE NAME"}},
	{Group: "controlplane.cluster.x-k8s.io", Name: "KubeadmControlPlane", Short: []string{"kcp"}, Headers: []string{"INITIALIZED API SERVER AVAILABLE", "UP-TO-DATE INITIALIZED", "PAUSED INITIALIZED"}},
	{Group: "cluster.x-k8s.io", Name: "MachineDeployment", Short: []string{"md"}, Headers: []string{"UPDATED UNAVAILABLE PHASE", "CURRENT READY AVAILABLE UP-TO-DATE PHASE"}},

	{Group: "kafka.strimzi.io", Name: "Kafka", Headers: []string{"DESIRED KAFKA REPLICAS", "WARNINGS KAFKA VERSION", "METADATA STATE WARNINGS"}},
	{Group: "kafka.strimzi.io", Name: "KafkaTopic", Short: []string{"kt"}, Headers: []string{"PARTITIONS REPLICATION FACTOR"}},
	{Group: "kafka.strimzi.io", Name: "KafkaUser", Short: []string{"ku"}, Headers: []string{"AUTHENTICATION AUTHORIZATION"}},

	{Group: "pkg.crossplane.io", Name: "Provider", Headers: []string{"INSTALLED HEALTHY PACKAGE"}},
	{Group: "operators.coreos.com", Name: "Subscription", Short: []string{"sub", "subs"}, Conditions: []string{"CatalogSourcesUnhealthy", "ResolutionFailed", "InstallPlanFailed", "BundleUnpackFailed"}},
	{Group: "operators.coreos.com", Name: "ClusterServiceVersion", Short: []string{"csv", "csvs"}, Headers: []string{"REPLACES PHASE"}},
	{Group: "operators.coreos.com", Name: "InstallPlan", Short: []string{"ip"}},
	{Group: "operators.coreos.com", Name: "CatalogSource", Short: []string{"catsrc"}},
	{Group: "config.openshift.io", Name: "ClusterOperator", Short: []string{"co"}, Headers: []string{"VERSION AVAILABLE PROGRESSING DEGRADED"}},

	{Group: "gateway.networking.k8s.io", Name: "Gateway", Short: []string{"gtw"}, Headers: []string{"CLASS ADDRESS PROGRAMMED"}},
	{Group: "kubevirt.io", Name: "VirtualMachine", Short: []string{"vm", "vms"}},
	{Group: "kubevirt.io", Name: "VirtualMachineInstance", Short: []string{"vmi", "vmis"}, Headers: []string{"PHASE IP NODENAME"}, Owner: "VirtualMachine"},
	{Group: "cdi.kubevirt.io", Name: "DataVolume", Short: []string{"dv", "dvs"}, Headers: []string{"PHASE PROGRESS RESTARTS"}},
	{Group: "keda.sh", Name: "ScaledObject", Short: []string{"so"}, Headers: []string{"SCALETARGETKIND"}},
	{Group: "serving.knative.dev", Name: "Service", Short: []string{"ksvc"}, Headers: []string{"LATESTCREATED LATESTREADY"}},

	{Group: "apiregistration.k8s.io", Name: "APIService", Conditions: []string{"FailedDiscoveryCheck", "MissingEndpoints", "EndpointsNotFound"}},
}

// PrintedAs returns the kind that a resource's name means, in any of kubectl's spellings.
// For an unknown resource it guesses the kind from common words, so that backupstoragelocations gives BackupStorageLocation.
func PrintedAs(resource string) Printed {
	name, group, _ := strings.Cut(resource, ".")
	lower := strings.ToLower(name)
	i := slices.IndexFunc(printed, func(p Printed) bool {
		return (strings.EqualFold(p.Name, singular(lower)) || slices.Contains(p.Short, lower)) && strings.HasPrefix(p.Group, group)
	})
	switch {
	case i >= 0:
		return printed[i]
	case name == lower:
		name = camelCase(singular(name))
	}
	return Printed{Group: group, Name: name}
}

// PrintedWith returns the kind whose table has this header, given with single spaces. The result has no name if none is known.
func PrintedWith(header string) Printed {
	return firstPrinted(func(p Printed) bool {
		return slices.ContainsFunc(p.Headers, func(run string) bool { return strings.Contains(header, run) })
	})
}

// ReportingCondition returns the only kind that reports a type of condition, or gives a reason. The result has no name if none is known.
func ReportingCondition(condition, reason string) Printed {
	return firstPrinted(func(p Printed) bool {
		return slices.Contains(p.Conditions, condition) || slices.Contains(p.Conditions, reason)
	})
}

// IsPrinted reports whether a word is the name of a kind with a row.
func IsPrinted(word string) bool {
	return firstPrinted(func(p Printed) bool { return p.Name == word }).Name != ""
}

func firstPrinted(matches func(Printed) bool) Printed {
	if i := slices.IndexFunc(printed, matches); i >= 0 {
		return printed[i]
	}
	return Printed{}
}

func singular(name string) string {
	switch {
	case strings.HasSuffix(name, "ies"):
		return strings.TrimSuffix(name, "ies") + "y"
	case strings.HasSuffix(name, "sses"):
		return strings.TrimSuffix(name, "es")
	case strings.HasSuffix(name, "ss"), strings.HasSuffix(name, "us"), strings.HasSuffix(name, "is"):
		return name
	}
	return strings.TrimSuffix(name, "s")
}

var kindWords = strings.Fields(`Account Agent Application Attachment AWS Backup Binding Bucket Bundle Claim Class Cluster Composite Config Configuration
	Connect Connector Control Database Definition Deployment Gateway GCP Group HTTP Ingress Instance Job Location Machine Managed Monitor Network Node Operator
	Plane Policy Pool Provider Range Release Repository Request Resource Restore Revision Role Route Rule Run Secret Server Service Set Snapshot Source Storage Store
	Template Topic User Volume VPC`)

// camelCase takes known words off the end of a name, and keeps what is left as one word.
func camelCase(name string) string {
	if name == "" {
		return ""
	}
	for _, word := range kindWords {
		if rest, found := strings.CutSuffix(name, strings.ToLower(word)); found {
			return camelCase(rest) + word
		}
	}
	return strings.ToUpper(name[:1]) + name[1:]
}
