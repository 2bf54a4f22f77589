package joblog

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/paste"
)

func read(log string) *bundle.Evidence { return Read(paste.Lines([]byte(log)), "job.log") }

// rulings puts each waiter as "target decision", with "late" added if it timed out.
func rulings(evidence *bundle.Evidence) string {
	var all []string
	decided := analyze.Run(evidence).Waiters
	for i, w := range evidence.Waiters {
		text := "unsettled"
		if decided[i].Settled {
			text = map[bool]string{true: "owns", false: "no"}[decided[i].OwnsExit]
		}
		if w.TimedOut {
			text += " late"
		}
		all = append(all, fmt.Sprintf("%s:%s %s", w.Target.Kind, w.Target, text))
	}
	return strings.Join(all, ", ")
}

func TestEveryEnvelopeHoldsTheSameEvidence(t *testing.T) {
	for name, log := range envelopes {
		t.Run(name, func(t *testing.T) {
			if !Detect(paste.Lines([]byte(log))) {
				t.Error("not detected")
			}
			evidence := read(log)
			if got, want := rulings(evidence), "HelmRelease: no late, HelmRelease:data/db owns late"; got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
			if loud := evidence.Waiters[0]; loud.Command != waitAll || loud.Blamed != 3 || loud.Timeout != 15*time.Minute {
				t.Errorf("loud waiter: %+v", loud)
			}
			if evidence.TestStatus == nil || *evidence.TestStatus != 1 {
				t.Errorf("status %v", evidence.TestStatus)
			}
			entries, _ := unwrap(paste.Lines([]byte(log)))
			var plain strings.Builder
			for _, line := range plainLines(unwrapBats(unwrapCozytest(entries))) {
				plain.WriteString(line.Text + "\n")
			}
			if text := plain.String(); strings.Count(text, "+ kubectl get hr -A\n"+table+"\n") != 1 || strings.Contains(text, "\ntimed out") {
				t.Errorf("want the table once and no blamed names:\n%s", text)
			}
		})
	}
}

