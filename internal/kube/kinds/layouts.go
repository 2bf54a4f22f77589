package kinds

import "slices"

// This file says how kubectl get and kubectl describe print the built-in kinds. The sources are
// pkg/printers/internalversion/printers.go of Kubernetes, and pkg/describe/describe.go of kubectl.

// Layout is how kubectl prints one kind.
type Layout struct {
	Kind string
	// Headers are runs of adjacent headings, any of which shows that a table is of this kind.
	Headers []string
	// Cells are those after the name. They let a row be read when its gaps are squeezed or its header is lost.
	// A kind that has none is read by its header alone.
	Cells []Cell
	// Needed is how many of the cells a row must have. The rest may be cut off.
	Needed int
	// Evident is set if no other kind has rows of that shape, so that a row needs neither a header nor a command.
	Evident bool
	// Keys are fields, any of which shows that a description is of this kind.
	Keys []string
	// Fields gives the path in the object for a heading of the table or a field of the description.
	Fields map[string]string
}

// Cell is one column of a table.
type Cell struct {
	Heading string
	// Shape is a regular expression with no capturing group.
	Shape      string
	MayBeEmpty bool
}

// AgeShape matches an age as kubectl and flux print it, such as 3m20s.
const AgeShape = `(?:(?:\d+(?:\.\d+)?(?:ms|[ydhms]))+|<unknown>|<invalid>)`

var (
	ageCell   = Cell{Heading: "AGE", Shape: AgeShape}
	readyCell = Cell{Heading: "READY", Shape: `\d+/\d+`}
)

func countCell(heading string) Cell { return Cell{Heading: heading, Shape: `\d+`} }
func wordCell(heading string) Cell  { return Cell{Heading: heading, Shape: `\S+`} }

