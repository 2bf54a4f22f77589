package compare_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

const (
	claim      = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: ns}, spec: {%s}, status: {phase: Bound}}`
	namedClaim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, namespace: ns}, status: {phase: Bound}}`
	class      = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk.test, %s}`
	marked     = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast, annotations: {%s}}, provisioner: disk.test}`
	volume     = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: share}, spec: {%s}}`
	made       = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: v, annotations: {pv.kubernetes.io/provisioned-by: disk.test}}, spec: {%s}}`
	webhook    = `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: op}, webhooks: [{name: a.test, %s}]}`
	queue      = `{apiVersion: example.test/v1, kind: Queue, metadata: {name: jobs, namespace: ns}, %s}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: idle, namespace: ns}, spec: {replicas: 0, %s}}`
	database   = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: ns}, spec: {replicas: 0, volumeClaimTemplates: [{metadata: {name: data}, %s}]}}`
	cron       = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: sweep, namespace: ns}, spec: {%s}}`
	exposed    = `{apiVersion: v1, kind: Service, metadata: {name: api, namespace: ns}, spec: {%s}}`
	budget     = `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web, namespace: ns}, spec: {selector: {}, %s}}`
	limits     = `{apiVersion: v1, kind: LimitRange, metadata: {name: all, namespace: ns}, spec: {limits: [{default: {memory: %s}}]}}`
	release    = `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: base, namespace: ns}, spec: {%s}, status: {conditions: [{type: Ready, status: "True"}]}}`
)

var listsClaims = rt.Edit(func(e *bundle.Evidence) {
	e.Reads = append(e.Reads, bundle.Read{What: "persistentvolumeclaims", Outcome: bundle.OK})
})

// fromABundle marks the resources that were added before it.
func fromABundle(keptSpecs bool) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) {
		for _, resource := range e.Resources {
			resource.Origin.AllowListed, resource.Origin.HasSpec = true, keptSpecs
		}
	})
}

func diffOf(t *testing.T, red rt.Cluster, green ...rt.Cluster) *analyze.Diff {
	t.Helper()
	var runs []*bundle.Evidence
	for _, cluster := range append([]rt.Cluster{red}, green...) {
		evidence, err := cluster.Evidence()
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, evidence)
	}
	return analyze.Compare(runs[0], runs[1:]...).Comparison
}

func textOf(findings []analyze.Finding) (text string) {
	for _, f := range findings {
		text += f.Text
	}
	return text
}

func TestEverySettingOfAManifestIsCompared(t *testing.T) {
	const isDefault = "storageclass.kubernetes.io/is-default-class: "
	for _, c := range []struct{ object, red, green, want string }{
		{claim, "storageClassName: slow", "storageClassName: fast", "spec.storageClassName is slow, and was fast when green."},
		{claim, "resources: {requests: {storage: 1Gi}}", "resources: {requests: {storage: 8Gi}}", "spec.resources.requests.storage is 1Gi, and was 8Gi when green."},
		{claim, "volumeName: a, accessModes: [A, B], volumeMode: Filesystem", "volumeName: b, accessModes: [B, A]", ""},
		{namedClaim, "logs", "data", "This run does not have it, unlike the green run.No green run has it."},
		{namedClaim, "data-db-0", "data-db-1", ""},
		{class, "volumeBindingMode: Immediate", "volumeBindingMode: WaitForFirstConsumer", "volumeBindingMode is Immediate, and was WaitForFirstConsumer when green."},
		{class, "parameters: {login: hidden-4471}", "parameters: {login: other-4471}", "parameters.login differs."},
		{marked, "", isDefault + "'true'", "The annotation storageclass.kubernetes.io/is-default-class is not set, and was true when green."},
		{marked, "", isDefault + "'false'", ""},
		{volume, "nfs: {path: /a-4471}", "nfs: {path: /b-4471}", "spec.nfs.path differs."},
		{volume, "volumeMode: Block, claimRef: {uid: a}", "volumeMode: Block, claimRef: {uid: b}", ""},
		{made, "nfs: {path: /a}", "nfs: {path: /b}", ""},
		{webhook, "clientConfig: {service: {port: 9443}}", "clientConfig: {service: {port: 443}}", "clientConfig.service.port of webhook a.test is 9443, and was 443 when green."},
		{webhook, "rules: [{operations: [UPDATE, CREATE]}]", "rules: [{operations: [CREATE]}]", "rules[0].operations of webhook a.test is CREATE,UPDATE, and was CREATE when green."},
		{webhook, "namespaceSelector: {matchLabels: {team: a}}", "namespaceSelector: {}", "namespaceSelector.matchLabels.team of webhook a.test is a, and was not set when green."},
		{webhook, "clientConfig: {url: 'https://a.test/4471'}", "clientConfig: {url: 'https://a.test/'}", "clientConfig.url of webhook a.test differs."},
		{webhook, "clientConfig: {caBundle: YQ==}, timeoutSeconds: 10, namespaceSelector: {}, objectSelector: {}", "clientConfig: {caBundle: Yg==}", ""},
		{queue, "driver: a-4471", "driver: b-4471", "driver differs."},
		{queue, "retention: {for: 1h, size: 2Gi}", "retention: {for: 24h, size: 2Gi}", "retention.for is 1h, and was 24h when green."},
		{queue, "status: {node: a}", "status: {node: b}", ""},
		{deployment, "strategy: {type: Recreate}", "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%}}", "spec.strategy.type is Recreate, and was RollingUpdate when green."},
		{deployment, "strategy: {type: RollingUpdate}, revisionHistoryLimit: 10", "", ""},
		{deployment, "fieldOfALaterVersion: 2", "", "spec.fieldOfALaterVersion is 2, and was not set when green."},
		{database, "spec: {storageClassName: slow}", "spec: {}, status: {phase: Pending}", "spec.volumeClaimTemplates[0].spec.storageClassName is slow, and was not set when green."},
		{cron, "schedule: '@daily'", "schedule: '@hourly'", "spec.schedule is @daily, and was @hourly when green."},
		{cron, "jobTemplate: {spec: {template: {spec: {hostname: a}}}}", "jobTemplate: {spec: {template: {spec: {hostname: b}}}}", "hostname is a, and was b when green."},
		{exposed, "internalTrafficPolicy: Local", "internalTrafficPolicy: Cluster", "spec.internalTrafficPolicy is Local, and was Cluster when green."},
		{exposed, "clusterIP: 10.96.0.7, clusterIPs: [10.96.0.7], ipFamilies: [IPv4], sessionAffinity: None", "clusterIP: 10.96.0.9", ""},
		{budget, "maxUnavailable: 1", "", "spec.maxUnavailable is 1, and was not set when green."},
		{limits, "64Mi", "1Gi", "spec.limits[0].default.memory is 64Mi, and was 1Gi when green."},
		{release, "timeout: 30s", "timeout: 45s", "Its timeout is 30s, and was 45s when green."},
	} {
		with := func(setting string) rt.Cluster { return run(rt.Ready, listsClaims, rt.Object(c.object, setting)) }
		d := diffOf(t, with(c.red), with(c.green))
		if got := textOf(d.Changed) + textOf(d.NotComparable); got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.red, c.green, got, c.want)
		}
		if shown, _ := json.Marshal(d); strings.Contains(string(shown), "4471") {
			t.Errorf("%s: the diff shows a value that may be secret: %s", c.red, shown)
		}
	}
}

