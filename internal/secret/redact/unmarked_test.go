package redact

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// These tests are of secrets that neither a key nor a vendor's format marks where they are quoted.

func TestShortPasswordsAreMasked(t *testing.T) {
	for _, c := range []struct{ key, value, log string }{
		{"password", "tiger", "got «tiger», «" + inBase64("tiger") + "», tigers, tiger-0 and tiger:5432"},
		{"token", "k9z", "sent «k9z» and «" + inBase64("k9z") + "»"},
		{"key", "abc", "sent «abc»"},
		{"url", "postgres://app:tiger@db/app", "db refused «tiger»"},
		{"conninfo", "host=db user=app password=tiger", "db refused «tiger»"},
		{"app.ini", "[db]\nuser = app\npassword = tiger\n", "db refused «tiger»"},
		{".dockerconfigjson", `{"auths":{"r.test":{"auth":"` + inBase64("builder:tiger") + `"}}}`, "r.test refused builder and «tiger»"},
		{"colour", "green", "the build is green"},
		{"password", "admin", "login failed for admin with «admin»\nuser admin is forbidden\nwrong password «admin» for admin\ncredentials admin:«admin»"},
		{"password", "test", "test failed: the password is «test».\nauthentication failed with test data"},
		{"password", "file", "password file missing"},
		{"password", "x", "0 x 3, password «x»"},
		{"pin", "404", "status 404 for PIN «404»"},
		{"password", "error", "login failed with error"},
	} {
		checkText(t, knowing(map[string]string{c.key: c.value}), c.log)
	}
}

func TestAPasswordThatIsAlsoANameIsMaskedWhereItIsGivenAsOne(t *testing.T) {
	r := knowing(map[string]string{"username": "postgres", "password": "postgres"})
	r.Keep("postgres")
	checkText(t, r, "pod postgres: login failed for postgres with «postgres»\npassword authentication failed for user \"postgres\"")
}

func TestAShortPasswordInAVariableIsLearnt(t *testing.T) {
	r := New()
	r.LearnData(EnvSecrets("DB_PASSWORD", "tiger")...)
	r.LearnData(EnvSecrets("PROXY_PASS", "backend")...)
	r.LearnData(HintedSecrets("GH_PAT", "swordfish")...)
	r.LearnData(HintedSecrets("TOPOLOGY_KEY", "hostname")...)
	checkText(t, r, "backend refused «tiger» and «swordfish» at hostname")
}

const (
	lowerToken = "x7k2m9qpw4zr8tn3vb6yc5hd1j"
	hexKey     = "9f3a1c7be25d48f0a6c1e9b7d3f5a204"
	someUUID   = "6f1c2a9e-3b7d-4e58-9a01-c2d3e4f5a6b7"
	someCommit = "3f9a1c2b7d3f9a1c2b7d3f9a1c2b7d3f9a1c2b7d"
)

func TestTokensInThePathOfAURL(t *testing.T) {
	for _, text := range []string{
		`Post "https://chat.example.test/in/«` + lowerToken + `»": EOF`,
		"https://chat.example.test/services/t0/b0/«qzxkwmvbrtplnhgfdscjwyae».",
		"https://chat.example.test/hooks/«correcthorsebatterystaple»",
		"https://events.example.test/v3/«" + hexKey + "»/enqueue: 403",
		"https://hc-ping.example.test/«" + someUUID + "»/fail", "https://hc-ping.test/«" + someUUID + "»",
		"https://hooks.example.test/catch/123456/«b4k9x2mq»/", "http://receiver/hook/«" + someCommit + someCommit[:24] + "»",
		"https://login.example.test/" + someUUID + "/oauth2/token",
		"https://git.example.test/my-webhook/app/" + someCommit + "/deploy.yaml",
		"https://r.test/v2/app/blobs/sha256:" + someCommit + someCommit[:24], "https://r.test/v2/app/manifests/" + lowerToken,
		"https://10.96.0.1/apis/ec2.example.test/v1/ec2transitgatewayv2attachments", "http://jaeger/api/traces/" + hexKey,
		"https://node:10250/containerLogs/shop/cart-7d9f8c6b5-x2k4p/app", "https://docs.example.test/V1Alpha1ClusterRoleList",
		"https://webhook.shop.svc:443/validate-apps-v1-deployment", "oci://r.test/charts/" + lowerToken,
		"https://r.test/v2/" + someUUID + "/webhook/manifests/1h", "https://r.test/v2/q2x5k7m1/notifier/blobs/sha256:" + someCommit,
		"https://webhook.shop.svc/validate/v1alpha1/widget", "https://op.shop.svc:443/webhooks/clusterresourceoverrides?timeout=10s",
		"https://op.shop.svc:443/hook/«" + lowerToken + "»", "http://shipping.shop.svc/orders/" + someUUID,
		"https://raw.githubusercontent.com/acme/webhook/" + someCommit + "/crd.yaml", "https://node:10250/containerLogs/shop/alerts-0/k8s2http",
	} {
		checkText(t, New(), text)
	}
	checkText(t, knowing(map[string]string{"address": "https://chat.example.test/in/b4k9x2mq"}), "POST chat.example.test/in/«b4k9x2mq»: 404")
}

