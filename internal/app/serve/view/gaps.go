package view

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file distinguishes "the cluster had no such objects" from "they were not collected".

// Refusal is the error for a request that an input cannot answer. It is not NotFound, which clients take for
// proof that something does not exist.
func Refusal(format string, args ...any) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: fmt.Sprintf(format, args...),
	}}
}

// notCollected returns the error for a list that is empty because data is missing. gap describes what is missing.
func (r *Resource) notCollected(gap string) error {
	err := Refusal("%s", gap)
	// kubectl describe namespace lists these two kinds, and gives up on any error but NotFound.
	if r.Row == kinds.Quota || r.QualifiedName() == "limitranges" {
		err.ErrStatus.Code, err.ErrStatus.Reason = http.StatusNotFound, metav1.StatusReasonNotFound
	}
	return err
}

func succeeded(read bundle.Read) bool { return read.Outcome == bundle.OK }

// isHeld reports whether anything of the resource was collected.
func (r *Resource) isHeld() bool {
	return len(r.objects) > 0 || r.derive != nil || slices.ContainsFunc(r.reads, succeeded)
}

// Unavailable says why nothing of the resource can be read in a namespace, or in any if that is empty. It returns "" if something can.
func (r *Resource) Unavailable(namespace string) string {
	if len(r.in(namespace)) > 0 {
		return ""
	}
	return r.gap(namespace)
}

// gap says what a list may lack in a namespace, or in all if that is empty. It returns "" if the list is complete.
func (r *Resource) gap(namespace string) string {
	name := r.QualifiedName()
	if except := r.exception(); except.Namespace != "" && except.Namespace == namespace {
		return fmt.Sprintf("%s were not collected in the namespace %s", name, namespace)
	}
	if count := r.onlyInTextIn(namespace); count > 0 {
		return fmt.Sprintf("%s were not collected in full: the input shows %d of them only in a table or other text", name, count)
	}
	var listed []string
	var failure *bundle.Read
	for _, read := range r.reads {
		applies := read.Namespace == "" || read.Namespace == namespace
		switch {
		case succeeded(read) && applies:
			return ""
		case succeeded(read):
			listed = append(listed, read.Namespace)
		case applies || namespace == "":
			failure = cmp.Or(failure, &read)
		}
	}
	switch {
	case failure != nil && len(r.in(namespace)) > 0:
		return fmt.Sprintf("%s were not collected in full (%s)", name, r.cluster.explain(*failure))
	case failure != nil:
		return fmt.Sprintf("%s were not collected (%s)", name, r.cluster.explain(*failure))
	case len(listed) > 0 && r.cluster.isBundle:
		return fmt.Sprintf("%s were not collected outside %s", name, namespacesIn(listed))
	case len(listed) > 0:
		// A dump does not say whether it was made with -n, or the other namespaces had none.
		return fmt.Sprintf("%s were not collected outside %s, as far as the input shows", name, namespacesIn(listed))
	case len(r.in(namespace)) > 0:
		return fmt.Sprintf("%s may not have been collected in full: the input has no complete list of them", name)
	}
	return name + " were not collected"
}

// countOnlyInText counts the objects that the input mentions but does not store in full, such as the rows of a kubectl
// table. Such a table counts as a successful read, so a successful read alone does not prove that every object can be
// served.
func (c *Cluster) countOnlyInText(e *bundle.Evidence) {
	byKind := map[schema.GroupKind]*Resource{}
	for _, r := range c.Resources {
		r.onlyInText = map[string]int{}
		byKind[schema.GroupKind{Group: r.Group, Kind: r.Kind}] = r
	}
	for object := range e.All() {
		r := byKind[schema.GroupKind{Group: object.Group, Kind: object.Kind}]
		if r != nil && !object.Origin.Gone() && r.find(object.Namespace, object.Name) == nil {
			r.onlyInText[object.Namespace]++
		}
	}
	c.Resource(newerEventsGroup, kinds.Event.Plural).onlyInText = c.of(kinds.Event).onlyInText
}

// onlyInTextIn returns that count for one namespace, or for all if it is empty. Objects whose namespace is unknown
// count in every namespace.
func (r *Resource) onlyInTextIn(namespace string) (total int) {
	for other, count := range r.onlyInText {
		if namespace == "" || other == "" || other == namespace {
			total += count
		}
	}
	return total
}

// explain gives the outcome of a read and its reason, fit to print.
func (c *Cluster) explain(read bundle.Read) string {
	return message.Inert(strings.TrimSuffix(string(read.Outcome)+": "+c.redactor.Text(read.Detail), ": "))
}

