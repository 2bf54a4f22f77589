package helm

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// The reasons for a failed attempt, as Flux spells them. Failures of plain Helm releases use the same reasons.
const (
	InstallFailed  = "InstallFailed"
	UpgradeFailed  = "UpgradeFailed"
	testFailed     = "TestFailed"
	rollbackFailed = "RollbackFailed"
)

var stages = map[string]deploy.Stage{
	"SourceNotReady": deploy.Fetching, "HelmChartNotReady": deploy.Fetching, "ArtifactFailed": deploy.Fetching,
	"ValuesError": deploy.Configuring, "InitFailed": deploy.Preparing, "BuildFailed": deploy.Rendering,
	testFailed: deploy.Testing, "UninstallFailed": deploy.Removing,
	"InvalidCELExpression": deploy.Validating, "FeatureGateDisabled": deploy.Validating, "AccessDenied": deploy.Referring,
}

// ReadFailure fills in the rest of a failure by parsing its message. The reason, message, times and record must be
// set.
func ReadFailure(ix *cluster.Index, u *deploy.Unit, f deploy.Failure) *deploy.Failure {
	whole := f.Message
	f.Reason, f.Message, f.Err = cmp.Or(f.Reason, "Failed"), message.Head(whole), message.Error(whole)
	f.Stage = stageOf(f.Reason, f.Err)
	f.FollowUp = message.SaysNothing(f.Message) || f.Reason == rollbackFailed || f.Stage == deploy.Removing
	f.TimedOut = message.IsTimeout(f.Err)
	endedAWait := f.TimedOut || message.IsWait(f.Err)
	f.Waited = endedAWait || f.FollowUp || f.Stage == deploy.Testing
	f.Hook, _ = message.Hook(f.Err)
	for _, named := range message.WaitingFor(whole) {
		f.Named = append(f.Named, u.Locate(ix, bundle.Ref(named)))
	}
	f.NamesAll = len(f.Named) > 0 && message.ListsAllUnready(whole)
	f.LoggedSince = message.FirstLogTime(whole)
	f.LogIsWhole = !f.LoggedSince.IsZero() && strings.Contains(whole, "preparing upgrade")
	return &f
}

// stageOf looks at the error as well as the reason, because controllers use one reason for several steps.
// For example, a Kustomization with a wrong path reports ArtifactFailed.
func stageOf(reason, err string) deploy.Stage {
	if wording.ChartAbsent.In(err) {
		return deploy.Fetching
	}
	if reason == InstallFailed || reason == UpgradeFailed {
		return deploy.Applying
	}
	switch stage := stages[message.Reason(err)]; {
	case wording.PathAbsent.In(err):
		return deploy.Rendering
	case stage == deploy.Fetching, stage == deploy.Configuring, stage == deploy.Referring:
		return stage
	}
	return stages[reason]
}
