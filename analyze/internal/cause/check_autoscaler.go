package cause

import (
	"encoding/json"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// The reasons and messages here are those of pkg/controller/podautoscaler in Kubernetes.

// AutoscalerFailing is a HorizontalPodAutoscaler that cannot scale.
var AutoscalerFailing = &Cause{
	Code: "autoscaler-failing", Family: "Workload", Stage: Running, Identity: ByCulprit,
	Meaning: "A HorizontalPodAutoscaler cannot read its metrics or its target.",
	Next:    "fix the error that the autoscaler reports",
}

var (
	missesReplicas = lazy.Regexp(`(?i)replica|\b(auto)?scal(e|ed|er|es|ing)\b|\bhpa\b|horizontalpod|<unknown>|\d+ pods\b`)
	metricsServer  = wantAddOn{"the metrics API", lazy.Regexp(`/.*(metrics-server|prometheus-adapter|metrics-apiserver)$`)}
)

// checkAutoscaler explains a HorizontalPodAutoscaler that cannot scale its target. Only a missing target is a fault by
// itself.
func (a *Attempt) checkAutoscaler(o *cluster.Object) *Checked {
	failure, citation, found := a.autoscalerFailure(o)
	if !found {
		return nil
	}
	c := &Checked{
		Finding: &Finding{Cause: AutoscalerFailing, Culprit: a.blame(o), Evidence: cited(citation)},
		Sign:    Suspicion, Since: when.FirstKnown(failure.LastTransitionTime.Time, o.Meta.CreationTimestamp.Time), symptom: missesReplicas,
	}
	text := func(path string) string { return strings.Join(o.Fields().Texts(path), "") }
	key := a.ix.Resolve(bundle.Ref{Kind: text("spec.scaleTargetRef.kind"), Namespace: o.Namespace, Name: text("spec.scaleTargetRef.name")})
	target := "its target"
	if key.Name != "" {
		target = a.ix.Quote(key.Kind + " " + key.Name)
	}
	// A workload that is not ready has a problem of its own, which more replicas would not solve.
	if workload := a.ix.Living(key); workload != nil && workload.Unfinished() == "" {
		c.Affects = key
	}
	because := "it cannot compute the number of replicas"
	switch {
	case failure.Reason == "FailedGetScale":
		because, c.Sign, c.Lacks = "it cannot find it", Fault, wantObject{key}
		c.Next = "correct scaleTargetRef, or create the target"
	case failure.Reason == "FailedUpdateScale":
		because = "it cannot change its replicas"
	case failure.Reason == "AmbiguousSelector":
		because, c.Next = "another autoscaler selects the same pods", "keep one autoscaler for those pods"
	case strings.Contains(failure.Message, "missing request for"):
		because, c.Next = "a container has no request to measure its usage against", "give every container of the pods a request for that resource"
	case strings.HasSuffix(failure.Reason, "Metric"):
		// Many test clusters work without a metrics API, and a new pod has no metrics for a minute.
		because, c.Sign, c.Lacks = "it gets no metrics", Idle, metricsServer
		c.Next = "install metrics-server, or the adapter for that metric, and check it with kubectl get apiservices"
		// Without a metrics API, the autoscaler fails before it can report a missing request, so check for one here.
		if lack := a.containerWithoutRequest(o, key); lack != "" {
			c.Evidence = append(c.Evidence, a.ix.Infer(key, lack))
		}
	}
	c.Text = "The autoscaler " + o.Name + " cannot scale " + target + ", because " + because + "."
	return c
}

// containerWithoutRequest says which container of the target lacks the request that a utilization is measured against, or returns "".
func (a *Attempt) containerWithoutRequest(o *cluster.Object, key cluster.Key) string {
	autoscaler, ok := typed[autoscalingv2.HorizontalPodAutoscaler](o)
	target := a.ix.Living(key)
	if !ok || target == nil || !target.Whole() {
		return ""
	}
	for _, p := range a.ix.Pods() {
		if p.Top() != target || !p.Whole() || p.Spec.Resources != nil {
			continue
		}
		for _, metric := range autoscaler.Spec.Metrics {
			if metric.Resource == nil || metric.Resource.Target.AverageUtilization == nil {
				continue
			}
			lacksIt := func(c corev1.Container) bool {
				return c.Resources.Requests.Name(metric.Resource.Name, resource.DecimalSI).IsZero()
			}
			if i := slices.IndexFunc(p.Spec.Containers, lacksIt); i >= 0 {
				return "container " + p.Spec.Containers[i].Name + " has no " + string(metric.Resource.Name) + " request, which the autoscaler needs too"
			}
		}
	}
	return ""
}

// autoscalerFailure returns the condition in which an autoscaler reports a failure. If it has no conditions, as in a
// kubectl table, a recent event is used instead.
func (a *Attempt) autoscalerFailure(o *cluster.Object) (metav1.Condition, cluster.Citation, bool) {
	conditions := o.Conditions()
	if len(conditions) == 0 {
		// autoscaling/v1 has them in an annotation. If that is absent or damaged, there are none.
		_ = json.Unmarshal([]byte(o.Annotation("autoscaling.alpha.kubernetes.io/conditions")), &conditions)
	}
	for _, kind := range []string{"AbleToScale", "ScalingActive"} {
		c := cluster.FindCondition(conditions, kind)
		isOnPurpose := c.Reason == "ScalingDisabled" || strings.HasPrefix(c.Reason, "Backoff")
		if c.Status == metav1.ConditionFalse && !isOnPurpose {
			said := strings.TrimPrefix(c.Message, "the HPA was unable to compute the replica count: ")
			return c, a.ix.CiteAt(o, c.LastTransitionTime.Time, innermostMetricsError(said)), true
		}
	}
	e := a.ix.LastFailure(o)
	if len(conditions) > 0 || e == nil || a.ix.Now().Sub(e.Last) > cluster.LongestRetry {
		return metav1.Condition{}, cluster.Citation{}, false
	}
	reason := strings.Replace(e.Reason, "FailedComputeMetricsReplicas", "FailedGetMetric", 1)
	return metav1.Condition{Reason: reason, Message: e.Message}, a.ix.CiteEventAs(e, innermostMetricsError(e.Message)), true
}

// innermostMetricsError drops the wrapping clauses at the start of an error, so that the reason survives when a report
// truncates it.
func innermostMetricsError(text string) string {
	if at := strings.Index(text, "unable to fetch metrics from"); at > 0 {
		return text[at:]
	}
	return text
}
