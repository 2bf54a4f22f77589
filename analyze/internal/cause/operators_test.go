package cause_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/deployers"
	"github.com/inquest/inquest/analyze/internal/deploy/generic"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// In these tests, the test begins at second 560 and fails when the cluster is captured, at second 600.
var testSpan = when.Interval{Start: rt.Time(560), End: rt.Time(600)}

func indexed(t *testing.T, parts rt.Cluster) (*cluster.Index, *deploy.Set) {
	t.Helper()
	evidence, err := append(slices.Clone(parts), rt.TestExited(1)).Evidence()
	if err != nil {
		t.Fatal(err)
	}
	return deploy.Read(cluster.New(evidence), deployers.All, generic.Deployer{})
}

// expected is a finding's cause and the name of its culprit, with words that it must show. The zero value stands for no finding.
type expected struct{ cause, culprit, says string }

func (want expected) check(t *testing.T, f *cause.Finding) {
	t.Helper()
	if f == nil {
		if want.cause != "" {
			t.Errorf("got no finding, want %v", want)
		}
		return
	}
	shown := f.Text
	for _, citation := range f.Evidence {
		shown += "\n" + citation.Text
	}
	for _, step := range f.Steps() {
		shown += "\n> " + step.Title()
	}
	if f.Cause.Code != want.cause || f.Culprit.Name != want.culprit || !strings.Contains(shown, want.says) {
		t.Errorf("got %s of %s, want %v:\n%s", f.Cause.Code, f.Culprit.Name, want, shown)
	}
}

// logged adds the log of a running container. Its lines are a second apart, from the given one.
func logged(pod string, second int, lines ...string) rt.Part {
	text := ""
	for i, line := range lines {
		text += rt.Time(second+i).Format(time.RFC3339) + " " + line + "\n"
	}
	return rt.Edit(func(e *bundle.Evidence) {
		e.Logs = append(e.Logs, &bundle.Log{Namespace: "ns", Pod: pod, Container: "main", Text: text})
	})
}

func widget(metadata, status string) rt.Part {
	return rt.Object(`{apiVersion: acme.test/v1, kind: Widget, metadata: {name: orders, namespace: ns, creationTimestamp: %s, %s}, status: {%s}}`,
		rt.At(565), cmp.Or(metadata, "generation: 1"), status)
}

func scaled(name string, replicas int, container string) rt.Part {
	return rt.Object(`{kind: Deployment, metadata: {name: %[1]s, namespace: ns}, spec: {replicas: %d, template: {metadata: {labels: {app: %[1]s}},
  spec: {containers: [{name: main, %[3]s}]}}}}`, name, replicas, container)
}

var (
	newWidget  = widget("", "")
	readyAt575 = "conditions: [" + rt.Condition("Ready", "True", "Done", "", 575) + "]"
	operator   = rt.Pod("", "brain-1", rt.Ready)
	widgetRole = rt.Object(`[{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: w},
  rules: [{apiGroups: [acme.test], resources: [widgets, widgets/status], verbs: ["*"]}]},
 {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: w}, roleRef: {kind: ClusterRole, name: w},
  subjects: [{kind: ServiceAccount, namespace: ns, name: default}]}]`)
	orders = cluster.Key{Group: "acme.test", Ref: bundle.Ref{Kind: "Widget", Namespace: "ns", Name: "orders"}}
)

const (
	workersStarted = `{"level":"info","msg":"Starting workers","controller":"widget","controllerGroup":"acme.test","controllerKind":"Widget"}`
	asksForLease   = `I0301 10:09:22.000000 1 leaderelection.go:257] attempting to acquire leader lease ns/lock.acme.test...`
	mayNotCreate   = `deployments.apps is forbidden: User "system:serviceaccount:ns:default" cannot create resource "deployments" in API group "apps" in the namespace "ns"`
	mayNotList     = `W0301 10:09:22.000000 1 reflector.go:569] failed to list acme.test/v1, Kind=Widget: widgets.acme.test is forbidden: ` +
		`User "system:serviceaccount:ns:default" cannot list resource "widgets" in API group "acme.test" at the cluster scope`
)

func reconcilerError(err string) string {
	return fmt.Sprintf(`{"level":"error","msg":"Reconciler error","controllerGroup":"acme.test","controllerKind":"Widget","namespace":"ns","name":"orders","error":%q}`, err)
}

