package joblog

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

func TestLaterWaitsOverruleEarlierRows(t *testing.T) {
	const (
		releases = "+ kubectl get hr -A\nNAMESPACE   NAME   AGE   READY   STATUS\n"
		dbBusy   = "data   db   5s   Unknown   Running 'install' action with timeout of 5m0s\n"
		dbBroken = "data   db   5s   False   Helm install failed for release data/db with chart db@1.0.0: context deadline exceeded\n"
		dbReady  = "data   db   5s   True   Helm install succeeded for release data/db.v1 with chart db@1.0.0\n"
		queued   = "data   api   5s   False   dependency 'data/db' is not ready\ndata   ui   5s   False   dependency 'data/api' is not ready\n"
		dbMet    = "+ " + waitDB + "\nhelmrelease.helm.toolkit.fluxcd.io/db condition met\n"
		pods     = "+ kubectl get pods -n data\nNAME   READY   STATUS   RESTARTS   AGE\n"
		crashing = "   0/1   CrashLoopBackOff   3   50s\n"
		jobLate  = "+ kubectl wait job/check -n data --for=condition=complete\nerror: timed out waiting for the condition on jobs/check\n"
		jobRoot  = "Job:data/check=unknown"
	)
	late := func(name string) string {
		return "+ kubectl wait hr/" + name + " -n data --for=condition=ready\nerror: timed out waiting for the condition on helmreleases/" + name + "\n"
	}
	for _, c := range []struct{ name, log, want string }{
		{"a dependent", releases + dbBusy + queued + dbMet + late("api"), "HelmRelease:data/api=unknown"},
		{"a dependent's dependent", releases + dbBusy + queued + dbMet + late("ui"), "HelmRelease:data/ui=unknown"},
		{"a dependency with no row", releases + queued + dbMet + late("api"), "HelmRelease:data/api=unknown"},
		{"what a success waited for", releases + dbBroken + queued + "+ kubectl wait hr/ui -n data --for=condition=ready\nhelmrelease/ui condition met\n" + jobLate, jobRoot},
		{"listed conditions", "--- Non-ready HelmRelease: data/db\nReady=False reason=InstallFailed: it broke\n" + dbMet + jobLate, jobRoot},
		{"events", "+ kubectl get events -n data\n5s   Normal   DependencyNotReady   helmrelease/api   dependency 'data/db' is not ready\n" + dbMet + jobLate, jobRoot},
		{"a release's pods", releases + dbBusy + pods + "db-0" + crashing + dbMet + jobLate, jobRoot},
		{"a Kustomization", "+ kubectl get ks -n data\nNAME   AGE   READY   STATUS\nbase   5s   False   kustomize build failed: no\n" +
			"+ flux reconcile ks base -n data\n✔ applied revision main@sha1:0a1b\n" + jobLate, jobRoot},
		{"a pod", pods + "db-0" + crashing + "+ kubectl wait pod --all -n data --for=condition=Ready\npod/db-0 condition met\n" + jobLate, jobRoot},
		{"a Deployment", pods + "api-7c9f6d5b84-q2w4z" + crashing + "+ kubectl rollout status deploy/api -n data\ndeployment \"api\" successfully rolled out\n" + jobLate, jobRoot},
		{"a StatefulSet", pods + "db-0" + crashing + "+ kubectl -n data rollout status sts db\npartitioned roll out complete: 1 new pods have been updated...\n" + jobLate, jobRoot},
		{"a Ready row", releases + dbReady + late("db"), "HelmRelease:data/db=unknown"},
		{"met, then late", releases + dbBusy + dbMet + late("db"), "HelmRelease:data/db=unknown"},

		{"a table after the wait", dbMet + releases + dbBroken, "HelmRelease:data/db=helm-timeout"},
		{"another goal", pods + "db-0" + crashing + "+ kubectl wait pod/db-0 -n data --for=condition=PodScheduled\npod/db-0 condition met\n", "Pod:data/db-0=crash-loop"},
		{"another namespace", releases + dbBroken + "+ kubectl wait hr/db -n other --for=condition=ready\nhelmrelease/db condition met\n", "HelmRelease:data/db=helm-timeout"},
		{"one of two namesakes", releases + dbBroken + strings.ReplaceAll(dbReady, "data", "other") + "+ " + waitAll + "\nhelmrelease/db condition met\n", "HelmRelease:data/db=helm-timeout"},
		{"another cluster", releases + dbBroken + strings.Replace(dbMet, "kubectl", "kubectl --kubeconfig tenant.yaml", 1), "HelmRelease:data/db=helm-timeout"},
	} {
		for _, log := range []string{c.log + exit1, stamped(github, c.log+exit1)} {
			var roots []string
			for _, root := range analyze.Run(read(log)).Roots {
				roots = append(roots, root.Kind+":"+root.String()+"="+string(root.Cause))
			}
			if got := strings.Join(roots, " "); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		}
	}
}
