package tools

import (
	"slices"
	"testing"
)

func TestEveryServedReleaseHasATestForFailure(t *testing.T) {
	for _, tool := range All {
		for _, kind := range tool.Kinds {
			if !kind.IsSource && len(kind.Versions) > 0 && kind.Assess == nil {
				t.Errorf("%s has no Assess", kind.Name)
			}
		}
	}
}

func TestAssess(t *testing.T) {
	for name, test := range map[string]struct {
		kind                    *Kind
		status                  string
		ready, troubled, failed bool
	}{
		"no status":       {kind: HelmRelease, status: `{}`},
		"installed":       {kind: HelmRelease, status: `{"conditions":[{"type":"Ready","status":"True"}]}`, ready: true},
		"waiting":         {kind: HelmRelease, status: `{"conditions":[{"type":"Ready","status":"False","reason":"DependencyNotReady"}]}`, troubled: true},
		"install failed":  {kind: HelmRelease, status: `{"conditions":[{"type":"Ready","status":"False","reason":"InstallFailed"}]}`, troubled: true, failed: true},
		"synced":          {kind: Application, status: `{"sync":{"status":"Synced"},"health":{"status":"Healthy"}}`, ready: true},
		"syncing":         {kind: Application, status: `{"operationState":{"phase":"Running"}}`, troubled: true},
		"does not render": {kind: Application, status: `{"conditions":[{"type":"ComparisonError"}]}`, troubled: true},
		"waits to retry": {
			kind: Application, status: `{"operationState":{"phase":"Running","finishedAt":"2026-01-01T00:00:00Z"}}`, troubled: true, failed: true,
		},
		"healthy after a failed hook": {
			kind: Application, status: `{"sync":{"status":"Synced"},"health":{"status":"Healthy"},"operationState":{"phase":"Failed"}}`,
			troubled: true, failed: true,
		},
		"one object refused so far": {
			kind: Application, status: `{"operationState":{"phase":"Running","syncResult":{"resources":[{"status":"SyncFailed"}]}}}`,
			troubled: true, failed: true,
		},
	} {
		got := test.kind.Assess([]byte(`{"status":` + test.status + `}`))
		if got.Ready != test.ready || got.Troubled != test.troubled || (got.FailedAttempt != "") != test.failed {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestContentsNameTheKindsThatAReleaseDeploys(t *testing.T) {
	flux := Kustomization.Contents([]byte(`{"spec":{"healthChecks":[{"kind":"Cluster"}]},"status":{"inventory":{"entries":[{"id":"shop_web_apps_Deployment"}]}}}`))
	argo := Application.Contents([]byte(`{"status":{"resources":[{"kind":"Cluster"}],"operationState":{"syncResult":{"resources":[{"kind":"Deployment"}]}}}}`))
	if want := []string{"Cluster", "Deployment"}; !slices.Equal(flux, want) || !slices.Equal(argo, want) {
		t.Errorf("got %v and %v, want %v", flux, argo, want)
	}
}

func TestAnnotations(t *testing.T) {
	for key, want := range map[string]bool{
		"helm.sh/hook": true, "meta.helm.sh/release-namespace": true, ArgoTrackingAnnotation: true, "helm.sh/hook-notes": false, "password": false,
	} {
		if got := KeepsAnnotation(key); got != want {
			t.Errorf("%s: kept is %v", key, got)
		}
	}
	if !IsDeployed(nil, map[string]string{"helm.sh/hook": "test"}) || IsDeployed(map[string]string{"app": "web"}, nil) {
		t.Error("a hook must count as deployed, and an unmarked object must not")
	}
}
