package codec

import (
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/jsonlist"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/digest"
)

// This file keeps the fields that only a comparison of runs reads.

// kindsWithSettings are the built-in kinds whose settings no Go type of package bundle holds.
var kindsWithSettings = []*kinds.Kind{kinds.StorageClass, kinds.CSIDriver, kinds.PersistentVolume, kinds.APIService}

// membersExcept decodes a JSON object without some of its members. It returns nil if none is left.
func membersExcept(document []byte, skipped ...string) bundle.Fields {
	var members map[string]jsontext.Value
	_ = jsonv2.Unmarshal(document, &members, jsonlist.Lenient) // the typed decoder reports any error
	for _, name := range skipped {
		delete(members, name)
	}
	if len(members) == 0 {
		return nil
	}
	rest, _ := jsonv2.Marshal(members, jsonlist.Lenient) // it was just decoded
	return unstructuredOf(rest)
}

// settingsExcept returns the top-level fields that say what an object is to do, without some of them.
func settingsExcept(item []byte, skipped ...string) bundle.Fields {
	return membersExcept(item, append(skipped, "apiVersion", "kind", "metadata", "status", digest.Field)...)
}

func resourceSettings(kind *kinds.Kind, resource *bundle.Resource, item []byte) bundle.Fields {
	switch {
	case len(resource.OwnerReferences) > 0:
		return nil
	case kind == nil:
		return settingsExcept(item, "spec") // Fields has the spec
	case slices.Contains(kindsWithSettings, kind):
		return settingsExcept(item)
	}
	return nil
}

func workloadSettings(kind *kinds.Kind, item []byte) bundle.Fields {
	if kind == kinds.ReplicaSet {
		return nil // there are many, and each repeats its Deployment
	}
	var object struct {
		Spec jsontext.Value `json:"spec"`
	}
	_ = jsonv2.Unmarshal(item, &object, jsonlist.Lenient) // the typed decoder reports any error
	spec := map[string]any(membersExcept(object.Spec, "template", "selector"))
	unstructured.RemoveNestedField(spec, "jobTemplate", "spec", "template")
	return bundle.Fields{"spec": spec}
}

func webhookSettings(item []byte) bundle.Fields {
	settings := settingsExcept(item)
	webhooks, _ := settings["webhooks"].([]any)
	for _, webhook := range webhooks {
		members, _ := webhook.(map[string]any)
		unstructured.RemoveNestedField(members, "clientConfig", "caBundle")
	}
	return settings
}