// layouts is in order of precedence: a CronJob's description has the keys of a Job's too.
var layouts = []*Layout{
	{
		Kind: "Pod", Headers: []string{"READY STATUS RESTARTS"}, Keys: []string{"Containers", "Init Containers", "Node", "State", "Last State"},
		Needed: 2, Evident: true, Cells: []Cell{
			readyCell, {Heading: "STATUS", Shape: `[A-Z][\w:/]+`}, {Heading: "RESTARTS", Shape: `\d+(?:\s+\(\S+ ago\))?`}, ageCell,
			wordCell("IP"), wordCell("NODE"), wordCell("NOMINATED NODE"), {Heading: "READINESS GATES", Shape: `\d+/\d+`},
		},
	},
	{
		Kind: "Node", Headers: []string{"STATUS ROLES"}, Keys: []string{"Roles", "Allocatable"},
		Needed: 4, Evident: true, Cells: []Cell{
			{Heading: "STATUS", Shape: `(?:Ready|NotReady)(?:,SchedulingDisabled)?`}, wordCell("ROLES"), ageCell, {Heading: "VERSION", Shape: `v\d\S*`},
		},
	},
	{
		Kind: "Service", Headers: []string{"TYPE CLUSTER-IP"}, Keys: []string{"Session Affinity", "TargetPort", "IP Families"},
		Needed: 5, Evident: true, Cells: []Cell{
			{Heading: "TYPE", Shape: `ClusterIP|NodePort|LoadBalancer|ExternalName`}, wordCell("CLUSTER-IP"), wordCell("EXTERNAL-IP"), wordCell("PORT(S)"),
			ageCell, wordCell("SELECTOR"),
		},
	},
	{
		Kind: "Endpoints", Headers: []string{"NAME ENDPOINTS AGE"}, Keys: []string{"Subsets"},
		Needed: 2, Cells: []Cell{{Heading: "ENDPOINTS", Shape: `<none>|\S*\d[.:]\S*(?: \+ \d+ more\.\.\.)?`, MayBeEmpty: true}, ageCell},
	},
	{Kind: "EndpointSlice", Headers: []string{"ADDRESSTYPE PORTS ENDPOINTS"}, Keys: []string{"AddressType"}},
	{Kind: "PersistentVolume", Headers: []string{"RECLAIM POLICY STATUS CLAIM"}, Keys: []string{"Claim", "Reclaim Policy"}},
	{
		Kind: "PersistentVolumeClaim", Headers: []string{"STATUS VOLUME"}, Keys: []string{"StorageClass"},
		Needed: 1, Cells: []Cell{{Heading: "STATUS", Shape: `Pending|Bound`}},
	},
	{
		Kind: "DaemonSet", Headers: []string{"AVAILABLE NODE SELECTOR", "DESIRED CURRENT READY UP-TO-DATE AVAILABLE NODE"},
		Keys:   []string{"Desired Number of Nodes Scheduled"},
		Needed: 5, Cells: []Cell{countCell("DESIRED"), countCell("CURRENT"), countCell("READY"), countCell("UP-TO-DATE"), countCell("AVAILABLE")},
	},
	{
		Kind: "Deployment", Headers: []string{"NAME READY UP-TO-DATE"}, Keys: []string{"StrategyType"},
		Needed: 4, Cells: []Cell{readyCell, countCell("UP-TO-DATE"), countCell("AVAILABLE"), ageCell},
	},
	{
		Kind: "StatefulSet", Headers: []string{"NAME READY AGE"}, Keys: []string{"Update Strategy"},
		Needed: 2, Cells: []Cell{readyCell, ageCell},
	},
	{Kind: "CronJob", Headers: []string{"SUSPEND ACTIVE LAST SCHEDULE"}, Keys: []string{"Schedule"}},
	{
		// STATUS is there since Kubernetes 1.30.
		Kind: "Job", Headers: []string{"COMPLETIONS"}, Keys: []string{"Parallelism"},
		Needed: 4, Cells: []Cell{
			{Heading: "STATUS", Shape: `[A-Z]\w+`, MayBeEmpty: true}, {Heading: "COMPLETIONS", Shape: `\d+/\d+(?: of \d+)?`},
			{Heading: "DURATION", Shape: AgeShape, MayBeEmpty: true}, ageCell,
		},
	},
	{
		Kind: "ReplicaSet", Headers: []string{"NAME DESIRED CURRENT READY AGE"}, Keys: []string{"Pods Status"},
		Needed: 4, Cells: []Cell{countCell("DESIRED"), countCell("CURRENT"), countCell("READY"), ageCell},
	},
	{Kind: "ResourceQuota", Headers: []string{"REQUEST LIMIT"}},
	{Kind: "APIService", Headers: []string{"NAME SERVICE AVAILABLE"}},
	{
		Kind: "Ingress", Headers: []string{"HOSTS ADDRESS PORTS"}, Keys: []string{"Default backend", "Ingress Class"},
		Fields: map[string]string{
			"CLASS": "spec.ingressClassName", "Ingress Class": "spec.ingressClassName",
			"ADDRESS": "status.loadBalancer.ingress[].hostname", "Address": "status.loadBalancer.ingress[].hostname", "HOSTS": "spec.rules[].host",
		},
	},
	{
		Kind: "HorizontalPodAutoscaler", Headers: []string{"REFERENCE TARGETS MINPODS"}, Keys: []string{"Min replicas", "Max replicas"},
		Fields: map[string]string{
			"REFERENCE": "spec.scaleTargetRef", "Reference": "spec.scaleTargetRef",
			"MINPODS": "spec.minReplicas", "Min replicas": "spec.minReplicas", "MAXPODS": "spec.maxReplicas", "Max replicas": "spec.maxReplicas",
			"REPLICAS": "status.currentReplicas",
		},
	},
	{
		Kind: "PodDisruptionBudget", Headers: []string{"ALLOWED DISRUPTIONS"}, Keys: []string{"Min available", "Max unavailable"},
		Fields: map[string]string{
			"MIN AVAILABLE": "spec.minAvailable", "Min available": "spec.minAvailable",
			"MAX UNAVAILABLE": "spec.maxUnavailable", "Max unavailable": "spec.maxUnavailable", "Selector": "spec.selector.matchLabels",
			"ALLOWED DISRUPTIONS": "status.disruptionsAllowed", "Status/Allowed disruptions": "status.disruptionsAllowed",
			"Status/Current": "status.currentHealthy", "Status/Desired": "status.desiredHealthy", "Status/Total": "status.expectedPods",
		},
	},
	{
		Kind: "NetworkPolicy", Headers: []string{"NAME POD-SELECTOR"}, Keys: []string{"Created on"},
		Fields: map[string]string{"POD-SELECTOR": "spec.podSelector.matchLabels", "Spec/PodSelector": "spec.podSelector.matchLabels"},
	},
	{Kind: "Lease", Headers: []string{"NAME HOLDER AGE"}, Fields: map[string]string{"HOLDER": "spec.holderIdentity"}},
}

// Layouts returns the layouts in order of precedence.
func Layouts() []*Layout { return slices.Clone(layouts) }

// LayoutOf returns the layout of a built-in kind, or nil.
func LayoutOf(kind string) *Layout {
	if i := slices.IndexFunc(layouts, func(l *Layout) bool { return l.Kind == kind }); i >= 0 {
		return layouts[i]
	}
	return nil
}
