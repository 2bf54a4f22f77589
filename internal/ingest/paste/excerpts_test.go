package paste_test

import (
	"encoding/json"
	"strings"
	"testing"
)

const (
	podHeader  = "NAME  READY  STATUS  RESTARTS  AGE\nfront-0  1/1  Running  0  9m\n"
	fluxHeader = "NAMESPACE  NAME  REVISION  SUSPENDED  READY  MESSAGE\n"
	readyRow   = "shop  front  1.0.0  False  True  Helm install succeeded\n"
	chartError = `{"level":"error","msg":"Reconciler error","controllerKind":"HelmChart","name":"shop-cart","namespace":"shop","error":"chart pull error: 403 from the mirror"}` + "\n"
	chartRow   = fluxHeader + "shop  cart  False  False  HelmChart 'shop/shop-cart' is not ready\n"
)

type excerpt struct{ text, want string }

func expectAll(t *testing.T, excerpts map[string]excerpt) {
	t.Helper()
	for name, e := range excerpts {
		for way, save := range waysOfSaving {
			if got := brief(verdictOn(save(e.text))); got != e.want {
				t.Errorf("%s, %s:\n got %s\nwant %s", name, way, got, e.want)
			}
		}
	}
}

func TestEditedRowsHideNoFailure(t *testing.T) {
	expectAll(t, map[string]excerpt{
		"a bold cell":      {podHeader + "cart-0  0/1  **CrashLoopBackOff**  7  9m\n", "failed Pod:cart-0=crash-loop"},
		"a bold row":       {fluxHeader + readyRow + "**shop  cart  1.0.0  False  False  Helm install failed: context deadline exceeded**\n", "failed HelmRelease:shop/cart=helm-timeout"},
		"inline code":      {"`kustomization/base  main/0a1b2c3  False  False  kustomize build failed: no resources`\n", "failed Kustomization:base=render-failed"},
		"a masked pod":     {podHeader + "<customer>-0  0/1  Error  3  9m\n", "inconclusive"},
		"a masked release": {fluxHeader + "shop  ****  1.0.0  False  False  it broke\n" + readyRow, "inconclusive"},
		"a remark below":   {podHeader + "That is 1/1, so all is fine.\n", "healthy"},
		"a frame":          {"│ status:      │\n│   conditions:  │\n│   - type: Ready │\n│     status: \"False\" │\n│     message: 'Helm install failed: context deadline exceeded' │\n", "failed HelmRelease:(unnamed)=helm-timeout"},
	})
}

func TestWhatIsReadyDoesNotVouchForTheRest(t *testing.T) {
	const deployed = "cart  shop  1  2025-01-02 03:04:05 +0000 UTC  deployed  cart-1.0.0  1\n"
	expectAll(t, map[string]excerpt{
		"filtered pods":          {"$ kubectl get pods | grep -v Pending\n" + podHeader, "inconclusive"},
		"elided pods":            {podHeader + "...\n", "inconclusive"},
		"between crashes":        {podHeader + "cart-0  1/1  Running  40 (20s ago)  3h\n", "inconclusive"},
		"restarts long ago":      {podHeader + "cart-0  1/1  Running  40 (50m ago)  3h\n", "healthy"},
		"Helm's later error":     {deployed + podHeader + "Error: UPGRADE FAILED: context deadline exceeded\n", "failed Release:(unnamed)=helm-timeout"},
		"Flux's later error":     {fluxHeader + readyRow + "Then: Helm upgrade failed: context deadline exceeded\n", "failed HelmRelease:(unnamed)=helm-timeout"},
		"the CLI's later error":  {fluxHeader + readyRow + "✗ HelmRelease reconciliation failed: upgrade retries exhausted\n", "failed HelmRelease:(unnamed)=unknown"},
		"pods that were refused": {podHeader + "4m  Warning  FailedCreate  statefulset/db  pods \"db-0\" is forbidden: exceeded quota: small\n", "failed StatefulSet:db=quota-exceeded"},
	})
}

func TestTheKindOfRows(t *testing.T) {
	expectAll(t, map[string]excerpt{
		"by a commit":       {fluxHeader + "ops  base  main@sha1:0a1b2c3d  False  False  dependency 'ops/crds' is not ready\n", "failed Kustomization:ops/crds=unknown [base]"},
		"by a version":      {fluxHeader + "ops  base  1.2.0+0a1b2c3d  False  False  dependency 'ops/crds' is not ready\n", "failed HelmRelease:ops/crds=unknown [base]"},
		"by a health check": {"NAME  AGE  READY  STATUS\nbase  3m  Unknown  Running health checks for revision x with a timeout of 5m0s\n", "failed Kustomization:base=in-progress"},
	})
}

