package watch

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store/codec"
)

var (
	helmSecrets    = catalog.Resource{Plural: "secrets", Versions: catalog.V1, HoldsSecrets: true, HelmStorage: true}
	helmConfigMaps = catalog.Resource{Plural: "configmaps", Versions: catalog.V1, HoldsSecrets: true, HelmStorage: true}
)

func isHelmStorage(r catalog.Resource) bool { return r.HelmStorage }

// isAuxiliary reports whether a failure to watch r goes unreported: few accounts may read it, and no verdict needs
// it.
func isAuxiliary(r catalog.Resource) bool {
	return r.HelmStorage && r.Is(helmConfigMaps)
}

// watchedAs is the Read.What of a watched resource.
func watchedAs(r catalog.Resource) string {
	if isHelmStorage(r) {
		return readname.HelmStorage
	}
	return r.What()
}

// change is an object as a list or a watch gave it. Its secrets have been learnt, but not removed.
type change struct {
	at       time.Time
	resource catalog.Resource
	key      fetch.ObjectKey
	version  string
	deleted  bool
	// raw is the object, still encoded. An item of a list may lack its kind, which listType then gives. raw is nil for
	// Helm's storage, and for a deletion that was noticed only by listing again.
	raw      json.RawMessage
	listType metav1.TypeMeta
	// revision and secrets are what a record of Helm's storage held.
	revision *bundle.Revision
	secrets  []string
}

// read turns one object of a list or a watch into a change, and learns the secrets in it.
func (f *feed) read(listType metav1.TypeMeta, raw json.RawMessage, deleted bool) (change, error) {
	var head struct {
		Metadata struct{ Namespace, Name, ResourceVersion string }
	}
	if json.Unmarshal(raw, &head) != nil {
		return change{}, errors.New("unreadable answer: not an object")
	}
	c := change{
		at: time.Now(), resource: f.resource, key: fetch.ObjectKey{Namespace: head.Metadata.Namespace, Name: head.Metadata.Name},
		version: head.Metadata.ResourceVersion, deleted: deleted, raw: raw, listType: listType,
	}
	switch {
	case isHelmStorage(f.resource):
		c.raw = nil
		if !deleted && c.key.Name != "" {
			c.revision, c.secrets = f.readRevision(raw)
		}
	case f.resource.ForMasking:
		c.raw = f.learnSecret(raw, deleted)
	case f.resource.HoldsSecrets:
		object, err := fetch.Page{TypeMeta: listType}.Decode(raw)
		if err != nil {
			return c, err
		}
		f.redactor.LearnObject(object.Object)
		f.namedSecrets.Add(c.key.Namespace, object.Object)
	}
	return c, nil
}

// readRevision decodes a record of Helm's storage. If that is unreadable the revision has only what the labels say,
// and it is nil for an object that is not Helm's.
func (f *feed) readRevision(raw json.RawMessage) (*bundle.Revision, []string) {
	var record struct {
		Metadata metav1.ObjectMeta
		Data     struct{ Release json.RawMessage }
	}
	if json.Unmarshal(raw, &record) != nil || len(record.Data.Release) == 0 {
		return nil, nil
	}
	var release []byte
	if f.resource.Is(helmSecrets) {
		_ = json.Unmarshal(record.Data.Release, &release)
	} else if text := ""; json.Unmarshal(record.Data.Release, &text) == nil {
		release = []byte(text)
	}
	revision, secrets, _ := codec.DecodeRevisionWithValues(record.Metadata, release)
	f.redactor.Learn(secrets...)
	f.redactor.Keep(revision.Name, revision.Namespace, revision.Chart)
	return revision, secrets
}

// scrubbed returns the object as a snapshot would keep it, or nil if the change has none.
func (c change) scrubbed(redactor *redact.Redactor) *unstructured.Unstructured {
	object, err := fetch.Page{TypeMeta: c.listType}.Decode(c.raw)
	if err != nil {
		return nil
	}
	scrub.LearnSpec(c.resource, object, redactor)
	scrub.Object(c.resource, object, redactor)
	return object
}

// isByHandSince reports whether a client, and not a controller of the cluster, may have written the object since a time.
func (c change) isByHandSince(since time.Time) bool {
	// Timestamps have whole seconds. A listed object that is dated in the run's first second existed before the test
	// started.
	if isListed := c.listType.Kind != ""; isListed {
		since = since.Add(time.Second)
	}
	if c.revision != nil {
		return !c.revision.Modified.Before(since)
	}
	var object metav1.PartialObjectMetadata
	isRoutine := slices.Contains(routinelyWritten, c.resource.Plural) || strings.HasPrefix(cmp.Or(c.key.Namespace, c.key.Name), "kube-")
	if isRoutine || json.Unmarshal(c.raw, &object) != nil || len(object.OwnerReferences) > 0 {
		return false
	}
	isRecentEdit := func(edit metav1.ManagedFieldsEntry) bool {
		return edit.Subresource != "status" && edit.Time != nil && !edit.Time.Time.Before(since)
	}
	return c.deleted || !object.CreationTimestamp.Time.Before(since) || slices.ContainsFunc(object.ManagedFields, isRecentEdit)
}

// routinelyWritten are the kinds that change even in an idle cluster.
var routinelyWritten = []string{"events", "leases", "nodes", "endpointslices", "clusterroles", "clusterrolebindings"}
