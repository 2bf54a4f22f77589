package redact

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func decode(t *testing.T, doc string) map[string]any {
	t.Helper()
	var obj map[string]any
	if err := yaml.Unmarshal([]byte(doc), &obj); err != nil {
		t.Fatal(err)
	}
	return obj
}

var droppedLine = regexp.MustCompile(`(?m)^.*# dropped$`)

// checkObject sanitises doc, in which « and » enclose what is masked and a comment marks what is dropped.
func checkObject(t *testing.T, r *Redactor, doc string, typed any) {
	t.Helper()
	plain, masked := marked(doc)
	obj, want := decode(t, plain), decode(t, droppedLine.ReplaceAllString(masked, ""))
	r.LearnObject(obj)
	for range 2 {
		r.Object(obj)
		if diff := cmp.Diff(want, obj); diff != "" {
			t.Fatal(diff)
		}
	}
	data, _ := json.Marshal(obj)
	if err := json.Unmarshal(data, typed); err != nil {
		t.Errorf("the result does not decode: %v", err)
	}
}

func TestObjectPod(t *testing.T) {
	r := New()
	checkObject(t, r, `
kind: Pod
metadata:
  name: postgres-0
  creationTimestamp: "2026-01-02T03:04:05Z"
  labels: {example.test/token: wanted, helm.toolkit.fluxcd.io/name: postgres}
  managedFields:
  - manager: kubectl
    fieldsV1: {"f:spec": {}} # dropped
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: "{}" # dropped
    example.test/copy: '{"spec":{"x":1}}' # dropped
    example.test/api-token: "«abc123»"
    example.test/link: "https://app:«s3cr3t»@example.test"
spec:
  automountServiceAccountToken: true
  imagePullSecrets: [{name: pull-access}]
  volumes:
    - {name: token, secret: {secretName: db-password, items: [{key: password, path: password}]}}
    - {name: api, projected: {sources: [{serviceAccountToken: {audience: vault, path: token}}]}}
  containers:
    - name: postgres
      image: postgres:16
      args: [--password, "«from-argument»", "--token=«abc»", --secret-name, db, --no-password, verbose]
      resources: {limits: {example.test/token: 1500Mi}}
      env:
        - {name: POSTGRES_PASSWORD, value: "«postgres»"}
        - {name: PIN_PASSWORD, value: "«1234»"}
        - {name: DATABASE_URL, value: "«postgres://app:from-the-url@db/app»"}
        - {name: LOGIN, value: "«admin:hunter2»"}
        - {name: ACCOUNT, value: "«123456789»"}
        - {name: DEBUG, value: "true"}
        - {name: PORT, value: "8080"}
        - {name: PERIOD, value: 1m30s}
        - {name: SIDECAR, value: "ghcr.io/example/sidecar:v1"}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: db-password, key: token}}}
      readinessProbe: {httpGet: {port: 80, httpHeaders: [{name: X-Probe, value: "«anything»"}]}}
      lifecycle: {preStop: {httpGet: {port: 80, httpHeaders: [{name: X-Stop, value: "«true»"}]}}}
status:
  containerStatuses:
    - name: postgres
      image: docker.io/library/postgres:16
      state: {terminated: {reason: Error, message: "«from-the-url» and «from-argument» refused"}}
`, new(corev1.Pod))
	checkText(t, r, `pod postgres-0 pulls docker.io/library/postgres:16 with «from-the-url»`)
}

func TestObjectHelmRelease(t *testing.T) {
	checkObject(t, New(), `
kind: HelmRelease
metadata: {name: app}
spec:
  interval: 10m0s
  kubeConfig: {secretRef: {name: admin-token, key: value}}
  valuesFrom: [{kind: Secret, name: app-secret, valuesKey: password, targetPath: auth.password}]
  values: {auth: {password: from-values}} # dropped
  postRenderers: [{kustomize: {patches: [{patch: x}]}}] # dropped
status:
  conditions: [{type: Ready, status: "False", reason: InstallFailed, message: 'invalid value "«from-values»"'}]
`, new(helmv2.HelmRelease))
}

func TestObjectOtherKinds(t *testing.T) {
	for _, doc := range []string{`
kind: Kustomization
spec:
  decryption: {provider: sops, secretRef: {name: age}}
  patches: [{patch: x}] # dropped
  postBuild:
    substitute: {api_token: from-substitute} # dropped
    substituteFrom: [{kind: Secret, name: vars}]
status: {conditions: [{message: "bad «from-substitute»"}]}
`, `
kind: Secret
metadata: {annotations: {note: "«from-the-data» «from-string-data»"}}
data: {a: ZnJvbS10aGUtZGF0YQ==} # dropped
stringData: {b: from-string-data} # dropped
`, `
kind: ConfigMap
data: {a: b} # dropped
binaryData: {a: Yg==} # dropped
`, `
kind: ValidatingWebhookConfiguration
webhooks:
  - namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [a]}]}
    clientConfig:
      service: {name: hook}
      caBundle: Yg== # dropped
`, `
kind: ResourceQuota
spec: {hard: {secrets: 100k, count/secrets: "1000000"}}
`, `
kind: Database
spec:
  adminPassword: "«abc»"
  credentials: {username: app, primary: "«abc»"}
  name: "https://app:«abc»@example.test"
  resources:
    - apiVersion: v1
      kind: Secret
      data: {a: Yg==} # dropped
`} {
		t.Run(strings.Fields(doc)[1], func(t *testing.T) { checkObject(t, New(), doc, new(struct{})) })
	}
}
