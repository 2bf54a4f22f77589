package view

import (
	"cmp"
	"encoding/base64"
	"slices"
	"sync"

	"github.com/inquest/inquest/internal/base/fields"
	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store/codec"
)

// Revision is the resource version of every list, and of an object that was stored without one.
const Revision = "1"

// learn shows the redactor the objects that another tool saved, so that it learns their names and secrets. inquest's
// own collector does this before it writes a bundle. Events, CRDs and further replicas of a pod are skipped, since they
// are most of a cluster and teach it nothing new.
func (c *Cluster) learn() {
	for _, r := range c.Resources {
		if r.Row == kinds.Event || r.Row == kinds.CRD {
			continue
		}
		var templates sync.Map
		isFurtherReplica := func(pod *stored.Object) bool {
			template := codec.HeadOf(pod.JSON()).GenerateName
			_, isSeen := templates.LoadOrStore(pod.Namespace+"/"+template, true)
			return isSeen && template != ""
		}
		parallel.Map(r.objects, func(object *stored.Object) bool {
			if object.FromBundle() || r.Row == kinds.Pod && isFurtherReplica(object) {
				return false
			}
			decoded := r.decode(object)
			c.redactor.LearnObject(decoded)
			if r.Row == nil {
				c.redactor.LearnSpec(decoded)
			}
			return true
		})
	}
}

// decode returns an object with its secrets still in it, or nil if it is damaged.
func (r *Resource) decode(object *stored.Object) Object {
	decoded, _ := fields.Decode(object.JSON()) // a damaged object has already been recorded as a failed read
	if decoded == nil {
		return nil
	}
	decoded["kind"], decoded["apiVersion"] = r.Kind, r.APIVersion()
	if object.APIVersion != "" && kinds.GroupOf(object.APIVersion) == r.Group {
		decoded["apiVersion"] = object.APIVersion
	}
	if r.Row == kinds.Event {
		convertEvent(decoded, r.Group)
	}
	return decoded
}

// open decodes an object and masks its secrets, ready to be served. It returns nil if the object is damaged.
func (r *Resource) open(object *stored.Object) Object {
	decoded := r.decode(object)
	if decoded == nil {
		return nil
	}
	// A bundle's objects were reduced when they were collected. Secrets are reduced again all the same, since anyone
	// can put a file into a bundle.
	if object.FromBundle() && r.Row != kinds.Secret {
		r.cluster.redactor.Strings(decoded)
	} else {
		decoded, _ = redact.Reduced(r.Row, decoded)
		if r.IsCustom && !r.Row.IsListed() {
			r.cluster.redactor.CustomFields(decoded)
		}
		r.cluster.redactor.Object(decoded)
	}
	delete(decoded, digest.Field)
	r.restoreKeys(decoded)
	if metadata := decoded.Part("metadata"); metadata != nil {
		metadata["resourceVersion"] = cmp.Or(metadata.Text("resourceVersion"), Revision)
		// The managedFields have lost their fieldsV1, and kubectl hides them by default anyway.
		delete(metadata, "managedFields")
	}
	return decoded
}

// restoreKeys puts the key names of a Secret or a ConfigMap back into its data, with a mask for each value that is not there.
func (r *Resource) restoreKeys(object Object) {
	mask := redact.Mask
	if r.Row == kinds.Secret {
		mask = base64.StdEncoding.EncodeToString([]byte(mask))
	}
	for _, key := range object.Texts(kube.DataKeysField) {
		if object.Part("data") == nil {
			object["data"] = map[string]any{}
		}
		if data := object.Part("data"); data[key] == nil && object.Part("binaryData")[key] == nil {
			data[key] = mask
		}
	}
	delete(object, kube.DataKeysField)
}

// FieldsLeftOut returns a warning if inquest dropped fields from the page's objects, or else "". It is for requests
// that get whole objects, such as kubectl get -o yaml.
func (p Page) FieldsLeftOut() string {
	r := p.resource
	hasAllowList := r.IsCustom && r.Row != nil && r.Row.Kept != nil
	isReduced := hasAllowList || r.Row == kinds.StorageClass || r.Row == kinds.PersistentVolume
	isUnknownToCollector := !r.Row.IsListed() && r.Row != kinds.Secret && r.derive == nil
	lacksSpec := func(object *stored.Object) bool { return object.FromBundle() && !object.HasSpec }
	lostSpecs := isUnknownToCollector && slices.ContainsFunc(p.objects, lacksSpec)
	if len(p.objects) > 0 && isReduced || lostSpecs {
		return "inquest keeps only some fields of " + r.QualifiedName() + ", since the others could hold secrets"
	}
	return ""
}
