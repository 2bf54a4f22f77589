// Package describe reads the output of kubectl describe for any kind. What tells the kinds apart is data, in kinds.Layout.
package describe

import (
	"cmp"
	"encoding/json"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Store takes what a description shows.
type Store interface {
	output.Store
	// Decode adds an object that is given as JSON.
	Decode(document []byte, kind string)
	// AddSecrets adds values that must be masked wherever they are quoted.
	AddSecrets(values []string)
}

// Description is one object's description without its events, or a fragment of one.
type Description struct{ root *field }

// Ref returns the object, as far as the description and the command above it show it.
func (d Description) Ref(command output.Command) bundle.Ref {
	ref := bundle.Ref{Kind: d.kind(command), Namespace: cmp.Or(d.root.get("Namespace"), command.Target.Namespace), Name: d.root.get("Name")}
	if row := kinds.Of(d.root.get("API Version"), ref.Kind); row != nil && row.ClusterScoped {
		ref.Namespace = ""
	}
	return ref
}

// kind returns the kind of the described object. It trusts the command above, unless the fields show another kind.
// That happens when the command that printed this description was not pasted.
func (d Description) kind(command output.Command) string {
	root, asked := d.root, command.Target.Kind
	if root.has("Kind") {
		return root.get("Kind")
	}
	if asked != "" && kinds.Named(asked) == nil {
		asked = output.KindSpelled(cmp.Or(command.Resource, asked)).Name
	}
	fitsTheCommand := root.has("Name") && command.Target.Name == root.get("Name")
	if layout := kinds.LayoutOf(asked); layout != nil {
		fitsTheCommand = root.has(layout.Keys...)
	}
	if fitsTheCommand {
		return asked
	}
	for _, layout := range kinds.Layouts() {
		if root.has(layout.Keys...) {
			return layout.Kind
		}
	}
	switch {
	case root.child("Spec").has("Chart", "Chart Ref"), root.child("Status").has("Helm Chart"):
		return kinds.HelmRelease.Name
	case root.child("Status").has("Operation State", "Reconciled At"):
		return kinds.Application.Name
	case root.has("Name"):
		return asked
	}
	return ""
}

// Status returns, as JSON, the status that a fragment with no name shows.
func (d Description) Status() []byte {
	status := d.root
	switch {
	case status.has("Last Transition Time"), status.has("Message") && status.has("Type", "Status"):
		status = &field{children: []*field{{key: "Conditions", children: status.children}}}
	case len(status.child("Status").children) > 0:
		status = status.child("Status")
	}
	tree := status.tree()
	if conditions := conditionsInTable(status); conditions != nil {
		tree["conditions"] = conditions
	}
	document, _ := json.Marshal(tree) // it holds only texts, numbers and times
	return document
}

// FillPod adds a fragment of a pod's description to the pod that it is of.
func (d Description) FillPod(pod *bundle.Pod, store Store) {
	store.AddSecrets(fillPodFragment(pod, d.root))
}

// Record adds the object to the store, joined to what the text has shown of it before. It returns false if the kind is not known.
func (d Description) Record(ref bundle.Ref, store Store) bool {
	root, row := d.root, kinds.Named(ref.Kind)
	switch {
	case ref.Kind == "":
		return false
	case root.has("API Version") || row.Described() != nil && !row.Virtual:
		recordWhole(root, ref, store)
	case row == kinds.Pod:
		pod := store.Pod(ref)
		store.AddSecrets(fillPod(pod, root))
		setDeletion(&pod.ObjectMeta, root, store)
	case row.Is(kinds.Workload):
		store.AddSecrets(fillWorkload(store.Workload(ref), root))
	case row == kinds.Node:
		fillNode(store.Node(ref.Name), root)
	case row == kinds.Service:
		fillService(store.Service(ref), root)
		recordServiceEndpoints(root, ref, store)
	case row == kinds.Endpoints && root.has("Subsets"):
		store.Endpoints(ref).Endpoints = addressesIn(root.child("Subsets"), "Addresses") // the ready ones
	case row == kinds.Claim:
		recordClaim(root, ref, store)
	case row == kinds.Quota:
		fillQuota(store.Quota(ref), root)
	case output.IsResource(output.KindNamed(ref.Kind)):
		fillResource(store.Resource(output.KindNamed(ref.Kind), ref), root)
	}
	return true
}

// recordWhole reads what kubectl prints for a kind that has no describer of its own, which is every field of the object.
func recordWhole(root *field, ref bundle.Ref, store Store) {
	metadata := root.child("Metadata").tree()
	metadata["name"], metadata["namespace"], metadata["labels"] = ref.Name, ref.Namespace, root.child("Labels").pairs("=")
	delete(metadata, "managedFields")
	document, _ := json.Marshal(map[string]any{
		"apiVersion": root.get("API Version"), "metadata": metadata, "spec": root.child("Spec").tree(), "status": root.child("Status").tree(),
	})
	store.Decode(document, ref.Kind)
}
