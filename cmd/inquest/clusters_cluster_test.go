//go:build e2e

package main

import (
	"encoding/json"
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

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// steps is an inquest run whose command runs each line that the test gives it, and then exits with 7.
type steps struct {
	*job
	input *os.File
	count int
}

func startSteps(t *testing.T, kubeconfig string, flags ...string) *steps {
	t.Helper()
	s := &steps{job: newRun(t, `while read -r line; do eval "$line"; done; exit 7`, flags...).with("KUBECONFIG=config")}
	if kubeconfig != "" {
		s.write("config", kubeconfig, 0o600)
	}
	stdin, input, err := os.Pipe()
	s.must(err)
	t.Cleanup(func() { _, _ = stdin.Close(), input.Close() })
	s.Stdin, s.input = stdin, input
	// job.start allows one minute, which API servers that boot on a busy machine can outlast.
	s.must(s.Start())
	t.Cleanup(func() { _ = s.Process.Kill() })
	s.do("true")
	return s
}

func (s *steps) do(line string) {
	s.t.Helper()
	s.count++
	fmt.Fprintf(s.input, "%s; : >step-%d\n", line, s.count)
	s.awaitFile(fmt.Sprint("step-", s.count))
}

func (s *steps) bundleText() (all string) {
	for _, file := range filesUnder(s.job, "out") {
		all += s.read(file)
	}
	return all
}

// recorded is a shell loop that ends when a journal has the text.
func recorded(text string) string {
	return "until grep -qs " + text + " out/journal*/journal.jsonl; do sleep 0.2; done"
}

// ends checks the clusters and the roots of the verdict, and that some words are nowhere in the bundle.
func (s *steps) ends(want string, absent ...string) {
	s.t.Helper()
	s.must(s.input.Close())
	s.exits(7)
	afresh := succeeds(s.t, exec.Command("inquest", "analyze", "-o", "json", s.path("out")))
	for _, text := range []string{s.read("out/verdict.json"), string(afresh)} {
		var verdict analyze.Verdict
		s.must(json.Unmarshal([]byte(text), &verdict))
		var clusters, roots []string
		for _, cluster := range verdict.Clusters {
			clusters = append(clusters, cluster.Name)
		}
		for _, root := range verdict.Roots {
			roots = append(roots, root.Name+"@"+root.Cluster)
		}
		if slices.Sort(roots); fmt.Sprint(clusters, roots) != want {
			s.t.Errorf("got %v %v, want %s:\n%s%s", clusters, roots, want, s.read("stderr"), s.read("stdout"))
		}
	}
	for _, text := range absent {
		if strings.Contains(s.bundleText()+s.read("stdout"), text) {
			s.t.Errorf("the bundle has %q", text)
		}
	}
	s.t.Log(s.read("stderr"), s.read("stdout"))
}

// startBroken starts a cluster with one release, which has failed with a message.
func startBroken(t testing.TB, release, message string) *testcluster.Cluster {
	cluster := testcluster.Start(t)
	cluster.InstallFlux(t, "v2")
	cluster.Load(t, fmt.Sprintf(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: %s},
status: {conditions: [{type: Ready, status: "False", reason: InstallFailed, message: %q, lastTransitionTime: %q}]}}`,
		release, "Helm install failed: "+message, time.Now().UTC().Format(time.RFC3339)))
	return cluster
}

// contextIn returns the text of a test cluster's kubeconfig, with its context renamed.
func contextIn(t *testing.T, file, name string) string {
	return strings.ReplaceAll(readFile(t, file), ": test\n", ": "+name+"\n")
}

func TestTheClustersOfARun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the test's processes are found through /proc")
	}
	own := startBroken(t, "payroll", "no")
	time.Sleep(time.Second) // so that nothing in it has the time of the runs' start
	ownConfig := contextIn(t, own.Kubeconfig, "own")
	var (
		inside, temporary, switching = startSteps(t, ""), startSteps(t, ownConfig), startSteps(t, ownConfig)
		again, managed, naming       = startSteps(t, ""), startSteps(t, ownConfig), startSteps(t, "")
		patterned                    = startSteps(t, ownConfig, "--kubeconfig", "*.conf")
	)
	time.Sleep(time.Second)
	const password = "planted-in-another-cluster"
	first, second := startBroken(t, "db", "the login "+password+" was refused"), startBroken(t, "web", "no")

	t.Run("born and destroyed inside the command", func(t *testing.T) {
		s, proxy := inside.in(t), first.NewProxy(t)
		s.write("config", contextIn(t, proxy.Kubeconfig, "kind-e2e"), 0o600)
		s.do(recorded("InstallFailed"))
		proxy.Refuse(t)
		s.do("rm config")
		s.ends("[] [db@]", first.Config.BearerToken)
	})
	t.Run("in a temporary kubeconfig, beside the user's own", func(t *testing.T) {
		s := temporary.in(t)
		s.write("tmp/x7", contextIn(t, first.Kubeconfig, "kind-e2e"), 0o600)
		s.do("(export KUBECONFIG=tmp/x7; " + recorded("refused") + "); rm tmp/x7")
		s.ends("[] [db@]", "payroll")
		s.has("stdout", "--context")
	})
	t.Run("an older cluster stays out", func(t *testing.T) {
		s := switching.in(t)
		s.write("config", contextIn(t, first.Kubeconfig, "kind-e2e"), 0o600)
		s.do(recorded("refused"))
		s.write("config", ownConfig, 0o600)
		s.ends("[] [db@]", "payroll")
		s.has("stdout", "--context")
	})
	t.Run("created twice under one name", func(t *testing.T) {
		s, proxy := again.in(t), second.NewProxy(t)
		s.write("config", contextIn(t, proxy.Kubeconfig, "kind"), 0o600)
		s.do(recorded("InstallFailed"))
		proxy.Refuse(t)
		s.write("config", contextIn(t, first.Kubeconfig, "kind"), 0o600)
		s.do(recorded("refused"))
		s.ends("[kind kind-2] [db@kind-2 web@kind]")
	})
	t.Run("named by a pattern", func(t *testing.T) {
		s := patterned.in(t)
		s.write("a.conf", contextIn(t, first.Kubeconfig, "a"), 0o600)
		s.write("b.conf", contextIn(t, second.Kubeconfig, "b"), 0o600)
		s.do(recorded("refused") + "; " + recorded(`'"web"'`))
		s.ends("[a b] [db@a web@b]", "payroll")
	})
	t.Run("named by a collect inside the run", func(t *testing.T) {
		s := naming.in(t)
		s.write("old.conf", ownConfig, 0o600)
		s.do("inquest collect --out out --kubeconfig old.conf; rm old.conf")
		s.write("config", contextIn(t, second.Kubeconfig, "kind"), 0o600)
		s.do(recorded(`'"web"'`))
		s.ends("[kind own] [payroll@own web@kind]")
	})
	t.Run("known only from a Secret", func(t *testing.T) {
		s, refused := managed.in(t), second.NewProxy(t)
		s.write("token", second.Config.BearerToken, 0o600)
		asUser := func(credentials string) string {
			return strings.Replace(readFile(t, refused.Kubeconfig), "  user:\n", "  user:\n    "+credentials+"\n", 1)
		}
		for name, value := range map[string]string{
			"tenant-kubeconfig": readFile(t, first.Kubeconfig), "login": password,
			"runs-kubeconfig":  asUser("exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: touch, args: [" + s.path("ran") + "]}"),
			"reads-kubeconfig": asUser("tokenFile: " + s.path("token")),
		} {
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: map[string]string{"value": value}}
			_, err := own.Client.CoreV1().Secrets("shop").Create(t.Context(), secret, metav1.CreateOptions{})
			s.must(err)
		}
		s.do(recorded("refused"))
		s.ends("[own tenant] [db@tenant payroll@own]", password, first.Config.BearerToken, "certificate-authority-data")
		s.has("out/manifest.json", "it would run a credential plugin").has("out/manifest.json", "it names a local file")
		if s.exists("ran") || len(refused.Requests()) > 0 {
			t.Errorf("a kubeconfig that is not self-contained was used: %+v", refused.Requests())
		}
	})
	t.Run("collect reads several into one archive", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "two.tar.gz")
		printed := succeeds(t, exec.Command("inquest", "collect", "--out", out, "--status", "1", "--kubeconfig", own.Kubeconfig, "--kubeconfig", first.Kubeconfig))
		afresh := succeeds(t, exec.Command("inquest", "analyze", out))
		for _, text := range []string{string(printed), string(afresh)} {
			if !strings.Contains(text, "shop/payroll") || !strings.Contains(text, "shop/db") || strings.Contains(text, password) {
				t.Errorf("want both roots, and the Secret of one masked in the other:\n%s", text)
			}
		}
	})
}

// in makes the steps fail a subtest.
func (s *steps) in(t *testing.T) *steps {
	s.t = t
	return s
}

// BenchmarkRecordFiveClusters measures the recorder's process while each of five clusters has a 93-release install.
func BenchmarkRecordFiveClusters(b *testing.B) {
	binary := buildRecorder(b)
	for b.Loop() {
		args := []string{"record", "--out", b.TempDir()}
		var clusters []*testcluster.Cluster
		for range 5 {
			cluster := testcluster.Start(b)
			cluster.InstallFlux(b, "v2")
			clusters, args = append(clusters, cluster), append(args, "--kubeconfig", cluster.Kubeconfig)
		}
		recorder := exec.Command(binary, args...)
		stderr, _ := recorder.StderrPipe()
		if err := recorder.Start(); err != nil {
			b.Fatal(err)
		}
		_, _ = stderr.Read(make([]byte, 1))
		for _, cluster := range clusters {
			cluster.Replay(b, retryStorm, 0)
		}
		_ = recorder.Process.Signal(os.Interrupt)
		b.ReportMetric(peakMemory(recorder.Process.Pid), "peak-MiB")
		if err := recorder.Wait(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLookForClusters measures the recorder of a run that has no cluster yet. Its test starts ten processes a second,
// which use a kubeconfig that does not exist.
func BenchmarkLookForClusters(b *testing.B) {
	const span = 20 * time.Second
	binary := buildRecorder(b)
	for b.Loop() {
		// The fields are the user and the system time, in hundredths of a second.
		cpuOfRecorder := `awk '{print $14 + $15}' /proc/$(pgrep -P $PPID -f ' record --owne[r]')/stat`
		script := fmt.Sprintf("%s; KUBECONFIG=later timeout %d sh -c 'while sleep 0.1; do :; done'; %[1]s", cpuOfRecorder, int(span.Seconds()))
		run := exec.Command(binary, "run", "--out", "out", "--", "sh", "-c", script)
		run.Dir = b.TempDir()
		run.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + run.Dir}
		var before, after float64
		if _, err := fmt.Sscan(string(succeeds(b, run)), &before, &after); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric((after-before)/span.Seconds(), "%core")
	}
}
