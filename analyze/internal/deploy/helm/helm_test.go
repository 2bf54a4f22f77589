package helm

import (
	"testing"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
)

func TestTheRevisionsGiveTheState(t *testing.T) {
	type revision struct{ status, description string }
	failedUpgrade := revision{"failed", `Upgrade "web" failed: context deadline exceeded`}
	for name, test := range map[string]struct {
		revisions []revision
		want      deploy.State
	}{
		"installed":   {[]revision{{"deployed", "Install complete"}}, deploy.Ready},
		"installing":  {[]revision{{"pending-install", "Initial install underway"}}, deploy.Working},
		"failed":      {[]revision{{"deployed", "Install complete"}, failedUpgrade}, deploy.Failed},
		"rolled back": {[]revision{{"superseded", "Install complete"}, failedUpgrade, {"deployed", "Rollback to 1"}}, deploy.Failed},
		"fixed":       {[]revision{{"superseded", "Install complete"}, failedUpgrade, {"deployed", "Upgrade complete"}}, deploy.Ready},
	} {
		evidence := &bundle.Evidence{}
		for i, r := range test.revisions {
			evidence.Revisions = append(evidence.Revisions, &bundle.Revision{
				Name: "web", Namespace: "shop", StorageNamespace: "shop", Version: i + 1, Status: r.status, Description: r.description,
			})
		}
		ix := cluster.New(evidence).Index
		if got := Stored(ix).State(ix); got != test.want {
			t.Errorf("%s: the state is %v, want %v", name, got, test.want)
		}
	}
}

func TestAWrongPathIsAFailureToRenderWhateverItsReason(t *testing.T) {
	if got := stageOf("ArtifactFailed", "kustomization path not found: stat /tmp/kustomization-1/apps: no such file or directory"); got != deploy.Rendering {
		t.Errorf("the stage is %v", got)
	}
}
