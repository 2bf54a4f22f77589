package argocd

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/tools"
)

// app is an Application while it is being read, with all the evidence about it.
type app struct {
	*deploy.Unit
	ix     *cluster.Index
	object *cluster.Object
	spec   spec
	status status
	// isAskedToSync is set if the Application's operation field requests a sync. The controller may not have started
	// that sync yet.
	isAskedToSync bool
	// ended are the failed attempts found outside its status: in the journal, the events or the controller's log.
	ended []endedAttempt
	// succeededAt is when a sync last succeeded, and healthyAt when the Application last became Healthy. Both come
	// from events and the controller's log.
	succeededAt, healthyAt time.Time
}

func newApp(ix *cluster.Index, o *cluster.Object) *app {
	fields := decode[application](o)
	a := &app{ix: ix, object: o, spec: fields.Spec, status: fields.Status, isAskedToSync: fields.Operation != nil}
	a.Unit = &deploy.Unit{Key: o.Key, Tool: applicationTool, Origin: o.Origin, Deleting: o.Deleting()}
	a.Installs = cluster.KeyOf(kinds.Application, a.spec.Destination.Namespace, o.Name)
	if application := o.Resource(); application != nil {
		a.Given = deploy.Given{TakesValues: true, Values: application.Values}
	}
	a.Suspended = o.Annotation(tools.ArgoSkipAnnotation) == "true"
	return a
}

func (a *app) operation() *operation { return &a.status.OperationState }

// keyOf returns the key of an object that the Application names. A missing group or namespace is taken from
// status.resources, or else from the destination.
func (a *app) keyOf(r resource) cluster.Key {
	ref := bundle.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
	isIncomplete := r.Group == "" || r.Namespace == ""
	// Log lines omit the API group, and status messages omit the namespace, so look both up in status.resources.
	for _, known := range a.status.Resources {
		isSame := known.Kind == r.Kind && known.Name == r.Name && cmp.Or(r.Namespace, known.Namespace) == known.Namespace
		if isIncomplete && isSame {
			r.Group, ref.Namespace = cmp.Or(r.Group, known.Group), known.Namespace
			return a.ix.ResolveIn(r.Group, ref)
		}
	}
	ref.Namespace = cmp.Or(ref.Namespace, a.Installs.Namespace)
	return a.ix.ResolveIn(r.Group, ref)
}

// describe fills in the unit. marked holds the Applications that some object in this cluster names in its tracking
// annotation or instance label.
func (a *app) describe(marked map[cluster.Key]bool) {
	if a.Namespace != "" && cmp.Or(a.status.ControllerNamespace, a.Namespace) == a.Namespace {
		a.StandsFor = []cluster.Key{a.InAnyNamespace()}
	}
	for _, entry := range a.status.Resources {
		a.Inventory = append(a.Inventory, a.ix.ResolveIn(entry.Group, bundle.Ref{Kind: entry.Kind, Namespace: entry.Namespace, Name: entry.Name}))
	}
	// A destination that looks remote may be this very cluster, registered in Argo CD under another name.
	isHere := func(key cluster.Key) bool { return a.ix.Living(key) != nil }
	hasObjectsHere := (marked[a.Key] || marked[a.InAnyNamespace()]) && slices.ContainsFunc(a.Inventory, isHere)
	a.Remote = a.destination() != "" && !hasObjectsHere
	if a.Remote {
		a.Destination = a.destination()
	}
	if a.spec.Source.Chart != "" {
		a.Version = a.status.Sync.Revision
	}
	a.ShowsReady = a.status.Sync.Status == synced && a.status.Health.Status == healthy
	a.WaitsForObjects = a.status.Health.Status != paused
	a.OnlyARow = a.Origin.Partial && a.spec.Project == "" && a.operation().Phase == ""
	a.Respecified = a.isStale()
	a.Status = deploy.Statement{Origin: a.Origin, At: when.Latest(a.status.ReconciledAt.Time, a.operation().StartedAt.Time), Text: a.summary()}
	a.describeHooks()
	a.describeFailures()
	a.describeState()
	a.describeTimes()
}

// destination returns the name or address of the remote cluster that the Application deploys to, or "" if it deploys
// in-cluster.
func (a *app) destination() string {
	to := a.spec.Destination
	if to.Name == "in-cluster" || strings.HasPrefix(to.Server, "https://kubernetes.default.svc") {
		return ""
	}
	return cmp.Or(to.Name, to.Server)
}

