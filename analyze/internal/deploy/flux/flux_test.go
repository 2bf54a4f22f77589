package flux

import (
	"testing"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store/codec"
)

func unitsOf(t *testing.T, documents ...string) []*deploy.Unit {
	t.Helper()
	evidence := &bundle.Evidence{}
	for _, document := range documents {
		if err := codec.AddObjects(evidence, []byte(document), "", bundle.Origin{}); err != nil {
			t.Fatal(err)
		}
	}
	return HelmReleases{}.Units(cluster.New(evidence).Index, nil)
}

func release(name, spec, ready string) string {
	return `{"apiVersion":"helm.toolkit.fluxcd.io/v2","kind":"HelmRelease","metadata":{"namespace":"shop","name":"` + name + `"},` +
		`"spec":{` + spec + `},"status":{"conditions":[{"type":"Ready",` + ready + `}]}}`
}

const installFailed = `"status":"False","reason":"InstallFailed","message":"Helm install failed for release shop/db with chart db@1.0.0: context deadline exceeded"`

func TestTheReadyConditionGivesTheState(t *testing.T) {
	for ready, want := range map[string]deploy.State{
		`"status":"True","reason":"InstallSucceeded"`: deploy.Ready,
		`"status":"Unknown","reason":"Progressing"`:   deploy.Working,
		installFailed: deploy.Failed,
	} {
		if got := unitsOf(t, release("db", "", ready))[0].State; got != want {
			t.Errorf("%s: the state is %v, want %v", ready, got, want)
		}
	}
}

func TestAReleaseWaitsOnItsFailedDependency(t *testing.T) {
	waiting := `"status":"False","reason":"DependencyNotReady","message":"dependency 'shop/db' is not ready"`
	units := unitsOf(t, release("db", "", installFailed), release("web", `"dependsOn":[{"name":"db"}]`, waiting))
	db, web := units[0], units[1]
	if db.Latest == nil || !db.Latest.TimedOut {
		t.Errorf("db's failure is no timeout: %+v", db.Latest)
	}
	if web.State != deploy.Waiting || len(web.DependsOn) != 1 || web.DependsOn[0] != db {
		t.Errorf("web is in state %v and depends on %v", web.State, web.DependsOn)
	}
}
