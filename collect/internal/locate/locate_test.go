package locate

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/store"
)

// kubeconfigOf has a context for each name, of which the first is current. A name that starts with "sso" has a plugin.
func kubeconfigOf(names ...string) string {
	var clusters, contexts string
	for _, name := range names {
		user := "token"
		if strings.HasPrefix(name, "sso") {
			user = "plugin"
		}
		clusters += fmt.Sprintf("{name: %s, cluster: {server: 'https://%[1]s.invalid'}},", name)
		contexts += fmt.Sprintf("{name: %s, context: {cluster: %[1]s, user: %s}},", name, user)
	}
	return fmt.Sprintf(`current-context: %s
clusters: [%s]
contexts: [%s]
users: [{name: token, user: {token: t}}, {name: plugin, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: login, interactiveMode: Never}}}]
`, names[0], clusters, contexts)
}

func write(t testing.TB, file, text string) {
	t.Helper()
	// Two writes can fall within one tick of the file system's clock.
	later := time.Now().Add(time.Second)
	if before, err := os.Stat(file); err == nil {
		later = before.ModTime().Add(time.Second)
	}
	if err := errors.Join(os.WriteFile(file, []byte(text), 0o600), os.Chtimes(file, later, later)); err != nil {
		t.Fatal(err)
	}
}

func inEmptyFolder(t testing.TB) {
	t.Chdir(t.TempDir())
	t.Setenv("KUBECONFIG", "default")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
}

