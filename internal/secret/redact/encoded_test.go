package redact

import (
	"encoding/base64"
	"testing"
)

func TestDecoratedAndEncodedText(t *testing.T) {
	const stamp, body = "2026-03-13T11:39:00.000000000Z ", "TWFkZSB1cCBmb3IgdGhpcyB0ZXN0IG9ubHk"
	const end = "-----END PRIVATE" + " KEY-----"
	token := "gh" + "p_x7Qp2mVt9LkR4wZcx7Qp2mVt"
	encoded := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	for _, text := range []string{
		stamp + "db:\n" + stamp + "  password: |\n" + stamp + "    «hunter2»\n" + stamp + "  user: app",
		stamp + "password: |\n" + stamp + " «hunter2»\n" + stamp + "user: app",
		stamp + "- name: API_KEY\n" + stamp + "  value: «x7Qp2mVt»",
		"[\n  \"--password\",\n  \"«hunter2»\"\n]",
		"\x1b[36mpass\x1b[0m=«hunter2» \x1b[36muser\x1b[0m=app",
		`a\u003d«` + token + `»`,
		"next=postgres%3A%2F%2Fapp%3A«hunter%402»%40db%2Fapp 100% scope=repository%3Aorg%2Fsecret%3Apull",
		"«" + encoded(token) + "» «" + encoded(`{"password":"hunter2"}`) + "» " + encoded(`{"user":"app","host":"db"}`),
		"starting\n" + stamp + "«" + body + "»\n" + stamp + "«YQ==»\n" + stamp + end,
		`«dCBv»\n«` + body + `»\n` + end,
		body + "\n-----END CERTIFICATE-----",
		`image "ci:«hunter2»@ghcr.io/org/app:1" from git@github.com:org/app and ssh://git@github.com/org/app`,
		`error loading config file "config": yaml: unknown anchor «'hunter2' referenced»`,
		`error loading config file "config": yaml: line 3: did not find expected key`,
	} {
		checkText(t, New(), text)
	}
}

func TestElidedLiteral(t *testing.T) {
	r := New()
	r.Learn("x7Qp2mVt9LkR4wZc")
	checkText(t, r, "«x7Qp2mVt9LkR»... «x7Qp2mVt9LkR4»… x7Qp2mVt... x7Qp2mVtOther...")
}
