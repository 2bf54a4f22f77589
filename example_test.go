package inquest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/inquest/inquest"
	"github.com/inquest/inquest/analyze"
)

func ExampleLoad() {
	evidence, err := inquest.Load("fixtures/platform-cni-slow-pull/dump.tar.gz")
	if err != nil {
		log.Fatal(err)
	}
	verdict := analyze.Run(evidence)
	root := verdict.Roots[0]
	fmt.Println(verdict.Outcome, root.Ref, root.Cause == analyze.CauseImagePullSlow)

	blocked := 0
	for _, release := range verdict.Releases {
		if release.State == analyze.StateBlocked {
			blocked++
		}
	}
	fmt.Println(blocked, "releases wait for it")
	// Output:
	// failed cozy-kubeovn/kubeovn true
	// 87 releases wait for it
}

func ExampleLoad_againstAGreenRun() {
	red, err := inquest.Load("fixtures/platform-cni-slow-pull/dump.tar.gz")
	if err != nil {
		log.Fatal(err)
	}
	green, err := inquest.Load("fixtures/platform-pass/dump.tar.gz")
	if err != nil {
		log.Fatal(err)
	}
	first := analyze.Compare(red, green).Comparison.OnlyInFailure[0]
	fmt.Println(first.Ref, first.Code)
	// Output: cozy-kubeovn/kubeovn image-pull-slow
}

func ExampleSnapshot() {
	verdict, err := inquest.Snapshot(context.Background(), inquest.Cluster{Kubeconfig: "no-such-file"}, "")
	if err != nil {
		log.Fatal(err)
	}
	// What could not be read is never called healthy.
	fmt.Println(verdict.Outcome)
	// Output: inconclusive
}

func ExampleWait() {
	err := inquest.Wait(context.Background(), inquest.Cluster{Kubeconfig: "no-such-file"},
		inquest.WaitFor{Kind: "deploy", Namespace: "shop", Names: []string{"cart"}, Timeout: time.Second})
	if notReady, ok := errors.AsType[*inquest.NotReadyError](err); ok {
		fmt.Println(notReady.Verdict.Outcome)
	}
	// Output: inconclusive
}

func ExampleRecord() {
	testCheckout := func(t *testing.T) {
		inquest.Record(t, inquest.Cluster{})
		// Install the shop here.
		if err := inquest.Wait(t.Context(), inquest.Cluster{}, inquest.WaitFor{Kind: "deploy", Namespace: "shop"}); err != nil {
			t.Fatal(err)
		}
	}
	_ = testCheckout
}
