package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/ingest"
)

func TestOtherToolsArtifactsTeachTheirSecrets(t *testing.T) {
	const secret = "Zq301xK7mPw2"
	pod := `{"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "api"}, "spec": {"containers": [{"name": "api"}]},
		"status": {"phase": "Running", "containerStatuses": [{"name": "api", "restartCount": 5, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
		"lastState": {"terminated": {"exitCode": 1, "message": "fatal: login failed with ` + secret + `"}}}]}}`
	table := "$ kubectl get pods -n other\nNAME   READY   STATUS    RESTARTS   AGE\nweb    1/1     Running   0          5m\n"
	for name, source := range map[string]string{
		"a ConfigMap": `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "shop", "name": "c"}, "data": {"brokerPassword": "` + secret + `"}}`,
		"add-mask":    "::add-mask::" + secret + "\n" + table,
		"described pod": "Name:         job\nNamespace:    other\nNode:         node/10.0.0.1\nStatus:       Running\nContainers:\n  job:\n    Image:  job:1\n" +
			"    Args:\n      --password\n      " + secret + "\n    State:  Running\n    Ready:  True\n",
	} {
		t.Run(name, func(t *testing.T) {
			folder := inputFiles{"pod.json": pod, "source": source}.write(t)
			evidence, err := ingest.Load([]string{filepath.Join(folder, "pod.json"), filepath.Join(folder, "source")}, ingest.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if verdict := inJSON(analyze.Run(evidence)); strings.Contains(verdict, secret) || !strings.Contains(verdict, "login failed with [redacted]") {
				t.Errorf("verdict: %s", verdict)
			}
		})
	}
}
