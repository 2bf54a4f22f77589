// Package tools describes each deployer once: Flux, Argo CD and Helm. Collection, redaction, the journal and the
// analysis ask these descriptions, so none of them needs to know a deployer's kinds or fields.
package tools

import (
	"path"
	"slices"
	"strings"
)

// Tool describes one deployer.
type Tool struct {
	// Name is the tool's name in messages, such as "Argo CD".
	Name        string
	Kinds       []*Kind
	Controllers []*Controller

	// OwnerLabels and OwnerAnnotations show that the tool deployed the object that has one.
	OwnerLabels, OwnerAnnotations []string
	// HookAnnotation marks an object that runs before or after an install. Its value says when, such as "pre-install".
	HookAnnotation string
	// OtherAnnotations are further annotations that the analysis reads. A name that ends in "/" stands for all with that prefix.
	// The allow-list keeps these and the ones above, and drops every other annotation.
	OtherAnnotations []string
	// Finalizers maps each of its finalizers to the end of the sentence "That is removed ...".
	Finalizers map[string]string
	// Operations are the parts of a status in which it reports an operation, each with a phase and a message.
	Operations []string

	Secrets Secrets
}

// Secrets says where a tool's objects hold what users configure. Any such value may be a secret.
type Secrets struct {
	// Dropped lists fields by the name of their parent, such as "values" under "spec". They are searched for secrets and
	// then removed. This applies to objects of any kind, because other operators embed the tool's spec in their own.
	Dropped map[string][]string
	// DroppedAnywhere are fields that are removed under any parent.
	DroppedAnywhere []string
	// SettingKeys are searched for secrets at any depth of an object in one of the tool's API groups.
	SettingKeys []string
	// YAMLKeys are searched in the same way, and hold YAML in a string.
	YAMLKeys []string
}

// Controller is a program of a deployer that runs in the cluster.
type Controller struct {
	Name, Tool string
	// Prefix comes before the name in the tool's own manifests, as in argocd-repo-server. Some charts leave it out.
	Prefix string
	// StandsBy is set if only the leader among its replicas is ever ready.
	StandsBy bool
}

// RunsAs recognises the controller by its container's name or image, since distributions rename the Deployment.
func (c *Controller) RunsAs(container, image string) bool {
	return container == c.Name || container == c.Prefix+c.Name || strings.HasPrefix(path.Base(image), c.Prefix+c.Name)
}

// NamesPod reports whether a pod is named after the controller. A chart puts its release's name before the prefix.
func (c *Controller) NamesPod(name string) bool {
	if c.Prefix == "" {
		return strings.HasPrefix(name, c.Name+"-")
	}
	return strings.Contains(name, c.Prefix+c.Name+"-")
}

// All holds every deployer. It changes only while packages are initialised.
var All = []*Tool{Flux, ArgoCD, Helm}

// OfGroup returns the tool that has a kind in an API group, or nil.
func OfGroup(group string) *Tool {
	for _, tool := range All {
		if slices.ContainsFunc(tool.Kinds, func(kind *Kind) bool { return kind.Group == group }) {
			return tool
		}
	}
	return nil
}

// Controllers returns the controllers of all deployers.
func Controllers() (all []*Controller) {
	for _, tool := range All {
		all = append(all, tool.Controllers...)
	}
	return all
}

// StatusFields returns the path of a field in every tool's operations. For "phase", one is "operationState.phase".
func StatusFields(field string) (paths []string) {
	for _, tool := range All {
		for _, operation := range tool.Operations {
			paths = append(paths, operation+"."+field)
		}
	}
	return paths
}

// DropsUnder reports whether a field under this parent holds some tool's settings, and so must not be written.
func DropsUnder(parent, field string) bool {
	return slices.ContainsFunc(All, func(tool *Tool) bool { return slices.Contains(tool.Secrets.Dropped[parent], field) })
}

// DropsAnywhere reports whether a field must not be written, whatever its parent.
func DropsAnywhere(field string) bool {
	return slices.ContainsFunc(All, func(tool *Tool) bool { return slices.Contains(tool.Secrets.DroppedAnywhere, field) })
}
