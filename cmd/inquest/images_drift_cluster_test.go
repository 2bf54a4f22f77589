//go:build e2e

package main

import (
	"fmt"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/inquest/inquest/internal/images/registrytest"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

func TestDriftOnAClusterWithTheDocumentedRole(t *testing.T) {
	cronJob := codeUnder(t, readFile(t, "../../docs/images.md"), "Drift as a CronJob")
	inImageFolder(t)
	r, cluster := registrytest.Start(t), testcluster.Start(t)
	r.PushIndex("jobs-manager:1", "linux/arm64")
	installed, moved := r.PushImage("ingestor:0.3", "linux/amd64"), r.PushIndex("ingestor:0.3", "linux/amd64", "linux/arm64")
	cluster.Load(t, cronJob)
	cluster.Load(t, fmt.Sprintf(armInstallation, r.Ref("jobs-manager:1"), r.Ref("ingestor:0.3@"+installed.Digest)))
	const account = "system:serviceaccount:inquest:image-drift"
	cluster.AwaitRight(t, testcluster.Account{Namespace: "inquest", Name: "image-drift"}, authorizationv1.ResourceAttributes{Verb: "list", Resource: "nodes"})
	live := "drift --live -n ingest --kubeconfig "

	imageGate(t, "", live+cluster.KubeconfigAs(t, account, "inquest"), 1, "1 drifted, 1 ok", "env INGESTOR_IMAGE", "cannot run on linux/arm64 nodes")
	imageGate(t, "", live+cluster.KubeconfigAs(t, "nobody", "inquest"), 3, "could not read", "forbidden")
	if _, stderr, status := inquest("collect", "-n", "ingest", "--kubeconfig", cluster.Kubeconfig, "--out", "bundle"); status != 0 {
		t.Fatal(stderr)
	}
	imageGate(t, "", "drift bundle", 1, "env INGESTOR_IMAGE")

	cluster.Load(t, fmt.Sprintf(armInstallation, r.Ref("jobs-manager:1"), r.Ref("ingestor:0.3@"+moved.Digest)))
	imageGate(t, "", live+cluster.KubeconfigAs(t, account, "inquest"), 0, "OK  2 images")
}
