package analyze_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

const shop = `
- {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: app, namespace: pr-4312-shop},
   spec: {dependsOn: [{name: base}], values: {cache: {size: tiny-4471}, host: db.pr-4312-shop.svc}}, status: {conditions: [{type: Ready, status: "True"}]}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: pr-4312-shop}, data: {mode: calm-4471}}
- {apiVersion: v1, kind: Service, metadata: {name: web, namespace: pr-4312-shop}, spec: {ports: [{port: 80, targetPort: 8080}]}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: pr-4312-shop}, spec: {template: {spec: {containers: [
   {name: main, args: [serve-4471], env: [{name: REGION, value: north-4471}], resources: {limits: {memory: 64Mi}}, readinessProbe: {httpGet: {path: /up, port: 80}}}]}}}}
`

func shopWith(t *testing.T, oldAndNew ...string) cluster {
	c := newCluster(t)
	for object := range strings.SplitSeq(strings.NewReplacer(oldAndNew...).Replace(shop), "\n- ") {
		if object != "" {
			c.add("%s", object)
		}
	}
	return c
}

func TestWhatChanged(t *testing.T) {
	for _, c := range []struct{ old, new, code, says string }{
		{"tiny-4471", "huge-4471", "values", "cache.size"},
		{"calm-4471", "wild-4471", "config", "mode"},
		{"8080", "9090", "service", "9090"},
		{"serve-4471", "idle-4471", "workload", "command"},
		{"north-4471", "south-4471", "workload", "REGION"},
		{"64Mi", "32Mi", "workload", "64Mi"},
		{"/up", "/down", "workload", "/down"},
		{"name: base", "name: core", "depends-on", "core"},
	} {
		d := analyze.Compare(shopWith(t, c.old, c.new, "4312", "4377").Evidence, shopWith(t).Evidence).Comparison
		if len(d.Changed) != 1 || d.Changed[0].Code != c.code || !strings.Contains(d.Changed[0].Text, c.says) {
			t.Errorf("%s to %s: got %+v", c.old, c.new, d.Changed)
		}
		if shown, _ := json.Marshal(d); strings.Contains(string(shown), "-4471") {
			t.Errorf("%s to %s: the diff shows a value: %s", c.old, c.new, shown)
		}
	}
}

func TestWhatDiffersBetweenGreenRunsIsNoise(t *testing.T) {
	d := analyze.Compare(shopWith(t, "tiny", "third").Evidence, shopWith(t).Evidence, shopWith(t, "tiny", "second").Evidence).Comparison
	if len(d.Changed) > 0 || len(d.InBoth) != 1 {
		t.Errorf("changed %+v, in both %+v", d.Changed, d.InBoth)
	}
}

func TestObjectsAddedAndRemoved(t *testing.T) {
	d := analyze.Compare(shopWith(t, "kind: Service, metadata: {name: web", "kind: Service, metadata: {name: api").Evidence, shopWith(t).Evidence).Comparison
	if len(d.Changed) != 2 || d.Changed[0].Code+d.Changed[0].Name != "removedweb" || d.Changed[1].Code+d.Changed[1].Name != "addedapi" {
		t.Errorf("got %+v", d.Changed)
	}
}
