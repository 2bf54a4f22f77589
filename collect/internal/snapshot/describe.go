package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/base/parallel"
)

// This file writes the description of each node that a bundle holds. describe_pods.go adds the node's pods.

// readNodeDescription is the Read.What of a description that could not be written.
const readNodeDescription = "node-description"

// describeNodes writes each node in the layout of kubectl describe, from what was already listed and one request
// for all the leases. kubectl's own describer makes six requests a node, and would double the size of the binary.
func (s *snapshot) describeNodes(ctx context.Context) {
	if len(s.index.nodes) == 0 {
		return
	}
	var leases coordinationv1.LeaseList
	leasesPath := catalog.Resource{Group: coordinationv1.GroupName, Plural: "leases"}.Path("v1", corev1.NamespaceNodeLease)
	leasesErr := s.Client.GetJSON(ctx, client.Request{Path: leasesPath}, &leases)
	leasesOf := byNode(leases.Items, func(lease coordinationv1.Lease) string { return lease.Name })
	podsOf := byNode(s.index.pods, func(p *fetch.Pod) string { return p.Spec.NodeName })
	eventsOf := byNode(s.index.nodeEvents, func(e corev1.Event) string { return e.InvolvedObject.Name })
	problems := parallel.Map(s.index.nodes, func(node *corev1.Node) error {
		d := &description{node: node, now: time.Now()}
		d.identity()
		d.lease(leasesOf[node.Name], leasesErr)
		d.status()
		d.pods(podsOf[node.Name], s.index.allPods)
		d.events(eventsOf[node.Name], s.index.allEvents)
		return s.writer.WriteNodeDescription(node.Name, s.Redactor.Text(d.aligned()))
	})
	for i, err := range problems {
		if err != nil {
			s.record(client.Ended(ctx, bundle.Read{What: readNodeDescription, Name: s.index.nodes[i].Name}, err))
		}
	}
}

func byNode[T any](items []T, nodeOf func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[nodeOf(item)] = append(groups[nodeOf(item)], item)
	}
	return groups
}

// description is the text about one node, with tabs between its cells.
type description struct {
	node *corev1.Node
	now  time.Time
	text bytes.Buffer
}

var cellBreaks = strings.NewReplacer("\t", " ", "\n", " ", "\v", " ", "\f", " ", "\r", " ", "\x1b", "^[")

// row writes one line. Tabs and line breaks in a cell become spaces, so that cluster text cannot change the layout.
func (d *description) row(cells ...string) {
	for i, cell := range cells {
		if i > 0 {
			d.text.WriteByte('\t')
		}
		_, _ = cellBreaks.WriteString(&d.text, cell)
	}
	d.text.WriteByte('\n')
}

func (d *description) indented(cells ...string) {
	d.text.WriteString("  ")
	d.row(cells...)
}

// header writes the titles of a table, and a line of dashes under them.
func (d *description) header(titles ...string) {
	d.indented(titles...)
	for i, title := range titles {
		titles[i] = strings.Repeat("-", len(title))
	}
	d.indented(titles...)
}

// list puts the first item beside the label and the others below it.
func (d *description) list(label string, items []string) {
	if len(items) == 0 {
		items = []string{"<none>"}
	}
	for _, item := range items {
		d.row(label, item)
		label = ""
	}
}

// aligned returns the text with its cells padded into columns.
func (d *description) aligned() string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 8, 2, ' ', 0)
	_, _ = columns.Write(d.text.Bytes())
	_ = columns.Flush() // a Builder cannot fail
	return out.String()
}

func date(t time.Time) string { return t.UTC().Format(time.RFC1123Z) }

func (d *description) age(since time.Time) string {
	if since.IsZero() {
		return "<unknown>"
	}
	return duration.HumanDuration(d.now.Sub(since))
}

// pairs formats a map in the order of its keys, with between after each key.
func pairs(values map[string]string, between string) (items []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		items = append(items, key+between+values[key])
	}
	return items
}

