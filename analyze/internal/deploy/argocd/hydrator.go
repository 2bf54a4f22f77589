package argocd

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/kube/tools"
)

// hydrated is an Application whose manifests Argo CD renders and commits to a branch, from which it then syncs.
type hydrated struct {
	Spec   struct{ SourceHydrator struct{ DrySource source } }
	Status struct {
		SourceHydrator struct {
			CurrentOperation struct {
				Phase, Message string
				FinishedAt     metav1.Time
			}
		}
	}
}

// hydrationFailure returns the error of the source hydrator, or nil. No condition repeats it, and the Application
// stays Synced and Healthy with what was committed before.
func (a *app) hydrationFailure() *deploy.Failure {
	if a.object.Resource() == nil || len(a.object.Fields().Texts("status.sourceHydrator.currentOperation.phase")) == 0 {
		return nil // spares most Applications a second decoding
	}
	fields := decode[hydrated](a.object)
	op := fields.Status.SourceHydrator.CurrentOperation
	if !tools.IsFailedPhase(op.Phase) {
		return nil
	}
	said := cmp.Or(op.Message, "the source hydrator failed")
	f := newFailure("HydrationFailed", said, op.FinishedAt.Time, a.Origin, []source{fields.Spec.SourceHydrator.DrySource})
	if f.Stage == deploy.Applying {
		f.Stage = deploy.Rendering
	}
	return f
}
