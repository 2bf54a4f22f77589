package snapshot

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// captured is a finished snapshot, read back from its folder.
type captured struct {
	*bundle.Evidence
	dir      string
	snapshot store.Snapshot
}

func capture(ctx context.Context, t testing.TB, options fetch.Options, limits client.Limits) captured {
	t.Helper()
	return captureInto(ctx, t, t.TempDir(), options, limits)
}

func captureInto(ctx context.Context, t testing.TB, dir string, options fetch.Options, limits client.Limits) captured {
	t.Helper()
	w, err := store.Create(dir, "test", store.Snapshot{Time: time.Now()})
	must(t, err)
	must(t, Take(ctx, w, options, limits))
	_, err = w.Close()
	must(t, err)
	c, err := reopen(dir)
	must(t, err)
	return c
}

func reopen(dir string) (captured, error) {
	b, err := store.Open(dir)
	if err != nil {
		return captured{}, err
	}
	evidence, err := journal.Load(b, "")
	return captured{evidence, dir, b.Manifest.Snapshots[0]}, err
}

// expect checks the one read that "what namespace name" names, less its trailing empty parts.
func (c captured) expect(t testing.TB, key string, outcome bundle.Outcome, detail string) bundle.Read {
	t.Helper()
	for _, read := range c.Reads {
		if strings.Join(strings.Fields(read.What+" "+read.Namespace+" "+read.Name), " ") == key {
			if read.Outcome != outcome || !strings.Contains(read.Detail, detail) {
				t.Errorf("%s: got %s (%s), want %s (%s)", key, read.Outcome, read.Detail, outcome, detail)
			}
			return read
		}
	}
	t.Errorf("no read of %q among %+v", key, c.Reads)
	return bundle.Read{}
}

// logs returns the text of each log by "pod/container", with ".previous" after that of a previous one.
func (c captured) logs() map[string]string {
	logs := map[string]string{}
	for _, log := range c.Logs {
		logs[fakeapi.LogKey(log.Pod, log.Container, log.Previous)] = log.Text
	}
	return logs
}

func (c captured) expectInFile(t testing.TB, file string, wanted ...string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(c.dir, "snapshots", c.snapshot.Name, file))
	must(t, err)
	text := strings.Join(strings.Fields(string(data)), " ")
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", file, want, data)
		}
	}
}

// expectNowhere searches every file for the secrets, plain and in base64.
func (c captured) expectNowhere(t testing.TB, secrets ...string) {
	t.Helper()
	must(t, filepath.WalkDir(c.dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(file)
		for _, secret := range secrets {
			encoded := base64.StdEncoding.EncodeToString([]byte(secret[:len(secret)/3*3]))
			if bytes.Contains(data, []byte(secret)) || bytes.Contains(data, []byte(encoded)) {
				t.Errorf("%q leaked into %s:\n%s", secret, file, data)
			}
		}
		return err
	}))
}

// redCluster returns the objects of a failed install, with Helm's record of it.
func redCluster(t testing.TB) string {
	t.Helper()
	objects, err := os.ReadFile("testdata/red.yaml")
	must(t, err)
	return string(objects) + helmSecret(t, "db", 1)
}

func helmSecret(t testing.TB, name string, version int) string {
	t.Helper()
	return fmt.Sprintf(`---
{"apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "data": {"release": %q},
 "metadata": {"namespace": "shop", "name": "sh.helm.release.v1.%s.v%d", "labels": {"owner": "helm"}}}
`, base64.StdEncoding.EncodeToString([]byte(helmRelease(t, name, version))), name, version)
}

// helmRelease encodes a failed revision as Helm does.
func helmRelease(t testing.TB, name string, version int) string {
	t.Helper()
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	must(t, json.NewEncoder(compressor).Encode(map[string]any{
		"name": name, "namespace": "shop", "version": version,
		"info":     map[string]string{"status": "failed", "description": "failed on planted-in-helm-values", "notes": "planted-in-notes"},
		"chart":    map[string]any{"metadata": map[string]string{"name": name, "version": "1.0.0"}},
		"config":   map[string]string{"adminPassword": "planted-in-helm-values"},
		"manifest": "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: creds\nstringData:\n  password: planted-in-rendered-secret\n",
	}))
	must(t, compressor.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// expectRedCluster checks a snapshot of redCluster in which every log was leakyLog.
func (c captured) expectRedCluster(t *testing.T) {
	t.Helper()
	if len(c.HelmReleases) != 1 || len(c.HelmReleases[0].Status.History) != 1 {
		t.Errorf("HelmReleases: %+v, want one with its history", c.HelmReleases)
	}
	if len(c.Revisions) != 1 || c.Revisions[0].Description != "failed on [redacted]" {
		t.Errorf("revisions: %+v", c.Revisions)
	}
	if len(c.Nodes) != 1 || c.Nodes[0].Status.Allocatable.Cpu().String() != "4" || len(c.Pods) != 1 || len(c.Events) < 2 {
		t.Errorf("got nodes %+v, %d pods and %d events", c.Nodes, len(c.Pods), len(c.Events))
	}
	if logs := c.logs(); len(logs) != 2 || !strings.Contains(logs["db-0/db.previous"], "refused [redacted]") || logs["db-0/migrate"] == "" {
		t.Errorf("logs: %q", logs)
	}
	c.expectInFile(t, "nodes/srv1.txt", "Name: srv1", "shop db-0 1 (25%)", "memory 2Gi (25%)", "Warning SystemOOM")
	c.expectNowhere(t, "planted")
}

// leakyLog quotes a secret from each place that one is learnt from.
const leakyLog = "2026-01-02T03:04:05Z refused planted-in-env planted-in-spec-values planted-in-helm-values planted-in-rendered-secret\n"

func events(n int) string {
	var documents strings.Builder
	for i := range n {
		fmt.Fprintf(&documents, "---\n{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: e%d}, involvedObject: {namespace: shop}}\n", i)
	}
	return documents.String()
}

// short is a limit that a test waits out, yet far more than a healthy request takes.
const short = time.Second

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
