package collect

import (
	"encoding/json"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store/codec"
)

var (
	helmSecrets    = resource{plural: "secrets", versions: v1, holdsSecrets: true, helmStorage: true}
	helmConfigMaps = resource{plural: "configmaps", versions: v1, holdsSecrets: true, helmStorage: true}
)

func isHelmStorage(r resource) bool { return r.helmStorage }

// isAuxiliary marks what few accounts may read and no verdict needs, so that its failure is no gap.
func isAuxiliary(r resource) bool { return r.onlyLearnt || r.helmStorage && r.is(helmConfigMaps) }

// watchedAs is the Read.What of a watched resource.
func watchedAs(r resource) string {
	if isHelmStorage(r) {
		return bundle.ReadHelmStorage
	}
	return r.what()
}

type objectKey struct{ namespace, name string }

// change is an object as a list or a watch gave it. Its secrets have been learnt, but not removed.
type change struct {
	at       time.Time
	resource resource
	key      objectKey
	version  string
	deleted  bool
	// raw is the object, which lacks its kind if it came in a list of the type listType. It stays encoded
	// while it waits. It is nil for Helm's storage, and for a deletion that only a list showed.
	raw      json.RawMessage
	listType metav1.TypeMeta
	// revision and secrets are what a record of Helm's storage held.
	revision *bundle.Revision
	secrets  []string
}

func (f *feed) read(listType metav1.TypeMeta, raw json.RawMessage, deleted bool) (change, error) {
	var head struct {
		Metadata struct{ Namespace, Name, ResourceVersion string }
	}
	if json.Unmarshal(raw, &head) != nil {
		return change{}, errors.New("unreadable answer: not an object")
	}
	c := change{
		at: time.Now(), resource: f.resource, key: objectKey{head.Metadata.Namespace, head.Metadata.Name},
		version: head.Metadata.ResourceVersion, deleted: deleted, raw: raw, listType: listType,
	}
	switch {
	case isHelmStorage(f.resource):
		c.raw = nil
		if !deleted && c.key.name != "" {
			c.revision, c.secrets = f.readRevision(raw)
		}
	case f.resource.onlyLearnt:
		c.raw = nil
		f.learnSecret(c.key.name, raw)
	case f.resource.holdsSecrets:
		object, err := page{TypeMeta: listType}.decode(raw)
		if err != nil {
			return c, err
		}
		f.redactor.LearnObject(object.Object)
		f.namedSecrets.add(c.key.namespace, object.Object)
	}
	return c, nil
}

// readRevision returns what the labels tell if the record is unreadable, and nil if it is not Helm's.
func (f *feed) readRevision(raw json.RawMessage) (*bundle.Revision, []string) {
	var record struct {
		Metadata metav1.ObjectMeta
		Data     struct{ Release json.RawMessage }
	}
	if json.Unmarshal(raw, &record) != nil || len(record.Data.Release) == 0 {
		return nil, nil
	}
	var release []byte
	if f.resource.is(helmSecrets) {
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
	object, err := page{TypeMeta: c.listType}.decode(c.raw)
	if err != nil {
		return nil
	}
	learnSpec(c.resource, object, redactor)
	sanitize(c.resource, object, redactor)
	return object
}
