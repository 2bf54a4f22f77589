package table

import "slices"

// builtIn has the columns of Kubernetes's own kinds, by their plural and group.
var builtIn = map[string][]column{
	"pods": {
		name, computed("Ready", podReady), computed("Status", podStatus), computed("Restarts", podRestarts), age,
		wide(field("IP", "status.podIP", none)), wide(field("Node", "spec.nodeName", none)),
		wide(field("Nominated Node", "status.nominatedNodeName", none)), wide(computed("Readiness Gates", readinessGates)),
	},
	"deployments.apps": slices.Concat([]column{
		name, readyReplicas, count("Up-to-date", "status.updatedReplicas"), count("Available", "status.availableReplicas"), age,
	}, templateColumns("spec"), selectorColumn("spec")),
	"replicasets.apps":       slices.Concat(replicaCounts, templateColumns("spec"), selectorColumn("spec")),
	"replicationcontrollers": slices.Concat(replicaCounts, templateColumns("spec"), []column{wide(labelSet("Selector", "spec.selector"))}),
	"statefulsets.apps":      slices.Concat([]column{name, readyReplicas, age}, templateColumns("spec")),
	"daemonsets.apps": slices.Concat([]column{
		name, count("Desired", "status.desiredNumberScheduled"), count("Current", "status.currentNumberScheduled"), count("Ready", "status.numberReady"),
		count("Up-to-date", "status.updatedNumberScheduled"), count("Available", "status.numberAvailable"),
		labelSet("Node Selector", "spec.template.spec.nodeSelector"), age,
	}, templateColumns("spec"), selectorColumn("spec")),
	"jobs.batch": slices.Concat([]column{
		name, computed("Status", jobStatus), computed("Completions", jobCompletions), computed("Duration", jobDuration), age,
	}, templateColumns("spec"), selectorColumn("spec")),
	"cronjobs.batch": slices.Concat([]column{
		name, field("Schedule", "spec.schedule", ""), field("Timezone", "spec.timeZone", none), computed("Suspend", cronJobSuspended),
		length("Active", "status.active"), computed("Last Schedule", lastSchedule), age,
	}, templateColumns("spec.jobTemplate.spec"), selectorColumn("spec.jobTemplate.spec")),
	"horizontalpodautoscalers.autoscaling": {
		name, computed("Reference", scaleTarget), computed("Targets", autoscalerTargets), field("MinPods", "spec.minReplicas", unset),
		count("MaxPods", "spec.maxReplicas"), count("Replicas", "status.currentReplicas"), age,
	},
	"poddisruptionbudgets.policy": {
		name, field("Min Available", "spec.minAvailable", "N/A"), field("Max Unavailable", "spec.maxUnavailable", "N/A"),
		count("Allowed Disruptions", "status.disruptionsAllowed"), age,
	},

	"services": {
		name, field("Type", "spec.type", ""), field("Cluster-IP", "spec.clusterIP", none), computed("External-IP", externalIPs),
		computed("Port(s)", servicePorts), age, wide(labelSet("Selector", "spec.selector")),
	},
	"endpoints": {name, computed("Endpoints", endpoints), age},
	"endpointslices.discovery.k8s.io": {
		name, field("AddressType", "addressType", ""), computed("Ports", slicePorts), computed("Endpoints", sliceAddresses), age,
	},
	"ingresses.networking.k8s.io": {
		name, field("Class", "spec.ingressClassName", none), computed("Hosts", ingressHosts), computed("Address", ingressAddress),
		computed("Ports", ingressPorts), age,
	},
	"ingressclasses.networking.k8s.io":  {name, field("Controller", "spec.controller", ""), computed("Parameters", classParameters), age},
	"networkpolicies.networking.k8s.io": {name, labelSelector("Pod-Selector", "spec.podSelector"), age},

	"persistentvolumeclaims": {
		name, phase, field("Volume", "spec.volumeName", ""), field("Capacity", "status.capacity.storage", ""), accessModes("status"),
		field("StorageClass", "spec.storageClassName", ""), attributesClass, age, volumeMode,
	},
	"persistentvolumes": {
		name, field("Capacity", "spec.capacity.storage", ""), accessModes("spec"), field("Reclaim Policy", "spec.persistentVolumeReclaimPolicy", ""),
		phase, computed("Claim", volumeClaim), field("StorageClass", "spec.storageClassName", ""), attributesClass,
		field("Reason", "status.reason", ""), age, volumeMode,
	},
	"storageclasses.storage.k8s.io": {
		computed(name.name, storageClassName), field("Provisioner", "provisioner", ""), field("ReclaimPolicy", "reclaimPolicy", "Delete"),
		field("VolumeBindingMode", "volumeBindingMode", "Immediate"), field("AllowVolumeExpansion", "allowVolumeExpansion", "false"), age,
	},
	"csidrivers.storage.k8s.io": {
		name, field("AttachRequired", "spec.attachRequired", "true"), field("PodInfoOnMount", "spec.podInfoOnMount", "false"),
		field("StorageCapacity", "spec.storageCapacity", "false"), computed("TokenRequests", tokenAudiences),
		field("RequiresRepublish", "spec.requiresRepublish", "false"), computed("Modes", driverModes), age,
	},
	"csinodes.storage.k8s.io": {name, length("Drivers", "spec.drivers"), age},
	"volumeattachments.storage.k8s.io": {
		name, field("Attacher", "spec.attacher", ""), field("PV", "spec.source.persistentVolumeName", ""), field("Node", "spec.nodeName", ""),
		field("Attached", "status.attached", "false"), age,
	},

	"nodes": {
		name, computed("Status", nodeStatus), computed("Roles", nodeRoles), age, field("Version", "status.nodeInfo.kubeletVersion", ""),
		nodeAddress("Internal-IP", "InternalIP"), nodeAddress("External-IP", "ExternalIP"), wide(field("OS-Image", "status.nodeInfo.osImage", unknown)),
		wide(field("Kernel-Version", "status.nodeInfo.kernelVersion", unknown)),
		wide(field("Container-Runtime", "status.nodeInfo.containerRuntimeVersion", unknown)),
	},
	"events":                     eventColumns,
	"events.events.k8s.io":       eventColumns,
	"namespaces":                 {name, field("Status", "status.phase", unknown), age},
	"resourcequotas":             {name, quotaUsage("Request", false), quotaUsage("Limit", true), age},
	"configmaps":                 {name, dataKeys, age},
	"secrets":                    {name, field("Type", "type", ""), dataKeys, age},
	"serviceaccounts":            {name, length("Secrets", "secrets"), age},
	"leases.coordination.k8s.io": {name, field("Holder", "spec.holderIdentity", ""), age},
	"priorityclasses.scheduling.k8s.io": {
		name, field("Value", "value", ""), field("Global-Default", "globalDefault", "false"), age, field("PreemptionPolicy", "preemptionPolicy", ""),
	},

	"rolebindings.rbac.authorization.k8s.io":                       bindingColumns,
	"clusterrolebindings.rbac.authorization.k8s.io":                bindingColumns,
	"validatingwebhookconfigurations.admissionregistration.k8s.io": {name, length("Webhooks", "webhooks"), age},
	"mutatingwebhookconfigurations.admissionregistration.k8s.io":   {name, length("Webhooks", "webhooks"), age},
	"apiservices.apiregistration.k8s.io":                           {name, computed("Service", backingService), computed("Available", availability), age},
}