func TestWhatABundleLeavesOutIsNoChange(t *testing.T) {
	const chart = "spec: {chart: shop, values: {size: 1}}, driver: a"
	dump := run(rt.Ready, rt.Object(claim, "storageClassName: fast"), rt.Object(class, "parameters: {type: ssd}"), rt.Object(queue, chart))
	kept := run(rt.Ready, rt.Object(claim, "storageClassName: fast"), rt.Object(class, ""), rt.Object(queue, "spec: {chart: shop}"), fromABundle(true))
	for _, d := range []*analyze.Diff{diffOf(t, dump, kept), diffOf(t, kept, dump), diffOf(t, kept, kept)} {
		if !d.Same() || !strings.HasSuffix(d.Summary, "a bundle has no StorageClass parameters to compare") {
			t.Errorf("got %+v", d)
		}
	}
}

func TestTheRunThatLacksSpecsIsNamed(t *testing.T) {
	stored := func(fields string, keptSpecs bool) rt.Cluster {
		return run(rt.Ready, rt.Object(queue, fields), fromABundle(keptSpecs))
	}
	whole, bare := stored("spec: {mode: fast}", true), stored("", false)
	for want, d := range map[string]*analyze.Diff{
		"no run was collected with --keep-specs: Queue/jobs.":       diffOf(t, bare, bare),
		"this run was collected without --keep-specs: Queue/jobs.":  diffOf(t, bare, whole),
		"no green run was collected with --keep-specs: Queue/jobs.": diffOf(t, whole, bare),
		"a bundle does not keep their other fields: Queue/jobs.":    diffOf(t, stored("", true), stored("", true)),
	} {
		if got := textOf(d.NotComparable); !strings.HasSuffix(got, want) || d.Differs() {
			t.Errorf("got %q and the changes %+v, want %q", got, d.Changed, want)
		}
	}
	if d := diffOf(t, stored("spec: {suspend: true}", false), stored("spec: {suspend: false}", false)); textOf(d.Changed) != "spec.suspend is true, and was false when green." {
		t.Errorf("both bundles kept the field, but got %+v", d)
	}
	if d := diffOf(t, stored("spec: {mode: safe}", true), bare, whole); textOf(d.Changed)+textOf(d.NotComparable) != "spec.mode is safe, and was fast when green." {
		t.Errorf("one green run has the spec, but got %+v", d)
	}
}

func TestTheMaskOfASupportBundleIsNoChange(t *testing.T) {
	with := func(name, value string) rt.Cluster {
		return run(rt.Ready, rt.Object(deployment, "template: {spec: {containers: [{name: c, env: [{name: "+name+", value: '"+value+"'}]}]}}"))
	}
	if d := diffOf(t, with("DATABASE", "***HIDDEN***"), with("DATABASE", "shop")); d.Differs() || !strings.HasPrefix(textOf(d.NotComparable), "Env values not compared") {
		t.Errorf("got %+v", d)
	}
	if d := diffOf(t, with("API_TOKEN", "***HIDDEN***"), with("API_TOKEN", "x")); !d.Same() {
		t.Errorf("a secret was compared: %+v", d)
	}
}