func lease(holder string) rt.Part {
	return rt.Object(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock.acme.test, namespace: ns}, spec: {holderIdentity: %s_0b1c}}`, holder)
}

func TestAControllersErrorIsReadInEachFormat(t *testing.T) {
	for format, text := range map[string]string{
		"zap JSON":    reconcilerError("the disk is on fire"),
		"zap console": "2026-03-01T10:09:30Z\tERROR\tReconciler error\t" + `{"controllerKind": "Widget", "Widget": {"name":"orders","namespace":"ns"}, "error": "the disk is on fire"}`,
		"klog":        `E0301 10:09:30.000000 1 controller.go:474] "Reconciler error" err="the disk is on fire" controller="widget" Widget="ns/orders"`,
		"klog prose":  `E0301 10:09:30.000000 1 controller.go:233] error syncing 'ns/orders': the disk is on fire, requeuing`,
		"logfmt":      `time=2026-03-01T10:09:30Z level=ERROR msg="sync failed" widget=orders err="the disk is on fire"`,
		"logrus":      `time="2026-03-01T10:09:30Z" level=warning msg="could not sync" error="the disk is on fire" name=orders namespace=ns`,
		"klog JSON":   `{"ts":1772359770000.1,"caller":"controller.go:474","msg":"Reconciler error","Widget":{"name":"orders","namespace":"ns"},"err":"the disk is on fire"}`,
		"slog text":   `time=2026-03-01T10:09:30Z level=ERROR msg="Reconciler error" controllerKind=Widget Widget.name=orders Widget.namespace=ns err="the disk is on fire"`,
		"slog JSON":   `{"time":"2026-03-01T10:09:30Z","level":"ERROR","msg":"reconcile failed","key":"ns/orders","err":"the disk is on fire"}`,
		"logrus JSON": `{"error":"the disk is on fire","level":"error","msg":"sync failed","namespace":"ns","widget":"orders"}`,
		"Go's log":    `2026/03/01 10:09:30 failed to reconcile widget ns/orders: the disk is on fire`,
		"tracing":     `2026-03-01T10:09:30.123456Z  WARN controller: reconcile failed for Widget.v1.acme.test/orders.ns: error: the disk is on fire`,
		"a panic":     reconcilerError("panic: the disk is on fire [recovered]"),
		"kopf's traceback": "[2026-03-01 10:09:30,123] kopf.objects         [ERROR   ] [ns/orders] Handler 'create' failed with an exception. Will retry.\n" +
			"Traceback (most recent call last):\n  File \"/app/handlers.py\", line 3, in create\nValueError: the disk is on fire",
		"Spring": "2026-03-01T10:09:30.123Z ERROR 1 --- [pool-1] i.j.o.p.event.ReconciliationDispatcher : Error during reconciliation of Widget ns/orders\n" +
			"java.lang.IllegalStateException: the disk is on fire",
		"kopf":      `[2026-03-01 10:09:30,123] kopf.objects         [ERROR   ] [ns/orders] Handler 'create' failed temporarily: the disk is on fire`,
		"kopf JSON": `{"message": "Handler 'create' failed: the disk is on fire", "object": {"kind": "Widget", "name": "orders", "namespace": "ns"}, "severity": "error"}`,
		"Java": "2026-03-01 10:09:30,123 ERROR [io.jav.ope.pro.eve.EventProcessor] (pool-1) Error during event processing ExecutionScope{ resource id: " +
			"ResourceID{name='orders', namespace='ns'}, version: 7} failed.\njava.lang.IllegalStateException: the disk is on fire\n\tat acme.Widgets.reconcile(Widgets.java:41)",
		"Strimzi": `2026-03-01 10:09:30 WARN  AbstractOperator:560 - Reconciliation #3(watch) Widget(ns/orders): Failed to reconcile: the disk is on fire`,
	} {
		t.Run(format, func(t *testing.T) {
			ix, units := indexed(t, rt.Cluster{newWidget, operator, widgetRole, logged("brain-1", 570, strings.Split(text, "\n")...)})
			expected{"reconcile-failed", "orders", "the disk is on fire"}.check(t, cause.OfAwaited(ix, units, orders, testSpan))

			// An operator that runs as cluster-admin is known only by this line.
			ix, units = indexed(t, rt.Cluster{newWidget, operator, logged("brain-1", 570, strings.Split(text, "\n")...)})
			expected{"reconcile-failed", "orders", "the disk is on fire"}.check(t, cause.OfAwaited(ix, units, orders, testSpan))

			ix, units = indexed(t, rt.Cluster{newWidget, operator, widgetRole, logged("brain-1", 570, strings.Split(strings.ReplaceAll(text, "orders", "orders-eu"), "\n")...)})
			expected{"not-reconciled", "orders", "has no error about it"}.check(t, cause.OfAwaited(ix, units, orders, testSpan))
		})
	}
}

