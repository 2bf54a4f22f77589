// Package kinds is the one table of the kinds that inquest knows by name. A kind that is not in it is still
// kept and judged, by its API group and its status.
package kinds

import (
	"slices"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/internal/kube/tools"
)

// Role is the part that a kind plays in an install.
type Role int

const (
	// Support is a kind that is read to explain the others, such as events, nodes and Services.
	Support Role = iota
	// Release is a unit that a deployer installs, such as a HelmRelease or an Application.
	Release
	// Source is where a release's chart or manifests come from.
	Source
	// Workload is a pod, or what makes pods.
	Workload
)

// Kind is one row of the table. Each row exists once, so pointers to rows can be compared with ==.
type Kind struct {
	Group, Name string
	// OtherGroups are further API groups that serve the same objects, or did in older Kubernetes versions.
	OtherGroups []string
	// Plural is also the name of the kind's read in a bundle.
	Plural string
	// Aliases are its short names for kubectl.
	Aliases []string
	Role    Role
	// Versions are the API versions to request, in order. A snapshot lists only the kinds that have any.
	Versions      []string
	ClusterScoped bool
	// Custom marks a kind that a cluster may lack, or serve in a version not known here.
	Custom bool
	// Virtual marks a kind that no API serves, such as a plain Helm release.
	Virtual bool
	// HoldsSecrets marks a kind whose Helm values or env may hold secrets. It is read before anything is written, so
	// that they can be masked.
	HoldsSecrets bool
	// Kept, if set, makes a bundle keep only the allow-listed fields of the kind, and these paths besides.
	Kept [][]string
	// Except names the objects that are neither collected nor read from a dump.
	Except Exception
	// Controller is the controller that reconciles a deployer's kind, and is nil for any other.
	Controller *tools.Controller

	description *tools.Kind
}

var (
	all        []*Kind
	byName     = map[string]*Kind{}
	bySpelling = map[string]*Kind{}
)

func add(row Kind) *Kind {
	kind := &row
	all, byName[kind.Name] = append(all, kind), kind
	if kind.Virtual {
		return kind
	}
	for _, spelling := range append([]string{strings.ToLower(kind.Name), kind.Plural}, kind.Aliases...) {
		bySpelling[spelling] = kind
	}
	return kind
}

// All returns the rows of the table.
func All() []*Kind { return slices.Clone(all) }

// Listed returns the rows that every snapshot lists.
func Listed() []*Kind {
	return slices.DeleteFunc(All(), func(kind *Kind) bool { return !kind.IsListed() })
}

// Named returns the row for a kind whose group is not shown, or nil.
func Named(name string) *Kind { return byName[name] }

// Of returns the row for an object's apiVersion and kind, or nil. The group must match, so a Knative Service gives nil.
func Of(apiVersion, name string) *Kind { return InGroup(GroupOf(apiVersion), name) }

// InGroup is like Of, but takes an API group. An empty group matches any, since pasted fragments leave it out.
func InGroup(group, name string) *Kind {
	if kind := byName[name]; kind != nil && kind.isServedBy(group) {
		return kind
	}
	return nil
}

// Spelled returns the row for a resource as kubectl takes or prints it ("hr", "pods", "deployment.apps"), or nil.
func Spelled(resource string) *Kind {
	name, qualifier, _ := strings.Cut(strings.ToLower(resource), ".")
	kind := bySpelling[name]
	if kind == nil {
		return nil
	}
	version, group, _ := strings.Cut(qualifier, ".")
	if !slices.Contains(kind.Versions, version) {
		group = qualifier
	}
	// kubectl accepts a prefix of the group, as in "helmreleases.helm".
	if kind.isServedBy(group) || strings.HasPrefix(kind.Group, group) {
		return kind
	}
	return nil
}

// OfRead returns the row that a read of a bundle is named after, or nil.
func OfRead(what string) *Kind {
	if what == PlainRelease.Plural {
		return PlainRelease
	}
	if kind := bySpelling[what]; kind != nil && kind.Plural == what {
		return kind
	}
	return nil
}

// ReadOf returns the Read.What for a list of the kind: "pods" for a kind in the table, and "issuers.cert-manager.io"
// for any other.
func ReadOf(group, name string) string {
	if kind := InGroup(group, name); kind != nil {
		return kind.Plural
	}
	plural, _ := apimeta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: group, Kind: name})
	return plural.GroupResource().String()
}

// GroupOf returns the group of an apiVersion, which is empty for "v1".
func GroupOf(apiVersion string) string {
	group, _, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		return ""
	}
	return group
}

// Is reports whether a kind is in the table and plays the role.
func (k *Kind) Is(role Role) bool { return k != nil && k.Role == role }

// IsListed reports whether a kind is in the table and every snapshot lists it.
func (k *Kind) IsListed() bool { return k != nil && len(k.Versions) > 0 }

func (k *Kind) isServedBy(group string) bool {
	return group == "" || group == k.Group || slices.Contains(k.OtherGroups, group)
}
