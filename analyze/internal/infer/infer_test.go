package infer

import (
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/paste"
	"github.com/inquest/inquest/internal/model/combine"
)

const (
	podsHeader = "$ kubectl get pods -n shop\nNAME   READY   STATUS   RESTARTS   AGE\n"
	onePending = podsHeader + "web-0   0/1   Pending   0   9m\ndb-0   1/1   Running   0   9m\n\n"
	twoPending = podsHeader + "web-0   0/1   Pending   0   9m\ndb-0   0/1   Pending   0   9m\n\n"
	pullError  = `Failed to pull image "ghcr.io/acme/api:9": not found` + "\n"
)

func read(text string) *bundle.Evidence { return paste.Read(paste.Lines([]byte(text)), "paste") }

// resolve also checks that Resolve leaves its input as it was.
func resolve(t *testing.T, text string) *bundle.Evidence {
	t.Helper()
	input := read(text)
	resolved := Resolve(input)
	if !reflect.DeepEqual(input, read(text)) {
		t.Errorf("Resolve changed its input:\n%s", text)
	}
	return resolved
}

func describedWith(image string) string {
	return "Name:  web-0\nNamespace:  shop\nNode:  n1/10.0.0.1\nStatus:  Pending\nContainers:\n  web:\n    Image:  " + image +
		"\n    State:  Waiting\n      Reason:  ContainerCreating\n\n"
}

func TestOwnerOfAQuotedError(t *testing.T) {
	for _, c := range []struct{ name, text, owner, guess string }{
		{"the only unready pod", onePending + pullError, "shop/web-0", "only pod shown that is not ready"},
		{"a fault that goes on", onePending + "It has failed since last week:\n" + pullError, "shop/web-0", "only pod"},
		{"two unready pods", twoPending + pullError, bundle.Unnamed, ""},
		{"the pod of a command", twoPending + "$ kubectl describe pod db-0 -n shop\n" + pullError, "shop/db-0", "named next to it"},
		{"it names a pod that is shown", onePending + "pod/db-0: " + pullError, "shop/db-0", ""},
		{"it names a pod that is not shown", onePending + "On pod api-1: " + pullError, "api-1", ""},
		{"the pod's own image", describedWith("mirror.test/acme/api:9") + pullError, "shop/web-0", "named next to it"},
		{"another image", describedWith("nginx:1.27") + pullError, bundle.Unnamed, ""},
		{"another pod", onePending + "On some other pod: " + pullError, "", ""},
		{"another time", onePending + "Last week we saw:\n\n```\n" + pullError + "```\n", "", ""},
		{"another time, and nothing else shown", "Last week we saw:\n" + pullError, bundle.Unnamed, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := resolve(t, c.text)
			if c.owner == "" {
				if len(e.Events) != 0 || !strings.Contains(e.Unread[len(e.Unread)-1].Text, "Failed to pull") {
					t.Fatalf("want the error as unread text, got events %v and %+v", e.Events, e.Unread)
				}
				return
			}
			about, guess := e.Events[0].InvolvedObject, e.Events[0].Origin.Guess
			if got := (bundle.Ref{Namespace: about.Namespace, Name: about.Name}).String(); got != c.owner {
				t.Errorf("owner %s, want %s", got, c.owner)
			}
			if !strings.Contains(guess, c.guess) || (guess == "") != (c.guess == "") {
				t.Errorf("guess %q, want %q", guess, c.guess)
			}
		})
	}
}

func TestAnErrorFromBeforeThePodIsNotItsOwn(t *testing.T) {
	for day, want := range map[string]string{"2025-05-01": bundle.Unnamed, "2025-06-02": "web-0"} {
		e := read(onePending + "On " + day + ": " + pullError)
		e.Pods[0].CreationTimestamp = metav1.Date(2025, time.June, 2, 9, 0, 0, 0, time.UTC)
		if got := Resolve(e).Events[0].InvolvedObject.Name; got != want {
			t.Errorf("an error of %s went to %s, want %s", day, got, want)
		}
	}
}

func TestAnErrorIsNotJoinedToAnotherFile(t *testing.T) {
	e := read(onePending)
	combine.Merge(e, paste.Read(paste.Lines([]byte(pullError)), "other"))
	if got := Resolve(e).Events[0].InvolvedObject.Name; got != bundle.Unnamed {
		t.Errorf("the error went to %s", got)
	}
}

func TestAContainerStateJoinsTheOnlyUnreadyPod(t *testing.T) {
	const (
		crashing = podsHeader + "web-0   0/1   CrashLoopBackOff   4   9m\n\n"
		fragment = "    Last State:  Terminated\n      Reason:  OOMKilled\n      Exit Code:  137\n"
	)
	pods := resolve(t, crashing+fragment).Pods
	if len(pods) != 1 || pods[0].Origin.Guess == "" {
		t.Fatalf("want one pod, marked as a guess: %+v", pods)
	}
	state := pods[0].Status.ContainerStatuses[0]
	if state.State.Waiting == nil || state.LastTerminationState.Terminated.Reason != "OOMKilled" || state.RestartCount != 4 {
		t.Errorf("want the row and the fragment together: %+v", state)
	}
	for _, pod := range resolve(t, twoPending+fragment).Pods {
		if len(pod.Status.ContainerStatuses) > 0 {
			t.Errorf("%s got a state that may be another pod's", pod.Name)
		}
	}
}

func TestPhaseOfACompletedRow(t *testing.T) {
	for _, c := range []struct {
		cells   string
		want    corev1.PodPhase
		guessed bool
	}{
		{"0/1   Completed   0   1m", corev1.PodSucceeded, false},
		{"0/1   Completed   2   30m", corev1.PodSucceeded, true},
		{"0/1   Completed   2   1m", corev1.PodRunning, true},
		{"0/1   Completed   7   30m", corev1.PodRunning, true},
		{"1/2   Completed   0   30m", corev1.PodRunning, true},
	} {
		pod := resolve(t, podsHeader+"job-1   "+c.cells+"\n").Pods[0]
		if pod.Status.Phase != c.want || (pod.Origin.Guess != "") != c.guessed {
			t.Errorf("%s: phase %s, guess %q", c.cells, pod.Status.Phase, pod.Origin.Guess)
		}
	}
}

func TestAFluxErrorJoinsTheOnlyFailingRelease(t *testing.T) {
	const (
		table  = "$ kubectl get hr -n shop\nNAME   AGE   READY   STATUS\ndb   9m   True   Release reconciliation succeeded\ncart   9m   False   install retries exhausted\n\n"
		quoted = "Helm install failed: chart requires kubeVersion 9\n\n"
	)
	for _, text := range []string{table + quoted, quoted + table} {
		releases := resolve(t, text).HelmReleases
		cart := releases[len(releases)-1]
		if len(releases) != 2 || !strings.Contains(readyCondition(cart).Message, "kubeVersion") || cart.Origin.Guess == "" {
			t.Errorf("%d releases, and cart has %+v, for\n%s", len(releases), cart.Status.Conditions, text)
		}
	}
}

func TestARefusedWorkloadIsAddedUnlessItsPodsAreShown(t *testing.T) {
	const refusal = "$ kubectl get events -n shop\n" +
		`1m   Warning   FailedCreate   statefulset/web   create Pod web-1 failed error: pods "web-1" is forbidden: exceeded quota` + "\n"
	for text, want := range map[string]int{refusal: 1, onePending + refusal: 0} {
		if got := len(resolve(t, text).Workloads); got != want {
			t.Errorf("%d workloads, want %d, for\n%s", got, want, text)
		}
	}
}
