package analyze_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

func withTemplate(t *testing.T, podSpec, container string) cluster {
	return newCluster(t).release("app", "", ready).
		add(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: ns}, spec: {replicas: 0, template: {spec: {%s containers: [{name: c, %s}]}}}}`, podSpec, container)
}

func TestAnErrorThatOnlyOneRunLogs(t *testing.T) {
	logging := func(text string) cluster {
		c := newCluster(t).release("app", "", ready).pod("app", "web-1", readySince(5))
		c.Logs = []*bundle.Log{{Namespace: "ns", Pod: "web-1", Container: "main", Text: text}}
		return c
	}
	const quiet, failing = "2026-03-01T10:05:00Z serving\n", "2026-03-01T10:05:00Z error: order 17 was lost\n"
	logging(failing).against(t, "log-error|||", logging(quiet))
	logging(failing).against(t, "|log-error||", logging(strings.Replace(failing, "17", "23", 1)))
	logging("2026-03-01T10:00:02Z error: the database is not up yet\n").against(t, "|||", logging(quiet))
	unread := logging("")
	unread.Logs[0].Pod = "other"
	if d := logging(failing).against(t, "|||log-error", unread).Comparison; d.Same() {
		t.Error("a log that the green run lacks was taken for the same")
	}
	unread.against(t, "|||not-compared", logging(quiet))
}

func TestTheWholePodTemplateIsCompared(t *testing.T) {
	const volumes = "volumes: [{name: a, emptyDir: {}}, {name: b, secret: {secretName: tls}}],"
	for _, c := range []struct{ podSpec, container, says string }{
		{volumes + "serviceAccountName: admin,", "", "ServiceAccountName is admin, and was not set when green."},
		{volumes + "nodeSelector: {pool: gpu},", "", "NodeSelector.pool is gpu"},
		{volumes + "tolerations: [{key: spot}],", "", "Tolerations[0].key is spot"},
		{strings.Replace(volumes, "tls", "old", 1), "", "Secret.secretName of volume b is old, and was tls"},
		{"volumes: [{name: a, emptyDir: {}}],", "", "Volume b is gone."},
		{volumes, "securityContext: {runAsUser: 0}", "SecurityContext.runAsUser of container c is 0"},
		{volumes, "volumeMounts: [{name: a, mountPath: /data}]", "The mount at /data of container c is new."},
		{volumes, "lifecycle: {preStop: {exec: {command: [hidden-4471]}}}", "command[0] of container c is new"},
	} {
		d := analyze.Compare(withTemplate(t, c.podSpec, c.container).Evidence, withTemplate(t, volumes, "").Evidence).Comparison
		if shown, _ := json.Marshal(d); len(d.Changed) != 1 || !strings.Contains(strings.ToLower(d.Changed[0].Text), strings.ToLower(c.says)) || strings.Contains(string(shown), "4471") {
			t.Errorf("%s %s: got %+v", c.podSpec, c.container, d.Changed)
		}
	}
	defaulted := withTemplate(t, `volumes: [{name: b, secret: {secretName: tls, defaultMode: 420}}, {name: a, emptyDir: {}}], dnsPolicy: ClusterFirst,
  restartPolicy: Always, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30,`,
		"image: 'web:1', imagePullPolicy: IfNotPresent, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File")
	if d := analyze.Compare(defaulted.Evidence, withTemplate(t, volumes, "image: 'web:1'").Evidence).Comparison; !d.Same() {
		t.Errorf("the API server's defaults count as changes: %+v", d)
	}
}

func TestMaskedEnvValues(t *testing.T) {
	dump := func(value string) cluster { return withTemplate(t, "", "env: [{name: DB_HOST, value: '"+value+"'}]") }
	stored := func(value, key string) cluster {
		c := dump(redact.Mask)
		c.Workloads[0].EnvValues = digest.OfEnv("ns", &dump(value).Workloads[0].Spec.Template.Spec).Stored(redact.New(), key)
		return c
	}
	for i, c := range []struct {
		red, green cluster
		want       string
	}{
		{stored("a", "key"), stored("b", "key"), "The value of env DB_HOST differs."},
		{stored("a", ""), stored("b", ""), "An env value differs."},
		{stored("a", "key"), dump("b"), "An env value differs."},
		{stored("a", "key"), stored("a", "key"), ""},
		{stored("a", ""), dump("a"), ""},
		{stored("a", ""), dump(redact.Mask), "Env values not compared"},
	} {
		d, got := analyze.Compare(c.red.Evidence, c.green.Evidence).Comparison, ""
		for _, f := range append(d.Changed, d.NotComparable...) {
			got += f.Text
		}
		if !strings.HasPrefix(got, c.want) || d.Same() != (c.want == "") {
			t.Errorf("%d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestAnImageWithTheRunsNameIsNoise(t *testing.T) {
	for _, c := range []struct{ red, green, want string }{
		{"r.test/pr-4377/web:1", "r.test/pr-4312/web:1", "|image-version||"},
		{"r.test/web:e2e-x7k2p", "r.test/web:e2e-b9qwz", "|image-version||"},
		{"r.test/e2e-x7k2p/web:2", "r.test/e2e-b9qwz/web:1", "image-version|||"},
		{"r.test/web:main-1a2b3c4", "r.test/web:main-5d6e7f8", "image-version|||"},
	} {
		withTemplate(t, "", "image: '"+c.red+"'").against(t, c.want, withTemplate(t, "", "image: '"+c.green+"'"))
	}
}

func TestABaselineThatFailedToo(t *testing.T) {
	red := func() *bundle.Evidence { return newCluster(t).release("app", "", timedOut).Evidence }
	green := newCluster(t).release("app", "", ready).Evidence
	for _, v := range []*analyze.Verdict{
		analyze.Compare(red(), green, red()),
		analyze.Internal(analysis.Key).CompareVerdicts(analyze.Run(red()), analyze.Run(green), analyze.Run(red())),
	} {
		if w := v.Comparison.Warnings; len(w) != 1 || !strings.HasPrefix(w[0], "baseline 2 failed too") {
			t.Errorf("got %q", w)
		}
	}
}

func TestReplicasAndStructureAreCompared(t *testing.T) {
	const (
		web     = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: ns}, spec: {replicas: %s}}`
		policy  = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web, namespace: ns}, spec: {%s}}`
		ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: ns}, spec: {rules: [{host: %s}]}}`
		scaler  = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web, namespace: ns}, spec: {scaleTargetRef: {kind: Deployment, name: web}}}`
	)
	for _, c := range []struct {
		object, red, green, want string
		isScaled                 bool
	}{
		{object: web, red: "0", green: "2", want: "The number of replicas is 0, and was 2 when green."},
		{object: web, red: "null", green: "1"},
		{object: web, red: "3", green: "2", isScaled: true},
		{object: ingress, red: "a.test", green: "b.test", want: "rules[0].host is a.test, and was b.test"},
		{object: policy, red: "policyTypes: [Ingress]", green: "policyTypes: [Ingress], ingress: [{}]", want: "ingress[0] is not set, and was {}"},
		{object: policy, red: "ingress: [{ports: [{port: 80}]}]", green: "podSelector: {}, ingress: [{ports: [{port: 80, protocol: TCP}]}]"},
		{object: policy, red: "policyTypes: [Ingress]", green: "", want: "Specs not compared"},
	} {
		run := func(setting string) *bundle.Evidence {
			in := newCluster(t).release("app", "", ready).add(c.object, setting)
			if c.isScaled {
				in.add(scaler)
			}
			return in.Evidence
		}
		got := changesBetween(run(c.red), run(c.green))
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s against %s: got %q, want %q", c.red, c.green, got, c.want)
		}
	}
}

// changesBetween returns the text of the changes, and of what was not compared.
func changesBetween(red, green *bundle.Evidence) (text string) {
	d := analyze.Compare(red, green).Comparison
	for _, f := range append(d.Changed, d.NotComparable...) {
		text += f.Text
	}
	return text
}

func TestAccessAndOtherSpecsAreCompared(t *testing.T) {
	const (
		role       = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: op, namespace: ns}, rules: [%s]}`
		aggregated = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: admin}, aggregationRule: {clusterRoleSelectors: [{}]}, rules: [%s]}`
		binding    = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: op}, %s}`
		testsOwn   = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s}, roleRef: {kind: ClusterRole, name: %[1]s}, subjects: [{kind: ServiceAccount, name: op, namespace: %[1]s}]}`
		queue      = `{apiVersion: example.test/v1, kind: Queue, metadata: {name: jobs, namespace: ns}, spec: {%s}}`
		made       = `{apiVersion: example.test/v1, kind: Shard, metadata: {name: a, namespace: ns, ownerReferences: [{kind: Queue, name: jobs}]}, spec: {%s}}`
		identity   = `{apiVersion: cilium.io/v2, kind: CiliumIdentity, metadata: {name: "%s"}}`
		named      = `{apiVersion: example.test/v1, kind: Volume, metadata: {name: %s, namespace: ns}}`
		quota      = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: all, namespace: ns}, spec: {hard: {pods: "%s"}}}`
		webhooks   = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: op}, webhooks: [%s]}`
	)
	rule := func(resources, verbs string) string {
		return "{apiGroups: [apps], resources: [" + resources + "], verbs: [" + verbs + "]}"
	}
	for _, c := range []struct{ object, red, green, want string }{
		{role, rule("deployments", "get"), rule("deployments", "get, create"), "Access to deployments.apps is get, and was create,get when green."},
		{role, "", rule("deployments", "get"), "Access to deployments.apps is not set, and was get when green."},
		{role, rule("deployments, daemonsets", "list, get"), rule("daemonsets", "get, list") + "," + rule("deployments", "get") + "," + rule("deployments", "list"), ""},
		{role, "{apiGroups: [''], resources: [pods], resourceNames: [a], verbs: [get]}", "{apiGroups: [''], resources: [pods], verbs: [get]}", "Access to pods named a is get"},
		{aggregated, rule("deployments", "get"), rule("daemonsets", "get"), ""},
		{binding, "roleRef: {kind: ClusterRole, name: view}", "roleRef: {kind: ClusterRole, name: edit}", "The role is ClusterRole view, and was ClusterRole edit when green."},
		{binding, "subjects: []", "subjects: [{kind: ServiceAccount, name: op, namespace: ns}]", "The subject ServiceAccount ns/op is gone."},
		{testsOwn, "e2e-x7k2p", "e2e-b9qwz", ""},
		{queue, "shards: 0", "shards: 3", "spec.shards is 0, and was 3 when green."},
		{queue, "login: open-sesame", "login: let-me-in", "spec.login differs."},
		{queue, "door: 4711", "door: 7", "spec.door differs."},
		{queue, "tls: {}", "", "spec.tls is {}, and was not set when green."},
		{queue, "shards: 3", "shards: 3", ""},
		{made, "node: a", "node: b", ""},
		{identity, "4312", "977", ""},
		{named, "daily-20260102100000", "daily-20260101100000", ""},
		{named, "pvc-6f1c2a9e-3b7d-4e58-9a01-c2d3e4f5a6b7", "pvc-0b1c2d3e-4f5a-6b7c-8d9e-0f1a2b3c4d5e", ""},
		{named, "logs", "data", "Volume/logs"},
		{quota, "2", "20", "spec.hard.pods is 2, and was 20 when green."},
		{webhooks, "{name: a.test}, {name: b.test}", "{name: a.test}", "Webhook b.test is new."},
		{webhooks, "{name: a.test}", "{name: a.test, failurePolicy: Ignore}", "failurePolicy of webhook a.test is not set, and was Ignore when green."},
		{webhooks, "{name: a.test}", "{name: a.test, failurePolicy: Fail}", ""},
	} {
		run := func(setting string) *bundle.Evidence {
			return newCluster(t).release("app", "", ready).add(c.object, setting).Evidence
		}
		got := changesBetween(run(c.red), run(c.green))
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s against %s: got %q, want %q", c.red, c.green, got, c.want)
		}
	}
}

func TestAnObjectThatTheOtherRunDidNotRead(t *testing.T) {
	with := newCluster(t).release("app", "", ready).add(`{apiVersion: example.test/v1, kind: Queue, metadata: {name: jobs, namespace: ns}}`).Evidence
	without := newCluster(t).release("app", "", ready).Evidence
	if got := changesBetween(with, without); got != "Objects not compared, since no green run read them: Queue/jobs." {
		t.Errorf("got %q", got)
	}
	if got := changesBetween(without, with); got != "Objects not compared, since this run did not read them: Queue/jobs." {
		t.Errorf("got %q", got)
	}
}

func TestAClusterThatOnlyTheGreenRunHas(t *testing.T) {
	named := func(label string) *bundle.Evidence {
		c := newCluster(t).release(label, "", ready)
		c.Label = label
		return c.Evidence
	}
	green := &bundle.Evidence{Clusters: []*bundle.Evidence{named("east"), named("west")}}
	if got := changesBetween(named("east"), green); got != "A green run has the cluster west, and this run has none like it." {
		t.Errorf("got %q", got)
	}
	if got := changesBetween(green, green); got != "" {
		t.Errorf("got %q", got)
	}
}
