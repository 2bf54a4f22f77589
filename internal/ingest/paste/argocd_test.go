package paste_test

import "testing"

const (
	applicationsHeader = "$ kubectl get applications -n argocd\nNAME    SYNC STATUS   HEALTH STATUS\n"
	appListHeader      = "NAME  CLUSTER  NAMESPACE  PROJECT  STATUS  HEALTH  SYNCPOLICY  CONDITIONS  REPO  PATH  TARGET\n"
	resourcesHeader    = "\nGROUP  KIND  NAMESPACE  NAME  STATUS  HEALTH  HOOK  MESSAGE\n"
)

func appGet(policy, sync, health string) string {
	return "Name:               argocd/cart\nProject:            default\nServer:             https://kubernetes.default.svc\nNamespace:          shop\n" +
		"Source:\n- Repo:             https://git.example.test/apps\n  Target:           main\n  Path:             cart\nSyncWindow:         Sync Allowed\n" +
		"Sync Policy:        " + policy + "\nSync Status:        " + sync + "\nHealth Status:      " + health + "\n"
}

func appListRowOf(status, policy, conditions string) string {
	return appListHeader + "argocd/cart  https://kubernetes.default.svc  shop  default  " + status + "  " + policy + "  " + conditions + "  https://git.example.test/apps  cart  main\n"
}

func TestRowsOfApplications(t *testing.T) {
	expectAll(t, map[string]excerpt{
		"all well":           {applicationsHeader + "cart    Synced        Healthy\n" + podHeader, "healthy"},
		"not compared":       {applicationsHeader + "cart    Unknown       Healthy\n", "failed Application:argocd/cart=unknown"},
		"its pod says why":   {applicationsHeader + "cart    Synced        Degraded\n" + podHeader + "cart-0  0/1  CrashLoopBackOff  7  9m\n", "failed Application:argocd/cart=crash-loop"},
		"a later table wins": {applicationsHeader + "cart    OutOfSync     Missing\n" + applicationsHeader + "cart    Synced        Healthy\n" + podHeader, "healthy"},
		"a manual one":       {appListRowOf("OutOfSync  Missing", "Manual", "<none>"), "failed Application:argocd/cart=not-synced"},
		"a bare condition":   {appListRowOf("Unknown  Healthy", "Auto", "ComparisonError(2)"), "failed Application:argocd/cart=unknown"},
	})
	// Only its place right below the table tells such a row from a word.
	if got := brief(verdictOn(applicationsHeader + "front   Synced        Healthy\ncart\n")); got != "failed Application:argocd/cart=in-progress" {
		t.Errorf("a row with no status gives %s", got)
	}
}

func TestWhatArgocdPrintsOfOneApplication(t *testing.T) {
	const conditions = "\nCONDITION        MESSAGE      LAST TRANSITION\n"
	const failedHook = "batch  Job  shop  migrate  Failed  Synced  PreSync  Job has reached the specified backoff limit\n"
	expectAll(t, map[string]excerpt{
		"a condition": {
			appGet("Automated", "Unknown", "Healthy") + conditions + "ComparisonError  Failed to load target state: cart: app path does not exist  2026-03-01 10:00:00 +0000 UTC\n",
			"failed Application:argocd/cart=source-not-ready",
		},
		"a condition of several lines": {
			appGet("Automated", "Unknown", "Healthy") + conditions + "ComparisonError  rpc error: code = Unknown desc = `helm template . --set token=plain-words-here` failed exit status 1: Error: no region\n" +
				"\nUse --debug flag to render out invalid YAML  2026-03-01 10:00:00 +0100 CET\n",
			"failed Application:argocd/cart=render-failed",
		},
		"sync, with a hook that fails": {
			"$ argocd app sync cart\nTIMESTAMP  GROUP  KIND  NAMESPACE  NAME  STATUS  HEALTH  HOOK  MESSAGE\n" +
				"2026-03-01T10:00:00+00:00  batch  Job  shop  migrate  Running  Synced  PreSync  job.batch/migrate created\n\n" +
				appGet("Manual", "OutOfSync from main (0a1b2c3)", "Missing") + "\nOperation:          Sync\nPhase:              Failed\n" +
				"Message:            one or more synchronization tasks completed unsuccessfully\n" + resourcesHeader + failedHook +
				"FATA[0031] Operation has completed with phase: Failed\n",
			"failed Application:argocd/cart=hook-failed",
		},
		"a refused object": {
			appGet("Automated", "OutOfSync from main (0a1b2c3)", "Missing") + resourcesHeader +
				"       Service  shop  cart  OutOfSync  Missing    Service \"cart\" is invalid: spec.ports[0].port: Required value\n",
			"failed Application:argocd/cart=manifest-invalid",
		},
		"a wait that runs out": {
			appGet("Automated", "Synced to main (0a1b2c3)", "Progressing") + resourcesHeader + "apps  Deployment  shop  cart  Synced  Progressing    deployment.apps/cart created\n" +
				`{"level":"fatal","msg":"timed out (60s) waiting for app \"cart\" match desired state","time":"2026-03-01T10:01:00Z"}` + "\n" +
				"$ kubectl get pods -n shop\n" + podHeader + "cart-5d8f7c9b6-x2x7q  0/1  ImagePullBackOff  0  2m\n",
			"failed Application:argocd/cart=image-pull-failed",
		},
	})
}

func TestArgoCDsErrorsAlone(t *testing.T) {
	const webhook = `one or more objects failed to apply, reason: admission webhook \"policy.example.test\" denied the request: no owner`
	expectAll(t, map[string]excerpt{
		"from the UI": {"ComparisonError: Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = Unknown desc = repository not found\n",
			"failed Application:(unnamed)=source-not-ready"},
		"from the log": {`time="2026-03-01T10:00:00Z" level=info msg="Updating operation state. phase: Running -> Failed, message: '' -> '` + webhook + `'" application=argocd/cart` + "\n",
			"failed Application:argocd/cart=admission-denied"},
		"described": {"Name:         cart\nNamespace:    argocd\nAPI Version:  argoproj.io/v1alpha1\nKind:         Application\nSpec:\n  Project:  shop\nStatus:\n  Conditions:\n" +
			"    Last Transition Time:  2026-03-01T10:00:00Z\n    Message:               Application referencing project shop which does not exist\n" +
			"    Type:                  InvalidSpecError\n  Health:\n    Status:  Unknown\n  Sync:\n    Status:  Unknown\nEvents:      <none>\n",
			"failed Application:argocd/cart=admission-denied"},
	})
}
