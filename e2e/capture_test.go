//go:build e2e

package e2e

import (
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store"
)

// Each planted secret can be learnt in one way only, so a leak names the guard that failed.
const (
	// canary is the chart's default password, and is in its values, its env and its Secret at once.
	canary       = "canary-not-a-real-secret-4471"
	valuesSecret = "values-not-a-real-secret-1180"
	envSecret    = "env-not-a-real-secret-5092"
	sealedSecret = "sealed-not-a-real-secret-7736"
	urlSecret    = "url-not-a-real-secret-2210"
)

var planted = []string{canary, valuesSecret, envSecret, sealedSecret, urlSecret}

// leakyValues plants the secrets, and leak is a script that logs them all.
const (
	leakyValues = `
auth: {password: ` + canary + `, token: ` + valuesSecret + `}
env: {DEPLOY_TOKEN: ` + envSecret + `}
sealed: {SEED: ` + sealedSecret + `}
`
	leak = `echo dialling postgres://app:` + urlSecret + `@db.example.test:5432/app; ` +
		`echo loaded $DB_PASSWORD then $DEPLOY_TOKEN then $SEED then ` + valuesSecret
)

// inquest runs the binary in the lab, and fails the test if it prints a planted secret.
func inquest(t *testing.T, args ...string) result {
	t.Helper()
	run := inLab(t, append([]string{binary}, args...)...)
	wantNoSecret(t, "the output of inquest "+args[0], run.stdout+run.stderr)
	return run
}

func wantNoSecret(t *testing.T, where, text string) {
	t.Helper()
	for _, secret := range planted {
		if strings.Contains(text, secret) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(secret))) {
			t.Errorf("%s holds the secret %s", where, secret)
		}
	}
	// What every Helm record starts with, as stored and as the API serves it.
	if strings.Contains(text, "H4sIAAAA") || strings.Contains(text, "SDRzSUFBQUFB") {
		t.Errorf("%s holds an undecoded Helm record", where)
	}
}

// capture is a bundle of one snapshot, read as plain files and not through the product's own reader.
type capture struct {
	path     string
	output   string
	snapshot store.Snapshot
	files    map[string]string
}

// collect takes a snapshot, and fails the test if any file of it holds a planted secret.
func collect(t *testing.T, name string, status int) capture {
	t.Helper()
	dir, err := os.MkdirTemp(scratch, "bundle-")
	if err != nil {
		t.Fatal(err)
	}
	c := capture{path: filepath.Join(dir, name)}
	c.output = inquest(t, "collect", "--out", c.path, "--status", strconv.Itoa(status)).must(t)
	root := c.path
	if strings.HasSuffix(name, ".tar.gz") {
		root = t.TempDir()
		execute("", "tar", "-xzf", c.path, "-C", root).must(t)
	}
	c.files = readFiles(t, root)
	for file, text := range c.files {
		wantNoSecret(t, file, text)
	}
	snapshots := decode[store.Manifest](t, c.file(t, "manifest.json")).Snapshots
	if len(snapshots) != 1 {
		t.Fatalf("the manifest lists %d snapshots, want 1", len(snapshots))
	}
	c.snapshot = snapshots[0]
	if s := c.snapshot; !s.Complete || s.TestStatus == nil || *s.TestStatus != status || s.Cluster.Version == "" {
		t.Errorf("want a complete snapshot with status %d and the cluster's version, got %+v", status, s)
	}
	return c
}

