package health

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
)

// contradictions returns a doubt for each object that a table in one file shows as unready, but that was judged from
// another file. Without timestamps, the table may be the later of the two, or come from another cluster.
func contradictions(ix *cluster.Index) (doubts []Doubt) {
	for row := range ix.Evidence().All() {
		if !row.Origin.Partial || !isShownUnready(row) {
			continue
		}
		judged := ix.Object(cluster.Key{Group: row.Group, Ref: row.Ref()})
		isFromAnotherFile := judged != nil && judged.Meta != nil && judged.Origin.Source != row.Origin.Source
		if !isFromAnotherFile || isEarlier(row, judged) {
			continue
		}
		doubts = append(doubts, doubt(judged.Key, StatusUnknown, "two files disagree on whether "+judged.Name+" is ready",
			"It is not ready in "+ix.Quote(row.Origin.Source)+", and nothing shows that "+ix.Quote(judged.Origin.Source)+" is later",
			"give only the later file, or analyze each by itself if they are of two clusters"))
	}
	return doubts
}

func isShownUnready(row bundle.Object) bool {
	saysNotReady := func(c metav1.Condition) bool { return c.Type == "Ready" && c.Status != metav1.ConditionTrue }
	switch value := row.Value.(type) {
	case *bundle.Pod:
		isReady := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
		hasState := value.Status.Phase != "" && value.DeletionTimestamp == nil
		return hasState && value.Status.Phase != corev1.PodSucceeded && !slices.ContainsFunc(value.Status.Conditions, isReady)
	case *bundle.Workload:
		return value.Spec.Replicas != nil && value.Status.ReadyReplicas < *value.Spec.Replicas
	case *bundle.HelmRelease:
		return slices.ContainsFunc(value.Status.Conditions, saysNotReady)
	case *bundle.Resource:
		return slices.ContainsFunc(value.Status.Conditions, saysNotReady)
	}
	return false
}

// isEarlier reports whether a row can be taken to show an earlier state than the record that was judged.
func isEarlier(row bundle.Object, judged *cluster.Object) bool {
	if row.Origin.Seen.After(bundle.Undated) && judged.Origin.Seen.After(bundle.Undated) {
		return row.Origin.Seen.Before(judged.Origin.Seen)
	}
	if judged.Whole() {
		// A full dump is usually taken last. But a restart count never goes down, so a row with more restarts must be
		// later.
		return restartsOf(row.Value) <= restartsOf(judged.Value)
	}
	// A table's AGE is counted back from one fixed time, so the row in which the object is younger is the earlier one.
	haveAges := !row.CreationTimestamp.IsZero() && !judged.Meta.CreationTimestamp.IsZero()
	return haveAges && row.CreationTimestamp.After(judged.Meta.CreationTimestamp.Time)
}

func restartsOf(object any) (restarts int32) {
	if pod, isPod := object.(*bundle.Pod); isPod {
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			restarts += status.RestartCount
		}
	}
	return restarts
}