func TestNearlyEveryRandomTokenIsRecognised(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{lowercase + decimal, alphanumeric} {
		missed := 0
		for range 1000 {
			token := make([]byte, 24)
			for i := range token {
				token[i] = alphabet[random.IntN(len(alphabet))]
			}
			if !isOpaqueToken(string(token)) {
				missed++
			}
		}
		if missed > 50 {
			t.Errorf("%d of 1000 tokens of %s are missed", missed, alphabet)
		}
	}
}

func TestADiffsWordsAreNoPassword(t *testing.T) { checkText(t, New(), "spec.password differs.") }

func TestPasswordHashesAreMasked(t *testing.T) {
	for _, text := range []string{
		"user app:«$apr1$H6uskkkW$IgXLP6ewTrSuBkTrqE8wj/» refused", `"«$2y$05$c4WoMPo3SXsafkva.HHa6uXQZWr7oboPiC2bT/r7q1BB8I2s0BRqC»"`,
		"app:«{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=»", "echo $1$2 costs $5",
		"root:«$1$H6uskkkW$IgXLP6ewTrSuBkTrqE8wj/»:19000", "root:«$6$rounds=5000$my_salt$IgXLP6ewTrSuBkTrqE8wj/c4WoMPo3SXsafkva.HHa6u»:19000",
		"root:«$y$j9T$H6uskkkWc4WoMPo3SXsaf.$IgXLP6ewTrSuBkTrqE8wj/c4WoMPo3SXsafkva.HHa6»:19000",
		"NoClassDefFoundError: com/acme/Cart$1$ConnectionPoolInitializer", "at CartKt$main$1$invokeSuspend$$inlined$collect$1.emit(Collect.kt:133)",
		"rewrite-target: /$1$is_args$args_and_other_things",
	} {
		checkText(t, New(), text)
	}
}

func decoded(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := utiljson.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// checkMarkedObject scrubs JSON in which each secret is marked, and expects exactly those to be masked.
func checkMarkedObject(t *testing.T, text string, scrub func(map[string]any)) {
	t.Helper()
	plain, masked := marked(text)
	object := decoded(t, plain)
	scrub(object)
	got, _ := json.Marshal(object)
	if want, _ := json.Marshal(decoded(t, masked)); string(got) != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBareTokensInACommand(t *testing.T) {
	pod := `{"kind":"Pod","spec":{"containers":[{"command":["sh","-c","join '«` + lowerToken + `»' && run"],"args":["«Zq81kQ0p3Xv7»","«` + hexKey + `»",
		"--licence=«Zq82kQ0p3Xv7Lm2W»","-test.run=TestE2EUpgradeV2","` + someCommit + `","` + someUUID + `","cart-7d9f8c6b5-x2k4p",
		"--feature-gates=InPlacePodVerticalScaling=true","r.test/app:` + lowerToken[1:] + `","validatingwebhookconfigurations"]}]}}`
	checkMarkedObject(t, pod, New().Object)
	r := New()
	plain, _ := marked(pod)
	r.LearnObject(decoded(t, plain))
	checkText(t, r, "TestE2EUpgradeV2 cannot join with «"+lowerToken+"»")
}

func TestCredentialsThatTheirPlaceGivesAway(t *testing.T) {
	spec := `{"hmac":"«opensesame1»","webhook":{"signKey":"«` + hexKey + `»","hmac":"sha256"},"seed":"«` + lowerToken + `»",
		"basicAuth":{"realm":"shop","users":["«app:lanternfish42»"]},"digestAuth":{"users":"«a:one,b:two»"},
		"auth":{"mode":"ldap","users":{"alice":"«wonderland»"},"oidc":{"clientID":"a1b2c3d4","shared":"«` + someCommit + `»"}},
		"users":["system:anonymous"],"topologyKey":"kubernetes.io/hostname","usernameKey":"user","revision":"` + someCommit + `"}`
	checkMarkedObject(t, `{"spec":`+spec+`}`, New().CustomFields)

	r := New()
	plain, _ := marked(spec)
	r.LearnSpec(decoded(t, `{"spec":`+plain+`}`))
	checkText(t, r, "ldap refused «lanternfish42» and «opensesame1» in shop")

	for name, file := range map[string]string{
		"dynamic.yaml":   "http:\n  basicAuth:\n    realm: shop\n    users:\n    - «app:lanternfish»\n  hmac: {value: «open-sesame»}\n",
		"dynamic.toml":   "[http.guard.basicAuth]\n  users = [\"«app:lanternfish»\"]\n[other]\n  users = [\"app:admins\"]\n",
		"app.properties": "github.hmac=«open-sesame»\nmode=fast\nrandom.seed=1704164645\n",
		"SIGNING_SEED":   "«00aa11bb22cc»",
	} {
		plain, masked := marked(file)
		if got := New().cleanSetting(name, plain); got != masked {
			t.Errorf("got %q, want %q", got, masked)
		}
	}
}
