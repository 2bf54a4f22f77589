package trace

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file finds roots when no object reports a failure. These signs are used last, because each may be only a
// symptom of another root.

func (r *Result) lacksRoots() bool { return !r.Index.TestPassed() && len(r.Roots()) == 0 }

// addErrorRoots makes roots of the objects that errors in pasted text are about, if those errors show a cause or a
// timed-out wait. An error that names its object also replaces any roots whose object is unnamed.
func (r *Result) addErrorRoots() {
	r.addRootsOf(func(f *cause.Finding, err bundle.ClientError) bool { return f.NamesFault() || err.Waited })
}

// addUnrecognisedErrorRoots is like addErrorRoots, but for errors with no recognised cause. They are the weakest
// evidence, so it runs last.
func (r *Result) addUnrecognisedErrorRoots() {
	if r.lacksRoots() {
		r.addRootsOf(func(*cause.Finding, bundle.ClientError) bool { return true })
	}
}

func (r *Result) addRootsOf(counts func(*cause.Finding, bundle.ClientError) bool) {
	unnamed := r.Roots()
	if r.Index.TestPassed() || slices.ContainsFunc(unnamed, isNamedOrRelease) {
		return
	}
	for _, err := range r.Index.Evidence().ClientErrors {
		key := r.Index.Resolve(err.About)
		if len(unnamed) > 0 && (key.Name == bundle.Unnamed || err.Waited) {
			continue
		}
		if err.Logged && r.failedOnAWorkingService(err.Text) {
			continue
		}
		u := r.Units.StandInForError(key, err)
		f, n := cause.OfClientError(r.Index, r.Units, u, err), r.Node(key)
		// A program can be ready and still be refused on every request.
		isRefusedProgram := err.Logged && f.NamesFault()
		if !counts(f, err) || r.hasRecovered(key, err) && !isRefusedProgram {
			continue
		}
		if n == nil {
			n = r.add(u, f)
		}
		n.Unit, n.Finding, n.Standing, n.IsRoot = u, f, deploy.Failed, true
		for _, replaced := range unnamed {
			replaced.IsRoot = false
		}
	}
}

// failedOnAWorkingService reports whether an error is a failed call to a Service that now has a ready pod. Clients log
// such errors whenever they start before their servers, so the Service's current state outranks the error.
func (r *Result) failedOnAWorkingService(err string) bool {
	call, _ := message.FailedConnection(err)
	return slices.ContainsFunc(r.Index.OfKind(kinds.Service), func(service *cluster.Object) bool {
		isCalled := func(host string) bool {
			key, isInCluster := r.Index.ServiceAt(host, service.Namespace)
			return isInCluster && key == service.Key
		}
		return service.Living() && slices.ContainsFunc(call.Hosts, isCalled) && r.Index.IsServed(service)
	})
}

func isNamedOrRelease(n *Node) bool {
	return n.Name != bundle.Unnamed || n.IsRelease() || n.CountBehind() > 0
}

// hasRecovered reports whether the input shows, after a client's error, that the object became healthy.
func (r *Result) hasRecovered(key cluster.Key, err bundle.ClientError) bool {
	if _, met := r.Index.MetAfter(key, err.Origin); met {
		return true
	}
	o := r.Index.Object(key)
	// Two records with no name need not be about the same object.
	if o == nil || o.Service() != nil || err.Deleting || key.Name == bundle.Unnamed {
		return false
	}
	if pod, isPod := o.Value.(*bundle.Pod); o.Value == nil || isPod && !kube.PodIsFine(&pod.Status) {
		return false
	}
	if row, isResource := o.Value.(*bundle.Resource); isResource && row.RowOnly && row.Fields["status"] == nil {
		return false // its row shows only that it exists
	}
	// A pod's log may be pasted before or after a table, so its position does not show which is newer.
	isShownLater := err.Logged || o.Origin.Source != err.Origin.Source || o.Origin.Line > err.Origin.Line
	return isShownLater && o.Shortfall() == "" && !o.IsTroubled()
}

// addStuckRoots makes roots of the pods that have not started long after they were made.
func (r *Result) addStuckRoots() {
	if !r.lacksRoots() {
		return
	}
	for _, n := range r.Nodes {
		if f := cause.NeverStarted(n.Finding); f != nil {
			n.Finding, n.Standing, n.IsRoot = f, deploy.Unseen, true
		}
	}
}
