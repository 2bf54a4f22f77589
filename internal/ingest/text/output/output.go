// Package output holds what the readers of tables and of descriptions share: the command above the output,
// the store that takes its objects, and the ways in which kubectl prints names, times and values.
package output

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// Command is what a typed command says about the output that follows it.
type Command struct {
	// Target has no kind if the command names none or several.
	Target bundle.Ref
	// Resource is the kind as kubectl was given it, such as "hpa".
	Resource string
	// Columns is the value of -o custom-columns.
	Columns string
	// Filtered is set if the output may lack some objects.
	Filtered bool
}

// Store keeps one record for each object, however often a text shows it.
// The methods that return a record create it if need be, and note that the current line shows it.
type Store interface {
	Pod(bundle.Ref) *bundle.Pod
	Workload(bundle.Ref) *bundle.Workload
	Node(name string) *bundle.Node
	Service(bundle.Ref) *bundle.Service
	Claim(bundle.Ref) *bundle.Claim
	Quota(bundle.Ref) *bundle.Quota
	// Endpoints returns the slice that stands for a Service's Endpoints.
	Endpoints(bundle.Ref) *bundle.EndpointSlice
	Resource(kinds.Printed, bundle.Ref) *bundle.Resource
	// SetAge sets a time from an age such as "5m", once it is known when the line was printed. It ignores an age in hours or days.
	SetAge(into *metav1.Time, age string)
	// SetRoughAge also takes an age in hours or days, which still tells an old object from a new one.
	SetRoughAge(into *metav1.Time, age string)
}

var objectName = lazy.Regexp(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)

// IsName reports whether a word can be an object's name.
func IsName(word string) bool { return objectName.MatchString(word) }

// KindSpelled resolves a resource's name in any of kubectl's spellings, whether or not it is a custom one.
func KindSpelled(resource string) kinds.Printed {
	if kind := kinds.Spelled(resource); kind != nil {
		return KindNamed(kind.Name)
	}
	return kinds.PrintedAs(resource)
}

// KindNamed adds the group to a kind's name, if the kind is in the table.
func KindNamed(name string) kinds.Printed {
	if kind := kinds.Named(name); kind != nil {
		return kinds.Printed{Group: kind.Group, Name: name}
	}
	return kinds.Printed{Name: name}
}

// Row returns a kind's row in the table of kinds, or nil for a custom one.
func Row(kind kinds.Printed) *kinds.Kind { return kinds.InGroup(kind.Group, kind.Name) }

// APIVersion returns an apiVersion for a kind. The version is always v1, since tables do not show it and no rule depends on it.
func APIVersion(kind kinds.Printed) string {
	if row := Row(kind); row != nil && !row.Virtual {
		return strings.TrimPrefix(row.Group+"/v1", "/")
	}
	return cmp.Or(kind.Group, kinds.UnknownGroup) + "/v1"
}

// IsResource reports whether a kind's objects are kept as a bundle.Resource. The others have a type of their own.
func IsResource(kind kinds.Printed) bool {
	switch row := Row(kind); row {
	case kinds.Event, kinds.Node, kinds.Service, kinds.Endpoints, kinds.EndpointSlice, kinds.Claim, kinds.Quota,
		kinds.ValidatingWebhooks, kinds.MutatingWebhooks, kinds.HelmRelease:
		return false
	default:
		return !row.Is(kinds.Workload)
	}
}

// IsFluxKind reports whether a kind is one of Flux's.
func IsFluxKind(name string) bool {
	kind := kinds.Named(name)
	return kind != nil && kind.Controller != nil && kind.Controller.Tool == tools.HelmController.Tool
}
