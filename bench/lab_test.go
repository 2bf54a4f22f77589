//go:build e2e

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

// inLabVariable holds the binary's path in the copy of this benchmark that runs inside the lab.
const inLabVariable = "INQUEST_BINARY_IN_LAB"

func output(b *testing.B, command ...string) string {
	b.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%s: %v\n%s%s", strings.Join(command, " "), err, out, &stderr)
	}
	return string(out)
}

// BenchmarkCollectInTheLab sets collect against kubectl on a real node that runs the pods of 93 releases.
func BenchmarkCollectInTheLab(b *testing.B) {
	if inquest := os.Getenv(inLabVariable); inquest != "" {
		raceKubectl(b, inquest)
		return
	}
	inquest, lab := binary(b), filepath.Join(scratch, "lab")
	output(b, "../lab/cluster", "up", lab, strconv.Itoa(os.Getpid()))
	defer output(b, "../lab/cluster", "down", lab)
	self, err := os.Executable()
	must(b, err)
	results := output(b, "../lab/cluster", "exec", lab, "env", inLabVariable+"="+inquest, self, "-test.run=^$", "-test.bench=^"+b.Name()+"$")
	b.ReportMetric(0, "ns/op")
	for _, metric := range regexp.MustCompile(`\t *([\d.]+) (\S+)`).FindAllStringSubmatch(results, -1) {
		value, _ := strconv.ParseFloat(metric[1], 64)
		b.ReportMetric(value, metric[2])
	}
}

func raceKubectl(b *testing.B, inquest string) {
	cluster := replayPlatform(b)
	bundle := filepath.Join(scratch, "bundle.tar.gz")
	collect := []string{inquest, "collect", "--status", "1", "--out", bundle}
	get := kubectlGet(b, cluster)
	dump := []string{"kubectl", "cluster-info", "dump", "-A"}
	requestsOf := func(command []string) (float64, cost) {
		before := readsServed(b, cluster)
		took := runOnce(b, command)
		return readsServed(b, cluster) - before, took
	}
	runOnce(b, get) // kubectl then has its discovery cached
	ours, _ := requestsOf(collect)
	theirs, _ := requestsOf(get)
	costs := measure(b, 11, collect, get)
	dumps, dumpCost := requestsOf(dump)
	info, err := os.Stat(bundle)
	must(b, err)
	// A collect that read little would win unfairly.
	files := output(b, "tar", "-tzf", bundle)
	if verdict := output(b, "tar", "-xzOf", bundle, "verdict.txt"); !strings.Contains(verdict, "93") || !strings.Contains(files, "/helm-controller-") ||
		!strings.Contains(output(b, "tar", "-xzOf", bundle, "--wildcards", "*/pod-usage.json"), "kubeovn") {
		b.Fatalf("the bundle lacks releases, logs or usage:\n%s%s", verdict, files)
	}

	costs[0].report(b)
	b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "x-get")
	b.ReportMetric(costs[0].wall.Seconds()/dumpCost.wall.Seconds(), "x-dump")
	b.ReportMetric(ours, "requests")
	b.ReportMetric(theirs, "get-requests")
	b.ReportMetric(dumps, "dump-requests")
	b.ReportMetric(float64(info.Size())/1024, "bundle-KiB")
}

var readCount = regexp.MustCompile(`(?m)^apiserver_request_total\{.*verb="(?:GET|LIST|CONNECT)".*\} (\S+)$`)

// readsServed includes the few that the cluster's own components make meanwhile.
func readsServed(b *testing.B, cluster *testcluster.Cluster) (total float64) {
	metrics, err := cluster.Client.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
	must(b, err)
	for _, line := range readCount.FindAllSubmatch(metrics, -1) {
		count, _ := strconv.ParseFloat(string(line[1]), 64)
		total += count
	}
	return total
}

// replayPlatform creates the recorded releases with their status, storage and events, and lets the cluster run their workloads.
func replayPlatform(b *testing.B) *testcluster.Cluster {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	must(b, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	cluster := &testcluster.Cluster{Kubeconfig: os.Getenv("KUBECONFIG"), Config: config, Client: kubernetes.NewForConfigOrDie(config)}
	cluster.InstallFlux(b, "v2")
	output(b, "crane", "copy", "--insecure", "registry.example.test/lab/busybox:1", "registry.example.test/lab/helm-controller:1")
	pods := 0
	for _, file := range []string{"helmrepositories", "helmcharts", "helmreleases", "helm-secrets", "events", "deployments", "daemonsets"} {
		var list struct{ Items []*unstructured.Unstructured }
		must(b, json.Unmarshal([]byte(output(b, "tar", "-xzOf", "../fixtures/platform-pass/dump.tar.gz", "dump/"+file+".json")), &list))
		var documents bytes.Buffer
		for _, object := range list.Items {
			// The cluster makes the events of workloads and pods anew.
			if about, _, _ := unstructured.NestedString(object.Object, "involvedObject", "kind"); file == "events" && !strings.HasPrefix(about, "Helm") {
				continue
			}
			if file == "deployments" || file == "daemonsets" {
				runOnBusybox(b, object)
				pods++
			}
			must(b, json.NewEncoder(&documents).Encode(object))
		}
		cluster.Load(b, documents.String())
	}
	for _, part := range []int{pods / 2, pods} { // each wait has its own patience
		testcluster.Eventually(b, "the pods run", func() error {
			running, err := cluster.Client.CoreV1().Pods("").List(b.Context(), metav1.ListOptions{FieldSelector: "status.phase=" + string(corev1.PodRunning)})
			if err == nil && len(running.Items) < part {
				return fmt.Errorf("%d of %d do", len(running.Items), pods)
			}
			return err
		})
	}
	return cluster
}

// controllerLog prints 1.7 MB, as the real helm-controller did during the recorded install.
const controllerLog = `yes '{"level":"info","ts":"2026-01-02T03:04:05.678Z","msg":"dependencies do not meet ready condition ` +
	`(dependency cozy-kubeovn/kubeovn is not ready): retrying in 5s","controller":"helmrelease","controllerGroup":"helm.toolkit.fluxcd.io",` +
	`"controllerKind":"HelmRelease","HelmRelease":{"name":"linstor","namespace":"cozy-linstor"},"namespace":"cozy-linstor","name":"linstor",` +
	`"reconcileID":"96f340ff-65cd-4d0e-b53c-397763e8aef9"}' | head -c 1700000; echo`

func runOnBusybox(b *testing.B, workload *unstructured.Unstructured) {
	image, script := "registry.example.test/lab/busybox:1", "echo listening"
	if workload.GetName() == "helm-controller" {
		image, script = "registry.example.test/lab/helm-controller:1", controllerLog
	}
	delete(workload.Object, "status")
	for _, field := range []string{"serviceAccount", "serviceAccountName", "hostNetwork"} {
		unstructured.RemoveNestedField(workload.Object, "spec", "template", "spec", field)
	}
	containers, _, err := unstructured.NestedSlice(workload.Object, "spec", "template", "spec", "containers")
	must(b, err)
	container := containers[0].(map[string]any)
	container["image"], container["command"], container["args"] = image, []any{"sh", "-c", script + "; exec sleep 86400"}, nil
	must(b, unstructured.SetNestedSlice(workload.Object, containers, "spec", "template", "spec", "containers"))
}