func namespacesIn(names []string) string {
	const mostNamed = 8
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	switch {
	case len(names) == 1:
		return "the namespace " + message.Inert(names[0])
	case len(names) > mostNamed:
		names = append(names[:mostNamed], fmt.Sprintf("and %d more", len(names)-mostNamed))
	}
	return "the namespaces " + message.Inert(strings.Join(names, ", "))
}

// exception describes the objects of this resource that inquest's collector deliberately skips, such as Helm's release
// Secrets.
func (r *Resource) exception() kinds.Exception {
	switch {
	case !r.cluster.isBundle || r.Row == nil:
		return kinds.Exception{}
	case r.Row == kinds.Secret:
		return kinds.Exception{NamePrefix: tools.HelmStoragePrefix}
	}
	return r.Row.Except
}

// leftOut returns a warning about the deliberately skipped objects, or "" if there are none to mention for the
// namespace.
func (r *Resource) leftOut(namespace string) string {
	switch except := r.exception(); {
	case except.NamePrefix != "":
		return fmt.Sprintf("%s whose names start with %q were not collected", r.QualifiedName(), except.NamePrefix)
	case except.Namespace != "" && namespace == "":
		return r.gap(except.Namespace)
	}
	return ""
}

// missing is the error for an object that the input does not have.
func (r *Resource) missing(namespace, name string) error {
	notFound := apierrors.NewNotFound(schema.GroupResource{Group: r.Group, Resource: r.Name}, name)
	if deleted := r.deletionOf(namespace, name); !deleted.IsZero() {
		notFound.ErrStatus.Message += fmt.Sprintf(": it was deleted at %s, and inquest serve --at shows an earlier time", deleted.UTC().Format(time.TimeOnly))
		return notFound
	}
	gap := r.gap(namespace)
	if gap == "" && r.exception().Covers(namespace, name) {
		gap = r.leftOut(namespace)
	}
	if gap != "" {
		return Refusal("%q is not in the input: %s", name, gap)
	}
	return notFound
}

// deletionOf returns when an object of that name was last deleted, or zero.
func (r *Resource) deletionOf(namespace, name string) (last time.Time) {
	for _, object := range r.gone {
		if object.Namespace == namespace && object.Name == name && object.Deleted.After(last) {
			last = object.Deleted
		}
	}
	return last
}

// joinNamespacedReads treats a resource that was listed in each namespace separately as listed across the whole
// cluster.
func (c *Cluster) joinNamespacedReads() {
	namespaces := c.of(kinds.Namespace)
	if len(namespaces.objects) == 0 || namespaces.gap("") != "" {
		return
	}
	for _, r := range c.Resources {
		listed := map[string]bool{}
		for _, read := range r.reads {
			listed[read.Namespace] = listed[read.Namespace] || succeeded(read)
		}
		if !slices.ContainsFunc(namespaces.objects, func(namespace *stored.Object) bool { return !listed[namespace.Name] }) {
			r.reads = append(r.reads, bundle.Read{Outcome: bundle.OK})
		}
	}
}

// OnlyNamespace returns the one namespace in which pods were listed, or "" if they were listed in several or in all.
func (c *Cluster) OnlyNamespace() string {
	var listed []string
	for _, read := range c.of(kinds.Pod).reads {
		if succeeded(read) && !slices.Contains(listed, read.Namespace) {
			listed = append(listed, read.Namespace)
		}
	}
	if len(listed) != 1 {
		return ""
	}
	return listed[0]
}

// hidesUnknownObjects names the reads that are not about any one resource. No kubectl request would reveal that they
// failed, so Notes reports them.
var hidesUnknownObjects = []string{
	readname.ClusterGone, readname.ConnectionLost, readname.Snapshot, kinds.CustomResourcesRead,
}

// Notes returns what a user should know of the view as a whole, such as that it is from before a teardown.
func (c *Cluster) Notes() (notes []string) {
	for what, reads := range c.reads {
		for _, read := range reads {
			isOfNoResource := slices.Contains(hidesUnknownObjects, what) || read.Opaque && kinds.OfRead(what) == nil
			switch {
			case what == readname.AfterTeardown:
				notes = append(notes, message.Inert(c.redactor.Text(read.Detail)))
			case isOfNoResource && !succeeded(read):
				notes = append(notes, fmt.Sprintf("%s (%s)", message.Inert(c.redactor.Text(what)), c.explain(read)))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(notes)))
}
