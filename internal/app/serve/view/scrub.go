package view

import (
	"cmp"
	"encoding/base64"
	"slices"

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

// learn gives the redactor the names and the further secrets in another tool's objects, as a collector does before it writes.
// It passes over the kinds that are most of a cluster and add nothing: events, CRDs, and pods that a template made.
func (c *Cluster) learn() {
	for _, r := range c.Resources {
		if r.Row == kinds.Event || r.Row == kinds.CRD {
			continue
		}
		parallel.Map(r.objects, func(object *stored.Object) bool {
			if object.FromBundle() || r.Row == kinds.Pod && codec.HeadOf(object.JSON()).GenerateName != "" {
				return false
			}
			decoded := r.decode(object)
			c.redactor.LearnObject(decoded)
			if r.Row == nil {
				c.redactor.Learn(redact.SpecSecrets(decoded)...)
			}
			return true
		})
	}
}

// decode returns an object with its secrets still in it, or nil if it is damaged.
func (r *Resource) decode(object *stored.Object) Object {
	decoded, _ := fields.Decode(object.JSON()) // the read of a damaged object is a gap already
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

// open returns an object that is fit to be served, or nil if it is damaged.
func (r *Resource) open(object *stored.Object) Object {
	decoded := r.decode(object)
	if decoded == nil {
		return nil
	}
	// A Secret is never trusted to be without its data, since anyone can put a file into a bundle.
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
		// kubectl would print these, which have lost their fields, only on request.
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

// FieldsLeftOut is a warning for whoever reads the page's objects whole, or "" if they have all their structure.
func (p Page) FieldsLeftOut() string {
	r := p.resource
	isReduced := r.Row == kinds.StorageClass || r.Row == kinds.PersistentVolume || r.IsCustom && r.Row != nil && r.Row.Kept != nil
	isUnknownToCollector := !r.Row.IsListed() && r.Row != kinds.Secret && r.derive == nil
	lacksSpec := func(object *stored.Object) bool { return object.FromBundle() && !object.HasSpec }
	if len(p.objects) > 0 && isReduced || isUnknownToCollector && slices.ContainsFunc(p.objects, lacksSpec) {
		return "inquest keeps only some fields of " + r.QualifiedName() + ", since the others could hold secrets"
	}
	return ""
}
