package workflow

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/model/analysis"
)

// Goal is what kubectl's --for asks of the objects: to exist, then to pass the checks in order, and then to be deleted.
// The zero value asks that they are ready.
type Goal struct {
	Created bool
	Checks  []kube.Check
	Deleted bool
}

func (g Goal) isSet() bool { return g.needsObjects() || g.Deleted }

func (g Goal) needsObjects() bool { return g.Created || len(g.Checks) > 0 }

// word returns the last part of a progress count such as "2/3 ready".
func (g Goal) word() string {
	switch {
	case len(g.Checks) > 0:
		return "met the condition"
	case g.Created:
		return "created"
	}
	return "ready"
}

// awaited returns what the mirror must watch and check for this request.
func (r WaitRequest) awaited() collect.Awaited {
	awaited := collect.Awaited{Kinds: r.awaitedKinds(), Labels: r.Labels, Fields: r.Fields, Checks: r.Goal.Checks, KeepBrief: r.Goal.isSet()}
	awaited.Categories = len(r.Choices) == 0
	if !r.Goal.isSet() {
		awaited.Checks = []kube.Check{r.Cluster.ReadinessCheck()}
	}
	return awaited
}

// shortOf returns the items that have not reached the goal. Without --for, the analysis decides whether each is ready.
// With --for, the checks decide, and the analysis only explains a failure.
func (g Goal) shortOf(evidence *bundle.Evidence, items []collect.Item) (*analyze.Verdict, []analysis.Unready) {
	if g.isSet() {
		items = slices.DeleteFunc(slices.Clone(items), func(item collect.Item) bool { return item.Unmet == "" })
	}
	verdict, judged := analyze.Internal(analysis.Key).Await(evidence, objectsOf(items))
	byID := map[objectID]analysis.Unready{}
	for _, unready := range judged {
		byID[idOf(unready.Object)] = unready
	}
	var short []analysis.Unready
	for _, item := range items {
		unready, isUnready := byID[idOf(item.Object)]
		if g.isSet() || !isUnready {
			unready.Object, unready.Text = item.Object, item.Unmet
		}
		if unready.Text != "" {
			short = append(short, unready)
		}
	}
	return verdict, short
}

func objectsOf(items []collect.Item) (objects []bundle.Object) {
	for _, item := range items {
		objects = append(objects, item.Object)
	}
	return objects
}

// weighDeletion ends the wait once the objects that existed at first are gone. As in kubectl wait, a new object with
// the same name does not count, such as the next pod of a StatefulSet.
func (w *waiter) weighDeletion(s clusterState, targets []Target) *Waited {
	objects := objectsOf(w.count(s, targets).found)
	if w.doomed == nil {
		w.doomed = map[types.UID]bool{}
		for _, object := range objects {
			w.doomed[object.UID] = true
		}
	}
	left := slices.DeleteFunc(objects, func(object bundle.Object) bool { return !w.doomed[object.UID] })
	w.standing = fmt.Sprintf("%d/%d deleted", len(w.doomed)-len(left), len(w.doomed))
	if len(w.doomed) == 0 {
		w.standing = "no such object exists"
	}
	if len(left) == 0 {
		return &Waited{Ready: true, Summary: w.standing}
	}
	w.standing += "; waiting on " + left[0].Name + ": " + whyNotGone(left[0])
	w.failure = waitFailure{reason: w.standing, unready: left, lacking: true}
	return nil
}

func whyNotGone(object bundle.Object) string {
	switch {
	case object.DeletionTimestamp == nil:
		return "its deletion has not been requested"
	case len(object.Finalizers) > 0:
		return "it still has the finalizer " + object.Finalizers[0]
	}
	return "it is being deleted"
}
