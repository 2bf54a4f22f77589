package view

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/store/codec"
)

// Query selects objects. Its fields are those of a request, and any may be empty.
type Query struct {
	Namespace                    string
	LabelSelector, FieldSelector string
	Limit                        int
	Continue                     string
}

// Page is the answer to a Query.
type Page struct {
	// Continue asks for the next page, and is empty on the last.
	Continue string
	// Warnings say what the list may lack.
	Warnings []string

	resource *Resource
	objects  []*stored.Object
}

// batchSize is how many objects are decoded together. It bounds the memory of a long answer.
const batchSize = 256

// Objects yields the page's objects, scrubbed.
func (p Page) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for batch := range slices.Chunk(p.objects, batchSize) {
			for _, object := range parallel.Map(batch, p.resource.open) {
				if object != nil && !yield(object) {
					return
				}
			}
		}
	}
}

// Get returns a page that has the one object.
func (r *Resource) Get(namespace, name string) (Page, error) {
	object := r.find(namespace, name)
	if object == nil {
		return Page{}, r.missing(namespace, name)
	}
	return Page{resource: r, objects: []*stored.Object{object}, Warnings: nonEmpty(r.caveat)}, nil
}

// List returns the objects that a query selects. If there are none and some were not collected, that is an error.
func (r *Resource) List(query Query) (Page, error) {
	selector, err := r.selectorOf(query)
	if err != nil {
		return Page{}, apierrors.NewBadRequest(err.Error())
	}
	candidates, err := remaining(r.in(selector.namespace), query.Continue)
	if err != nil {
		return Page{}, err
	}
	page := Page{resource: r}
	page.objects, page.Continue = selector.pick(candidates, query.Limit)

	gap, leftOut := r.gap(selector.namespace), r.leftOut(selector.namespace)
	if gap == "" && selector.asksForLeftOut() {
		gap = cmp.Or(leftOut, "Helm's records of its releases were not collected")
	}
	if gap != "" && len(page.objects) == 0 && query.Continue == "" {
		return Page{}, r.notCollected(gap)
	}
	page.Warnings = nonEmpty(cmp.Or(r.caveat, gap), leftOut)
	return page, nil
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// in returns the objects of a namespace, or all if that is empty.
func (r *Resource) in(namespace string) []*stored.Object {
	if namespace == "" {
		return r.all()
	}
	rest := r.from(namespace, "")
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Namespace != namespace })]
}

// continueAt returns the token of a page that starts with the object.
func continueAt(object *stored.Object) string {
	return base64.RawURLEncoding.EncodeToString([]byte(object.Namespace + "/" + object.Name))
}

// remaining returns the objects from the one that a token names, or all if it is empty.
func remaining(objects []*stored.Object, token string) ([]*stored.Object, error) {
	if token == "" {
		return objects, nil
	}
	key, _ := base64.RawURLEncoding.DecodeString(token) // what does not decode names no object
	namespace, name, _ := strings.Cut(string(key), "/")
	start, found := slices.BinarySearchFunc(objects, &stored.Object{Namespace: namespace, Name: name}, compareNames)
	if !found {
		return nil, apierrors.NewBadRequest("the continue token is not valid")
	}
	return objects[start:], nil
}

// selector is a query, parsed.
type selector struct {
	resource *Resource
	// namespace is that of the request or of its field selector, or empty for all.
	namespace string
	labels    labels.Selector
	fields    fields.Selector
	// quoted are texts that the JSON of a match must contain, which rules out most objects without decoding them.
	quoted [][]byte
}

// selectorOf parses a request's label and field selectors. Like an API server, it refuses a field that the kind cannot
// be selected by.
func (r *Resource) selectorOf(query Query) (s selector, err error) {
	s.resource = r
	if s.labels, err = labels.Parse(query.LabelSelector); err != nil {
		return s, err
	}
	if s.fields, err = fields.ParseSelector(query.FieldSelector); err != nil {
		return s, err
	}
	inSelector, _ := s.fields.RequiresExactMatch("metadata.namespace")
	s.namespace = cmp.Or(query.Namespace, inSelector)
	for _, term := range s.fields.Requirements() {
		if !r.canSelectBy(term.Field) {
			return s, fmt.Errorf("field label not supported: %s", term.Field)
		}
		if r.IsCustom && !r.Keeps(strings.Split(term.Field, ".")) {
			return s, fmt.Errorf("the field %s was not collected", term.Field)
		}
		if term.Operator != selection.NotEquals && isAlwaysSpelledOut(term.Value) {
			s.quoted = append(s.quoted, []byte(term.Value))
		}
	}
	return s, nil
}

// isAlwaysSpelledOut reports whether a field with this value must appear literally in an object's JSON. That is not so
// for defaults that JSON omits, such as "false", or for text that an encoder may escape.
func isAlwaysSpelledOut(value string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-."
	return value != "false" && value != "0" && strings.Trim(value, plain) == ""
}

// pick returns up to limit matches, or all if it is zero, and the token of the next page if there are more.
func (s selector) pick(candidates []*stored.Object, limit int) (picked []*stored.Object, next string) {
	for batch := range slices.Chunk(candidates, batchSize) {
		for i, isMatch := range parallel.Map(batch, s.matches) {
			if !isMatch {
				continue
			}
			if limit > 0 && len(picked) == limit {
				return picked, continueAt(batch[i])
			}
			picked = append(picked, batch[i])
		}
	}
	return picked, ""
}

// matches reports whether an object is selected. It first searches the object's text for the values, which is much
// faster than decoding it.
func (s selector) matches(object *stored.Object) bool {
	if s.labels.Empty() && s.fields.Empty() {
		return true
	}
	text := object.JSON()
	if slices.ContainsFunc(s.quoted, func(value []byte) bool { return !bytes.Contains(text, value) }) {
		return false
	}
	if !s.labels.Empty() && !s.labels.Matches(labels.Set(codec.HeadOf(text).Labels)) {
		return false
	}
	return s.fields.Empty() || s.fields.Matches(selectableFields{s.resource.decode(object), s.resource.Row})
}

// asksForLeftOut reports whether the selector matches objects that a bundle deliberately skips. For example, helm list
// selects Helm's release Secrets.
func (s selector) asksForLeftOut() bool {
	r := s.resource
	if name, isNamed := s.fields.RequiresExactMatch("metadata.name"); isNamed && r.exception().Covers(s.namespace, name) {
		return true
	}
	key, value, _ := strings.Cut(tools.HelmStorageSelector, "=")
	wanted, _ := s.labels.RequiresExactMatch(key)
	mayBeHelmStorage := r.Row == kinds.Secret || r.Row == kinds.ConfigMap
	return r.cluster.isBundle && mayBeHelmStorage && wanted == value
}