func TestAnAwaitedResource(t *testing.T) {
	says := func(lines ...string) rt.Part { return logged("brain-1", 570, lines...) }
	child := rt.Object(`[{kind: Deployment, metadata: {name: server, namespace: ns, ownerReferences: [{apiVersion: acme.test/v1, kind: Widget, name: orders}]}},
  {kind: Pod, metadata: {name: server-1, namespace: ns, ownerReferences: [{kind: Deployment, name: server}]}, status: {%s}}]`, rt.Crashing("Error", 1))
	conflict := reconcilerError(`Operation cannot be fulfilled on widgets.acme.test "orders": the object has been modified`)
	for name, test := range map[string]struct {
		cluster rt.Cluster
		want    expected
	}{
		"a refusal":          {rt.Cluster{newWidget, operator, says(reconcilerError(mayNotCreate))}, expected{"rbac-denied", "orders", "cannot create"}},
		"a missing Secret":   {rt.Cluster{newWidget, operator, says(reconcilerError(`secrets "login" not found`))}, expected{"config-missing", "orders", "login"}},
		"it may not list":    {rt.Cluster{newWidget, operator, says(mayNotList)}, expected{"rbac-denied", "brain", "cannot list"}},
		"it may list by now": {rt.Cluster{newWidget, operator, says(mayNotList, workersStarted)}, expected{"not-reconciled", "orders", "no status"}},
		"a missing CRD": {
			rt.Cluster{newWidget, operator, widgetRole, says(`{"level":"error","msg":"if kind is a CRD, it should be installed before calling Start",` +
				`"error":"no matches for kind \"Route\" in version \"mesh.test/v1\""}`)},
			expected{"crd-missing", "brain", "Route"},
		},
		"a quota": {
			rt.Cluster{newWidget, operator, says(reconcilerError(`services "orders" is forbidden: exceeded quota: few, requested: services=1`))},
			expected{"quota-exceeded", "orders", "few"},
		},
		"a webhook": {
			rt.Cluster{newWidget, operator, says(reconcilerError(`admission webhook "rules.test" denied the request: no team label`))},
			expected{"admission-denied", "orders", "no team label"},
		},
		"an error that names no resource": {rt.Cluster{newWidget, operator, widgetRole, says("ERROR " + mayNotCreate)}, expected{"rbac-denied", "orders", "a guess"}},
		"the same in another namespace": {
			rt.Cluster{newWidget, operator, widgetRole, says("ERROR " + strings.ReplaceAll(mayNotCreate, `"ns"`, `"other"`))}, expected{"not-reconciled", "orders", "no status"},
		},
		"an event that it may not write": {
			rt.Cluster{newWidget, operator, widgetRole, says("ERROR " + strings.ReplaceAll(mayNotCreate, "deployments.apps", "events"))}, expected{"not-reconciled", "orders", "no status"},
		},
		"a reconcile that hangs": {
			rt.Cluster{newWidget, operator, widgetRole, says(`level=info msg="waiting for the lock" widget=ns/orders`)}, expected{"not-reconciled", "orders", "waiting for the lock"},
		},
		"a program that only reads it": {rt.Cluster{newWidget, operator, says(`ERROR cannot render widget ns/orders`)}, expected{"not-reconciled", "orders", "No controller"}},
		"another test's copy runs": {
			rt.Cluster{newWidget, widgetRole, scaled("brain", 0, ""), rt.Object(`{kind: Pod, metadata: {name: brain, namespace: other}, spec: {containers: [{name: main}]}, status: {%s}}`, rt.Ready),
				rt.Edit(func(e *bundle.Evidence) {
					e.Logs = append(e.Logs, &bundle.Log{Namespace: "other", Pod: "brain", Container: "main", Text: workersStarted})
				})},
			expected{"not-reconciled", "brain", "scaled to zero"},
		},
		"a finalizer with no controller": {
			rt.Cluster{widget("finalizers: [acme.test/x], deletionTimestamp: "+rt.At(568), readyAt575)}, expected{"stuck-deleting", "orders", "No controller"},
		},
		"a retried conflict":  {rt.Cluster{newWidget, operator, says(conflict)}, expected{"not-reconciled", "orders", "no status"}},
		"endless conflicts":   {rt.Cluster{newWidget, operator, says(slices.Repeat([]string{conflict}, 6)...)}, expected{"reconcile-failed", "orders", "modified"}},
		"a later good status": {rt.Cluster{widget("", readyAt575), operator, says(reconcilerError(mayNotCreate))}, expected{}},
		"an ignored update after an old error": {
			rt.Cluster{widget("generation: 2", "observedGeneration: 1, "+readyAt575), operator, says(reconcilerError(mayNotCreate))},
			expected{"not-reconciled", "orders", "generation 2, but its status is of generation 1"},
		},
		"a stale condition": {
			rt.Cluster{widget("generation: 3", `conditions: [{type: Ready, status: "True", observedGeneration: 2}]`), operator, says(workersStarted)},
			expected{"not-reconciled", "orders", "generation 3, but its status is of generation 2"},
		},
		"a failing finalizer": {
			rt.Cluster{widget("finalizers: [acme.test/x], deletionTimestamp: "+rt.At(568), readyAt575), operator, says(reconcilerError("BucketNotEmpty"))},
			expected{"stuck-deleting", "orders", "BucketNotEmpty"},
		},
		"a Lease of a pod that is gone": {rt.Cluster{newWidget, operator, widgetRole, lease("old-1"), says(asksForLease)}, expected{"not-reconciled", "brain", "old-1, and no such pod"}},
		"the same without a log":        {rt.Cluster{newWidget, operator, widgetRole, lease("brain-0")}, expected{"not-reconciled", "brain", "brain-0"}},
		"its own Lease":                 {rt.Cluster{newWidget, operator, widgetRole, lease("brain-1"), says(asksForLease)}, expected{"not-reconciled", "orders", "is running"}},
		"zero replicas":                 {rt.Cluster{newWidget, scaled("brain", 0, ""), widgetRole}, expected{"not-reconciled", "brain", "scaled to zero"}},
		"another namespace": {
			rt.Cluster{newWidget, scaled("brain", 1, "env: [{name: WATCH_NAMESPACE, value: other}]"), widgetRole, rt.Edit(func(e *bundle.Evidence) {
				e.Reads, e.Workloads[0].Status.ReadyReplicas = nil, 1
			})},
			expected{"not-reconciled", "orders", "watches only other"},
		},
		"no controller": {rt.Cluster{newWidget, operator}, expected{"not-reconciled", "orders", "No controller"}},
		"a name alone":  {rt.Cluster{newWidget, scaled("widget-operator", 0, "")}, expected{"not-reconciled", "widget-operator", "a guess"}},
		"a manager's mark": {
			rt.Cluster{widget("generation: 2, managedFields: [{manager: brain, subresource: status}]", "observedGeneration: 1"), scaled("brain", 0, "")},
			expected{"not-reconciled", "brain", "scaled to zero"},
		},
		"a crash beside a Ready pod of the same account": {
			rt.Cluster{newWidget, widgetRole, rt.Pod("", "brain-1", rt.Crashing("Error", 2)), rt.Pod("", "webhook-1", rt.Ready), rt.PreviousLog("brain-1", "panic: nil map")},
			expected{"crash-loop", "brain-1", "> Widget ns/orders"},
		},
		"a crash for lack of a permission": {
			rt.Cluster{newWidget, rt.Pod("", "brain-1", rt.Crashing("Error", 1)), rt.PreviousLog("brain-1", mayNotList+"\nerror: timed out waiting for cache to be synced")},
			expected{"rbac-denied", "brain", "cannot list"},
		},
		"a broken child": {rt.Cluster{newWidget, operator, child, says(reconcilerError("server is not ready"))}, expected{"crash-loop", "server-1", "> Widget ns/orders"}},
		"a status that says why": {
			rt.Cluster{widget("", "conditions: ["+rt.Condition("Ready", "False", "Failed", "no licence", 575)+"]"), operator, says(reconcilerError("expired"))},
			expected{"resource-not-ready", "orders", "expired"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			ix, units := indexed(t, test.cluster)
			test.want.check(t, cause.OfAwaited(ix, units, orders, testSpan))
		})
	}
}

