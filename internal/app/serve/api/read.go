package api

import (
	"bufio"
	"bytes"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inquest/inquest/internal/app/serve/table"
	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/store/codec"
)

// answer is how the objects of one request are written: as they are, or as the rows of a table.
type answer struct {
	resource *view.Resource
	// layout is nil unless the client asked for a table.
	layout *table.Layout
	// include says how much of the object to embed in each table row. kubectl needs all of it for --sort-by.
	include metav1.IncludeObjectPolicy
}

// read answers a get, a list or a watch.
func (s *server) read(w http.ResponseWriter, r *http.Request, resource *view.Resource, path address) error {
	var options metav1.ListOptions
	values := r.URL.Query()
	if err := metav1.Convert_url_Values_To_v1_ListOptions(&values, &options, nil); err != nil {
		return err
	}
	page, err := pageFor(resource, path, options)
	if err != nil {
		return err
	}
	a := answer{resource: resource, include: metav1.IncludeObjectPolicy(values.Get("includeObject"))}
	if strings.Contains(r.Header.Get("Accept"), "as=Table") {
		a.layout = new(table.Of(resource, s.cluster.Time))
	} else {
		warn(w, page.FieldsLeftOut())
	}
	warn(w, page.Warnings...)
	startJSON(w, http.StatusOK)
	switch {
	case options.Watch:
		a.watch(w, r, page, options)
	case path.name != "" && a.layout == nil:
		for object := range page.Objects() {
			encode(w, object)
		}
	default:
		a.list(w, r, page)
	}
	return nil
}

func pageFor(resource *view.Resource, path address, options metav1.ListOptions) (view.Page, error) {
	if path.name != "" {
		return resource.Get(path.namespace, path.name)
	}
	query := view.Query{Namespace: path.namespace, LabelSelector: options.LabelSelector, FieldSelector: options.FieldSelector}
	if !options.Watch {
		query.Limit, query.Continue = int(options.Limit), options.Continue
	}
	return resource.List(query)
}

// listHead is a list or a table without its items.
type listHead struct {
	metav1.TypeMeta
	Metadata          metav1.ListMeta                `json:"metadata"`
	ColumnDefinitions []metav1.TableColumnDefinition `json:"columnDefinitions,omitempty"`
}

func (a answer) head(next string) listHead {
	head := listHead{Metadata: metav1.ListMeta{ResourceVersion: view.Revision, Continue: next}}
	head.APIVersion, head.Kind = a.resource.APIVersion(), a.resource.Kind+"List"
	if a.layout != nil {
		head.APIVersion, head.Kind, head.ColumnDefinitions = metav1.SchemeGroupVersion.String(), "Table", a.layout.Definitions()
	}
	return head
}

// list writes the objects one by one, so that a long list is never in memory as a whole.
func (a answer) list(w http.ResponseWriter, r *http.Request, page view.Page) {
	out, items, separator := bufio.NewWriter(w), "items", ""
	if a.layout != nil {
		items = "rows"
	}
	fmt.Fprintf(out, "%s,%q:[", bytes.TrimSuffix(codec.EncodeLine(a.head(page.Continue)), []byte("}")), items)
	for object := range whileWanted(r, page) {
		fmt.Fprint(out, separator)
		separator = ","
		if a.layout != nil {
			encode(out, a.row(object))
		} else {
			encode(out, object)
		}
	}
	fmt.Fprintln(out, "]}")
	_ = out.Flush() // the client may have gone
}

// whileWanted yields the page's objects until the client goes away.
func whileWanted(r *http.Request, page view.Page) iter.Seq[view.Object] {
	return func(yield func(view.Object) bool) {
		for object := range page.Objects() {
			if r.Context().Err() != nil || !yield(object) {
				return
			}
		}
	}
}

type tableRow struct {
	Cells  []string    `json:"cells"`
	Object view.Object `json:"object,omitempty"`
}

func (a answer) row(object view.Object) tableRow {
	row := tableRow{Cells: a.layout.Cells(object)}
	switch a.include {
	case metav1.IncludeNone:
	case metav1.IncludeObject:
		row.Object = object
	default:
		row.Object = view.Object{"apiVersion": metav1.SchemeGroupVersion.String(), "kind": "PartialObjectMetadata", "metadata": object["metadata"]}
	}
	return row
}

// watchEvent has an object, or a table with that object's row.
type watchEvent struct {
	Type   watch.EventType `json:"type"`
	Object any             `json:"object"`
}

// watch sends the existing objects unless the client has already listed them. It then holds the connection open and
// sends nothing more, since a stored cluster never changes.
func (a answer) watch(w http.ResponseWriter, r *http.Request, page view.Page, options metav1.ListOptions) {
	startsWithState := options.ResourceVersion == "" || options.ResourceVersion == "0"
	if options.SendInitialEvents != nil {
		startsWithState = *options.SendInitialEvents
	}
	if startsWithState {
		for object := range whileWanted(r, page) {
			encode(w, watchEvent{watch.Added, a.alone(object)})
		}
	}
	if startsWithState && options.SendInitialEvents != nil {
		end := metav1.ObjectMeta{ResourceVersion: view.Revision, Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}}
		encode(w, watchEvent{watch.Bookmark, view.Object{"apiVersion": a.resource.APIVersion(), "kind": a.resource.Kind, "metadata": end}})
	}
	_ = http.NewResponseController(w).Flush() // the client may have gone
	var timeout <-chan time.Time
	if seconds := options.TimeoutSeconds; seconds != nil && *seconds > 0 {
		timeout = time.After(time.Duration(*seconds) * time.Second)
	}
	select {
	case <-r.Context().Done():
	case <-timeout:
	}
}

// alone returns the object, or a table of it if the client asked for one.
func (a answer) alone(object view.Object) any {
	if a.layout == nil {
		return object
	}
	return struct {
		listHead
		Rows []tableRow `json:"rows"`
	}{a.head(""), []tableRow{a.row(object)}}
}
