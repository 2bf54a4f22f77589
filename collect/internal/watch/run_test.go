package watch

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/locate"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// fakeCluster has one pod, which is called pod-of-NAME.
type fakeCluster struct {
	*fakeapi.Server
	name string
}

var longAgo, duringTheRun = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)

func newFakeCluster(t *testing.T, name string, created time.Time, objects ...string) fakeCluster {
	pod := "{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: pod-of-" + name + "}}\n"
	c := fakeCluster{fakeapi.Start(t, strings.Join(append(objects, pod), "---\n")), name}
	c.On("/", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == client.IdentityPath:
			fmt.Fprintf(w, `{"metadata": {"uid": "uid-%s", "creationTimestamp": %q}}`, c.URL, created.Format(time.RFC3339))
		case r.FormValue("watch") != "":
			fakeapi.StallAfter("")(w, r)
		default:
			c.Serve(w, r)
		}
	})
	return c
}

// kubeconfigWith makes the first cluster the current context.
func kubeconfigWith(clusters ...fakeCluster) string {
	var servers, contexts string
	for _, c := range clusters {
		servers += fmt.Sprintf("{name: %s, cluster: {server: %q, insecure-skip-tls-verify: true}},", c.name, c.URL)
		contexts += fmt.Sprintf("{name: %s, context: {cluster: %[1]s, user: u}},", c.name)
	}
	return fmt.Sprintf("current-context: %s\nclusters: [%s]\ncontexts: [%s]\nusers: [{name: u, user: {token: %s}}]\n", clusters[0].name, servers, contexts, fakeapi.Token)
}

func secretFor(c fakeCluster, created time.Time) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: %s-kubeconfig, creationTimestamp: %q}, data: {value: %s}}\n",
		c.name, created.Format(time.RFC3339), base64.StdEncoding.EncodeToString([]byte(kubeconfigWith(c))))
}

// fakeRun is a recorder that goes by $KUBECONFIG.
type fakeRun struct {
	*testing.T
	out, kubeconfig string
	stop            func() []locate.Part
}

func startRun(t *testing.T, options fetch.Options, atStart ...fakeCluster) *fakeRun {
	r := &fakeRun{T: t, out: t.TempDir(), kubeconfig: filepath.Join(t.TempDir(), "config")}
	t.Setenv("KUBECONFIG", r.kubeconfig)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	if len(atStart) > 0 {
		r.use(atStart...)
	}
	w, err := journal.Create(r.out, "test", store.Journal{Started: time.Now()})
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	started, done := make(chan struct{}), make(chan error)
	var handed locate.Handover
	run := Run{Started: func() { close(started) }, Stopped: func(h locate.Handover) { handed = h }}
	go func() { done <- Record(ctx, w, options, client.DefaultLimits, run) }()
	r.stop = func() []locate.Part {
		cancel()
		must(t, <-done)
		return handed.Parts
	}
	<-started
	return r
}

func (r *fakeRun) use(clusters ...fakeCluster) {
	must(r, os.WriteFile(r.kubeconfig+".new", []byte(kubeconfigWith(clusters...)), 0o600))
	must(r, os.Rename(r.kubeconfig+".new", r.kubeconfig))
}

func (r *fakeRun) onDisk() (all string) {
	_ = filepath.WalkDir(r.out, func(file string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(file)
		all += string(text)
		return nil
	})
	return all
}

func (r *fakeRun) await(texts ...string) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); len(texts) > 0; time.Sleep(20 * time.Millisecond) {
		all := r.onDisk()
		if texts = slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(all, text) }); time.Now().After(deadline) {
			r.Fatalf("never written: %q", texts)
		}
	}
}

// ends checks the clusters that the collector is told to read, and that some words are nowhere on disk.
func (r *fakeRun) ends(want string, absent ...string) []locate.Part {
	r.Helper()
	parts, names := r.stop(), []string{}
	for _, part := range parts {
		if part.Member != nil {
			names = append(names, part.Member.Name)
		}
	}
	if slices.Sort(names); strings.Join(names, " ") != want {
		r.Errorf("the clusters are %q, want %q", names, want)
	}
	for _, text := range append(absent, fakeapi.Token) {
		if strings.Contains(r.onDisk(), text) {
			r.Errorf("%q is on disk", text)
		}
	}
	return parts
}

func (c fakeCluster) expectOnlyAskedWhoItIs(t *testing.T) {
	t.Helper()
	if asked := slices.Compact(c.Requested("/")); !slices.Equal(asked, []string{client.IdentityPath}) {
		t.Errorf("%s was asked for %q", c.name, asked)
	}
}

func TestTheUsersOwnClusterGoesWhenTheTestMakesItsOwn(t *testing.T) {
	payroll, hub, spoke := newFakeCluster(t, "payroll", longAgo), newFakeCluster(t, "hub", duringTheRun), newFakeCluster(t, "spoke", duringTheRun)
	r := startRun(t, fetch.Options{}, payroll)
	r.await("pod-of-payroll")
	r.use(hub, spoke, payroll)
	r.await("pod-of-hub", "pod-of-spoke", "--context NAME keeps it")
	r.use(payroll, hub, spoke)
	r.ends("hub spoke", "payroll")
}

