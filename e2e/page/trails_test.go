//go:build e2e

package page

import (
	"slices"
	"strings"
	"testing"
)

func TestServiceOnATrailHasItsAddressEndpointsAndCaller(t *testing.T) {
	b := open(t, verdictPage(t, "service-port-mismatch"), desktop)
	b.click(`.cause dd a[href^="#object-service_"]`)
	const service = ".object:has(> summary:focus) "
	b.wantSome(service+"dt", "address")
	b.wantSome(service+"dd", "10.96.")
	b.wantSome(service+"dd", ", ready)")
	b.wantSome(service+".quote", `connection to server at "postgres"`)
	if b.click(service + ".citations a"); !b.onScreen(".log li:focus mark", "psycopg2.OperationalError") {
		t.Error("the client's line is not shown in its log")
	}
}

func TestEveryServiceOfAChainIsShown(t *testing.T) {
	html := verdictPage(t, "chain-of-three-services")
	for name, logged := range map[string]string{"store": "OperationalError", "gateway": "open database"} {
		b := open(t, html, desktop)
		b.visit("#object-service_vekale-apps_" + name)
		b.wantSome(".object:target dt", "endpoints")
		b.wantSome(".object:target .quote", logged)
	}
}

func TestHeldApplicationHasItsWaveAndWhatHoldsIt(t *testing.T) {
	for _, c := range []struct{ fixture, name, order, holder string }{
		{"argocd-parent-waits-on-a-child", "bank-cards", "sync wave 2 of bank-root", "bank-accounts (sync wave 1 of bank-root)"},
		{"argocd-rolling-sync-held", "fleet-main", "step 2 of the RollingSync of fleet", "fleet-canary (step 1 of the RollingSync of fleet)"},
	} {
		b := open(t, verdictPage(t, c.fixture), desktop)
		b.click(`.row[data-name$="/` + c.name + `"] > summary`)
		b.wantSome(".row[open] .object dd", c.order)
		b.wantSome(".row[open] .object dd", c.holder)
		b.wantSome(".row[open] .object dt", "held back")
	}
}

func TestComesAfterMarksTheDependencyThatBlocks(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	b.showAll()
	marks := eval[[]string](b, `[...document.querySelectorAll(".row.blocked .relations dd:has(.mark)")].map(e => e.firstChild.ariaLabel + " " + e.textContent.includes("holds it up"))`)
	if got, want := slices.Compact(slices.Sorted(slices.Values(marks))), []string{"blocked true", "ready false", "root true"}; !slices.Equal(got, want) {
		t.Errorf("the dependencies are marked %q, want %q", got, want)
	}
	b.wantCount(".row.blocked:not(:has(.holds))", 0)
}

func TestRootThatTimedOutOnItsRetriesIsNearestToItsTimeout(t *testing.T) {
	b := open(t, verdictPage(t, "platform-retry-storm"), desktop)
	b.wantSome("#timeline > p", "Nearest to its timeout: linstor-scheduler, at 100%")
	b.wantShown(".row.root span.share", "100%")
}

func TestRetriesHaveTheirTimesAndALink(t *testing.T) {
	b := open(t, verdictPage(t, "platform-retry-storm"), desktop)
	b.wantSome(".retries a", "2026-12-25 08:44:06 UTC to 2026-12-25 08:47:3")
	if b.click(".retries a"); !b.onScreen(".attempts:focus li", "08:44:17 UTC UpgradeFailed") {
		t.Errorf("the retries are not shown: %q", b.shown(".attempts li"))
	}
}

func TestEventsOfOneSecondAreInOrder(t *testing.T) {
	b := open(t, verdictPage(t, "chain-of-three-services"), desktop)
	b.showAll()
	got := strings.Join(b.shown(`[id^="object-pod_"][id$="_cert-manager"] .events b`), ", ")
	if want := "Normal Scheduled, Normal Pulling, Normal Pulled, Normal Created, Normal Started"; got != want {
		t.Errorf("the events are %q, want %q", got, want)
	}
}