func TestAnAwaitedChild(t *testing.T) {
	refused, silent := logged("brain-1", 570, reconcilerError(mayNotCreate)), logged("brain-1", 570, workersStarted)
	for name, test := range map[string]struct {
		child   string
		cluster rt.Cluster
		want    expected
	}{
		"named after the resource":   {"orders-server", rt.Cluster{newWidget, operator, silent}, expected{"not-reconciled", "orders", "> Deployment ns/orders-server"}},
		"another name, and an error": {"server", rt.Cluster{newWidget, operator, refused}, expected{"rbac-denied", "orders", "a guess"}},
		"another name, and silence":  {"server", rt.Cluster{newWidget, operator, silent}, expected{}},
		"a resource that is done":    {"orders", rt.Cluster{widget("", readyAt575), operator, refused}, expected{}},
	} {
		t.Run(name, func(t *testing.T) {
			ix, units := indexed(t, test.cluster)
			test.want.check(t, cause.OfAwaited(ix, units, cluster.KeyOf(kinds.Deployment, "ns", test.child), testSpan))
		})
	}
}

func TestAResourceThatNoTestAwaitedMayHaveNoStatus(t *testing.T) {
	ix, units := indexed(t, rt.Cluster{newWidget, operator, logged("brain-1", 570, workersStarted)})
	expected{}.check(t, cause.OfLoggedError(ix, units, ix.Object(orders), testSpan))

	ix, units = indexed(t, rt.Cluster{newWidget, operator, logged("brain-1", 598, reconcilerError("boom"))})
	expected{"reconcile-failed", "orders", "boom"}.check(t, cause.OfLoggedError(ix, units, ix.Object(orders), testSpan))
}
