package snapshot

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store/codec"
)

const (
	keptOfApplication = `
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  syncPolicy: {automated: {}, retry: {limit: 2}, syncOptions: [CreateNamespace=true]}
  source: &source {repoURL: "https://git.example.test/shop", path: chart, targetRevision: main}
operation: {}
status:
  sync: {status: Unknown, comparedTo: {sources: [*source]}}
  health: {status: Healthy}
  history: [{id: 0, revision: 1a2b}]
  resources: [{group: b.example.test, kind: Owned, name: db, status: OutOfSync, syncWave: 1, health: {status: Missing}}]
  conditions:
    - type: ComparisonError
      message: "` + "`helm template . --name-template shop --set [redacted]`" + ` failed exit status 1: [redacted] is too weak"
  operationState: {phase: Error, syncResult: {resources: [{kind: Job, name: migrate, hookPhase: Failed, message: backoff limit}]}}
`
	keptOfSet = `
spec: {strategy: {type: RollingSync, rollingSync: {steps: [{matchExpressions: [{key: stage, operator: In, values: [canary]}]}]}}}
status: {applicationStatus: [{application: shop, status: Waiting, step: "2"}]}
`
)

// withArgoGroup serves the group argoproj.io with the kinds of those plurals, and a group with the kinds Idle and Owned.
func withArgoGroup(api *fakeapi.Server, plurals ...string) {
	var served []string
	for _, plural := range plurals {
		served = append(served, fmt.Sprintf(`{"resource": %q, "verbs": ["list"]}`, plural))
	}
	api.On("/apis", func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Accept"), "APIGroupDiscoveryList") {
			fmt.Fprint(w, `{"groups": [{"name": "argoproj.io", "versions": [{"version": "v1alpha1"}]}]}`)
			return
		}
		fmt.Fprintf(w, `{"items": [{"metadata": {"name": "argoproj.io"}, "versions": [{"version": "v1alpha1", "resources": [%s]}]},
			{"metadata": {"name": "a.example.test"}, "versions": [{"version": "v1", "resources": [
				{"resource": "idles", "responseKind": {"kind": "Idle"}, "verbs": ["list", "watch"]},
				{"resource": "owneds", "responseKind": {"kind": "Owned"}, "verbs": ["list", "watch"]}]}]}]}`, strings.Join(served, ","))
	})
}

func argoCluster(t *testing.T) *fakeapi.Server {
	objects, err := os.ReadFile("testdata/argocd.yaml")
	must(t, err)
	api := fakeapi.Start(t, string(objects))
	withArgoGroup(api, "applications", "applicationsets")
	api.OnLog(func(string) string { return "2026-01-02T03:04:05Z refused planted-password\n" })
	return api
}

func expectArgoFields(t *testing.T, e *bundle.Evidence) {
	t.Helper()
	for kind, kept := range map[string]string{"Application": keptOfApplication, "ApplicationSet": keptOfSet} {
		i := slices.IndexFunc(e.Resources, func(r *bundle.Resource) bool { return r.Kind == kind })
		if i < 0 {
			t.Fatalf("no %s among %+v", kind, e.Resources)
		}
		got, err := yaml.Marshal(e.Resources[i].Fields)
		must(t, err)
		var gotFields, wantFields any
		must(t, yaml.Unmarshal(got, &gotFields))
		must(t, yaml.Unmarshal([]byte(kept), &wantFields))
		if diff := cmp.Diff(wantFields, gotFields); diff != "" {
			t.Errorf("%s (-want +got):\n%s", kind, diff)
		}
	}
}

func TestArgoCDIsKeptWithoutItsSettings(t *testing.T) {
	api := argoCluster(t)
	limits := fakeapi.Patient()
	limits.InFlight = 1
	c := capture(t.Context(), t, api.Options(t), limits)

	expectArgoFields(t, c.Evidence)
	c.expectNowhere(t, "planted")
	c.expectInFile(t, "objects/applications.json", "root:argoproj.io/Application:argocd/external-secrets", "sync-wave")
	c.expectInFile(t, "objects/pods.json", "external-secrets:/Pod:argocd/repo-server")
	if log := c.logs()["repo-server/argocd-repo-server"]; !strings.Contains(log, "refused "+redact.Mask) {
		t.Errorf("the log of the Ready repo server is %q", log)
	}
	if got := api.Requested("/a.example.test/"); len(got) != 2 || !strings.HasSuffix(got[0], "/owneds") {
		t.Errorf("what the failing Application owns was not read first: %q", got)
	}
}

func TestADumpOfArgoCDGivesWhatASnapshotDoes(t *testing.T) {
	dump, err := json.Marshal(argoCluster(t).Objects)
	must(t, err)
	var e bundle.Evidence
	must(t, codec.AddObjects(&e, dump, "", bundle.Origin{}))
	expectArgoFields(t, &e)
	if !slices.Contains(e.Secrets, "planted-password") {
		t.Errorf("learnt only %q", e.Secrets)
	}
}

func TestARefusalIsAGapOnlyIfTheKindExists(t *testing.T) {
	for plural, outcome := range map[string]bundle.Outcome{"rollouts": bundle.NotServed, "applications": bundle.Forbidden} {
		api := fakeapi.Start(t, "")
		withArgoGroup(api, plural)
		api.On("/apis/argoproj.io/", fakeapi.Refuse(http.StatusForbidden, "Forbidden"))
		capture(t.Context(), t, api.Options(t), fakeapi.Patient()).expect(t, "applications", outcome, "")
	}
}
