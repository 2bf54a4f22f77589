package images

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/images/registrytest"
	"github.com/inquest/inquest/internal/images/screen"
	"github.com/inquest/inquest/internal/store/codec"
)

// clusterWith has an amd64 node and an arm64 node.
func clusterWith(t *testing.T, objects ...string) *bundle.Evidence {
	t.Helper()
	for _, arch := range []string{"amd64", "arm64"} {
		objects = append(objects, fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: %[1]s, labels: {kubernetes.io/arch: %[1]s}}}", arch))
	}
	var evidence bundle.Evidence
	for _, object := range objects {
		text, err := yaml.YAMLToJSON([]byte(object))
		if err == nil {
			err = codec.AddObjects(&evidence, text, "", bundle.Origin{})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return &evidence
}

func deployment(image, more string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {containers: [{name: c, image: %q}], %s}}}}", image, more)
}

func podRunning(image, imageID string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {nodeName: arm64, containers: [{name: c, image: %q}]},
  status: {containerStatuses: [{name: c, imageID: %q}]}}`, image, imageID)
}

func TestDrift(t *testing.T) {
	r := registrytest.Start(t)
	old := r.PushIndex("app:1", "linux/amd64", "linux/arm64")
	now := r.PushIndex("app:1", "linux/amd64", "linux/arm64", registrytest.Attestation)
	r.PushImage("app:amd", "linux/amd64")
	r.Delete("app@" + r.PushIndex("app:holed", "linux/amd64", "linux/arm64").Manifests["linux/arm64"])
	tag, at, unknown := r.Ref("app:1"), r.Ref("app@"), "sha256:"+strings.Repeat("0", 64)
	const onARM = "nodeSelector: {kubernetes.io/arch: arm64}"
	for name, test := range map[string]struct {
		object string
		status registry.Status
		detail string
	}{
		"pinned to the index":       {deployment(tag+"@"+now.Digest, ""), registry.OK, ""},
		"pinned to its own child":   {deployment(tag+"@"+now.Manifests["linux/arm64"], onARM), registry.OK, ""},
		"pinned to the other child": {deployment(tag+"@"+now.Manifests["linux/amd64"], onARM), registry.PlatformMissing, "linux/amd64 only"},
		"pinned behind":             {deployment(tag+"@"+old.Digest, ""), Drifted, "now points at " + now.Digest},
		"pinned to nothing":         {deployment(tag+"@"+unknown, ""), registry.NotFound, "no such digest"},
		"pinned without a tag":      {deployment(at+old.Digest, ""), registry.OK, "--track"},
		"pinned and the tag gone":   {deployment(r.Ref("app:0@"+old.Digest), ""), registry.OK, "tag 0 is not in the registry"},
		"may land on arm64":         {deployment(r.Ref("app:amd"), ""), registry.PlatformMissing, "cannot run on linux/arm64"},
		"kept off arm64":            {deployment(r.Ref("app:amd"), "nodeSelector: {kubernetes.io/arch: amd64}"), registry.OK, ""},
		"a child is missing":        {deployment(r.Ref("app:holed"), ""), registry.PlatformMissing, "is missing"},
		"runs the index":            {podRunning(tag, at+now.Digest), registry.OK, ""},
		"runs a child":              {podRunning(tag, "docker-pullable://"+at+now.Manifests["linux/arm64"]), registry.OK, ""},
		"runs a config":             {podRunning(tag, now.Configs["linux/arm64"]), registry.OK, ""},
		"runs an old index":         {podRunning(tag, at+old.Digest), Drifted, "pods still run " + old.Digest},
		"runs a pruned image":       {podRunning(tag, at+unknown), Drifted, "pods still run"},
		"runs a preloaded image":    {podRunning(tag, unknown), registry.OK, "not compared"},
	} {
		report, err := Drift(t.Context(), clusterWith(t, test.object), DriftOptions{})
		if err != nil {
			t.Fatal(name, err)
		}
		image := report.Images[0]
		if details := strings.Join(image.Details, "\n"); image.Status != test.status || !strings.Contains(details, test.detail) || test.detail == "" && details != "" {
			t.Errorf("%s: %+v", name, image)
		}
	}

	tracked, _ := registry.Parse(tag)
	report, err := Drift(t.Context(), clusterWith(t, deployment(at+old.Digest, "")), DriftOptions{Track: []registry.Reference{tracked}})
	if err != nil || report.Images[0].Status != Drifted {
		t.Errorf("tracked: %+v, %v", report, err)
	}
}

func TestDriftNamesThePodsToRestart(t *testing.T) {
	r := registrytest.Start(t)
	old, now := r.PushIndex("app:1", "linux/amd64", "linux/arm64"), r.PushIndex("app:1", "linux/amd64", "linux/arm64")
	replica := func(name, digest string) string {
		return strings.Replace(podRunning(r.Ref("app:1"), r.Ref("app@"+digest)), "name: p",
			"name: "+name+", namespace: ns, ownerReferences: [{kind: DaemonSet, name: d, controller: true}]", 1)
	}
	report, err := Drift(t.Context(), clusterWith(t, replica("d-new", now.Digest), replica("d-old", old.Digest)), DriftOptions{})
	if err != nil {
		t.Fatal(err)
	}
	want := []Outdated{{PodContainer{"ns", "d-old", "c", "arm64"}, old.Digest}}
	if got := report.Images[0].Outdated; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	var text strings.Builder
	err = report.WriteText(&text, screen.Style{})
	if err != nil || !strings.Contains(text.String(), "  restart  Pod ns/d-old, container c, on arm64\n") || strings.Contains(text.String(), "d-new") {
		t.Errorf("%v\n%s", err, &text)
	}
}

func TestATrackThatChangesNothingIsNoted(t *testing.T) {
	r := registrytest.Start(t)
	pin := r.Ref("app@" + r.PushIndex("app:1", "linux/amd64", "linux/arm64").Digest)
	for _, test := range []struct{ image, track, note string }{
		{pin, "app:1", ""},
		{pin, "ap:1", "no image that was checked is from that repository"},
		{r.Ref("app:1"), "app:1", "already has a tag"},
	} {
		tracked, _ := registry.Parse(r.Ref(test.track))
		report, err := Drift(t.Context(), clusterWith(t, deployment(test.image, "")), DriftOptions{Track: []registry.Reference{tracked}})
		if err != nil {
			t.Fatal(err)
		}
		if notes := strings.Join(report.Notes, "\n"); !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
			t.Errorf("%+v: got %q", test, notes)
		}
	}
}

func TestOnlyWhatRunsOrWillRunCounts(t *testing.T) {
	found := inCluster(clusterWith(t,
		"{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: c, image: newer}]}}}}}}",
		`{apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Complete, status: "True"}]}, spec: {template: {spec: {containers: [{name: c, image: older}]}}},
  metadata: {name: older, ownerReferences: [{kind: CronJob, name: nightly, controller: true}]}}`,
		"{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: r}, spec: {replicas: 0, template: {spec: {containers: [{image: a}]}}}}",
		"{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: a}]}, status: {phase: Succeeded}}")).mentions
	if len(found) != 1 || found[0].Ref != "newer" || found[0].Use.String() != "CronJob nightly, container c" {
		t.Errorf("%+v", found)
	}
}

func TestAClusterThatCouldNotBeReadIsNoPass(t *testing.T) {
	state := &State{Failures: map[string]streak{"unseen": {Count: 2}}}
	evidence := &bundle.Evidence{Reads: []bundle.Read{{What: "pods", Outcome: bundle.Forbidden}, {What: "events", Outcome: bundle.Failed},
		{What: "dump/jobs.json", Outcome: bundle.CutOff}}}
	report, err := Drift(t.Context(), evidence, DriftOptions{State: state, Threshold: 3})
	if err != nil || report.Outcome != Unchecked || fmt.Sprint(report.Gaps) != "[dump/jobs.json: cut-off pods: forbidden]" || state.Failures["unseen"].Count != 2 {
		t.Errorf("%+v, %v, %+v", report, err, state)
	}
}

func TestTheFrozenStateIsReadAndWrittenUnchanged(t *testing.T) {
	const frozen = "testdata/state-v1.json"
	state, err := LoadState(frozen)
	if err != nil {
		t.Fatal(err)
	}
	saved := filepath.Join(t.TempDir(), "new", "state.json")
	err = state.Save(saved)
	want, _ := os.ReadFile(frozen)
	if got, _ := os.ReadFile(saved); err != nil || string(got) != string(want) || state.Failures["registry.test/ingestor:0.3"].Count != 2 {
		t.Errorf("%v\n%s", err, got)
	}
}
