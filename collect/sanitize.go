package collect

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

// storageFields puts two built-in kinds through the allow-list, with these further paths: a class's parameters
// and a volume's attributes and mount options can hold a storage system's credentials, under any name.
var storageFields = map[string][][]string{
	kinds.StorageClass.Plural: {
		{"provisioner"}, {"volumeBindingMode"}, {"reclaimPolicy"}, {"allowVolumeExpansion"},
		{"allowedTopologies", "matchLabelExpressions", "*"},
		{"metadata", "annotations", "storageclass.kubernetes.io/is-default-class"},
		{"metadata", "annotations", "storageclass.beta.kubernetes.io/is-default-class"},
	},
	kinds.PersistentVolume.Plural: {
		{"spec", "storageClassName"}, {"spec", "capacity", "*"}, {"spec", "accessModes"}, {"spec", "volumeMode"},
		{"spec", "persistentVolumeReclaimPolicy"}, {"spec", "claimRef", "*"}, {"spec", "csi", "driver"},
		{"spec", "nodeAffinity", "required", "nodeSelectorTerms", "*", "*"},
		{"status", "lastPhaseTransitionTime"},
		{"metadata", "annotations", "pv.kubernetes.io/provisioned-by"},
	},
}

// learnSpec learns the secrets in a custom resource's spec, and returns them. Nothing waits for these: there
// can be hundreds of kinds, and some hang. What was written before is scrubbed again at the end.
func learnSpec(r resource, object *unstructured.Unstructured, redactor *redact.Redactor) []string {
	if r.holdsSecrets || !r.extra && !r.custom {
		return nil
	}
	secrets := redact.SpecSecrets(object.Object)
	if len(secrets) > 0 {
		redactor.Keep(object.GetName(), object.GetNamespace())
		redactor.Learn(secrets...)
	}
	return secrets
}

// sanitize makes an object fit to be written, to a snapshot and a journal alike.
func sanitize(r resource, object *unstructured.Unstructured, redactor *redact.Redactor) {
	kube.MarkStaleApplication(object.Object)
	digests := digestsOf(r, object, redactor)
	switch storage, isStorage := storageFields[r.what()]; {
	case isStorage:
		object.Object = redact.AllowListed(object.Object, storage)
	case r.kept != nil:
		object.Object = redact.AllowListed(object.Object, r.kept)
	case r.extra, r.is(configMapsResource):
		object.Object = redact.AllowListed(object.Object, r.keptOf(object))
	case r.is(nodesResource):
		dropCloudIdentifiers(object)
	}
	redactor.Object(object.Object)
	if digests != nil {
		object.Object[digest.Field] = digests
	}
}

// dropCloudIdentifiers removes what names a node's account and instance, and says nothing of its health.
func dropCloudIdentifiers(node *unstructured.Unstructured) {
	unstructured.RemoveNestedField(node.Object, "spec", "providerID")
	unstructured.RemoveNestedField(node.Object, "status", "nodeInfo", "machineID")
	unstructured.RemoveNestedField(node.Object, "status", "nodeInfo", "systemUUID")
	unstructured.RemoveNestedField(node.Object, "metadata", "annotations", "csi.volume.kubernetes.io/nodeid")
}

// keptOf returns the paths that the analysis reads of an object, beyond those that every allow-list has.
func (r resource) keptOf(object *unstructured.Unstructured) [][]string {
	var rules []kube.HealthRule
	if !isBuiltIn(r.group) {
		for _, rule := range r.health {
			rules = append(rules, kube.HealthRule(rule))
		}
	}
	return append(kube.KeptFields(r.group, object.GetKind(), rules), kube.TroubleFields(object.Object)...)
}
