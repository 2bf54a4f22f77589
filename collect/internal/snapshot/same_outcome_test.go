package snapshot

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/internal/store/codec"
)

const (
	queueGroup   = "queues.example.test"
	greenRelease = `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: cart},
  spec: {interval: 5m, chartRef: {kind: OCIRepository, name: cart}}, status: {conditions: [
  {type: Ready, status: "True", reason: InstallSucceeded, message: installed, lastTransitionTime: "2026-01-02T03:04:05Z"}]}}`
	// statusSecret is planted wherever an operator might put a credential, also under keys that look like states.
	statusSecret = "Zq7failK2planted"
)

// statusMaker makes up the statuses of custom resources from the names and values that operators use.
type statusMaker struct{ *rand.Rand }

func pickOne[T any](m statusMaker, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m statusMaker) message() string {
	return pickOne(m, "", "all is well", "no errors", "cannot reach the broker", "quota exceeded", "failed to attach the disk")
}

func (m statusMaker) condition() map[string]any {
	return map[string]any{
		"type":   pickOne(m, "Ready", "ready", "Available", "Deployed", "Degraded", "Paused", "DiskReady", "example.test/Recoverable"),
		"status": pickOne[any](m, "True", "True", "False", "false", "Unknown", true, false),
		"reason": pickOne(m, "", "AsExpected", "InstallError"), "message": m.message(), "severity": pickOne(m, "", "", "", "Error"),
		"detail": statusSecret,
	}
}

func (m statusMaker) status(depth int) map[string]any {
	status := map[string]any{}
	for range 1 + m.IntN(3) {
		switch choice := m.IntN(8); {
		case choice == 0:
			status["conditions"] = []any{m.condition(), m.condition()}[:1+m.IntN(2)]
		case choice == 1:
			key := pickOne(m, "phase", "state", "health", "clusterPhase", "syncStatus", "lastRunState", "tokenStatus", "secretState")
			status[key] = pickOne(m, "Running", "Succeeded", "Pending", "FAILED", "Expired", "Degraded", "failed to sync")
		case choice == 2:
			status[pickOne(m, "ready", "readyToUse", "healthy", "applied")] = pickOne[any](m, true, false, "False", 2)
		case choice == 3:
			key := pickOne(m, "message", "reason", "error", "errors", "failureMessage", "errorMessage")
			status[key] = pickOne[any](m, m.message(), []any{m.message()}, map[string]any{"message": m.message(), "request": statusSecret})
		case choice == 4 || depth == 0:
			key := pickOne(m, "password", "endpoint", "output", "oauthState", "terraformState")
			status[key] = pickOne(m, statusSecret, `{"error": null, "key": "`+statusSecret+`"}`)
		default:
			key := pickOne(m, "connector", "tasks", "history", "lastBackup", "credentials", "v1beta2")
			status[key] = pickOne[any](m, m.status(depth-1), []any{m.status(depth - 1), m.status(depth - 1)})
		}
	}
	return status
}

// randomQueues returns a green release and custom resources with random statuses, as YAML documents.
func randomQueues(t *testing.T, seed uint64, count int) string {
	m, documents := statusMaker{rand.New(rand.NewPCG(seed, 0))}, []string{greenRelease}
	for i := range count {
		status := m.status(3)
		if m.IntN(4) == 0 {
			status["observedGeneration"] = pickOne(m, -1, 0, 1, 1)
		}
		document, err := json.Marshal(map[string]any{
			"apiVersion": queueGroup + "/v1", "kind": "Queue", "status": status, "spec": map[string]any{"replicas": pickOne(m, 0, 1, 1, 1)},
			"metadata": map[string]any{"namespace": "shop", "name": fmt.Sprint("q", i), "generation": 1},
		})
		must(t, err)
		documents = append(documents, string(document))
	}
	return strings.Join(documents, "\n---\n")
}

// expectSameOutcomes judges each Queue by itself, beside the release, once from the bundle and once from a dump's list.
func expectSameOutcomes(t *testing.T, c captured, list []byte) {
	t.Helper()
	dump := &bundle.Evidence{}
	must(t, codec.AddObjects(dump, list, "", bundle.Origin{Source: "dump.json"}))
	collected := map[string]*bundle.Resource{}
	for _, resource := range c.Resources {
		collected[resource.Kind+"/"+resource.Name] = resource
	}
	judge := func(queue *bundle.Resource) analyze.Outcome {
		return analyze.Run(&bundle.Evidence{Time: c.Time, Reads: c.Reads, HelmReleases: c.HelmReleases, Resources: []*bundle.Resource{queue}}).Outcome
	}
	counts := map[analyze.Outcome]int{}
	for _, whole := range dump.Resources {
		kept := collected["Queue/"+whole.Name]
		if kept == nil {
			t.Fatalf("the bundle lacks %s", whole.Name)
		}
		want := judge(whole)
		counts[want]++
		if got := judge(kept); got != want || kept.Fields["status"] == nil {
			t.Errorf("the dump is %s and the bundle %s:\n%v\n%v", want, got, whole.Fields, kept.Fields)
		}
	}
	for _, outcome := range []analyze.Outcome{analyze.Healthy, analyze.Inconclusive, analyze.Failed} {
		if counts[outcome] < len(dump.Resources)/20 {
			t.Errorf("too few are %s to prove anything: %v", outcome, counts)
		}
	}
	c.expectNowhere(t, statusSecret)
}

func TestABundleIsJudgedAsADumpIs(t *testing.T) {
	t.Parallel()
	api := fakeapi.Start(t, randomQueues(t, 1, 1000))
	api.Define("Queue." + queueGroup)
	list, err := json.Marshal(api.Objects[1:])
	must(t, err)
	expectSameOutcomes(t, capture(t.Context(), t, api.Options(t), fakeapi.Patient()), list)
}
