//go:build e2e

package page

import (
	"fmt"
	"math"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
)

func TestSearchFindsAnyTextOfThePage(t *testing.T) {
	v := analyze.Internal(analysis.Key).Inspect(fixture(t, "crash-loop"))
	v.Run = &bundle.Run{Commit: "9f3c2ab77d01"}
	v.Comparison = &analyze.Diff{OnlyInFailure: []analyze.Finding{{Code: "image-changed", Text: "the tag went from alpha to omega"}}}
	b := open(t, render(t, v), desktop)
	for _, text := range []string{"Back-off restarting failed", "MinimumReplicasUnavailable", "alpha to omega", "9f3c2ab"} {
		if b.press("/" + text + kb.Enter); !b.onScreen(".current", text) {
			t.Errorf("Enter does not show %q: %q", text, b.shown("#matches"))
		}
		b.press(kb.Escape)
	}
}

func TestEnterGoesToTheNextMatch(t *testing.T) {
	b := open(t, verdictPage(t, "crash-loop"), desktop)
	b.press("/Helm install succeeded")
	count := eval[int](b, `document.querySelectorAll(".hit").length`)
	visited := map[int]bool{}
	for i := range count + 1 {
		b.press(kb.Enter)
		b.wantShown("#matches", fmt.Sprintf("%d of %d", i%count+1, count))
		if !b.onScreen(".current", "Helm install succeeded") {
			t.Errorf("match %d is not shown", i+1)
		}
		visited[eval[int](b, `[...document.querySelectorAll(".hit")].findIndex(e => e.matches(".current"))`)] = true
	}
	if count < 2 || len(visited) != count {
		t.Errorf("Enter visited %d of %d matches", len(visited), count)
	}
}

func TestSearchKeepsATestWithItsLeads(t *testing.T) {
	b := open(t, failedTestPage(t), desktop)
	leads := b.shown(".test .finding > summary")
	for _, text := range []string{"TestResolve", "Liveness probe failed: EOF"} {
		b.press("/" + text)
		b.wantSome(".test .finding > summary", "Liveness probe failed")
		b.wantShown(".test .finding > summary", leads...)
		b.press(kb.Escape)
	}
}

func TestEscapeAfterASearchKeepsThePlace(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	b.press("/kubevirt-cdi" + kb.Enter)
	const top = `document.querySelector(".row[open] > summary").getBoundingClientRect().top`
	before := eval[float64](b, top)
	b.press(kb.Escape)
	b.wantCount(".row", 93)
	if after := eval[float64](b, top); math.Abs(after-before) > 2 || !b.onScreen(".row[open] > summary:focus", "kubevirt-cdi") {
		t.Errorf("the match was at %v, and is at %v", before, after)
	}

	scrolled := eval[float64](b, "scrollY")
	b.press("/no such words" + kb.Escape)
	if now := eval[float64](b, "scrollY"); math.Abs(now-scrolled) > 2 {
		t.Errorf("a search that found nothing moved the page from %v to %v", scrolled, now)
	}
}

func TestAddressFollowsARowThatIsClosed(t *testing.T) {
	b := open(t, verdictPage(t, "crash-loop"), desktop)
	const summary = `.row[data-name$="/search"] > summary`
	for name, closeRow := range map[string]func(){"a click": func() { b.click(summary) }, "Esc": func() { b.press(kb.Escape) }} {
		b.click(summary)
		opened := eval[string](b, "location.hash")
		closeRow()
		if closed := eval[string](b, "location.hash"); opened == "" || closed != "" {
			t.Errorf("the address ended in %q, and after %s in %q", opened, name, closed)
		}
	}
}
