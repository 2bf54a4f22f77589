package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// In these texts the secret stands between « and ».
var secretTexts = []string{
	`url=postgres://app:«s3cr3t»@db.example.test/app`,
	`redis://:«s3cr3t»@redis:6379/0`,
	`amqp://app:«p@ss/w0rd»@mq.example.test:5672/ refused`,
	`{"url":"https:\/\/bot:«s3cr3t»@git.example.test\/x"}`,
	`cloning https://«0123456789abcdef0123»@git.example.test/a.git`,
	`https://«abc123»:x-oauth-basic@git.example.test/a.git`,
	`dsn app:«s3cr3t»@tcp(mysql:3306)/app`,
	`Server=db;User Id=sa;Password=«s3;cr3t»;Encrypt=true`,
	`host=db user=app password=«swordfish» sslmode=disable`,
	`DB_PASSWORD=«1234»`,
	`Uid=sa;Pwd=«{s3cr3t»};`,
	"smtp:\n  pass: «s3cr3t»",
	`login --password «secret» then password: «secret»`,
	`export PGPASSWORD='«two words»'`,
	`AWS_SECRET_ACCESS_KEY = «abc/DEF+123»`,
	`level=info api_key="«abc\"def»" msg=ok`,
	`msg="retrying with token=«abc123»" attempt=2`,
	`password: «correct horse battery»`,
	"auth:\n  clientSecret: «swordfish»\n  clientId: app",
	"2026-01-02T03:04:05.678Z   token: «swordfish»",
	"  example.test/api-token: «abc123»",
	"privateKey: |\n  «line-one»\n  «line-two»\nnext: 1",
	`login with password: «swordfish» failed`,
	`using token: «a1b2c3d4» for the registry`,
	`config {User:app Password:«swordfish» Port:5432}`,
	`map[token:«a1b2c3d4»]`,
	`{"password":"«s3cr3t»","user":"app"}`,
	`{"auths":{"r.example.test":{"auth":"«YTpi»"}}}`,
	`{"secret_key": "«a\\»", "n": 1}`,
	`{'passwd': '«s3cr3t»'}`,
	`{"msg":"{\"accessToken\":\"«a\\\"b»\",\"n\":1}"}`,
	`"{\\\"password\\\":\\\"«s3cr3t»\\\"}"`,
	`{"msg":"user: app\npassword: «s3cr3t»\nport: 1"}`,
	`{"name":"DB_PASSWORD","value":"«s3cr3t»"}`,
	`{\"name\":\"API_KEY\",\"value\":\"«s3cr3t»\"}`,
	"- name: DB_PASSWORD\n  value: «s3cr3t»\n- name: MODE\n  value: fast",
	`core.EnvVar{Name:"DB_PASSWORD", Value:"«s3cr3t»", ValueFrom:(*core.EnvVarSource)(nil)}`,
	`app --password «swordfish» --port 80`,
	`app --api-key=«abc123» -token «def456»`,
	`options auth.rootPassword=«s3cr3t»,auth.user=app`,
	`["app","--client-secret","«s3cr3t»","--v"]`,
	"args:\n  - --token\n  - «s3cr3t»\n  - --v",
	`curl -u admin:«swordfish» https://example.test`,
	`Authorization: Bearer «abc»`,
	`curl -H 'authorization: token «abc123»' example.test`,
	`map[Authorization:[Basic «YTpi»] Accept:[*/*]]`,
	`{"Authorization":["«Bearer abc»"]}`,
	`X-Api-Key: «abc123»`,
	`Cookie: «session=abc; theme=dark»`,
	`sent Bearer «a1b2c3d4e5» to the server`,
	`sent Basic «YWRtaW46aHVudGVyMg==» to the server`,
	`got «eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln».`,
	`GET https://b.example.test/o?X-Amz-Expires=60&X-Amz-Signature=«0123456789abcdef»&x-id=GetObject`,
	`Get "https://b.example.test/o?se=2026&sig=«abc%2Bdef123»": EOF`,
	`/cb?access_token=«abc123»&state=1`,
	pem("«\nTUlJRXZRSUJBREFOQmdrcWhr\nQUJD\n»") + " done",
	`{"pem":"` + pem(`«\nTUlJRXZRSUJBREFOQmdrcWhr\n»`) + `"}`,
	"-----BEGIN " + "PRIVATE KEY-----«\n10:00 TUlJRXZRSUJBREFOQmdrcWhr\n10:01 TUlJRXZRSUJBREFOQmdrcWhr»\nlog goes on",
	"key «" + base64.StdEncoding.EncodeToString([]byte(pem("\nabc\n"))) + "»",
}

