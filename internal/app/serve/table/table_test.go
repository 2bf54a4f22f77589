package table

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/app/serve/viewtest"
)

// rowOf returns the headings and the cells of the one object of a resource, less those that only -o wide shows.
func rowOf(t *testing.T, group, plural, documents string) (headings, cells string) {
	t.Helper()
	resource := new(viewtest.Input).Dump(t, documents).Cluster().Resource(group, plural)
	page, err := resource.List(view.Query{})
	if err != nil {
		t.Fatal(err)
	}
	layout := Of(resource, viewtest.Now)
	for object := range page.Objects() {
		for i, cell := range layout.Cells(object) {
			if definition := layout.Definitions()[i]; definition.Priority == 0 {
				headings, cells = headings+"|"+definition.Name, cells+"|"+cell
			}
		}
	}
	return strings.TrimPrefix(headings, "|"), strings.TrimPrefix(cells, "|")
}

const metadata = `metadata: {namespace: shop, name: x, creationTimestamp: "2026-01-02T03:00:00Z"`

// The e2e tests compare the states that a lab can reach with a real API server. These are the others.
func TestPodRows(t *testing.T) {
	const (
		serving   = `{name: a, ready: true, started: true, state: {running: {}}}`
		completed = `{name: b, state: {terminated: {exitCode: 0, reason: Completed}}}`
		crashing  = `{name: b, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {finishedAt: "2026-01-02T03:09:00Z"}}}`
		two       = `containers: [{name: a}, {name: b}]`
		withInit  = `initContainers: [{name: b}, {name: c}], containers: [{name: a}]`
		sidecar   = `initContainers: [{name: b, restartPolicy: Always}], containers: [{name: a}]`
		deleting  = `, deletionTimestamp: "2026-01-02T03:09:00Z"`
	)
	for _, test := range []struct{ meta, spec, status, want string }{
		{"", two, `phase: Running, containerStatuses: [` + serving + `, ` + crashing + `]`, "1/2|CrashLoopBackOff|3 (60s ago)"},
		{"", two, `phase: Running, containerStatuses: [` + serving + `, ` + completed + `]`, "1/2|NotReady|0"},
		{"", two, `phase: Failed, containerStatuses: [` + completed + `, {state: {terminated: {exitCode: 2}}}]`, "0/2|ExitCode:2|0"},
		{"", two, `phase: Failed, reason: Evicted`, "0/2|Evicted|0"},
		{"", two, `phase: Pending, conditions: [{type: PodScheduled, reason: SchedulingGated}]`, "0/2|SchedulingGated|0"},
		{"", withInit, `phase: Pending, initContainerStatuses: [` + crashing + `]`, "0/1|Init:CrashLoopBackOff|3 (60s ago)"},
		{"", withInit, `phase: Pending, initContainerStatuses: [` + completed + `, {name: c, state: {running: {}}}]`, "0/1|Init:1/2|0"},
		{"", sidecar, `phase: Running, initContainerStatuses: [{name: b, ready: true, started: true, state: {running: {}}}], containerStatuses: [` + serving + `]`, "2/2|Running|0"},
		{"", sidecar, `phase: Running, conditions: [{type: Initialized, status: "True"}], initContainerStatuses: [` + crashing + `], containerStatuses: [` + serving + `]`, "1/2|Init:CrashLoopBackOff|3 (60s ago)"},
		{deleting, two, `phase: Running`, "0/2|Terminating|0"},
		{deleting, two, `phase: Succeeded, containerStatuses: [` + completed + `]`, "0/2|Completed|0"},
	} {
		_, got := rowOf(t, "", "pods", `{apiVersion: v1, kind: Pod, `+metadata+test.meta+`}, spec: {`+test.spec+`}, status: {`+test.status+`}}`)
		if want := "x|" + test.want + "|10m"; got != want {
			t.Errorf("%s: got %q, want %q", test.status, got, want)
		}
	}
}

func TestRowsOfOtherKinds(t *testing.T) {
	for _, test := range []struct{ group, plural, object, want string }{
		{"", "services", `apiVersion: v1, kind: Service, spec: {type: LoadBalancer, clusterIP: 10.0.0.1, ports: [{port: 80, nodePort: 30080, protocol: TCP}]},
 status: {loadBalancer: {ingress: [{hostname: lb.example.test}]}}`, "x|LoadBalancer|10.0.0.1|lb.example.test|80:30080/TCP|10m"},
		{"", "endpoints", `apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 10.0.0.1}, {ip: "::1"}], ports: [{port: 80}, {port: 81}]}]`, "x|10.0.0.1:80,[::1]:80,10.0.0.1:81 + 1 more...|10m"},
		{"autoscaling", "horizontalpodautoscalers", `apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
 spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 3, metrics: [{resource: {name: cpu, target: {averageUtilization: 80}}}, {external: {target: {averageValue: "5"}}}]},
 status: {currentReplicas: 2, currentMetrics: [{resource: {current: {averageUtilization: 12}}}]}`, "x|Deployment/web|cpu: 12%/80%, <unknown>/5 (avg)|<unset>|3|2|10m"},
		{"batch", "jobs", `apiVersion: batch/v1, kind: Job, spec: {parallelism: 3}, status: {startTime: "2026-01-02T03:08:30Z"}`, "x|Running|0/1 of 3|90s|10m"},
		{"db.example.test", "databases", `apiVersion: db.example.test/v1, kind: Database, status: {conditions: [{type: Ready, status: "False", message: no disk}]}`, "x|10m|False|no disk"},
	} {
		if _, got := rowOf(t, test.group, test.plural, "{"+metadata+"}, "+test.object+"}"); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestColumnsOfACRD(t *testing.T) {
	headings, cells := rowOf(t, "db.example.test", "dbs", `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dbs.db.example.test}
spec:
  group: db.example.test
  names: {kind: Database, plural: dbs}
  versions:
  - {name: v2, storage: true, additionalPrinterColumns: [{name: Other, jsonPath: .spec.size}]}
  - name: v1
    additionalPrinterColumns:
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Size, type: integer, jsonPath: .spec.size}
    - {name: Login, type: string, jsonPath: .spec.password}
    - {name: Missing, type: string, jsonPath: .spec.none}
    - {name: Wide, type: string, jsonPath: .spec.size, priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
---
{apiVersion: db.example.test/v1, kind: Database, `+metadata+`}, spec: {size: 3, password: Zq81xK7mPw2a}, status: {conditions: [{type: Ready, status: "True"}]}}`)
	if headings != "Name|Ready|Size|Login|Missing|Age" || cells != "x|True|3|[redacted]||10m" {
		t.Errorf("got %s\n%s", headings, cells)
	}
}

func TestEveryLayoutTakesAnEmptyObject(t *testing.T) {
	for resource, columns := range builtIn {
		if cells := (Layout{columns: columns}).Cells(view.Object{}); len(cells) != len(columns) {
			t.Errorf("%s has %d cells for %d columns", resource, len(cells), len(columns))
		}
	}
}