// expect compares the candidates, each written as its name and its best standing.
func expect(t *testing.T, f *Finder, want string) {
	t.Helper()
	f.Refresh()
	best := map[string]Standing{}
	for _, c := range f.Look().Candidates {
		best[c.Name] = max(best[c.Name], c.Standing)
	}
	var got []string
	for name, standing := range best {
		got = append(got, name+[]string{"", ":current", ":named"}[standing])
	}
	if slices.Sort(got); strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyTheFirstContextOfTheDefaultKubeconfigHasAClaim(t *testing.T) {
	inEmptyFolder(t)
	write(t, "default", kubeconfigOf("own", "prod"))
	f := NewFinder(fetch.Options{}, time.Now())
	expect(t, f, "own:current")
	write(t, "default", kubeconfigOf("hub", "spoke", "sso-copied", "own", "prod"))
	expect(t, f, "hub spoke")
	write(t, "default", kubeconfigOf("prod", "own"))
	expect(t, f, "prod")
}

func TestAKubeconfigThatComesLateHasAClaimOnlyIfAFlagNamesIt(t *testing.T) {
	inEmptyFolder(t)
	plain, flagged := NewFinder(fetch.Options{}, time.Now()), NewFinder(fetch.Options{Kubeconfig: "default"}, time.Now())
	expect(t, plain, "")
	expect(t, flagged, "")
	write(t, "default", kubeconfigOf("staging", "prod"))
	expect(t, plain, "prod staging")
	expect(t, flagged, "prod staging:current")
	write(t, "default", kubeconfigOf("prod", "staging"))
	expect(t, flagged, "prod staging")
}

func TestFlagsCanBeRepeatedAndBePatterns(t *testing.T) {
	inEmptyFolder(t)
	write(t, "default", kubeconfigOf("own"))
	write(t, "a.conf", kubeconfigOf("a", "x"))
	write(t, "other", kubeconfigOf("c", "z"))
	files := fetch.Options{Kubeconfig: "*.conf", MoreKubeconfigs: []string{"other"}}
	f := NewFinder(files, time.Now())
	expect(t, f, "a:current c:current")
	write(t, "b.conf", kubeconfigOf("b"))
	expect(t, f, "a:current b:current c:current")
	files.Context, files.MoreContexts = "x", []string{"z"}
	expect(t, NewFinder(files, time.Now()), "x:named z:named")
}

func TestAProcessOffersOnlyWhatIsNew(t *testing.T) {
	inEmptyFolder(t)
	write(t, "default", kubeconfigOf("own"))
	write(t, "old", kubeconfigOf("sso-prod"))
	if lastWeek := time.Now().Add(-7 * 24 * time.Hour); os.Chtimes("old", lastWeek, lastWeek) != nil {
		t.Fatal("the file cannot be dated")
	}
	f := NewFinder(fetch.Options{Kubeconfig: "flagged"}, time.Now())
	expect(t, f, "")
	write(t, "new", kubeconfigOf("kind"))
	for _, files := range [][]string{{"default"}, {"old"}, {"missing", "new", "default"}} {
		f.Watch(absolute(files, ""))
	}
	expect(t, f, "kind")
}

func TestKubeconfigsOfAProcess(t *testing.T) {
	for args, want := range map[string]string{
		"HOME=/h kubectl":                                      "[[/h/.kube/config]]",
		"HOME=/h KUBECONFIG=a:b kubectl":                       "[[a b]]",
		"kubectl --kubeconfig a get --kubeconfig=b kubeconfig": "[[] [a] [b]]",
		"e2e.test -e2e.kubeconfig=a --kubeconfig":              "[[] [a] []]",
	} {
		words := strings.Fields(args)
		if got := fmt.Sprint(kubeconfigsOf(words, words)); got != want && runtime.GOOS != "windows" {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func startShell(t testing.TB, folder, script string) *exec.Cmd {
	if runtime.GOOS != "linux" {
		t.Skip("processes are found through /proc")
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = folder, []string{"PATH=" + os.Getenv("PATH")}
	stdin, err := cmd.StdinPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = stdin.Close(), cmd.Wait() })
	return cmd
}

func TestOnlyTheTestsOwnProcessesAreRead(t *testing.T) {
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	startShell(t, folder, "KUBECONFIG=strangers cat; true")
	test := startShell(t, folder, `(export KUBECONFIG=relative:/absolute; sh -c 'cat; true' --kubeconfig flagged; true); true`)
	used, found := make(chan []string), map[string]bool{}
	go WatchProcesses(t.Context(), test.Process.Pid, used)
	for deadline := time.After(time.Minute); len(found) < 2; {
		select {
		case files := <-used:
			found[strings.ReplaceAll(strings.Join(files, " "), folder, ".")] = true
		case <-deadline:
			t.Fatalf("found only %v", found)
		}
	}
	if got, want := fmt.Sprint(found), "map[./flagged:true ./relative /absolute:true]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func secretWith(name, key, kubeconfig string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name}, Data: map[string][]byte{key: []byte(kubeconfig), "ca.crt": []byte("x")}}
}

func TestKubeconfigsInSecrets(t *testing.T) {
	for name, key := range map[string]string{"a-kubeconfig": "value", "a-admin-kubeconfig": "super-admin.conf", "vc-a": "config", "a": "admin.conf"} {
		found, refusal := InSecret(secretWith(name, key, kubeconfigOf("x", "sso-unused")))
		if len(found) != 1 || refusal != nil || found[0].Name != "a" || strings.Contains(string(found[0].Kubeconfig), "login") {
			t.Errorf("%s: %+v, %v", name, found, refusal)
		}
	}
	if found, _ := InSecret(secretWith("a-scheduler-kubeconfig", "scheduler.conf", kubeconfigOf("x"))); len(found) > 0 {
		t.Errorf("took the scheduler's: %+v", found)
	}
}

func TestAKubeconfigInASecretMayRunAndReadNothing(t *testing.T) {
	for replacement, want := range map[[2]string]error{
		{"user: token}", "user: plugin}"}:                     errRunsPlugin,
		{"{token: t}", "{auth-provider: {name: oidc}}"}:       errRunsPlugin,
		{"{token: t}", "{token: t, exec: {command: login}}"}:  errRunsPlugin,
		{"{token: t}", "{tokenFile: file}"}:                   errNamesFile,
		{"{token: t}", "{client-certificate: file}"}:          errNamesFile,
		{"{token: t}", "{client-key: file}"}:                  errNamesFile,
		{"{server:", "{certificate-authority: file, server:"}: errNamesFile,
	} {
		found, refusal := InSecret(secretWith("a", "value", strings.Replace(kubeconfigOf("x"), replacement[0], replacement[1], 1)))
		if len(found) > 0 || !errors.Is(refusal, want) {
			t.Errorf("%s: %+v, %v", replacement[1], found, refusal)
		}
	}
}

func TestWithNoHandoverOnlyARecordedClusterIsRead(t *testing.T) {
	inEmptyFolder(t)
	options := fakeapi.Start(t, "").Options(t)
	for uid, isRead := range map[string]bool{"cluster-uid": true, "another": false} {
		journals := []store.Journal{{Name: "journal", Target: options.Target(), Member: &store.Member{Name: "kind", UID: uid}}}
		parts := Plan(t.Context(), options, client.DefaultLimits, journals, nil)
		if len(parts) != 1 || parts[0].Journal != "journal" || (parts[0].Access.Problem == "") != isRead {
			t.Errorf("with the recorded UID %s: %+v", uid, parts)
		}
	}
}

func TestTwoWaysToOneClusterAreOnePart(t *testing.T) {
	inEmptyFolder(t)
	one, other := fakeapi.Start(t, ""), fakeapi.Start(t, "")
	other.On(client.IdentityPath, fakeapi.Reply(`{"metadata": {"uid": "other"}}`))
	options := one.Options(t)
	options.MoreKubeconfigs = []string{one.Options(t).Kubeconfig, other.Options(t).Kubeconfig, "missing.conf"}
	var names []string
	for _, part := range Plan(t.Context(), options, client.DefaultLimits, nil, nil) {
		names = append(names, part.Member.Name)
	}
	if got, want := strings.Join(names, " "), "test test-2 missing"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