// pem and the vendor tokens are put together at run time, to keep secret scanners quiet.
func pem(body string) string {
	const label = "RSA PRIVATE KEY-----"
	return "-----BEGIN " + label + body + "-----END " + label
}

func marked(text string) (plain, masked string) {
	plain = strings.NewReplacer("«", "", "»", "").Replace(text)
	for {
		before, rest, found := strings.Cut(text, "«")
		if !found {
			return plain, text
		}
		_, after, _ := strings.Cut(rest, "»")
		text = before + Mask + after
	}
}

func checkText(t *testing.T, r *Redactor, text string) {
	t.Helper()
	plain, want := marked(text)
	if got := r.Text(plain); got != want {
		t.Errorf("Text(%q)\n got %q\nwant %q", plain, got, want)
	}
	if again := r.Text(want); again != want {
		t.Errorf("Text(%q) = %q, want no change", want, again)
	}
}

func TestTextMasksPatterns(t *testing.T) {
	for _, text := range secretTexts {
		checkText(t, New(), text)
	}
}

func TestTextMasksVendorTokens(t *testing.T) {
	for _, prefix := range strings.Fields(`ghp_ ghs_ github_pat_ glpat- AIza ya29. xoxb- sk- sk-ant- sk_live_ npm_ hf_ dckr_pat_ hvs.`) {
		checkText(t, New(), "saw «"+prefix+strings.Repeat("aB3", 12)+"», twice")
	}
	checkText(t, New(), `line\n«AKIA`+strings.Repeat("A2", 8)+"»")
	checkText(t, New(), "https://hooks.slack.com/services/«T0/B0/"+strings.Repeat("x", 24)+"»")
}

var sha = "sha256:" + strings.Repeat("12345678", 8)

