package redact

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestValueSecrets(t *testing.T) {
	doc, err := yaml.YAMLToJSON([]byte(`
auth: {username: administrator, database: inventory, rootPassword: secret-01, password: 12345678, existingSecret: public-01}
deep: [{er: {apiKey: secret-02, DB_PASSWORD_2: secret-03, token: short}}]
env:
  - {name: API_TOKEN, value: secret-04}
  - {name: LOG_FORMAT, value: public-02}
  - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: public-03, key: public-04}}}
url: postgres://app:secret%2D05@db.example.test/app
args: [--password, secret-06, --token=secret-07, --mode, public-05]
config: "user = public-06\npassword = secret-08\n"
secrets: {stripe: secret-09, name: public-07, data: {anything: secret-10}}
tls: {key: secret-11}
ca: {secretName: public-08, key: public-24}
tokens: [secret-12]
credentials: {username: public-09, secret: {name: public-10, key: public-11}}
minio: {secretKey: secret-13, passwordKey: public-12, existingSecretKey: public-13}
imagePullSecrets: [public-14, {name: public-15}]
secretRef: {name: public-16}
passwordFile: public-17
tokenPath: public-18
tlsSecret: public-19
token: /var/run/secrets/token
password: "{{ .Values.other }}"
external-secrets: {priorityClass: public-20, image: {repository: public-21}}
tolerations: [{key: public-22, value: public-23}]
`))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"12345678", "secret%2D05", "secret-01", "secret-02", "secret-03", "secret-04", "secret-05", "secret-06",
		"secret-07", "secret-08", "secret-09", "secret-10", "secret-11", "secret-12", "secret-13"}
	if diff := cmp.Diff(want, ValueSecrets(doc)); diff != "" {
		t.Error(diff)
	}
	for _, doc := range []string{"", "null", `{"password":`} {
		if got := ValueSecrets([]byte(doc)); got != nil {
			t.Errorf("ValueSecrets(%q) = %q", doc, got)
		}
	}
}

func TestEnvSecrets(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        []string
	}{
		{"DB_PASSWORD", "swordfish", []string{"swordfish"}},
		{"DATABASE_URL", "mysql://app:swordfish@db/app", []string{"swordfish"}},
		{"JAVA_OPTS", "-Xmx1g -Ddb.password=swordfish", []string{"swordfish"}},
		{"DB_PASSWORD", "$(OTHER_VARIABLE)", nil},
		{"DB_PASSWORD_FILE", "db-password.txt", nil},
		{"WEBHOOK_SECRET_NAME", "webhook-cert", nil},
		{"DB_USER", "administrator", nil},
	} {
		if diff := cmp.Diff(c.want, EnvSecrets(c.name, c.value)); diff != "" {
			t.Errorf("%s=%s: %s", c.name, c.value, diff)
		}
	}
}

func TestIsImageReference(t *testing.T) {
	for s, want := range map[string]bool{
		"ghcr.io/example/app:v1": true, "localhost/app:1": true, "registry:5000/app:1": true,
		"app@" + sha: true, "r.example.test:5000/a/b:1@" + sha: true,
		"admin:hunter2": false, "redis:6379": false, "example/app:v1": false, "ghcr.io/example/app": false,
		"db.example.test:5432": false, "db.example.test:5432/app": false, "https://ghcr.io/a:1": false,
		"user:pw@ghcr.io/a:1": false, "app@sha256:abc": false, "": false,
	} {
		if got := IsImageReference(s); got != want {
			t.Errorf("IsImageReference(%q) = %v", s, got)
		}
	}
}
