package inquest

import (
	"cmp"
	"context"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/analysis"
)

// WaitFor says what to wait for. The zero value is all HelmReleases, for five minutes.
type WaitFor struct {
	// Kind is named as for kubectl get, such as "deploy" or "certificates.cert-manager.io".
	Kind string
	// Namespace is the namespace of the objects. If it is empty they may be in any.
	Namespace string
	// Names are the names of the objects. If there are none, Wait waits for all objects of the kind, including those
	// created later.
	Names   []string
	Timeout time.Duration
	// FailFast gives up at once on a cause that no retry can fix.
	FailFast bool
}

// These are the defaults of inquest wait.
const (
	waitTimeout = 5 * time.Minute
	settleTime  = 5 * time.Second
)

// Wait returns nil once the objects exist and are ready. With no names, all objects of the kind must have been ready
// for five seconds. If they are not ready in time the error is a [*NotReadyError], whose verdict takes up to 15
// seconds past the timeout. If ctx ends, Wait returns at once with a less detailed verdict.
func Wait(ctx context.Context, cluster Cluster, objects WaitFor) error {
	settings, err := workflow.LoadSettings("")
	if err != nil {
		return err
	}
	waited, err := workflow.Wait(ctx, workflow.WaitRequest{
		Cluster: cluster.options(settings), Targets: objects.targets(), Timeout: cmp.Or(objects.Timeout, waitTimeout),
		Settle: settleTime, MinReleases: 1, FailFast: objects.FailFast, Progress: func(string) {},
	})
	if err != nil || waited.Ready {
		return err
	}
	analyze.Internal(analysis.Key).LabelKnown(waited.Verdict, settings.Known)
	return &NotReadyError{Verdict: waited.Verdict, ending: message.Inert(waited.Summary)}
}

func (w WaitFor) targets() (targets []workflow.Target) {
	target := workflow.ReleaseTarget(w.Namespace, "")
	target.Kind = cmp.Or(w.Kind, target.Kind)
	if len(w.Names) == 0 {
		return []workflow.Target{target}
	}
	for _, target.Name = range w.Names {
		targets = append(targets, target)
	}
	return targets
}

// NotReadyError is the error of a wait that did not pass. Its message includes the verdict as text.
type NotReadyError struct {
	Verdict *analyze.Verdict
	ending  string
}

func (e *NotReadyError) Error() string { return e.ending + "\n" + asText(e.Verdict) }
