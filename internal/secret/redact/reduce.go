package redact

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// storageFields lists the extra paths that AllowListed keeps for StorageClasses and PersistentVolumes. These built-in
// kinds need the allow-list because a class's parameters, and a volume's attributes and mount options, can hold a
// storage system's credentials under any name.
var storageFields = map[*kinds.Kind][][]string{
	kinds.StorageClass: {
		{"provisioner"}, {"volumeBindingMode"}, {"reclaimPolicy"}, {"allowVolumeExpansion"},
		{"allowedTopologies", "matchLabelExpressions", "*"},
		{"metadata", "annotations", "storageclass.kubernetes.io/is-default-class"},
		{"metadata", "annotations", "storageclass.beta.kubernetes.io/is-default-class"},
	},
	kinds.PersistentVolume: {
		{"spec", "storageClassName"}, {"spec", "capacity", "*"}, {"spec", "accessModes"}, {"spec", "volumeMode"},
		{"spec", "persistentVolumeReclaimPolicy"}, {"spec", "claimRef", "*"}, {"spec", "csi", "driver"},
		{"spec", "nodeAffinity", "required", "nodeSelectorTerms", "*", "*"},
		{"status", "lastPhaseTransitionTime"},
		{"metadata", "annotations", "pv.kubernetes.io/provisioned-by"},
	},
}

// Reduced returns what is kept of an object whose kind has fields that no pattern can make safe, such as a Secret's data.
// It returns false for any other kind, and for nil. The result must still be scrubbed with Object.
func Reduced(kind *kinds.Kind, object map[string]any) (map[string]any, bool) {
	switch storage, isStorage := storageFields[kind]; {
	case isStorage:
		return AllowListed(object, storage), true
	case kind == kinds.Secret, kind == kinds.ConfigMap:
		return onlyKeys(object), true
	case kind == kinds.Node:
		dropCloudIdentifiers(object)
		return object, true
	case kind != nil && kind.Kept != nil:
		return AllowListed(object, kind.Kept), true
	}
	return object, false
}

// onlyKeys reduces a Secret or a ConfigMap to its identity, its type and the names of its keys.
func onlyKeys(object map[string]any) map[string]any {
	keys := []any{}
	for _, key := range kube.DataKeys(object) {
		keys = append(keys, key)
	}
	kept := AllowListed(object, [][]string{{"type"}})
	kept[kube.DataKeysField] = keys
	return kept
}

// dropCloudIdentifiers removes the fields that identify a node's cloud account and instance. They say nothing about its
// health.
func dropCloudIdentifiers(node map[string]any) {
	unstructured.RemoveNestedField(node, "spec", "providerID")
	unstructured.RemoveNestedField(node, "status", "nodeInfo", "machineID")
	unstructured.RemoveNestedField(node, "status", "nodeInfo", "systemUUID")
	unstructured.RemoveNestedField(node, "metadata", "annotations", "csi.volume.kubernetes.io/nodeid")
}

// Strings masks the secrets in every string of an object, in place, and removes no field. It is for an object that
// went through Object when it was stored, since a user's pattern or a later release may recognise more.
func (r *Redactor) Strings(object map[string]any) {
	for key, value := range object {
		object[key] = r.maskStrings(value, key)
	}
}

func (r *Redactor) maskStrings(value any, key string) any {
	switch value := value.(type) {
	case string:
		return r.cleanString(value, key, plainKey)
	case map[string]any:
		if !quantityMaps[key] {
			r.Strings(value)
		}
	case []any:
		for i, item := range value {
			value[i] = r.maskStrings(item, key)
		}
	}
	return value
}