// identity writes the node's name, roles, labels and taints.
func (d *description) identity() {
	var roles, taints []string
	for key, value := range d.node.Labels {
		if role, _ := strings.CutPrefix(key, "node-role.kubernetes.io/"); role != key && role != "" {
			roles = append(roles, role)
		} else if key == "kubernetes.io/role" && value != "" {
			roles = append(roles, value)
		}
	}
	byEffect := func(a, b corev1.Taint) int { return cmp.Or(cmp.Compare(a.Effect, b.Effect), cmp.Compare(a.Key, b.Key)) }
	for _, taint := range slices.SortedFunc(slices.Values(d.node.Spec.Taints), byEffect) {
		taints = append(taints, taint.ToString())
	}
	slices.Sort(roles)
	d.row("Name:", d.node.Name)
	d.row("Roles:", cmp.Or(strings.Join(slices.Compact(roles), ","), "<none>"))
	d.list("Labels:", pairs(d.node.Labels, "="))
	d.list("Annotations:", pairs(d.node.Annotations, ": "))
	d.row("CreationTimestamp:", date(d.node.CreationTimestamp.Time))
	d.list("Taints:", taints)
	d.row("Unschedulable:", fmt.Sprint(d.node.Spec.Unschedulable))
}

func (d *description) lease(leases []coordinationv1.Lease, err error) {
	if len(leases) == 0 {
		d.row("Lease:", "Failed to get lease: "+cmp.Or(err, fmt.Errorf("%s has none", d.node.Name)).Error())
		return
	}
	spec := leases[0].Spec
	holder, acquired, renewed := "<unset>", "<unset>", "<unset>"
	if spec.HolderIdentity != nil {
		holder = *spec.HolderIdentity
	}
	if spec.AcquireTime != nil {
		acquired = date(spec.AcquireTime.Time)
	}
	if spec.RenewTime != nil {
		renewed = date(spec.RenewTime.Time)
	}
	d.row("Lease:")
	d.indented("HolderIdentity:", holder)
	d.indented("AcquireTime:", acquired)
	d.indented("RenewTime:", renewed)
}

func (d *description) status() {
	status, info := d.node.Status, d.node.Status.NodeInfo
	if len(status.Conditions) > 0 {
		d.row("Conditions:")
		d.header("Type", "Status", "LastHeartbeatTime", "LastTransitionTime", "Reason", "Message")
	}
	for _, c := range status.Conditions {
		d.indented(string(c.Type), string(c.Status), date(c.LastHeartbeatTime.Time), date(c.LastTransitionTime.Time), c.Reason, c.Message)
	}
	d.row("Addresses:")
	for _, address := range status.Addresses {
		d.indented(string(address.Type)+":", address.Address)
	}
	d.quantities("Capacity:", status.Capacity)
	d.quantities("Allocatable:", status.Allocatable)
	d.row("System Info:")
	for _, field := range [][]string{
		{"Boot ID:", info.BootID},
		{"Kernel Version:", info.KernelVersion}, {"OS Image:", info.OSImage}, {"Operating System:", info.OperatingSystem},
		{"Architecture:", info.Architecture}, {"Container Runtime Version:", info.ContainerRuntimeVersion}, {"Kubelet Version:", info.KubeletVersion},
	} {
		d.indented(field...)
	}
	spec := d.node.Spec
	for _, field := range [][]string{{"PodCIDR:", spec.PodCIDR}, {"PodCIDRs:", strings.Join(spec.PodCIDRs, ",")}} {
		if field[1] != "" {
			d.row(field...)
		}
	}
}

func (d *description) quantities(title string, list corev1.ResourceList) {
	if len(list) > 0 {
		d.row(title)
	}
	for _, name := range slices.Sorted(maps.Keys(list)) {
		d.indented(string(name)+":", new(list[name]).String())
	}
}

// events writes the node's events. whole is false if not all events could be listed.
func (d *description) events(events []corev1.Event, whole bool) {
	if !whole {
		d.row("Events:", "not collected in full")
		return
	}
	events = slices.DeleteFunc(events, func(e corev1.Event) bool {
		// The kubelet puts the node's name where its UID belongs. Any other UID is an earlier node's.
		about := e.InvolvedObject
		return about.UID != "" && about.UID != d.node.UID && string(about.UID) != d.node.Name
	})
	if len(events) == 0 {
		d.row("Events:", "<none>")
		return
	}
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	d.row("Events:")
	d.header("Type", "Reason", "Age", "From", "Message")
	for _, e := range events {
		age := d.age(cmp.Or(e.EventTime.Time, e.FirstTimestamp.Time))
		if e.Series != nil {
			age = fmt.Sprintf("%s (x%d over %s)", d.age(e.Series.LastObservedTime.Time), e.Series.Count, age)
		} else if e.Count > 1 {
			age = fmt.Sprintf("%s (x%d over %s)", d.age(e.LastTimestamp.Time), e.Count, age)
		}
		d.indented(e.Type, e.Reason, age, cmp.Or(e.Source.Component, e.ReportingController), strings.TrimSpace(e.Message))
	}
}
