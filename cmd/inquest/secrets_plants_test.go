package main

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// madeUp returns the token of a place: 32 letters and digits that no other place has.
func madeUp(place string) string { return fmt.Sprintf("Zq%x", sha256.Sum256([]byte(place)))[:32] }

// awkward is a password that every encoding changes.
func awkward(place string) string { return madeUp(place) + `&"/ +é` }

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func inJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func githubToken(place string) string { return "gh" + "p_" + madeUp(place) }

// plant is a text that gives away the token of its place.
type plant struct{ place, text string }

// userPattern is given to --redact. Nothing else recognises what it matches.
const userPattern = `--redact=ticket (Zq\w+)`

// literalPlaces are where secretSources puts a password, by which alone it can be recognised elsewhere.
var literalPlaces = []string{
	"spec.values", "substitute", "helm values", "rendered secret", "rendered argument", "env", "cron env", "argument", "probe header",
}

// quotedLiteral gives away a known literal in each encoding.
func quotedLiteral(place string) plant {
	secret := awkward(place)
	return plant{place, strings.Join([]string{"saw", secret, inBase64(secret), inBase64("app:" + secret), url.QueryEscape(secret), inJSON(secret)}, " ")}
}

func plants() []plant {
	const begin, end = "-----BEGIN RSA PRIVATE" + " KEY-----\n", "\n-----END RSA PRIVATE" + " KEY-----"
	same := func(text string) string { return text }
	var all []plant
	for _, shape := range []struct {
		place, format string
		encode        func(string) string
	}{
		{"assignment", "password=%s", same},
		{"coloured key", "\x1b[36mpass\x1b[0m=%s", same},
		{"escaped JSON", `{"password":"%s"}`, func(s string) string { return inJSON(s) }},
		{"URL", "postgres://app:%s@db:5432/app", same},
		{"encoded URL", "postgres://app:%s@db:5432/app", url.QueryEscape},
		{"encoded assignment", "next?token=%s", url.QueryEscape},
		{"registry login", `{"auths":{"r":{"password":"%s"}}}`, inBase64},
		{"flag", "psql --password %s", same},
		{"flag in a list", "args:\n- --password\n- %s", same},
		{"env entry", "- name: API_KEY\n  value: %s", same},
		{"block scalar", "password: |\n  %s", same},
		{"bearer", "Authorization: Bearer %s", same},
		{"JWT", "ey" + "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.%s", same},
		{"PEM", begin + "%s" + end, same},
		{"PEM without its end", begin + "%s", same},
		{"PEM without its start", "%s" + end, same},
		{"GitHub", "gh" + "p_%s", same},
		{"GitHub in base64", "gh" + "p_%s", inBase64},
		{"GitHub in colour", "\x1b[1mgh" + "p_%s", same},
		{"GitLab", "gl" + "pat-%s", same},
		{"Slack", "xo" + "xb-%s", same},
		{"Stripe", "sk" + "_live_%s", same},
		{"npm", "np" + "m_%s", same},
		{"user's pattern", "ticket %s", same},
		{"astride the cut", strings.Repeat("ab ", 319) + "gh" + "p_%s", same},
	} {
		all = append(all, plant{shape.place, shape.encode(fmt.Sprintf(shape.format, madeUp(shape.place)))})
	}
	for _, place := range literalPlaces {
		all = append(all, quotedLiteral(place))
	}
	return append(all, plant{"env", "saw " + madeUp("env")[:20] + "..."})
}

// silentPlaces hold a token that plants does not quote.
var silentPlaces = []string{
	"annotation", "last-applied", "label", "reason", "image", "plain env", "secret data", "configmap", "manifest", "notes",
	"kubeconfig", "command line", "journal", "damage", "wait command", "repository URL",
}

// traces maps each start of a token, plain and at every alignment of base64, to its place.
var traces = func() map[string]string {
	places := slices.Clone(silentPlaces)
	for _, p := range plants() {
		places = append(places, p.place)
	}
	found := map[string]string{}
	for _, place := range places {
		start := madeUp(place)[:12]
		found[start], found[strings.ToLower(start)] = place, place
		for shift := range 3 {
			found[inBase64(start[shift:])[:12]] = place
		}
	}
	return found
}()

func expectNoSecret(t *testing.T, where, text string) {
	t.Helper()
	for trace, place := range traces {
		if at := strings.Index(text, trace); at >= 0 {
			t.Errorf("%s gives away %q: %q", where, place, text[max(0, at-80):min(len(text), at+40)])
		}
	}
}

func expectSurvivors(t *testing.T, where, text string, survivors []string) {
	t.Helper()
	if lost := slices.DeleteFunc(slices.Clone(survivors), func(s string) bool { return strings.Contains(text, s) }); len(lost) > 0 {
		t.Errorf("%s lacks %q", where, lost)
	}
}
