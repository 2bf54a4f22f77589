// Package view presents one cluster of an input as the resources of an API server. It tracks what was not collected,
// and masks secrets in everything that it returns.
package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Cluster is one cluster at one moment. It never changes, and is safe for concurrent use.
type Cluster struct {
	// Time is the moment that the view shows. Ages are counted from it.
	Time time.Time
	// Version is the API server's version. If the input lacks it, the value ends in "+from-a-kubelet" or "+unknown".
	Version string
	// Resources are in the order in which a client should prefer their groups.
	Resources []*Resource

	redactor *redact.Redactor
	reads    map[string][]bundle.Read
	logs     map[container][]*bundle.Log
	// isBundle is set if the objects come from inquest's own collector.
	isBundle bool
}

// New makes a view of the evidence, whose Stored field must be filled. The redactor must know the evidence's secrets.
// The view keeps no reference to the evidence's decoded objects.
func New(e *bundle.Evidence, moment time.Time, redactor *redact.Redactor) *Cluster {
	c := &Cluster{Time: moment, Version: versionOf(e), redactor: redactor, reads: map[string][]bundle.Read{}, logs: logsByContainer(e.Logs)}
	for _, read := range e.Reads {
		c.reads[read.What] = append(c.reads[read.What], read)
	}
	c.addResources(e.Stored)
	c.countOnlyInText(e)
	c.learn()
	c.addImplied()
	c.addMetrics(e.Usage)
	slices.SortStableFunc(c.Resources, func(a, b *Resource) int { return cmp.Or(a.rank()-b.rank(), strings.Compare(a.Group, b.Group)) })
	return c
}

func versionOf(e *bundle.Evidence) string {
	if e.Stored.Version != "" {
		return redact.Identifier(e.Stored.Version)
	}
	for _, node := range e.Nodes {
		if version, _, _ := strings.Cut(node.Status.NodeInfo.KubeletVersion, "+"); version != "" {
			return redact.Identifier(version) + "+from-a-kubelet"
		}
	}
	return "v0.0.0+unknown"
}

// Resource returns the resource with that plural in an API group, or nil.
func (c *Cluster) Resource(group, plural string) *Resource {
	for _, r := range c.Resources {
		if r.Group == group && r.Name == plural {
			return r
		}
	}
	return nil
}

// of returns the resource of a built-in kind, which every cluster has.
func (c *Cluster) of(kind *kinds.Kind) *Resource { return c.Resource(kind.Group, kind.Plural) }
