package codec

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file infers an object's kind from its fields. client-go clears the kind and apiVersion of what it decodes, so
// objects that a test fetched and then marshalled have neither.

// A shape lists fields that every object of one kind has when it comes from an API server. The first matching row of
// shapes wins, so no kind in a later row may have all the fields of an earlier one.
type shape struct {
	apiVersion, kind string
	fields           []string
}

const podTemplate = "spec.template.spec.containers"

var shapes = []shape{
	{"v1", "Pod", []string{"spec.containers", "status.phase"}},
	{"v1", "Event", []string{"involvedObject"}},
	{"events.k8s.io/v1", "Event", []string{"regarding"}},
	{"v1", "Node", []string{"status.nodeInfo", "status.daemonEndpoints"}},
	{"v1", "Node", []string{"status.nodeInfo", "status.conditions"}},
	{"v1", "Service", []string{"spec.clusterIP"}},
	{"v1", "Service", []string{"spec.type", "status.loadBalancer"}},
	{"v1", "Endpoints", []string{"subsets"}},
	{"discovery.k8s.io/v1", "EndpointSlice", []string{"addressType"}},
	{"v1", "PersistentVolume", []string{"spec.persistentVolumeReclaimPolicy", "spec.capacity"}},
	{"v1", "PersistentVolumeClaim", []string{"spec.accessModes", "spec.resources", "status.phase"}},
	{"v1", "Namespace", []string{"spec.finalizers", "status.phase"}},
	{"v1", "ResourceQuota", []string{"spec.hard"}},
	{"v1", "Secret", []string{"type", "data"}},
	{"apps/v1", "ControllerRevision", []string{"revision", "data"}},
	{"v1", "ConfigMap", []string{"data"}},
	{"batch/v1", "CronJob", []string{"spec.jobTemplate", "spec.schedule"}},
	{"batch/v1", "Job", []string{podTemplate, "spec.backoffLimit"}},
	{"apps/v1", "DaemonSet", []string{podTemplate, "status.desiredNumberScheduled"}},
	{"apps/v1", "StatefulSet", []string{podTemplate, "spec.podManagementPolicy"}},
	{"apps/v1", "Deployment", []string{podTemplate, "spec.strategy.type", "spec.selector.matchLabels"}},
	{"argoproj.io/v1alpha1", "Rollout", []string{podTemplate, "status.currentPodHash"}},
	{"apps/v1", "ReplicaSet", []string{podTemplate, "metadata.labels.pod-template-hash"}},
	{"apps/v1", "ReplicaSet", []string{podTemplate, "spec.selector.matchLabels", "status.fullyLabeledReplicas"}},
	{"networking.k8s.io/v1", "Ingress", []string{"spec.rules", "status.loadBalancer"}},
	{"networking.k8s.io/v1", "Ingress", []string{"spec.defaultBackend", "status.loadBalancer"}},
	{"networking.k8s.io/v1", "NetworkPolicy", []string{"spec.podSelector", "spec.policyTypes"}},
	{"autoscaling/v2", "HorizontalPodAutoscaler", []string{"spec.scaleTargetRef", "spec.maxReplicas"}},
	{"policy/v1", "PodDisruptionBudget", []string{"status.disruptionsAllowed"}},
	{"storage.k8s.io/v1", "StorageClass", []string{"provisioner"}},
	{"apiregistration.k8s.io/v1", "APIService", []string{"spec.groupPriorityMinimum"}},
	{"apiextensions.k8s.io/v1", "CustomResourceDefinition", []string{"spec.names", "status.acceptedNames"}},
}

// typeByShape infers the type of an object that states no kind. It returns the zero value if no shape matches.
func typeByShape(object map[string]any) metav1.TypeMeta {
	lacks := func(field string) bool {
		_, found, _ := unstructured.NestedFieldNoCopy(object, strings.Split(field, ".")...)
		return !found
	}
	if lacks("metadata.name") {
		return metav1.TypeMeta{}
	}
	stated, _ := object["apiVersion"].(string)
	for _, s := range shapes {
		isInAnotherGroup := stated != "" && kinds.GroupOf(stated) != kinds.GroupOf(s.apiVersion)
		if !isInAnotherGroup && !slices.ContainsFunc(s.fields, lacks) {
			return metav1.TypeMeta{APIVersion: s.apiVersion, Kind: s.kind}
		}
	}
	return metav1.TypeMeta{}
}

// commonType infers the type of a list whose items state no kind. It returns the zero value unless all items have the
// same shape. An item with only metadata, such as an empty ConfigMap, is assumed to be like the others.
func commonType(items [][]byte) metav1.TypeMeta {
	if len(items) < 2 {
		return metav1.TypeMeta{}
	}
	if first, err := new(decoder).typeOf(items[0]); err != nil || first.Kind != "" {
		return metav1.TypeMeta{}
	}
	types := slices.Concat(parallel.Map(items, func(item []byte) []metav1.TypeMeta {
		object := unstructuredOf(item)
		if len(object) == 1 && object["metadata"] != nil {
			return nil
		}
		return []metav1.TypeMeta{typeByShape(object)}
	})...)
	if types = slices.Compact(types); len(types) != 1 {
		return metav1.TypeMeta{}
	}
	return types[0]
}
