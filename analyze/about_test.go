package analyze_test

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
)

func TestAboutAServiceBehindAPolicy(t *testing.T) {
	timedOut := rt.Edit(func(e *bundle.Evidence) {
		e.Logs = append(e.Logs, &bundle.Log{Namespace: "ns", Pod: "web-1", Container: "main", Text: "error: dial tcp 10.96.0.7:80: i/o timeout\n"})
	})
	for admitted, want := range map[string]analyze.Outcome{"front": analyze.Failed, "web": analyze.Healthy} {
		evidence, err := rt.Cluster{
			rt.Pod("", "db-1", rt.Ready), rt.Pod("", "web-1", rt.Ready), timedOut,
			rt.Object(`{apiVersion: v1, kind: Service, metadata: {name: db, namespace: ns}, spec: {clusterIP: 10.96.0.7, selector: {app: db}, ports: [{port: 80, targetPort: 80}]}}`),
			rt.Object(`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: fence, namespace: ns},
  spec: {podSelector: {matchLabels: {app: db}}, ingress: [{from: [{podSelector: {matchLabels: {app: %s}}}]}]}}`, admitted),
		}.Evidence()
		if err != nil {
			t.Fatal(err)
		}
		question, err := analysis.ParseQuestion("svc/db", nil)
		if err != nil {
			t.Fatal(err)
		}
		v, err := analyze.Internal(analysis.Key).About(evidence, question)
		if err != nil || v.Outcome != want {
			t.Errorf("with %s admitted: got %+v and %v, want %s", admitted, v, err, want)
		}
	}
}

func TestAbout(t *testing.T) {
	const ready = `phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: main, ready: true, state: {running: {}}}]`
	crashing := rt.Crashing("Error", 1)
	custom := func(group, kind, namespace, name, status string) rt.Part {
		return rt.Object(`{apiVersion: %s/v1, kind: %s, metadata: {name: %s, namespace: %s, creationTimestamp: %s}, status: {%s}}`, group, kind, name, namespace, rt.At(0), status)
	}
	ingressTo := func(service string) rt.Part {
		return rt.Object(`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: %s, namespace: ns},
  spec: {rules: [{http: {paths: [{backend: {service: {name: %[1]s}}}]}}]}, status: {loadBalancer: {ingress: [{ip: 10.0.0.1}]}}}`, service)
	}
	isReady := "conditions: [" + rt.Condition("Ready", "True", "Done", "", 1) + "]"
	cluster := rt.Cluster{
		rt.Release("db", "", rt.TimedOut), rt.Pod("db", "db-1", crashing),
		rt.Release("api", "dependsOn: [{name: db}]", rt.WaitingOn("db")),
		rt.Release("shop", "dependsOn: [{name: api}]", rt.WaitingOn("api")),
		rt.Release("fine", "", rt.Installed(10)), rt.Pod("fine", "fine-1", ready),
		rt.Pod("", "loose-1", crashing), rt.Pod("", "loose-2", ready),
		rt.Object(`{apiVersion: v1, kind: Service, metadata: {name: loose, namespace: ns}, spec: {selector: {app: loose}}}`),
		rt.Object(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: idle, namespace: quiet}, spec: {replicas: 0}}`),
		custom("a.test", "Widget", "ns", "twin", isReady), custom("b.test", "Widget", "ns", "twin", isReady),
		custom("a.test", "Widget", "ns", "spread", isReady), custom("a.test", "Widget", "other", "spread", isReady),
		custom("a.test", "Setting", "ns", "plain", ""), custom("a.test", "Setting", "ns", "odd", "mode: refusing"),
		ingressTo("loose"), ingressTo("absent"),
		rt.Object(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: short, namespace: ns}, status: {currentHealthy: 1, desiredHealthy: 2}}`),
		rt.Object(`{apiVersion: v1, kind: Node, metadata: {name: full}, status: {conditions: [{type: Ready, status: "True"}, {type: DiskPressure, status: "True"}]}}`),
	}
	for _, c := range []struct{ about, namespace, want string }{
		{"hr/db", "", "failed db crash-loop"},
		{"HelmReleases.helm.toolkit.fluxcd.io/shop", "ns", "failed db crash-loop; HelmRelease ns/shop has 1 root cause, by way of api"},
		{"deploy/db", "", "failed db crash-loop;"},
		{"po/db-1", "", "failed db crash-loop;"},
		{"deploy/loose", "", "failed loose crash-loop;"},
		{"svc/loose", "", "failed loose crash-loop;"},
		{"pod/loose-2", "", "healthy"},
		{"hr/fine", "", "healthy"},
		{"deployments/fine", "", "healthy"},
		{"", "ns", "failed db crash-loop loose crash-loop;"},
		{"ns/quiet", "", "healthy"},
		{"", "other", "inconclusive; there is no release or workload"},
		{"deploy/idle", "", "inconclusive; Deployment quiet/idle is scaled to zero"},
		{"setting/plain", "", "inconclusive; nothing says whether"},
		{"setting/odd", "", "inconclusive; nothing says whether"},
		{"ing/loose", "", "failed loose crash-loop;"},
		{"ing/absent", "", "failed absent service-unavailable;"},
		{"pdb/short", "", "inconclusive"},
		{"node/full", "", "inconclusive"},
		{"widget.b.test/twin", "", "healthy"},
		{"widget/spread", "other", "healthy"},
		{"widget/twin", "", "widget/twin fits several objects: widget.a.test/twin -n ns"},
		{"widget/spread", "", "widget/spread fits several objects"},
		{"pod/nobody", "", "there is no pod/nobody; the input has pod/db-1 -n ns"},
		{"hr/db", "other", "there is no hr/db in other; the input has helmrelease/db -n ns"},
		{"sts/db", "", "sts/db is not in the input, which has no complete list"},
		{"", "nowhere", "the input has nothing of the namespace nowhere"},
	} {
		for _, status := range []int{0, 1} {
			evidence, err := append(cluster, rt.TestExited(status)).Evidence()
			if err != nil {
				t.Fatal(err)
			}
			question, err := analysis.ParseQuestion(c.about, strings.Fields(c.namespace))
			if err != nil {
				t.Fatal(err)
			}
			if got := answerInBrief(analyze.Internal(analysis.Key).About(evidence, question)); !strings.HasPrefix(got, c.want) {
				t.Errorf("about %q in %q, with status %d: got %q, want %q", c.about, c.namespace, status, got, c.want)
			}
		}
	}
}

func answerInBrief(v *analyze.Verdict, err error) string {
	if err != nil {
		return err.Error()
	}
	words := []string{string(v.Outcome)}
	for _, root := range v.Roots {
		words = append(words, root.Name, string(root.Cause))
	}
	return strings.Join(words, " ") + "; " + v.Summary
}
