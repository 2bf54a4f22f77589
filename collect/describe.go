package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	resourceclient "k8s.io/client-go/kubernetes/typed/resource/v1"
	"k8s.io/kubectl/pkg/describe"

	"github.com/inquest/inquest/bundle"
)

// readNodeDescription is the Read.What of a description that could not be written.
const readNodeDescription = "node-description"

// describeNodes writes what kubectl describe prints for each node. kubectl makes six requests a node;
// here its describer is given what was already listed, and the leases of all nodes cost one request.
func (s *snapshot) describeNodes(ctx context.Context) {
	if len(s.index.nodes) == 0 {
		return
	}
	var leases coordinationv1.LeaseList
	leasesPath := resource{group: coordinationv1.GroupName, plural: "leases"}.path("v1", corev1.NamespaceNodeLease)
	leasesErr := s.client.getJSON(ctx, request{path: leasesPath}, &leases)
	for _, node := range s.index.nodes {
		view := &nodeView{index: s.index, node: node, leases: leases.Items, leasesErr: leasesErr}
		text, err := view.describe()
		if err == nil {
			err = s.writer.WriteNodeDescription(node.Name, s.redactor.Text(text))
		}
		if err != nil {
			s.record(ended(ctx, bundle.Read{What: readNodeDescription, Name: node.Name}, err))
		}
	}
}

// nodeView is a clientset that holds one node. Only what the describer calls is implemented.
type nodeView struct {
	kubernetes.Interface
	index     *index
	node      *corev1.Node
	leases    []coordinationv1.Lease
	leasesErr error
}

func (v *nodeView) describe() (string, error) {
	describer := describe.NodeDescriber{Interface: v}
	text, err := describer.Describe("", v.node.Name, describe.DescriberSettings{ShowEvents: v.index.allEvents})
	if !v.index.allPods {
		text = strings.Replace(text, " not authorized\n", " not collected in full\n", 1)
	}
	return text, err
}

type (
	coreView struct {
		coreclient.CoreV1Interface
		*nodeView
	}
	nodesView struct {
		coreclient.NodeInterface
		*nodeView
	}
	podsView struct {
		coreclient.PodInterface
		*nodeView
	}
	eventsView struct {
		coreclient.EventInterface
		*nodeView
	}
	coordinationView struct {
		coordinationclient.CoordinationV1Interface
		*nodeView
	}
	leasesView struct {
		coordinationclient.LeaseInterface
		*nodeView
	}
	resourceView struct {
		resourceclient.ResourceV1Interface
	}
	slicesView struct {
		resourceclient.ResourceSliceInterface
	}
)

func (v *nodeView) CoreV1() coreclient.CoreV1Interface             { return coreView{nodeView: v} }
func (v *nodeView) ResourceV1() resourceclient.ResourceV1Interface { return resourceView{} }
func (v *nodeView) CoordinationV1() coordinationclient.CoordinationV1Interface {
	return coordinationView{nodeView: v}
}

func (v coreView) Nodes() coreclient.NodeInterface         { return nodesView{nodeView: v.nodeView} }
func (v coreView) Pods(string) coreclient.PodInterface     { return podsView{nodeView: v.nodeView} }
func (v coreView) Events(string) coreclient.EventInterface { return eventsView{nodeView: v.nodeView} }

func (resourceView) ResourceSlices() resourceclient.ResourceSliceInterface { return slicesView{} }

func (v coordinationView) Leases(string) coordinationclient.LeaseInterface {
	return leasesView{nodeView: v.nodeView}
}

func (v nodesView) Get(context.Context, string, metav1.GetOptions) (*corev1.Node, error) {
	return v.node, nil
}

func (v podsView) List(context.Context, metav1.ListOptions) (*corev1.PodList, error) {
	if !v.index.allPods {
		// Totals over some of the pods would mislead, and this is how to make the describer omit them.
		return nil, apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("not collected"))
	}
	list := &corev1.PodList{}
	for _, p := range v.index.pods {
		if p.Spec.NodeName == v.node.Name && !p.finished() {
			list.Items = append(list.Items, p.forDescriber())
		}
	}
	return list, nil
}

// GetFieldSelector passes the UID on to List. A node's events carry its UID or its name there.
func (eventsView) GetFieldSelector(_, _, _, uid *string) fields.Selector {
	return uidSelector(*cmp.Or(uid, new("")))
}

func uidSelector(uid string) fields.Selector { return fields.OneTermEqualSelector("uid", uid) }

func (v eventsView) List(_ context.Context, options metav1.ListOptions) (*corev1.EventList, error) {
	list := &corev1.EventList{}
	for _, event := range v.index.nodeEvents {
		about := event.InvolvedObject
		if about.Name == v.node.Name && uidSelector(string(about.UID)).String() == options.FieldSelector {
			list.Items = append(list.Items, event)
		}
	}
	return list, nil
}

func (v leasesView) Get(_ context.Context, name string, _ metav1.GetOptions) (*coordinationv1.Lease, error) {
	for _, lease := range v.leases {
		if lease.Name == name {
			return &lease, nil
		}
	}
	return nil, cmp.Or(v.leasesErr, fmt.Errorf("%s has none", name))
}

func (slicesView) List(context.Context, metav1.ListOptions) (*resourcev1.ResourceSliceList, error) {
	return &resourcev1.ResourceSliceList{}, nil
}

func (p *pod) forDescriber() corev1.Pod {
	containers := func(slim []container) (full []corev1.Container) {
		for _, c := range slim {
			full = append(full, corev1.Container{Name: c.Name, Resources: c.Resources, RestartPolicy: c.RestartPolicy})
		}
		return full
	}
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.Metadata.Namespace, Name: p.Metadata.Name, CreationTimestamp: p.Metadata.CreationTimestamp},
		Spec: corev1.PodSpec{
			InitContainers: containers(p.Spec.InitContainers), Containers: containers(p.Spec.Containers),
			Resources: p.Spec.Resources, Overhead: p.Spec.Overhead,
		},
	}
}
