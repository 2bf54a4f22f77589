package main

import (
	"fmt"
	"testing"

	"github.com/inquest/inquest/internal/images/registrytest"
)

// armInstallation takes the manager's image, and the pin in its env.
const armInstallation = `apiVersion: v1
kind: Node
metadata: {name: edge-1}
status: {nodeInfo: {operatingSystem: linux, architecture: arm64}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: jobs-manager, namespace: ingest}
spec:
  selector: {matchLabels: {app: jobs-manager}}
  template:
    metadata: {labels: {app: jobs-manager}}
    spec:
      containers:
        - name: manager
          image: %s
          env:
            - {name: INGESTOR_IMAGE, value: "%s"}
`

func TestADigestRefreshThatFailsForEver(t *testing.T) {
	inImageFolder(t)
	allowed, blocked := registrytest.Start(t), registrytest.Start(t)
	realm := blocked.RequireToken("", "")
	allowed.PushIndex("jobs-manager:1", "linux/amd64", "linux/arm64")
	installed := blocked.PushImage("ingestor:0.3", "linux/amd64")
	moved := blocked.PushIndex("ingestor:0.3", "linux/amd64", "linux/arm64")
	pinnedTo := func(digest string) string {
		return fmt.Sprintf(armInstallation, allowed.Ref("jobs-manager:1"), blocked.Ref("ingestor:0.3@"+digest))
	}
	stale, args := pinnedTo(installed.Digest), "drift - --state state.json"

	blocked.Inject("/token", registrytest.Always, registrytest.Drop)
	imageGate(t, stale, "drift -", 3, "COULD NOT CHECK")
	imageGate(t, stale, args, 0, "WARNING", "for the first time; fails at 3")
	imageGate(t, stale, args, 0, "WARNING", "2 times in a row")
	imageGate(t, stale, args, 3, "3 times in a row", "token endpoint "+realm, allowed.Host+" did answer, so check egress to "+blocked.Host)
	if pulls := allowed.Requests("GET /v2/jobs-manager"); len(pulls) != 2 {
		t.Errorf("want one pull without a state and one with it: %v", pulls)
	}

	blocked.Heal()
	imageGate(t, stale, args, 1, "drifted", "tag 0.3 now points at "+moved.Digest, "linux/amd64 only, and cannot run on linux/arm64 nodes",
		"Deployment ingest/jobs-manager, env INGESTOR_IMAGE")
	imageGate(t, pinnedTo(moved.Digest), args, 0, "OK  2 images")
	blocked.Inject("/token", registrytest.Always, registrytest.Status(403))
	imageGate(t, pinnedTo(moved.Digest), args, 0, "for the first time")
	imageGate(t, pinnedTo(moved.Digest), args+" --threshold 2", 3, "2 times in a row")
}

func TestAStateFileIsNeverReset(t *testing.T) {
	inImageFolder(t)
	r := registrytest.Start(t)
	cluster := fmt.Sprintf(armInstallation, r.Ref("a:1"), "")
	for content, want := range map[string]string{
		"": "damaged", "{}": "damaged", `{"version": 1, "failures": {"a": {"cou`: "damaged", `{"version": 1, "failures": {"a": {"count": -1}}}`: "damaged",
		`{"version": 2, "failures": []}`: "upgrade inquest",
	} {
		writeGateInput(t, "state.json", content)
		imageGate(t, cluster, "drift - --state state.json", 2, want)
		if readFile(t, "state.json") != content {
			t.Errorf("%q was overwritten", content)
		}
	}
	imageGate(t, cluster, "drift - --threshold 2", 2, "needs --state")
}

func TestImagesDriftWithoutACluster(t *testing.T) {
	inImageFolder(t)
	imageGate(t, "", "drift", 2, "needs a PATH")
	imageGate(t, "", "drift --live --state state.json --kubeconfig absent", 3, "could not read cluster")
	imageGate(t, "", "drift --live --kubeconfig "+kubeconfigFor(t, 403), 3, "forbidden")
}
