package suite_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestWhatFollowsAFailureDoesNotReplaceIt(t *testing.T) {
	const (
		timedOut = "590 error: timed out waiting for the condition on persistentvolumeclaims/data\n"
		refused  = `590 Error from server (Forbidden): pods "big" is forbidden: exceeded quota: small, requested: pods=1, used: pods=1, limited: pods=1` + "\n"
		noKind   = `595 error: the server doesn't have a resource type "certificates"` + "\n"
		noAccess = `595 Error from server (Forbidden): nodes is forbidden: User "ci" cannot list resource "nodes" in API group "" at the cluster scope` + "\n"
		claimed  = "shop/data:volume-unbound<the command"
		quota    = "shop/big:quota-exceeded<the command"
	)
	for name, c := range map[string]struct{ output, want string }{
		"a dump asks for an unknown kind": {timedOut + noKind, claimed},
		"a dump may not read":             {timedOut + noKind + noAccess, claimed},
		"a dump has a heading":            {refused + "591 --- diagnostics ---\n" + noKind, quota},
		"a retry loop gives up":           {refused + "591 retrying\n" + refused + "599 FAIL: gave up after 2 tries", quota},
		"cargo sums up": {
			`590 called unwrap() on an Err value: Api(ErrorResponse { status: "Failure", message: "pods \"big\" is forbidden: exceeded quota: small, requested: pods=1", code: 403 })` +
				"\n591 error: test failed, to rerun pass `--test e2e`", quota,
		},
	} {
		parts := []rt.Part{deployment("shop", "web", 502, rt.Ready)}
		if c.want == claimed {
			parts = append(parts, claim("shop", 585))
		}
		if got := rootsOf(rt.Verdict(t, printed("501 namespace/shop created\n"+c.output, parts...), nil)); got != c.want {
			t.Errorf("%s: the roots are %q, want %q", name, got, c.want)
		}
	}
}