var ordinaryTexts = []string{
	`secret "upstream-access" not found`,
	`Error: couldn't find key password in Secret ns/name`,
	`failed to authorize: failed to fetch anonymous token: unexpected status from GET request to https://r.example.test/token?scope=repository%3Aa%2Fb%3Apull&service=r: 401 Unauthorized`,
	`failed to fetch anonymous token: Get "https://r.example.test/token": dial tcp 10.0.0.1:443: i/o timeout`,
	`failed to fetch oauth token: unexpected status: 403 Forbidden`,
	`failed to fetch oauth token: 401 Unauthorized`,
	`failed to fetch oauth token: x509: certificate signed by unknown authority`,
	`failed to fetch oauth token: EOF`,
	`unable to retrieve auth token: invalid username/password: unauthorized: incorrect username or password`,
	`unable to retrieve auth token: invalid username/password: unknown: Authentication is required`,
	`Requesting bearer token: invalid status code from registry 403 (Forbidden)`,
	`secrets is forbidden: User "system:serviceaccount:a:b" cannot list resource "secrets" in API group ""`,
	`could not get KubeConfig secret 'ns/name': secrets "name" not found`,
	`could not get KubeConfig secret 'ns/admin-token': Secret "admin-token" not found`,
	`could not resolve Secret chart values reference 'ns/db-password' with key 'values.yaml': secrets "db-password" not found`,
	`pull access denied, repository does not exist or may require authorization: server message: insufficient_scope: authorization failed`,
	`MountVolume.SetUp failed for volume "x" : secret "y" not found`,
	`MountVolume.SetUp failed for volume "webhook-secret" : references non-existent secret key: tls.crt`,
	`MountVolume.SetUp failed for volume "token" : failed to sync secret cache: timed out waiting for the condition`,
	`MountVolume.SetUp failed for volume "kube-api-access" : failed to fetch token: serviceaccounts "app" not found`,
	`no basic auth credentials`,
	`FATAL: password authentication failed for user "app"`,
	`Access denied for user 'app'@'10.0.0.1' (using password: YES)`,
	`reading password: open /etc/db/password: no such file or directory`,
	`error: --password is required`,
	`docker login --password-stdin r.example.test --token-file /run/token`,
	`docker run -u 1000:1000 app`,
	`Www-Authenticate: Bearer realm="https://r.example.test/token",service="r"`,
	`Bearer authentication failed; Basic configuration loaded`,
	`Pulling image "ghcr.io/external-secrets/external-secrets:v0.9.1"`,
	`Failed to pull image "example/vault-token:nightly": rpc error: code = NotFound`,
	`Back-off pulling image "token:1.2.3"`,
	`Failed to pull image "r.example.test/secret": Error response from daemon`,
	`docker-pullable://r.example.test:5000/app@` + sha,
	`oci://registry:5000/charts/app:1.0@` + sha,
	`oci://app:v1@` + sha,
	`dial tcp vault-token:8200: connect: connection refused`,
	`dial tcp [fd00::1]:443 via http://10.0.0.1:8080/a@b and ssh://git@git.example.test:22/a`,
	`Post "https://external-secrets-webhook.ns.svc:443/validate?timeout=5s": EOF`,
	`Created pod: token-refresher-5f77c8b7c6-7qb2m`,
	`pod token-refresher: CrashLoopBackOff`,
	`helmrelease/external-secrets: InstallFailed`,
	`timeout waiting for: [Secret/ns/db-password status: 'NotFound']`,
	`exceeded quota: q, requested: secrets=1, used: secrets=10, limited: count/secrets=10`,
	`secretName: tls-serving-cert, existingSecret=db-access passwordFile=/run/pw tokenTTL: 3600s`,
	`"Syncing" secret="kube-system/serving-cert" key="ns/name"`,
	`automountServiceAccountToken: false`,
	`{"token":"` + sha + `","password":"","secret":null,"credentials":{"source":"env"}}`,
	`      DB_PASSWORD:  <set to the key 'password' in secret 'db'>  Optional: false`,
	`password=$DB_PASSWORD token=${TOKEN} secret=*** postgres://app:$(PASSWORD)@db/app`,
	`password= user=app`,
	`PWD=/work OLDPWD=/ bypass=cache`,
	`--- PASS: TestInstall (0.01s)`,
	`PASS: install finished`,
	`tests pass: 12 fail: 0`,
	`template: app/templates/secret.yaml:7:14: executing "x" at <.Values.auth.password>: nil pointer evaluating interface {}.password`,
	`execution error at (app/templates/secrets.yaml:3:4): auth.password: value is required`,
	`task-runner-with-a-rather-long-name sk-learn-model-server-5f77c8b7c6`,
	"-----BEGIN CERTIFICATE-----\nTUlJRXZRSUJBREFOQmdrcWhr\n-----END CERTIFICATE-----",
}

func TestTextLeavesOrdinaryText(t *testing.T) {
	for _, text := range ordinaryTexts {
		checkText(t, New(), text)
	}
}

func TestLearnedLiteralIsMaskedInEveryForm(t *testing.T) {
	const secret = `p@ss "w<rd"/+é?`
	r := New()
	r.Learn(secret)
	once, _ := json.Marshal(secret)
	twice, _ := json.Marshal(string(once))
	for _, form := range []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret)),
		base64.RawURLEncoding.EncodeToString([]byte(secret)), string(once[1 : len(once)-1]), string(twice[3 : len(twice)-3]),
		`p@ss \"w<rd\"/+é?`,
	} {
		checkText(t, r, "saw «"+form+"» here")
	}
}

func TestLearnedLiteralIsMaskedInsideBase64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`x[!-~]{7,40}`).Draw(t, "secret")
		around := rapid.StringMatching(`[ -~]{0,9}`)
		r := New()
		r.Learn(secret)
		encoded := base64.StdEncoding.EncodeToString([]byte(around.Draw(t, "before") + secret + around.Draw(t, "after")))
		got := r.Text(encoded)
		if removed := len(encoded) - len(strings.ReplaceAll(got, Mask, "")); removed < len(secret)*4/3-2 {
			t.Fatalf("Text(%q) = %q", encoded, got)
		}
	})
}

