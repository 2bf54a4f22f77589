// Package shop is a user's test suite. It is built as a module of its own, and TestBroken is meant to fail.
package shop

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/inquest/inquest"
	"github.com/inquest/inquest/analyze"
)

func deploy(t *testing.T, namespace, script string) inquest.WaitFor {
	kubectl := func(args ...string) {
		if out, err := exec.Command("kubectl", args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	kubectl("create", "namespace", namespace)
	t.Cleanup(func() { kubectl("delete", "namespace", namespace) })
	kubectl("create", "deployment", "cart", "-n", namespace, "--image", "registry.example.test/lab/busybox:1", "--", "sh", "-c", script)
	return inquest.WaitFor{Kind: "deploy", Namespace: namespace, Names: []string{"cart"}, Timeout: 3 * time.Minute}
}

func TestSound(t *testing.T) {
	inquest.Record(t, inquest.Cluster{})
	if err := inquest.Wait(t.Context(), inquest.Cluster{}, deploy(t, "go-sound", "trap exit TERM; sleep 999 & wait")); err != nil {
		t.Fatal(err)
	}
	verdict, err := inquest.Snapshot(t.Context(), inquest.Cluster{Namespaces: []string{"go-sound"}}, t.TempDir())
	if err != nil || verdict.Outcome != analyze.Healthy {
		t.Fatalf("%v: %+v", err, verdict)
	}
}

// TestBroken removes its namespace before Record's cleanup runs, so only the recording has the fault.
func TestBroken(t *testing.T) {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		t.Fatal(err)
	}
	cluster := inquest.Cluster{Config: config}
	inquest.Record(t, cluster)

	cart := deploy(t, "go-broken", `echo "fatal: schema 41 is too new, password=planted-by-a-go-test"; exit 1`)
	cart.Timeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	for ctx.Err() == nil {
		notReady, _ := errors.AsType[*inquest.NotReadyError](inquest.Wait(ctx, cluster, cart))
		if notReady != nil && len(notReady.Verdict.Roots) > 0 && notReady.Verdict.Roots[0].Cause == analyze.CauseCrashLoop {
			t.Fatal("the wait saw the crash")
		}
	}
	t.Fatal("the wait saw nothing")
}
