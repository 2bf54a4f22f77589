package describe

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file turns the descriptions of built-in kinds into objects. Fields that only an earlier table row showed are kept.

var (
	conditionRow = lazy.Regexp(`^(\w+)\s+(True|False|Unknown)\b\s*(\w*)\s*(.*)$`)
	servicePort  = lazy.Regexp(`^(?:(\S+)\s+)?(\S+)/(TCP|UDP|SCTP)$`)
)

func setMeta(meta *metav1.ObjectMeta, root *field) {
	meta.Labels, meta.Annotations = root.child("Labels").pairs("="), root.child("Annotations").pairs(":")
	if kind, name, ok := strings.Cut(root.get("Controlled By"), "/"); ok {
		meta.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: name}}
	}
}

// setDeletion reads "Status: Terminating (lasts 5m)", which kubectl prints in place of the phase of a pod or a claim.
func setDeletion(meta *metav1.ObjectMeta, root *field, store Store) {
	lasts, isDeleted := strings.CutPrefix(root.get("Status"), "Terminating")
	if !isDeleted {
		return
	}
	meta.DeletionTimestamp, meta.Finalizers = &metav1.Time{}, strings.Fields(strings.Trim(root.get("Finalizers"), "[]"))
	store.SetRoughAge(meta.DeletionTimestamp, lasts)
}

// conditionRows reads conditions that are printed as a table of type, status, reason and message.
func conditionRows(root *field) (conditions []metav1.Condition) {
	for _, row := range root.child("Conditions").children {
		if m := conditionRow.FindStringSubmatch(row.value); m != nil && row.key == "" {
			conditions = append(conditions, metav1.Condition{Type: m[1], Status: metav1.ConditionStatus(m[2]), Reason: m[3], Message: m[4]})
		}
	}
	return conditions
}

// conditionsInTable is conditionRows for an object that is kept as decoded JSON.
func conditionsInTable(root *field) (conditions []any) {
	for _, c := range conditionRows(root) {
		conditions = append(conditions, map[string]any{"type": c.Type, "status": string(c.Status), "reason": c.Reason, "message": c.Message})
	}
	return conditions
}

// fillResource reads a kind that has no type of its own, by the fields of its layout.
func fillResource(resource *bundle.Resource, root *field) {
	setMeta(&resource.ObjectMeta, root)
	if resource.Fields == nil {
		resource.Fields = bundle.Fields{}
	}
	if layout := kinds.LayoutOf(resource.Kind); layout != nil {
		for key, path := range layout.Fields {
			output.SetField(resource.Fields, path, root.at(key))
		}
	}
	output.SetField(resource.Fields, "status.phase", root.get("Status"))
	output.SetField(resource.Fields, "status.message", root.get("Message"))
	if conditions := conditionsInTable(root); conditions != nil {
		resource.Status.Conditions = conditionRows(root)
		_ = unstructured.SetNestedSlice(resource.Fields, conditions, "status", "conditions") // its status is a map
	}
}

func fillNode(node *bundle.Node, root *field) {
	setMeta(&node.ObjectMeta, root)
	node.Status.Allocatable, node.Spec.Unschedulable = quantities(root.child("Allocatable")), root.get("Unschedulable") == "true"
	var conditions []corev1.NodeCondition
	for _, row := range root.child("Conditions").children {
		// Type, status, two times of six words each, the reason, and the message.
		if cells := strings.Fields(row.value); len(cells) > 14 {
			conditions = append(conditions, corev1.NodeCondition{
				Type: corev1.NodeConditionType(cells[0]), Status: corev1.ConditionStatus(cells[1]),
				LastTransitionTime: describedTime(strings.Join(cells[8:14], " ")), Reason: cells[14], Message: strings.Join(cells[15:], " "),
			})
		}
	}
	if conditions != nil {
		node.Status.Conditions = conditions
	}
}

func fillService(service *bundle.Service, root *field) {
	setMeta(&service.ObjectMeta, root)
	spec := &service.Spec
	spec.Type, spec.ClusterIP = cmp.Or(corev1.ServiceType(root.get("Type")), spec.Type), cmp.Or(root.get("IP"), spec.ClusterIP)
	spec.Selector, spec.Ports = output.Selector(root.get("Selector")), nil
	if address := root.get("LoadBalancer Ingress"); address != "" {
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: address}}
	}
	for _, f := range root.children {
		switch m := servicePort.FindStringSubmatch(f.value); {
		case m == nil:
		case f.key == "Port":
			spec.Ports = append(spec.Ports, corev1.ServicePort{Name: strings.TrimPrefix(m[1], "<unset>"), Port: output.Count(m[2]), Protocol: corev1.Protocol(m[3])})
		case f.key == "TargetPort" && len(spec.Ports) > 0:
			spec.Ports[len(spec.Ports)-1].TargetPort = intstr.Parse(m[2])
		}
	}
}

// recordServiceEndpoints reads the ready addresses that a Service's description lists below each port.
func recordServiceEndpoints(root *field, ref bundle.Ref, store Store) {
	if !root.has("Endpoints") {
		return
	}
	ref.Kind = kinds.Endpoints.Name
	store.Endpoints(ref).Endpoints = addressesIn(root, "Endpoints")
}

// addressesIn returns an endpoint for each field with the key that lists any address.
func addressesIn(parent *field, key string) (endpoints []discoveryv1.Endpoint) {
	for _, f := range parent.children {
		if f.key == key && f.value != "<none>" && f.value != "" {
			endpoints = append(endpoints, discoveryv1.Endpoint{Addresses: strings.Split(f.value, ",")})
		}
	}
	return endpoints
}

func fillQuota(quota *bundle.Quota, root *field) {
	used, hard := &field{}, &field{}
	for _, row := range root.child(sectionKey).rows() {
		used.children = append(used.children, &field{key: row.Get("Resource"), value: row.Get("Used")})
		hard.children = append(hard.children, &field{key: row.Get("Resource"), value: row.Get("Hard")})
	}
	quota.Status.Used, quota.Status.Hard = quantities(used), quantities(hard)
}

func recordClaim(root *field, ref bundle.Ref, store Store) {
	claim := store.Claim(ref)
	setMeta(&claim.ObjectMeta, root)
	setDeletion(&claim.ObjectMeta, root, store)
	claim.Status.Phase, claim.Spec.StorageClassName = corev1.PersistentVolumeClaimPhase(root.get("Status")), new(root.get("StorageClass"))
	if user := cmp.Or(root.get("Used By"), root.get("Mounted By")); output.IsName(user) && claim.Status.Phase == corev1.ClaimPending {
		pod := store.Pod(bundle.Ref{Kind: kinds.Pod.Name, Namespace: ref.Namespace, Name: user})
		mountClaim(pod, ref.Name)
		pod.Origin.Subject = ref
	}
}