func TestErrorsCopiedAlone(t *testing.T) {
	expectAll(t, map[string]excerpt{
		"a dry run":       {"We get `Gadget/shop/a dry-run failed: no matches for kind \"Gadget\" in version \"a.test/v1\"`\n", "failed Kustomization:(unnamed)=crd-missing"},
		"a build":         {"Kustomization/ops/base says: kustomize build failed: no resources\n", "failed Kustomization:ops/base=render-failed"},
		"a health check":  {"Health check failed after 1m0s, timeout waiting for: [Deployment/shop/cart status: 'InProgress']\n", "failed Kustomization:(unnamed)=helm-timeout"},
		"an artifact":     {"$ flux reconcile ks base -n ops\n✗ failed to download archive: giving up\n", "failed Kustomization:ops/base=source-not-ready"},
		"Helm's own":      {`Error: Unable to continue with install: invalid ownership metadata; missing key "meta.helm.sh/release-name": must be set to "cart"` + "\n", "failed Release:cart=ownership-conflict"},
		"no deployed one": {`Error: UPGRADE FAILED: "cart" has no deployed releases` + "\n", "failed Release:cart=unknown"},
		"another tool's":  {"Error: failed to create the directory\nthe kustomize build failed again\n", "inconclusive"},
		"refused pods":    {`Warning  FailedCreate  4m (x9 over 8m)  replicaset-controller  Error creating: pods "cart-5d8f7c9b64-" is forbidden: exceeded quota: small` + "\n", "failed ReplicaSet:cart-5d8f7c9b64=quota-exceeded"},
		"pods made since": {"9m  Warning  FailedCreate  statefulset/db  pods \"db-0\" is forbidden: exceeded quota: small\n5m  Normal  SuccessfulCreate  statefulset/db  create Pod db-0 in StatefulSet db successful\n", "inconclusive"},
	})
}

func TestAnErrorAboveItsObjectIsOneFailure(t *testing.T) {
	const timedOut = "Helm install failed: context deadline exceeded\n"
	expectAll(t, map[string]excerpt{
		"a row":                 {timedOut + fluxHeader + "shop  cart  1.0.0  False  False  " + timedOut, "failed HelmRelease:shop/cart=helm-timeout"},
		"exhausted retries":     {timedOut + fluxHeader + "shop  cart  1.0.0  False  False  install retries exhausted\n", "failed HelmRelease:shop/cart=helm-timeout"},
		"a Kustomization":       {"kustomize build failed: no resources\n" + fluxHeader + "ops  base  False  False  kustomize build failed: no resources\n", "failed Kustomization:ops/base=render-failed"},
		"another attempt":       {"kustomize build failed: no resources\n" + fluxHeader + "ops  base  False  False  kustomize build failed: bad patch\n", "failed Kustomization:ops/base=render-failed"},
		"maybe mended":          {timedOut + fluxHeader + readyRow, "inconclusive"},
		"another that deployed": {"Error: INSTALLATION FAILED: context deadline exceeded\n$ helm install front .\nSTATUS: deployed\n", "failed Release:(unnamed)=helm-timeout"},
		"a later command":       {"Error: INSTALLATION FAILED: context deadline exceeded\nTo repeat it:\nhelm install cart ./chart -n shop\n", "failed Release:shop/cart=helm-timeout"},
		"helm list":             {"Error: INSTALLATION FAILED: context deadline exceeded\ncart  shop  1  2025-01-02 03:04:05 +0000 UTC  failed  cart-1.0.0  1\n", "failed Release:shop/cart=helm-timeout"},
	})
}

func TestHelmStatus(t *testing.T) {
	status := func(word string) string {
		return "NAME: cart\nNAMESPACE: shop\nSTATUS: " + word + "\nREVISION: 2\nTEST SUITE: None\n"
	}
	expectAll(t, map[string]excerpt{
		"failed":    {status("failed"), "failed Release:shop/cart=unknown"},
		"pending":   {"$ helm status cart\n" + status("pending-upgrade"), "failed Release:shop/cart=operation-in-progress"},
		"a dry run": {"$ helm upgrade cart . --dry-run\n" + status("pending-upgrade"), "inconclusive"},
		"deployed":  {status("deployed"), "inconclusive"},
	})
}

func TestControllerLogs(t *testing.T) {
	const sent = `{"level":"debug","logger":"events","object":{"kind":"HelmRelease","namespace":"shop","name":"cart"},`
	expectAll(t, map[string]excerpt{
		"successes list nothing": {"2025-01-02T03:04:05.000Z info Kustomization/base.ops - Reconciliation finished in 1s, next run in 10m0s\n", "inconclusive"},
		"an event":               {sent + `"type":"Warning","msg":"Helm install failed: context deadline exceeded"}` + "\n", "failed HelmRelease:shop/cart=helm-timeout"},
		"an old event":           {sent + `"msg":"Normal","reason":"error","message":"Helm install failed: context deadline exceeded"}` + "\n", "failed HelmRelease:shop/cart=helm-timeout"},
		"a wrapped line":         {`{"level":"error","controllerKind":"Kustomi` + "\n" + `zation","name":"base","namespace":"ops","error":"kustomize bu` + "\n" + `ild failed: x"}` + "\n", "failed Kustomization:ops/base=render-failed"},
		"an indented entry":      {"{\n  \"level\": \"error\",\n  \"controllerKind\": \"Kustomization\",\n  \"name\": \"base\",\n  \"error\": \"kustomize build failed: x\"\n}\n", "failed Kustomization:base=render-failed"},
	})
}

func TestASourcesLogSaysWhyUntilItRecovers(t *testing.T) {
	const pulled = `{"level":"info","msg":"pulled 'cart' chart with version '1.0.0'","controllerKind":"HelmChart","name":"shop-cart","namespace":"shop"}` + "\n"
	for text, want := range map[string]bool{chartRow + chartError: true, chartRow + chartError + pulled: false} {
		if encoded, _ := json.Marshal(verdictOn(text)); strings.Contains(string(encoded), "403 from the mirror") != want {
			t.Errorf("quoted is not %t: %s", want, encoded)
		}
	}
}
