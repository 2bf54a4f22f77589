package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAutoscalers(t *testing.T) {
	autoscaler := func(target, kind, reason, message string) rt.Part {
		return rt.Object(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {%s}, spec: {scaleTargetRef: {kind: Deployment, name: %s},
  metrics: [{type: Resource, resource: {name: cpu, target: {averageUtilization: 50}}}]}, status: {conditions: [%s]}}`,
			made("scaler"), target, rt.Condition(kind, "False", reason, message, 10))
	}
	noMetrics := autoscaler("web", "ScalingActive", "FailedGetResourceMetric", "unable to fetch metrics from resource metrics API")
	noRequest := autoscaler("web", "ScalingActive", "FailedGetResourceMetric", "missing request for cpu in container main")
	forgotten := rt.Object(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {%s}, status: {conditions: [%s]}}`,
		made("scaler"), rt.Condition("AbleToScale", "False", "FailedGetScale", "not found", -500_000))
	waited := failedSaying("error: timed out waiting for the condition on deployments/web")
	checkGrades(t, map[string]graded{
		"no metrics":              {beside(noMetrics), "notes:autoscaler-failing", "no metrics"},
		"a test waited":           {beside(noMetrics, waited), "roots:autoscaler-failing", "has no cpu request"},
		"a test failed otherwise": {beside(noMetrics, failedSaying("expected 3 orders, got 2")), "notes:autoscaler-failing", ""},
		"its target crashes":      {rt.Cluster{rt.Pod("", "web-1", rt.Crashing("Error", 1)), noMetrics, waited}, "roots:crash-loop", ""},
		"no request":              {beside(noRequest), "doubt", "no request"},
		"too few replicas":        {beside(noRequest, failedSaying("expected 3 replicas, got 1")), "roots:autoscaler-failing", "no request"},
		"no target":               {beside(autoscaler("wbe", "AbleToScale", "FailedGetScale", `"wbe" not found`)), "roots:autoscaler-failing", "wbe"},
		"no target for days":      {beside(forgotten), "doubt", "cannot find it"},
		"scaled to zero":          {beside(autoscaler("web", "ScalingActive", "ScalingDisabled", "")), "nothing", ""},
	})
}
