package redact

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
)

func knowing(data map[string]string) *Redactor {
	r, entries := New(), map[string][]byte{}
	for key, value := range data {
		entries[key] = []byte(value)
	}
	r.LearnSecret("db-login", entries)
	return r
}

func TestSecretDataIsMasked(t *testing.T) {
	const privateKey = "-----BEGIN PRIVATE" + " KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE" + " KEY-----\n"
	for _, c := range []struct{ key, value, log string }{
		{"password", "Zq101xK7mPw2\n", "login failed for app with «Zq101xK7mPw2»"},
		{"anything", "correcthorsebattery", "got «correcthorsebattery»."},
		{"password-file", "open-sesame", "read «open-sesame»"},
		{"tls.key", privateKey, "line «MIIEvQIBADANBgkqhkiG9w0BAQEFAASC» of «" + inBase64(privateKey) + "»"},
		{"client-id", "Zq102xK7mPw2", "client «Zq102xK7mPw2» is unknown"},
		{"DATABASE_URL", "postgres://app:p%40ss-word@db.shop:5432/app", "cannot use «p@ss-word» at db.shop:5432/app"},
		{"conninfo", "host=db user=app password=swordfish", "host=db user=app password=«swordfish» and «swordfish»"},
		{"url", "https://chat.example.test/in/Zq103xK7mPw2", "POST https://chat.example.test/in/«Zq103xK7mPw2»: 404"},
		{"values.yaml", "db:\n  host: db.shop.svc\n  port: 5432\n  password: two words here\n  other: Zq104xK7mPw2\n",
			"host: db.shop.svc\nport: 5432\nsent «two words here» and «Zq104xK7mPw2»"},
		{"app.ini", "[db]\nuser = postgres\npassword = open-sesame\n", "user = postgres sent «open-sesame»"},
		{".dockerconfigjson", `{"auths":{"ghcr.io":{"auth":"` + inBase64("builder:open-sesame") + `"}}}`, "ghcr.io refused builder with «open-sesame»"},
		{"DATABASE_URL", "postgres://app:s3cr3t@db/app", "dial db with «s3cr3t»"},
		{"pgpass", "db:5432:app:app:lanternfish42\n*:*:*:ro:numbatdig345", "db refused «lanternfish42»"},
		{"users.acl", "user default on >ocelotspots8 ~*", "AUTH default «ocelotspots8»"},
		{"app.yaml", "host: replica01\nimage: r.test/app:1\ncharset: utf8mb4_bin\n", "replica01 has no utf8mb4_bin"},
		{"tokens", "alphaalpha111,betabeta222", "sent «betabeta222»"},
		{"config.json", `{"host":"db","license":"ABCD-EFGH-IJKL-MNOP"}`, "«ABCD-EFGH-IJKL-MNOP» has expired"},
		{"address", "https://chat.example.test/in/qXzLpRtaBWmkYcNdEfGhuJvo", "POST /in/«qXzLpRtaBWmkYcNdEfGhuJvo»"},
		{"name", "CreateContainerConfigError", "CreateContainerConfigError"},
		{"key", "hunter2.hunter", "tried «hunter2.hunter»"},
		{"password", "/abc/def123ghi", "tried «/abc/def123ghi»"},
		{"password", "20240101.5", "tried «20240101.5»"},
		{"password", "pässw<ö>rd-1", `{"sent": "«p\u00e4ssw<\u00f6>rd-1»"}`},
		{"password", "it's-mine-99", "near '«it''s-mine-99»'"},
		{"pin", "4821", "code «4821» from db:4821, job-4821 and 148210"},
		{"password", "hunter2", "tried «hunter2», «" + inBase64("hunter2") + "» and hunter22"},
		{"password", "postgres", "dial postgres://db: postgresql refused «postgres»"},
		{"key", "\xff\xfe\x00binary-key", "using «" + inBase64("\xff\xfe\x00binary-key") + "»"},
		{"token", "Zq105xK7mPw2Ab3Cd4Ef5Gh6Jk7", "cut «Zq105xK7mPw2Ab3» and\n«Cd4Ef5Gh6Jk7»"},
		{"token", "open-sesame", fmt.Sprintf("«%s» [«%s»] «%s»", hex.EncodeToString([]byte("open-sesame")),
			strings.Trim(fmt.Sprintf("%d", []byte("open-sesame")), "[]"), inBase64(inBase64("open-sesame")))},
	} {
		checkText(t, knowing(map[string]string{c.key: c.value}), c.log)
	}
}

func TestSettingsInASecretStayReadable(t *testing.T) {
	r := knowing(map[string]string{
		"username": "postgres", "password": "postgres", "host": "orders-db", "port": "5432", "PGDATABASE": "inventory", "dbname": "warehouse",
		"cache": "redis.shop.svc:6379", "upstream": "https://api.example.test/v1", "runner": "ghcr.io/example/runner:3f9a1c2b7",
		"LOG_LEVEL": "information", "reply": "connection refused", "admin-password": "admin", "debug": "true", "namespace": "payments",
		"admin.passwordMtime": "2026-01-02T03:04:05Z", "app": "v1.2.3", "pods": "10.244.0.0/16",
	})
	checkText(t, knowing(map[string]string{
		"sslmode": "verify-full", "SASL_MECHANISM": "SCRAM-SHA-512", "TZ": "Europe/Berlin", "JAVA_OPTS": "-Xmx512m", "tenant": "acme-corp",
	}), "verify-full SCRAM-SHA-512 Europe/Berlin -Xmx512m acme-corp")
	// Helm's storage reveals every value of a Secret that it renders.
	r.Learn("orders-db", "inventory")
	checkText(t, r, `user "postgres" of inventory and warehouse at orders-db:5432 in payments: connection refused by redis.shop.svc:6379, `+
		`https://api.example.test/v1 and ghcr.io/example/runner:3f9a1c2b7 for admin, information true 2026-01-02T03:04:05Z v1.2.3 10.244.0.0/16`)
}

