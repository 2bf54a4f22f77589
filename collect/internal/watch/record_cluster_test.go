//go:build e2e

package watch

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/locate"
	"github.com/inquest/inquest/collect/internal/snapshot"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// recording is a recorder running in the test's process.
type recording struct {
	dir     string
	options fetch.Options
	done    chan error
	handed  locate.Handover
}

func startRecording(t *testing.T, options fetch.Options) *recording {
	t.Helper()
	r := &recording{dir: t.TempDir(), options: options, done: make(chan error, 1)}
	w, err := journal.Create(r.dir, "test", store.Journal{Started: time.Now(), Target: options.Target()})
	must(t, err)
	started := make(chan struct{})
	run := Run{Started: func() { close(started) }, Stopped: func(handed locate.Handover) { r.handed = handed }}
	go func() { r.done <- Record(t.Context(), w, options, client.DefaultLimits, run) }()
	<-started
	return r
}

// everything returns all that is on disk.
func (r *recording) everything() string {
	var all strings.Builder
	_ = filepath.WalkDir(r.dir, func(file string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(file)
		all.Write(text)
		return nil
	})
	return all.String()
}

func (r *recording) await(t *testing.T, text string) {
	t.Helper()
	testcluster.Eventually(t, "the journal has "+text, func() error { return unless(strings.Contains(r.everything(), text), r.everything()) })
}

func unless(holds bool, state any) error {
	if holds {
		return nil
	}
	return fmt.Errorf("not yet: %.2000v", state)
}

// complete does what inquest collect does.
func (r *recording) complete(t *testing.T) *bundle.Evidence {
	t.Helper()
	found := store.OpenRecordings(r.dir, "", r.options.Target())[0]
	found.Stop(t.Context())
	must(t, <-r.done)
	w, err := found.Create("test", store.Snapshot{Time: time.Now(), TestStatus: new(1)})
	must(t, err)
	must(t, snapshot.Take(t.Context(), w, r.handed.Parts[0].Options(r.options), client.DefaultLimits))
	_, err = w.Close()
	must(t, err)
	b, err := store.Open(r.dir)
	must(t, err)
	e, err := journal.Load(b, "")
	must(t, err)
	return e
}

func releaseIn(namespace, name, reason, message string) string {
	return fmt.Sprintf(`---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: %s, name: %s},
 status: {conditions: [{type: Ready, status: "False", reason: %s, message: %q, lastTransitionTime: "2026-01-02T03:04:05Z"}]}}
`, namespace, name, reason, message)
}

func deleteRelease(t *testing.T, cluster *testcluster.Cluster, namespace, name string) {
	t.Helper()
	path := "/apis/helm.toolkit.fluxcd.io/v2/namespaces/" + namespace + "/helmreleases/" + name
	must(t, cluster.Client.CoreV1().RESTClient().Delete().AbsPath(path).Do(t.Context()).Error())
}

// point makes the kubeconfig at file a copy of another.
func point(t *testing.T, file, kubeconfig string) {
	t.Helper()
	text, err := os.ReadFile(kubeconfig)
	must(t, err)
	must(t, os.WriteFile(file+".new", text, 0o600))
	must(t, os.Rename(file+".new", file))
}

func releasesOf(e *bundle.Evidence) (names []string) {
	for _, release := range e.HelmReleases {
		names = append(names, release.Name)
	}
	slices.Sort(names)
	return names
}

func hasRead(e *bundle.Evidence, what string, outcome bundle.Outcome) bool {
	return slices.ContainsFunc(e.Reads, func(read bundle.Read) bool { return read.What == what && read.Outcome == outcome })
}

func expectReleases(t *testing.T, e *bundle.Evidence, fromJournal bool, names ...string) {
	t.Helper()
	isJournalAlone := hasRead(e, readname.AfterTeardown, bundle.CutOff) || hasRead(e, readname.ClusterGone, bundle.CutOff)
	if !slices.Equal(releasesOf(e), names) || isJournalAlone != fromJournal || !hasRead(e, "helmreleases", bundle.OK) {
		t.Errorf("releases %v, want %v (from the journal alone: %t); reads: %+v", releasesOf(e), names, fromJournal, e.Reads)
	}
}

