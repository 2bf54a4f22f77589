package codec

import (
	"cmp"
	"encoding/json"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/jsonlist"
	"github.com/inquest/inquest/internal/kube/stored"
)

// KeepObjects adds to e.Stored the text of the objects that AddObjects decodes from the same document. Each starts as a
// copy of like, and like.Kind applies to any item that states no kind. Damaged items are skipped without an error,
// since AddObjects reports them.
func KeepObjects(e *bundle.Evidence, jsonDoc []byte, like stored.Object) {
	items, itemType, _ := splitItems(jsonDoc)
	like.APIVersion, like.Kind = itemType.APIVersion, cmp.Or(itemType.Kind, like.Kind)
	KeepItems(e, items, like)
}

// KeepItems is KeepObjects for a list that is split already.
func KeepItems(e *bundle.Evidence, items [][]byte, like stored.Object) {
	items = inAPIForm(items)
	if like.Kind == "" {
		common := commonType(items)
		like.APIVersion, like.Kind = common.APIVersion, common.Kind
	}
	var packer stored.Packer
	var d decoder
	for _, item := range items {
		object := like
		meta, err := d.typeOf(item)
		if meta.Kind != "" {
			object.APIVersion, object.Kind = cmp.Or(meta.APIVersion, like.APIVersion), meta.Kind
		}
		if object.Kind == "" {
			meta = typeByShape(unstructuredOf(item))
			object.APIVersion, object.Kind = meta.APIVersion, meta.Kind
		}
		head := HeadOf(item)
		object.Namespace, object.Name = head.Namespace, head.Name
		isIdentified := object.Kind != "" && object.Name != ""
		if err == nil && isIdentified && checkObjectSize(item) == nil {
			packer.Add(&object, item)
		}
	}
	e.Stored.Objects = append(e.Stored.Objects, packer.Objects()...)
}

// Head is the part of an object's metadata by which it is selected.
type Head struct {
	Namespace       string            `json:"namespace"`
	Name            string            `json:"name"`
	GenerateName    string            `json:"generateName"`
	ResourceVersion string            `json:"resourceVersion"`
	Labels          map[string]string `json:"labels"`
}

// HeadOf reads an object only as far as its metadata. A field that is missing or damaged stays empty.
func HeadOf(item []byte) (head Head) {
	_ = scan(item, func(tokens *jsontext.Decoder) error {
		return members(tokens, func(name string) (more bool, err error) {
			value, err := tokens.ReadValue()
			isMetadata := strings.EqualFold(name, "metadata")
			if isMetadata && jsonv2.Unmarshal(value, &head, jsonlist.Lenient) != nil {
				_ = json.Unmarshal(value, &head) // encoding/json continues past a field of the wrong type
			}
			return !isMetadata, err
		})
	})
	return head
}