func TestLearnedLiterals(t *testing.T) {
	r := New()
	r.Learn("short", "password", "10.20.30.40", "postgres", "12345678", "overlap-one", "one-overlap", "edacted]x",
		"settings:\n  first-line-of-it\n  second-line-of-it\n", "upstream-access")
	r.Keep("postgres:16", "postgres-0", "r.example.test/team/postgres:1")
	for _, text := range []string{
		`short password 10.20.30.40 settings:`,
		`a «overlap-one-overlap» b`,
		"10:00 «second-line-of-it»\n10:01 «first-line-of-it»",
		`login as «postgres» with «12345678»`,
		`password=«postgres» in postgres-0_db(1) and pod/postgres-0.`,
		`Pulling image "docker.io/library/postgres:16", "postgres:16" and quay.example.test/postgres/server:2`,
		`HEAD https://r.example.test/v2/team/postgres/manifests/1`,
		`pod «postgres»-1 and db.example.test/admin:«12345678»`,
		`secret "upstream-access" not found; sent «upstream-access»`,
		sha,
	} {
		checkText(t, r, text)
	}
}

func TestAddPattern(t *testing.T) {
	r := New()
	for _, expr := range []string{`ACME-\d+`, `pin (\d+)|code (\w+)`, `red`} {
		if err := r.AddPattern(expr); err != nil {
			t.Fatal(err)
		}
	}
	checkText(t, r, `«ACME-42» has pin «1234» and code «x», «red»`)
	for _, expr := range []string{`(`, `a*`} {
		if err := r.AddPattern(expr); err == nil || !strings.Contains(err.Error(), "pattern 4 ") {
			t.Errorf("AddPattern(%q) = %v, want an error that gives its number", expr, err)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	r := New()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			secret := fmt.Sprintf("literal-%d", i)
			r.Learn(secret)
			r.Keep(fmt.Sprint("name-", i))
			checkText(t, r, "saw «"+secret+"»")
		})
	}
	group.Wait()
}

func FuzzText(f *testing.F) {
	for _, text := range append(secretTexts, ordinaryTexts...) {
		plain, _ := marked(text)
		f.Add(plain)
	}
	const literal = "learned literal"
	r := New()
	r.Learn(literal)
	f.Fuzz(func(t *testing.T, text string) {
		once := r.Text(text + literal)
		if strings.Contains(once, literal) {
			t.Errorf("the literal survives in %q", once)
		}
		if twice := r.Text(once); twice != once {
			t.Errorf("not idempotent:\n%q\n%q", once, twice)
		}
	})
}

func BenchmarkText(b *testing.B) {
	const line = `2026-01-02T03:04:05.678Z {"level":"info","ts":"2026-01-02T03:04:05.678Z","msg":"dependencies do not meet ready ` +
		`condition: retrying in 30s","controller":"helmrelease","HelmRelease":{"name":"cert-manager","namespace":"system"}}` + "\n"
	r := New()
	for i := range 5000 {
		r.Learn(fmt.Sprintf("generated-%d-%x", i, i*7919))
	}
	const size = 4 << 20
	repeat := func(s string) string { return strings.Repeat(s, size/len(s)) }
	for _, input := range []struct{ name, text string }{
		{"log", repeat(line)},
		{"log-with-secret", repeat(line) + "password=swordfish"},
		{"endless-keys", repeat("token:")},
		{"endless-names", repeat("/token:1")},
		{"endless-urls", repeat("a://b:1@")},
		{"endless-armour", repeat("-----BEGIN " + "PRIVATE KEY-----")},
		{"endless-jwt", repeat("eyJ-")},
	} {
		b.Run(input.name, func(b *testing.B) {
			b.SetBytes(int64(len(input.text)))
			for b.Loop() {
				r.Text(input.text)
			}
		})
	}
}
