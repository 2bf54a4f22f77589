package kube

import (
	"cmp"

	"github.com/inquest/inquest/internal/kube/tools"
)

// removers says who removes a well-known finalizer, or when. Each value completes the sentence "That is removed ...".
var removers = map[string]string{
	"kubernetes.io/pvc-protection":                 "once no pod uses the claim",
	"kubernetes.io/pv-protection":                  "once no claim is bound to the volume",
	"foregroundDeletion":                           "once all that it owns has gone",
	"customresourcecleanup.apiextensions.k8s.io":   "once all objects of that kind have gone",
	"service.kubernetes.io/load-balancer-cleanup":  "by the load balancer's controller",
	"cluster.cluster.x-k8s.io":                     "by Cluster API",
	"machine.cluster.x-k8s.io":                     "by Cluster API",
	"apps.victoriametrics.com/finalizer":           "by the VictoriaMetrics operator",
	"kubevirt.io/virtualMachineControllerFinalize": "by KubeVirt's controller",
	"finalizer.managedresource.crossplane.io":      "by its Crossplane provider",
	"strimzi.io/topic-operator":                    "by Strimzi's topic operator",
}

// RemoverOf says by whom or when a finalizer is removed, or returns "".
func RemoverOf(finalizer string) string {
	return cmp.Or(removers[finalizer], tools.RemoverOf(finalizer))
}