// isStale reports whether the status describes an earlier spec. For a fully collected Application, spec and status
// were compared before its settings were dropped, and SpecChanged has the result. For one from pasted text, only the
// sources' locations and the destination namespace can be compared.
func (a *app) isStale() bool {
	if a.status.Sync.SpecChanged {
		return true
	}
	compared := a.status.Sync.ComparedTo
	if len(compared.sources()) == 0 || len(a.spec.sources()) == 0 {
		return false
	}
	// Argo CD itself clears a path of "." before it compares.
	isSame := func(x, y source) bool {
		return x.RepoURL == y.RepoURL && x.TargetRevision == y.TargetRevision && strings.Trim(x.Path, ".") == strings.Trim(y.Path, ".")
	}
	return !slices.EqualFunc(compared.sources(), a.spec.sources(), isSame) || compared.Destination.Namespace != a.spec.Destination.Namespace
}

// summary returns the Application's status in Argo CD's own words, such as "OutOfSync, Degraded".
func (a *app) summary() string {
	isSaid := func(text string) bool { return text != "" }
	text := strings.Join(list.Where([]string{a.status.Sync.Status, a.status.Health.Status}, isSaid), ", ")
	if a.isSyncing() {
		return strings.Join(list.Where([]string{text, message.ArgoMessage(a.operation().Message)}, isSaid), ": ")
	}
	if unhealthyEntries := a.unhealthyEntries(); len(unhealthyEntries) > 0 {
		return text + ": " + describeHealth(unhealthyEntries[0])
	}
	return text
}

// unhealthyEntries returns the Degraded entries of status.resources or, if there are none, the Progressing ones.
func (a *app) unhealthyEntries() []entry {
	if failed := list.Where(a.status.Resources, func(e entry) bool { return e.Health.Status == degraded }); len(failed) > 0 {
		return failed
	}
	return list.Where(a.status.Resources, func(e entry) bool { return e.Health.Status == "Progressing" })
}

func describeHealth(e entry) string {
	return strings.TrimSuffix(e.Kind+"/"+e.Name+" is "+e.Health.Status+": "+e.Health.Message, ": ")
}

func (a *app) describeHooks() {
	add := func(results []result, isLatest bool) {
		for _, r := range list.Where(results, func(r result) bool { return r.HookType != "" }) {
			a.Hooks = append(a.Hooks, deploy.Hook{Key: a.keyOf(r.resource), Phases: r.HookType, Unfinished: isLatest && r.HookPhase != succeeded})
		}
	}
	for _, attempt := range a.ended {
		add(attempt.results, false)
	}
	add(a.operation().SyncResult.Resources, true)
}

// awaited returns the objects that a running sync waits for. It returns nil once the sync has ended, because the
// status then still shows the last wave as Running.
func (a *app) awaited() (keys []cluster.Key) {
	if !a.isSyncing() {
		return nil
	}
	for _, r := range a.operation().SyncResult.Resources {
		if r.HookPhase == running {
			keys = append(keys, a.keyOf(r.resource))
		}
	}
	if group, named, ok := message.ArgoAwaited(a.operation().Message); ok && len(keys) == 0 {
		keys = append(keys, a.keyOf(resource{Group: group, Kind: named.Kind, Name: named.Name}))
	}
	return keys
}

// describeTimes works out when the Application was created, began to sync and became ready. If its last sync began long
// after its creation, the times are those of that sync.
func (a *app) describeTimes() {
	op := a.operation()
	times := deploy.Times{Started: when.Earliest(a.Starts...), From: "conditions"}
	if a.object.Meta != nil {
		times.Created = a.object.Meta.CreationTimestamp.Time
	}
	// If a sync starts long after the Application was created, measure from the start of that sync instead.
	if when.Between(times.Created, op.StartedAt.Time) > when.LongestAttempt {
		times.Created, times.Started = op.StartedAt.Time, op.StartedAt.Time
	}
	if a.State == deploy.Ready {
		times.Ready = when.Latest(op.FinishedAt.Time, when.FirstKnown(a.status.Health.LastTransitionTime.Time, a.healthyAt))
	}
	times.Created = when.Earliest(times.Created, times.Started, times.Ready)
	a.Times = times
}