func TestASwitchToAnOlderClusterIsNotFollowed(t *testing.T) {
	kind, payroll, unused := newFakeCluster(t, "kind", duringTheRun), newFakeCluster(t, "payroll", longAgo), newFakeCluster(t, "unused", longAgo)
	r := startRun(t, fetch.Options{}, kind, payroll, unused)
	r.use(payroll, kind, unused)
	r.await("older than the run")
	r.ends("kind", "payroll")
	payroll.expectOnlyAskedWhoItIs(t)
	if asked := unused.Requested("/"); len(asked) > 0 {
		t.Errorf("a context that the test never used was asked for %q", asked)
	}
}

func TestAnOldClusterIsNotMadeNewByItsClock(t *testing.T) {
	payroll := newFakeCluster(t, "payroll", duringTheRun)
	payroll.On(client.IdentityPath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Date", duringTheRun.Add(time.Hour).UTC().Format(http.TimeFormat))
		fmt.Fprintf(w, `{"metadata": {"uid": "u", "creationTimestamp": %q}}`, duringTheRun.Format(time.RFC3339))
	})
	r := startRun(t, fetch.Options{})
	r.use(payroll)
	r.await("older than the run")
	if parts := r.ends("", "payroll"); len(parts) != 1 || parts[0].Access.Problem == "" {
		t.Errorf("the collector may read it: %+v", parts)
	}
}

func TestAFlagKeepsAnOldCluster(t *testing.T) {
	shared, kind := newFakeCluster(t, "shared", longAgo), newFakeCluster(t, "kind", duringTheRun)
	r := startRun(t, fetch.Options{Context: "shared", MoreContexts: []string{"absent"}}, shared)
	r.use(kind, shared)
	r.await("pod-of-shared", "pod-of-kind")
	r.ends("absent kind shared")
}

func TestAClusterThatIsCreatedAgainIsAnother(t *testing.T) {
	first, second := newFakeCluster(t, "kind", duringTheRun), newFakeCluster(t, "kind", duringTheRun)
	r := startRun(t, fetch.Options{})
	r.use(first)
	r.await("pod-of-kind")
	must(t, first.Listener.Close())
	first.CloseClientConnections()
	r.use(second)
	r.await(`"op":"lost"`, "kind-2")
	if parts := r.ends("kind kind-2"); parts[0].Access.Problem != journal.Removed || parts[1].Access.Problem != "" || parts[0].Journal == parts[1].Journal {
		t.Errorf("%+v", parts)
	}
}

func TestAManagementClusterStaysForItsSecret(t *testing.T) {
	tenant, stale, old := newFakeCluster(t, "tenant", duringTheRun), newFakeCluster(t, "stale", duringTheRun), newFakeCluster(t, "old", longAgo)
	management := newFakeCluster(t, "management", longAgo, secretFor(tenant, duringTheRun), secretFor(stale, longAgo), secretFor(old, duringTheRun))
	r := startRun(t, fetch.Options{}, management)
	r.await("pod-of-tenant")
	r.use(tenant, management)
	if parts := r.ends("management tenant", "pod-of-stale", "pod-of-old"); fmt.Sprint(parts[1].Member.Secrets) != "[shop/tenant-kubeconfig]" {
		t.Errorf("%+v", parts[1].Member)
	}
	old.expectOnlyAskedWhoItIs(t)
}

func TestAClusterThatHangsHoldsUpNoOther(t *testing.T) {
	hung, kind := newFakeCluster(t, "hung", duringTheRun), newFakeCluster(t, "kind", duringTheRun)
	hung.On(client.IdentityPath, fakeapi.Hang)
	r := startRun(t, fetch.Options{})
	r.use(hung, kind)
	r.await("pod-of-kind")
	r.ends("kind")
}

func TestWhatShowsThatTheTestUsesACluster(t *testing.T) {
	began := time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		metadata       string
		isListed, want bool
	}{
		{`"creationTimestamp": "2026-01-01T10:00:00Z"`, false, true},
		{`"creationTimestamp": "2026-01-01T10:00:00Z"`, true, false},
		{`"creationTimestamp": "2026-01-01T10:00:05Z"`, true, true},
		{`"creationTimestamp": "2026-01-01T10:00:05Z", "ownerReferences": [{"kind": "Job"}]`, false, false},
		{`"managedFields": [{"time": "2026-01-01T10:00:05Z"}]`, false, true},
		{`"managedFields": [{"time": "2026-01-01T10:00:05Z", "subresource": "status"}]`, false, false},
	} {
		seen := change{raw: []byte(`{"metadata": {` + c.metadata + `}}`)}
		if c.isListed {
			seen.listType.Kind = "PodList"
		}
		if seen.isByHandSince(began) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