func readFiles(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// find returns the file whose path ends in name.
func (c capture) find(name string) (string, bool) {
	for path, text := range c.files {
		if strings.HasSuffix(path, "/"+name) {
			return text, true
		}
	}
	return "", false
}

func (c capture) file(t *testing.T, name string) string {
	t.Helper()
	text, ok := c.find(name)
	if !ok {
		t.Fatalf("%s has no %s; its reads: %+v", c.path, name, c.snapshot.Reads)
	}
	return text
}

func previousLog(pod corev1.Pod, container string) string {
	return "logs/" + pod.Namespace + "/" + pod.Name + "/" + container + ".previous.log"
}

func (c capture) wantNode(t *testing.T) {
	t.Helper()
	live := decode[corev1.Node](t, inLab(t, "kubectl", "get", "node", nodeName, "-o", "json").must(t))
	nodes := decode[corev1.NodeList](t, c.file(t, "objects/nodes.json")).Items
	if len(nodes) != 1 || live.Status.Allocatable.Cpu().IsZero() {
		t.Fatalf("want one node with allocatable CPU, got %+v", nodes)
	}
	if diff := cmp.Diff(live.Status.Allocatable, nodes[0].Status.Allocatable); diff != "" {
		t.Errorf("allocatable (-cluster +bundle):\n%s", diff)
	}
	wantText(t, "the node's description", c.file(t, "nodes/"+nodeName+".txt"),
		"Allocatable:", "KubeletReady", "Non-terminated Pods:", "Allocated resources:")
}

// wantUsage checks for measurements of the node and of a running pod, and for where they came from.
func (c capture) wantUsage(t *testing.T, from string, pod corev1.Pod) {
	t.Helper()
	for file, matches := range map[string]func(bundle.Usage) bool{
		"node-usage.json": func(u bundle.Usage) bool { return u.Node == nodeName && u.MilliCPU != nil && *u.MilliCPU > 0 },
		"pod-usage.json":  func(u bundle.Usage) bool { return u.Namespace == pod.Namespace && u.Pod == pod.Name },
	} {
		text := c.file(t, file)
		if !slices.ContainsFunc(decode[[]bundle.Usage](t, text), func(u bundle.Usage) bool {
			return matches(u) && u.From == from && u.MemoryBytes != nil && *u.MemoryBytes > 0
		}) {
			t.Errorf("%s lacks a measurement from %s:\n%s", file, from, text)
		}
	}
}

func (c capture) wantEvent(t *testing.T, pod corev1.Pod, reason, message string) {
	t.Helper()
	if !slices.ContainsFunc(decode[corev1.EventList](t, c.file(t, "objects/events.json")).Items, func(e corev1.Event) bool {
		return e.InvolvedObject.UID == pod.UID && e.Reason == reason && strings.Contains(e.Message, message)
	}) {
		t.Errorf("no %s event for %s says %q", reason, pod.Name, message)
	}
}

// wantHistory checks the status of each of a release's revisions, oldest first.
func (c capture) wantHistory(t *testing.T, release string, statuses ...string) {
	t.Helper()
	got, want := map[int]string{}, map[int]string{}
	for _, revision := range decode[[]bundle.Revision](t, c.file(t, "helm-revisions.json")) {
		if revision.Name == release {
			got[revision.Version] = revision.Chart + "@" + revision.ChartVersion + " " + revision.Status
		}
	}
	for i, status := range statuses {
		want[i+1] = "app@1.4.2 " + status
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("history of %s (-want +got):\n%s", release, diff)
	}
}

// wantVerdict checks the outcome and the causes by root, for a bundle's path or for --live.
func wantVerdict(t *testing.T, input, outcome string, causes map[string]string) {
	t.Helper()
	out := inquest(t, "analyze", "-o", "json", input).must(t)
	verdict := decode[struct {
		Outcome string
		Roots   []struct{ Kind, Namespace, Name, Cause string }
	}](t, out)
	got := map[string]string{}
	for _, root := range verdict.Roots {
		got[root.Kind+" "+root.Namespace+"/"+root.Name] = root.Cause
	}
	if diff := cmp.Diff(causes, got); diff != "" || verdict.Outcome != outcome {
		t.Errorf("verdict on %s is %s, want %s; roots (-want +got):\n%s\n%s", input, verdict.Outcome, outcome, diff, out)
	}
}