func TestClusterComesAndGoes(t *testing.T) {
	cluster, production := testcluster.Start(t), testcluster.Start(t)
	production.InstallFlux(t, "v2")
	production.Load(t, releaseIn("bank", "ledger-of-production", "Progressing", ""))
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	options := fetch.Options{Kubeconfig: kubeconfig}

	t.Run("the kubeconfig, the server and the CRDs appear late", func(t *testing.T) {
		r := startRecording(t, options)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		mirror, err := NewMirror(ctx, options, Awaited{})
		must(t, err)
		awaitMirror := func(outcome bundle.Outcome, names ...string) {
			t.Helper()
			testcluster.Eventually(t, "the mirror has caught up", func() error {
				e := mirror.Look().Evidence
				return unless(hasRead(e, "helmreleases", outcome) && slices.Equal(releasesOf(e), names), e.Reads)
			})
		}
		awaitMirror(bundle.Failed)
		proxy := cluster.NewProxy(t)
		down := proxy.Inject(testcluster.Everything, testcluster.Fail(503))
		point(t, kubeconfig, proxy.Kubeconfig)
		testcluster.Eventually(t, "the server was tried", func() error { return unless(down.Fired() > 1, nil) })
		down.Lift()
		awaitMirror(bundle.NotServed)
		cluster.InstallFlux(t, "v2")
		cluster.Load(t, releaseIn("shop", "db", "InstallFailed", "the first failure"))
		r.await(t, "the first failure")
		awaitMirror(bundle.OK, "db")

		down = proxy.Inject(testcluster.Everything, testcluster.Fail(503))
		proxy.DropConnections()
		awaitMirror(bundle.Failed, "db")
		r.await(t, `"op":"lost"`)
		cluster.Load(t, releaseIn("shop", "db", "UpgradeFailed", "while nobody watched"))
		cluster.Load(t, releaseIn("shop", "db", "UpgradeFailed", "a retry"))
		down.Lift()
		r.await(t, "a retry")
		awaitMirror(bundle.OK, "db")

		e := r.complete(t)
		expectReleases(t, e, false, "db")
		if len(e.ConditionChanges) != 3 || !hasRead(e, readname.Journal, bundle.CutOff) {
			t.Errorf("want three changes and the outage as a gap, got %+v and %+v", e.ConditionChanges, e.Reads)
		}
	})

	t.Run("a switch discards, and the way back is not taken", func(t *testing.T) {
		before := production.NewProxy(t)
		point(t, kubeconfig, before.Kubeconfig)
		r := startRecording(t, options)
		r.await(t, "ledger-of-production")
		proxy := cluster.NewProxy(t)
		point(t, kubeconfig, proxy.Kubeconfig)
		r.await(t, "a retry")
		proxy.Refuse(t)
		asked := len(before.Requests())
		point(t, kubeconfig, before.Kubeconfig)
		r.await(t, `"op":"lost"`)

		expectReleases(t, r.complete(t), true, "db")
		if strings.Contains(r.everything(), "production") || len(before.Requests()) > asked {
			t.Errorf("the earlier cluster is on disk, or was asked again: %+v", before.Requests()[asked:])
		}
	})

	t.Run("the way back is known under another address", func(t *testing.T) {
		point(t, kubeconfig, production.Kubeconfig)
		r := startRecording(t, options)
		point(t, kubeconfig, cluster.Kubeconfig)
		r.await(t, "a retry")
		point(t, kubeconfig, production.NewProxy(t).Kubeconfig)
		if e := r.complete(t); len(e.HelmReleases) > 0 || strings.Contains(r.everything(), "production") {
			t.Error("the earlier cluster is on disk")
		}
	})

	t.Run("a switch to a cluster that never comes up discards too", func(t *testing.T) {
		point(t, kubeconfig, production.Kubeconfig)
		r := startRecording(t, options)
		r.await(t, "ledger-of-production")
		dead := cluster.NewProxy(t)
		dead.Refuse(t)
		point(t, kubeconfig, dead.Kubeconfig)
		if e := r.complete(t); len(e.HelmReleases) > 0 || strings.Contains(r.everything(), "production") {
			t.Errorf("the earlier cluster was kept: %v", releasesOf(e))
		}
	})

	t.Run("a new address for the same cluster loses nothing", func(t *testing.T) {
		first := cluster.NewProxy(t)
		point(t, kubeconfig, first.Kubeconfig)
		r := startRecording(t, options)
		point(t, kubeconfig, cluster.Kubeconfig)
		first.Refuse(t)
		cluster.Load(t, releaseIn("shop", "db", "UpgradeFailed", "after the move"))
		r.await(t, "after the move")
		if e := r.complete(t); len(e.ConditionChanges) != 2 {
			t.Errorf("changes: %+v", e.ConditionChanges)
		}
	})

	admin := fetch.Options{Kubeconfig: cluster.Kubeconfig}
	t.Run("one deleted release is no teardown", func(t *testing.T) {
		r := startRecording(t, admin)
		cluster.Load(t, releaseIn("shop", "web", "InstallFailed", "")+releaseIn("shop", "cache", "InstallFailed", ""))
		deleteRelease(t, cluster, "shop", "cache")
		r.await(t, `"op":"delete"`)
		expectReleases(t, r.complete(t), false, "db", "web")
	})

	t.Run("a deleted namespace is one", func(t *testing.T) {
		r := startRecording(t, admin)
		cluster.Load(t, releaseIn("trial", "app", "InstallFailed", "in the trial"))
		r.await(t, "in the trial")
		must(t, cluster.Client.CoreV1().Namespaces().Delete(t.Context(), "trial", metav1.DeleteOptions{}))
		deleteRelease(t, cluster, "trial", "app")
		expectReleases(t, r.complete(t), true, "app", "db", "web")
	})

	t.Run("and so is the deletion of all releases", func(t *testing.T) {
		r := startRecording(t, admin)
		deleteRelease(t, cluster, "shop", "web")
		deleteRelease(t, cluster, "shop", "db")
		expectReleases(t, r.complete(t), true, "db", "web")
	})

	t.Run("a secret that is learnt after it was quoted", func(t *testing.T) {
		r := startRecording(t, admin)
		cluster.Load(t, releaseIn("shop", "db", "InstallFailed", "refused late-not-a-real-secret at the door"))
		r.await(t, "at the door")
		cluster.Load(t, `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: latecomer},
  spec: {values: {password: late-not-a-real-secret}}}`)
		deleteRelease(t, cluster, "shop", "latecomer")
		deleteRelease(t, cluster, "shop", "db")
		r.complete(t)
		if all := r.everything(); strings.Contains(all, "late-not-a-real-secret") || !strings.Contains(all, "refused [redacted] at the door") {
			t.Errorf("not scrubbed:\n%s", all)
		}
	})
}
