//go:build e2e

package page

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	helm "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

const redRun, greenRun = "platform-cni-slow-pull", "platform-pass"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, path string) *bundle.Evidence {
	t.Helper()
	evidence, err := ingest.Load([]string{path}, ingest.Options{})
	must(t, err)
	return evidence
}

func fixture(t testing.TB, name string) *bundle.Evidence {
	t.Helper()
	return load(t, filepath.Join("../../fixtures", name, "dump.tar.gz"))
}

func render(t testing.TB, v *analyze.Verdict) string {
	t.Helper()
	var out strings.Builder
	must(t, report.Verdict(&out, "html", v, report.Style{}))
	return out.String()
}

func verdictPage(t *testing.T, name string) string {
	t.Helper()
	return render(t, analyze.Internal(analysis.Key).Inspect(fixture(t, name)))
}

// failedTestPage is of a run whose releases are all ready, and in which a test failed while a probe did.
func failedTestPage(t *testing.T) string {
	t.Helper()
	evidence := fixture(t, "healthy-after-restarts")
	start := time.Date(2026, 12, 25, 8, 19, 40, 0, time.UTC)
	evidence.Tests = []*bundle.Test{
		{Name: "TestResolve", Status: bundle.TestFailed, Message: "GET http://dns-operator/zones: connection reset by peer", Start: start, End: start.Add(31 * time.Second)},
		{Name: "TestLogin", Status: bundle.TestPassed, Start: start.Add(-3 * time.Second), End: start},
	}
	pod := evidence.Pods[slices.IndexFunc(evidence.Pods, func(p *bundle.Pod) bool { return strings.HasPrefix(p.Name, "dns-operator") })]
	evidence.Events = append(evidence.Events, &bundle.Event{Origin: bundle.Origin{Source: "events.json"}, Event: corev1.Event{
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name},
		Type:           "Warning", Reason: "Unhealthy", Message: "Liveness probe failed: EOF", LastTimestamp: metav1.NewTime(start.Add(30 * time.Second)),
	}})
	return render(t, analyze.Internal(analysis.Key).Inspect(evidence))
}

func diffPage(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	must(t, report.Diff(&out, "html", analyze.Internal(analysis.Key).Inspect(fixture(t, redRun), fixture(t, greenRun)), report.Style{}))
	return out.String()
}

func triagePage(t *testing.T) string {
	t.Helper()
	triage := analyze.Internal(analysis.Key).NewTriage()
	for i, name := range []string{"crash-loop", "healthy", "crash-loop", "image-tag-missing", "crash-loop", "out-of-memory", "healthy"} {
		triage.Add(fmt.Sprintf("runs/%d/e2e.tar.gz", 4100+i), analyze.Run(fixture(t, name)), nil)
	}
	triage.Add("runs/4107/e2e.tar.gz", nil, errors.New("unexpected EOF"))
	triage.Finish(strings.Clone)
	var out strings.Builder
	must(t, report.Triage(&out, "html", triage.Triage, report.Style{}))
	return out.String()
}

// cascadePage judges releases r0000 and up. The first has failed, and each other depends on those that dependencies names.
func cascadePage(t *testing.T, count int, dependencies func(i int) []int) string {
	t.Helper()
	at := metav1.Unix(1_800_000_000, 0)
	list := helm.HelmReleaseList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	for i := range count {
		release := helm.HelmRelease{
			TypeMeta:   metav1.TypeMeta{APIVersion: helm.GroupVersion.String(), Kind: helm.HelmReleaseKind},
			ObjectMeta: metav1.ObjectMeta{Namespace: "apps", Name: fmt.Sprintf("r%04d", i), CreationTimestamp: at},
		}
		ready := metav1.Condition{Type: "Ready", Status: "False", Reason: "InstallFailed", Message: "context deadline exceeded", LastTransitionTime: metav1.Unix(at.Unix()+300, 0)}
		if i > 0 {
			for _, j := range dependencies(i) {
				name := fmt.Sprintf("r%04d", j)
				release.Spec.DependsOn = append(release.Spec.DependsOn, helm.DependencyReference{Name: name})
				ready.Reason, ready.Message = "DependencyNotReady", "dependency 'apps/"+name+"' is not ready"
			}
		}
		release.Status.Conditions = []metav1.Condition{ready}
		list.Items = append(list.Items, release)
	}
	data, err := json.Marshal(list)
	must(t, err)
	path := filepath.Join(t.TempDir(), "helmreleases.json")
	must(t, os.WriteFile(path, data, 0o600))
	return render(t, analyze.Internal(analysis.Key).Inspect(load(t, path)))
}

// wordsOf returns all that a fixture's cluster said, with its JSON strings unquoted and its spaces made single.
func wordsOf(t *testing.T, name string) string {
	t.Helper()
	dump, err := exec.CommandContext(t.Context(), "tar", "-xzOf", filepath.Join("../../fixtures", name, "dump.tar.gz")).Output()
	must(t, err)
	unquoted := strings.NewReplacer(`\"`, `"`, `\n`, " ", `\u003c`, "<", `\u003e`, ">").Replace(string(dump))
	return strings.Join(strings.Fields(string(dump)+unquoted), " ")
}
