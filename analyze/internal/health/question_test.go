package health_test

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/internal/model/analysis"
)

func TestDoubtsAboutOneObject(t *testing.T) {
	widgetWith := func(status string) rt.Part {
		return rt.Object(`{apiVersion: acme.test/v1, kind: Widget, metadata: {name: it, namespace: ns}, status: {%s}}`, status)
	}
	nodeWith := func(condition string) rt.Part {
		return rt.Object(`{apiVersion: v1, kind: Node, metadata: {name: it}, status: {conditions: [{type: Ready, status: "True"}, %s]}}`, condition)
	}
	scaledToZero := rt.Object(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: it, namespace: ns}, spec: {replicas: 0}}`)
	for _, c := range []struct {
		situation, kind string
		object          rt.Part
		want            []string
	}{
		{"a ready pod beside an unready one", "pod", rt.Pod("", "it", rt.Ready), nil},
		{"a workload that wants no pod", "deployment", scaledToZero, []string{"not-ready"}},
		{"a resource that says it is ready", "widget", widgetWith(`conditions: [{type: Ready, status: "True"}]`), nil},
		{"a resource with no status", "widget", widgetWith(""), []string{"status-unknown"}},
		{"a status that is not understood", "widget", widgetWith("colour: blue"), []string{"status-unknown"}},
		{"a node with room", "node", nodeWith(`{type: DiskPressure, status: "False"}`), nil},
		{"a node under pressure", "node", nodeWith(`{type: DiskPressure, status: "True"}`), []string{"not-ready"}},
	} {
		t.Run(c.situation, func(t *testing.T) {
			evidence, err := healthy(c.object, rt.Pod("app", "db-1", rt.Unready)).Evidence()
			if err != nil {
				t.Fatal(err)
			}
			verdict, err := analyze.Internal(analysis.Key).About(evidence, analysis.Question{Kind: c.kind, Name: "it"})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, doubt := range verdict.Doubts {
				got = append(got, doubt.Code)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got the doubts %v, want %v", got, c.want)
			}
		})
	}
}
