//go:build e2e

package page

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/model/analysis"
)

const fatalLine = "schema version 41 is newer than this binary supports"

func TestRootOfACrashLoopShowsTheLogAndTheEvents(t *testing.T) {
	html := verdictPage(t, "crash-loop")
	withoutScript := desktop
	withoutScript.name, withoutScript.noScript = "no script", true
	for _, v := range []view{desktop, phone, withoutScript} {
		for _, root := range []string{".node.root", ".cause h2 a"} {
			t.Run(v.name+root, func(t *testing.T) {
				b := open(t, html, v)
				b.wantCount(".log", 0)
				b.click(root)
				b.wantSome(".cause .log mark", fatalLine)
				b.wantSome(".cause .events li", "Back-off restarting failed container")
			})
		}
	}
}

func TestCitationLeadsToItsLine(t *testing.T) {
	for _, v := range []view{desktop, phone} {
		b := open(t, verdictPage(t, "crash-loop"), v)
		b.click(".cause .citations a")
		if !b.onScreen(".log li:focus mark", fatalLine) {
			t.Errorf("%s: the quoted line is not highlighted in its log", v.name)
		}
	}
}

func TestStepOfATrailLeadsToItsObject(t *testing.T) {
	b := open(t, verdictPage(t, "certificate-issuer-missing"), desktop)
	b.click(`.cause dd a[href^="#object-certificate_"]`)
	if !b.onScreen(".object[open] > summary:focus", "Certificate") {
		t.Error("the Certificate is not shown")
	}
	b.wantSome(".object:has(> summary:focus) li", "Ready")
}

func TestReadyReleaseHasItsPods(t *testing.T) {
	b := open(t, verdictPage(t, "crash-loop"), desktop)
	b.click(`.row[data-name$="/search"] > summary`)
	b.wantSome(".row[open] .object li", "Helm install succeeded")
	b.wantSome(".row[open] .object > summary", "Pod ")
}

func TestFailedTestLeadsToWhatHappenedMeanwhile(t *testing.T) {
	b := open(t, failedTestPage(t), desktop)
	b.click(".test .finding > summary")
	b.click(".test .finding .citations a[href]")
	if !b.onScreen(".object[open] :focus", "") {
		t.Error("the lead's evidence is not shown")
	}
	b.wantSome(".object[open] .log li", "cannot reach the API yet")
}

func TestWhatIsMarkedObservedIsTheClustersOwnWords(t *testing.T) {
	// A quotation may end in a count, or in some of the fields of a structured line.
	additions := regexp.MustCompile(`(…| \(x\d+\)| \(\w+=[^()]*\))$`)
	for _, name := range []string{"crash-loop", redRun, "platform-retry-storm", "unschedulable", "argocd-repository-missing"} {
		evidence := fixture(t, name)
		b, said := open(t, render(t, analyze.Internal(analysis.Key).Inspect(evidence)), desktop), wordsOf(t, name)
		quotes := eval[[]string](b, `[...document.querySelectorAll(".cause .quote")].map(e => e.textContent)`)
		if len(quotes) == 0 {
			t.Errorf("%s: nothing is quoted", name)
		}
		for _, quote := range quotes {
			if !strings.Contains(said, strings.Join(strings.Fields(additions.ReplaceAllString(quote, "")), " ")) {
				t.Errorf("%s: the cluster never said %q", name, quote)
			}
		}
	}
}

func TestRetryStormSetsTheFirstFailureApart(t *testing.T) {
	b := open(t, verdictPage(t, "platform-retry-storm"), desktop)
	b.wantSome(".first .quote", "failed calling webhook")
	b.wantShown(".first .retries dt", "then 20× UpgradeFailed")
	b.wantSome(".first .retries dd", "timeout waiting for Deployment/linstor-scheduler")
}

func TestPhoneHasRootCauseAndNextStepOnItsFirstScreen(t *testing.T) {
	for _, name := range []string{"crash-loop", redRun, "platform-retry-storm", "argocd-parent-waits-on-a-child"} {
		b := open(t, verdictPage(t, name), phone)
		for _, selector := range []string{".cause h2 code", ".claim", ".next"} {
			if !b.onScreen(selector, "") {
				t.Errorf("%s: %s is not on the first screen", name, selector)
			}
		}
	}
}

func TestOneFormOfTimeAndPlainWords(t *testing.T) {
	clock, jargon := regexp.MustCompile(`(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d( UTC)?`), regexp.MustCompile(`only loud|\(\d+ more\)`)
	for name, html := range map[string]string{"red": verdictPage(t, redRun), "diff": diffPage(t), "triage": triagePage(t), "test": failedTestPage(t)} {
		ours := eval[string](open(t, html, desktop), `document.querySelectorAll(".quote, .log, script").forEach(e => e.remove()),
			document.querySelectorAll(".lines li").forEach(e => e.textContent = e.querySelector("time")?.textContent + " "), document.body.textContent`)
		times := clock.FindAllStringSubmatch(ours, -1)
		if i := slices.IndexFunc(times, func(parts []string) bool { return parts[1] == "" || parts[2] == "" }); i >= 0 || len(times) == 0 {
			t.Errorf("%s: a time lacks its day or zone, or there is none: %q", name, times[max(i, 0):min(len(times), max(i, 0)+1)])
		}
		if found := jargon.FindString(ours); found != "" {
			t.Errorf("%s says %q", name, found)
		}
	}
}