func TestSecretDataHasNoBearingOnDigests(t *testing.T) {
	r := knowing(map[string]string{"password": "from-a-secret", "username": "from-values"})
	r.Learn("from-values")
	if got, want := r.ForDigest("from-a-secret from-values"), "from-a-secret "+Mask; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConfigMapsTeachOnlyCredentials(t *testing.T) {
	r := New()
	r.LearnObject(map[string]any{"kind": "ConfigMap", "data": map[string]any{
		"brokerPassword": "swordfish", "app.yaml": "apiToken: Zq106xK7mPw2\nsecret: serving-cert\n", "tokenSecret": "api-credentials",
		"run.py": "password = read_password(path)\n", "mode": "clustered",
	}})
	checkText(t, r, "«swordfish» «Zq106xK7mPw2» serving-cert api-credentials read_password(path) clustered")
}

func TestEnvironmentSecrets(t *testing.T) {
	r := New()
	r.LearnData(EnvironmentSecrets([]string{
		"GH_PAT=open-sesame-1", "SSHPASS=swordfish", "AZURE_STORAGE_KEY=c2VjcmV0/a2V5+Cg==", "DATABASE_DSN=Zq107xK7mPw2", "SONAR_LOGIN=0a1b2c3d4e5f",
		"ANYTHING=Zq108xK7mPw2", "SENTRY_DSN=https://0a1b2c3d4e5f6a7b8c9d@errors.example.test/1",
		"GITHUB_SHA=3f9a1c2b7d3f9a1c2b7d3f9a1c2b7d3f9a1c2b7d", "DOCKER_LOGIN=builder-bot", "CACHE_KEY=linux-go-modules", "HOSTNAME=Runner7a8b9", "PWD=/home/runner",
	})...)
	checkText(t, r, "«open-sesame-1» «swordfish» «c2VjcmV0/a2V5+Cg==» «Zq107xK7mPw2» «0a1b2c3d4e5f» «Zq108xK7mPw2» «0a1b2c3d4e5f6a7b8c9d»")
	checkText(t, r, "3f9a1c2b7d3f9a1c2b7d3f9a1c2b7d3f9a1c2b7d builder-bot linux-go-modules Runner7a8b9 /home/runner errors.example.test")
}

func TestPrintedSecretsAreMasked(t *testing.T) {
	const stamp = "2026-01-02T03:04:05.678Z "
	list := "items:\n- apiVersion: v1\n  data:\n    mode: fast\n  kind: ConfigMap\n- apiVersion: v1\n  data:\n    a: «YWJj»\n  kind: Secret\n- data:\n    b: slow\n  kind: ConfigMap"
	for _, text := range []string{
		"apiVersion: v1\ndata:\n  DATABASE_URL: «cG9zdGdyZXM=»\n  id_rsa: «YWJj»\nkind: Secret\nmetadata:\n  name: app\n---\ndata:\n  mode: fast",
		"kind: Secret\nmetadata:\n  name: app\nstringData:\n  a: \"«abc»\"\n  file: |\n    «one: 1»\n\n    «two»\ntype: Opaque",
		list, stamp + strings.ReplaceAll(list, "\n", "\n"+stamp), "    test | " + strings.ReplaceAll(list, "\n", "\n    test | "),
		"{\n  \"data\": {\n    \"a\": \"«YWJj»\",\n    \"b\": \"«ZGVm»\"\n  },\n  \"kind\": \"Secret\",\n  \"metadata\": {\"name\": \"app\"}\n}",
		`msg="{\"kind\":\"Secret\",\"metadata\":{\"name\":\"app\"},\"stringData\":{\"a\":\"«x}y»\"},\"type\":\"Opaque\"}"`,
		`{"data":{"mode":"fast"},"from":{"kind":"Secret","name":"app"}}`,
		"valuesFrom:\n- kind: Secret\n  name: app\ndata:\n  mode: fast",
		"kind: SecretStore\ndata:\n  mode: fast",
		"::add-mask::«two words»\n+ echo '::add-mask::«abc»'",
	} {
		checkText(t, New(), text)
	}
}

func TestPrintedSecretsAreMaskedWhereTheyRecur(t *testing.T) {
	r := New()
	r.LearnData(PrintedSecrets("::add-mask::first-line%0Asecond-line\r\n::add-mask::s3cr3t\nkind: Secret\ndata:\n  a: " +
		inBase64("open-sesame") + "\n  username: " + inBase64("postgres") + "\nstringData:\n  b: swordfish\n")...)
	checkText(t, r, "«first-line» «second-line» «s3cr3t» «open-sesame» «swordfish» postgres")
}

func TestPositionalPasswordsAndWebhooks(t *testing.T) {
	for _, text := range []string{
		"mc alias set s3 http://minio:9000 admin «swordfish» && mc ls s3", "rabbitmqctl add_user app «swordfish»", "htpasswd -b f app «swordfish»",
		"htpasswd -nbB app '«swordfish»' > f", "vault login «Zq109xK7mPw2»", `echo "app:«swordfish»" | chpasswd`,
		"vault login failed", "rabbitmqctl add_user app $PASSWORD", "POST https://chat.example.test/hooks/«Zq110xK7mPw2»: 404",
		`Post "https://cert-manager-webhook.cert-manager.svc:443/validate?timeout=30s"`,
		"https://git.example.test/webhook/commit/3f9a1c2b7d3f9a1c2b7d3f9a1c2b7d3f9a1c2b7d",
	} {
		checkText(t, New(), text)
	}
}
