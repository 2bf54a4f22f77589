package cause

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/wording"
)

func TestEachWordingWithACauseIsExplained(t *testing.T) {
	for i, row := range wording.All() {
		if row.Cause != "" && (WithCode(row.Cause) == nil || explanations[row].text == "") {
			t.Errorf("row %d, of %s, lacks its cause or its sentence", i, row.Cause)
		}
	}
}

func TestAnErrorIsExplainedWithNoAttempt(t *testing.T) {
	for _, test := range []struct{ printed, cause, culprit, text, next string }{
		{
			`Error from server (Forbidden): secrets "db" is forbidden: User "ci" cannot get resource "secrets" in API group "" in the namespace "shop"`,
			"rbac-denied", "", "The account ci may not get secrets.", "kubectl auth can-i get secrets --as ci -n shop",
		},
		{
			`Error from server (Forbidden): pods "web" is forbidden: User "ci" cannot get resource "pods/log" in API group "" in the namespace "shop"`,
			"rbac-denied", "", "The account ci may not get pods/log.", "kubectl auth can-i get pods --subresource log --as ci -n shop",
		},
		{
			`Error from server (Forbidden): pods "web" is forbidden: exceeded quota: small, requested: pods=1`,
			"quota-exceeded", "", "The quota small refused a request from the test.", "raise the quota",
		},
		{`error: dial tcp: lookup db.shop.svc: no such host`, "service-unavailable", "db", "The test could not reach Service shop/db.", "describe service db -n shop"},
		{`error: dial tcp: lookup example.test: no such host`, "unknown", "", "The test could not find the host example.test.", "check that server"},
	} {
		ix := cluster.New(&bundle.Evidence{}).Finish(nil)
		f := FromText(ix, Met{Who: "the test", Text: test.printed})
		if f.Cause.Code != test.cause || f.Culprit.Name != test.culprit || f.Text != test.text || !strings.Contains(f.NextStep(), test.next) {
			t.Errorf("%s: got %s of %q: %s Next: %s", test.printed, f.Cause.Code, f.Culprit.Name, f.Text, f.NextStep())
		}
	}
}