func TestWhoOwnsTheExit(t *testing.T) {
	const (
		late    = "+ " + waitDB + "\n" + dbLate + "\n"
		waitApp = "+ kubectl wait -n web helmrelease app --for condition=ready\n"
		appLate = "error: timed out waiting for the condition on helmreleases/app\n"
		poll    = "timeout 2 sh -ec 'until kubectl get hr db -n data | grep -q Ready; do sleep 1; done'"
	)
	for _, c := range []struct{ name, log, want string }{
		{"errexit", late + exit1, "HelmRelease:data/db owns late"},
		{"a trap cleans up", late + "+ cleanup\n+ kubectl delete ns data\n+ kubectl wait ns/data --for=delete\nnamespace/data condition met\n+ rm -r out\n" + exit1, "HelmRelease:data/db owns late, Namespace:data no"},
		{"piped", "+ " + waitDB + "\n+ tee wait.log\n" + dbLate + "\n" + exit1, "HelmRelease:data/db owns late"},
		{"wrapped", "+ retry 3 " + waitDB + "\n" + late + exit1, "HelmRelease:data/db owns late"},
		{"more work", late + "+ kubectl apply -f x.yaml\nerror: no such file\n" + exit1, "HelmRelease:data/db no late"},
		{"another program", late + "+ ./smoke.sh\n" + exit1, "HelmRelease:data/db unsettled late"},
		{"a last command that fails", late + "+ kubectl get x\nerror: no such type\n" + exit1, "HelmRelease:data/db unsettled late"},
		{"status saved", late + "+ rc=1\n+ kubectl get pods\n+ exit 1", "HelmRelease:data/db owns late"},
		{"two statuses saved", late + "+ rc=1\n" + waitApp + appLate + "+ exit 1", "HelmRelease:data/db unsettled late, HelmRelease:web/app unsettled late"},
		{"in parallel", "+ " + waitDB + "\n" + waitApp + "+ wait\n" + dbLate + "\n" + appLate + "+ exit 1", "HelmRelease:data/db unsettled late, HelmRelease:web/app unsettled late"},
		{"cut off", late, "HelmRelease:data/db unsettled late"},
		{"cancelled", "+ " + waitDB + "\n##[error]The operation was canceled.", "HelmRelease:data/db owns"},
		{"not a timeout", "+ " + waitDB + "\nError from server (NotFound): not found\n" + exit1, "HelmRelease:data/db owns"},
		{"a later step fails", step("./a.sh") + late + step("./b.sh") + exit1, "HelmRelease:data/db no late"},
		{"source of a green step", step(waitDB, "echo "+dbLate) + step("true"), ""},
		{"no trace", step(waitAll+" || true", `kubectl wait hr/db \`, "  -n data") + blames + "\n" + dbLate + "\n" + exit1, "HelmRelease: no late, HelmRelease:data/db owns late"},
		{"no trace, no source", step("./e2e.sh") + blames + "\n" + exit1, "HelmRelease: unsettled late"},
		{"several names", "+ kubectl wait hr cni db -n x\ntimed out waiting for the condition on helmreleases/cni\n" + dbLate[7:] + "\n" + exit1, "HelmRelease:x/cni owns late"},
		{"rollout", "+ kubectl -n web rollout status deploy/api\nerror: deployment \"api\" exceeded its progress deadline\n" + exit1, "Deployment:web/api owns late"},
		{"helm", step("helm upgrade -i api ./chart -n web --wait") + "Error: UPGRADE FAILED: context deadline exceeded\n" + exit1, "Release:web/api owns late"},
		{"helm without a wait", "+ helm install api ./chart\nError: no\n" + exit1, ""},
		{"flux", "$ flux reconcile ks apps\n✗ context deadline exceeded\nERROR: Job failed: exit code 1", "Kustomization:flux-system/apps owns late"},
		{"inquest", "+ inquest wait data/db --timeout 1m\ninquest: timed out after 1m0s: 0 of 1\n" + exit1, "HelmRelease:data/db owns late"},
		{"inquest, a kind", "+ inquest wait deploy/api -n web\ninquest: timed out after 5m0s: 0/1 ready\n" + exit1, "Deployment:web/api owns late"},
		{"inquest, a kind and a name", "+ inquest wait sts db -n data\ninquest: timed out after 5m0s: 0/1 ready\n" + exit1, "StatefulSet:data/db owns late"},
		{"loop, by status", "+ " + poll + "\n##[error]Process completed with exit code 124.", "HelmRelease:data/db owns late"},
		{"loop, by the clock", stamped(github, "+ "+poll+"\n\n\n"+exit1), "HelmRelease:data/db owns late"},
		{"loop that passed", stamped(github, "+ "+poll+"\n+ false\n"+exit1), "HelmRelease:data/db no"},
		{"after_script", "$ false\nRunning after_script\n$ " + waitDB + "\n" + dbLate + "\nERROR: Job failed: exit code 1", "HelmRelease:data/db no late"},
		{"bats names it", "not ok 1 db\n" + prefixed("# ", "(in test file a.bats, line 3)\n  `kubectl wait hr/$name -n data' failed\n"+dbLate), "HelmRelease:data/db owns late"},
		{"bats, silent", "not ok 1 db\n# (in test file a.bats, line 3)\n#   `" + poll + "' failed with status 124", "HelmRelease:data/db owns late"},
		{"a script's own words", cozytest("+ wait 7\n+ cat prep.log\n[prep] timed out after 900s waiting for db HelmRelease to be Ready\n+ exit 1", 70), "HelmRelease:db owns late"},
		{"retried", cozytest(late+"+ exit 1", 70) + "╭ » Run test: Install\n╰[00:01] ✅ Test OK: Install", "HelmRelease:data/db no late"},
	} {
		if got := rulings(read(c.log)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestStatusOnlyWhenStated(t *testing.T) {
	for log, want := range map[string]string{
		step("true"):                           "none",
		"+ exit 1\n+ kubectl get pods":         "none",
		"ERROR: Job failed: exit code 7":       "7",
		"$ make\nJob succeeded":                "0",
		"##[error]The operation was canceled.": "none",
	} {
		got := "none"
		if status := read(log).TestStatus; status != nil {
			got = fmt.Sprint(*status)
		}
		if got != want {
			t.Errorf("%q: status %s, want %s", log, got, want)
		}
	}
}

func TestReplayTakesTheLiveTimes(t *testing.T) {
	got := read(envelopes["cozytest, older"]).Waiters[1].Origin.Seen
	if want := epoch.Add(10 * time.Second); !got.Equal(want) {
		t.Errorf("the wait ended at %s, want %s", got, want)
	}
}

func TestCommandsKeepNoValues(t *testing.T) {
	got := read("+ TOKEN=abc helm upgrade api ./chart --set greeting=open sesame --wait --kube-token xyz -n web\nError: x").Waiters[0].Command
	if want := "helm upgrade api --wait -n web"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInlineDumps(t *testing.T) {
	evidence := read(stamped(github, "----- previous logs: data/db-0 [init migrate] (restarts=2, last 200 lines) -----\n2026-03-01T09:59:00.123456789Z panic: no\n"+
		dbLate+"\n----- end data/db-0 [migrate] -----\n--- Non-ready HelmRelease: data/db\nReady=False reason=InstallFailed: it broke"))
	if len(evidence.Logs) != 1 || len(evidence.Waiters) != 0 || len(evidence.HelmReleases) != 1 {
		t.Fatalf("%+v", evidence)
	}
	if log := evidence.Logs[0]; log.Container != "migrate" || !log.Previous || !strings.HasPrefix(log.Text, "2026-03-01T09:59:00.123456789Z panic: no\n") {
		t.Errorf("%+v", log)
	}
	if ready := evidence.HelmReleases[0].Status.Conditions[0]; ready.Reason != "InstallFailed" || ready.Message != "it broke" {
		t.Errorf("%+v", ready)
	}
}

func TestOtherTextIsNotAJobLog(t *testing.T) {
	for _, text := range []string{"", table, "$ kubectl get hr -A\n" + table, "2026-03-01T09:59:00.123456789Z started", "✗ install failed\nok 1 down", "+ a line of a diff"} {
		if Detect(paste.Lines([]byte(text))) {
			t.Errorf("detected %q", text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, log := range envelopes {
		f.Add(log)
	}
	f.Add("╰[00:01] ❌ Test failed: x (exit 1)\n----- captured output -\n+ timeout 1 sh -c 'until kubectl wait")
	f.Fuzz(func(t *testing.T, log string) {
		Detect(paste.Lines([]byte(log)))
		if waiters := read(log).Waiters; slices.ContainsFunc(waiters, func(w bundle.Waiter) bool {
			return w.Command == "" || w.Context == nil || w.Timeout < 0 || w.Target.Name != literal(w.Target.Name)
		}) {
			t.Errorf("malformed waiter in %+v", waiters)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	log := stamped(github, strings.Repeat("+ kubectl apply -f app.yaml\ndeployment.apps/app configured\nlevel=info msg=\"some other output of the job\"\n", 5000)+twoWaiters)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		read(log)
	}
}
