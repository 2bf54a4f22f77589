//go:build e2e

package page

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestEnterPrefersTheExactName(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	b.press("/kubevirt-cdi" + kb.Enter) // kubevirt-cdi-operator comes first
	b.wantShown(".row[open] .name bdi", "kubevirt-cdi")
}

func TestChainStaysVisibleUnderAFilter(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	b.press("/kubevirt-cdi" + kb.Enter)
	clear := eval[[]string](b, `[...document.querySelectorAll(".node")].filter(e => e.checkVisibility() && getComputedStyle(e).opacity == 1).map(e => e.querySelector("bdi").textContent)`)
	if !slices.Contains(clear, "kubeovn") || slices.Contains(clear, "linstor") {
		t.Errorf("want the chain to the root, and nothing beside it: %q", clear)
	}
}

func TestFilterFindsPodsImagesSignaturesAndLogText(t *testing.T) {
	html := verdictPage(t, "crash-loop")
	for _, words := range []string{"portal-778fcc6f76-r8975", "/portal:1.4.2", "v1:zizadu-system/portal:crash-loop", "schema version 41"} {
		b := open(t, html, desktop)
		b.press("/" + words)
		b.wantShown(".row .name bdi", "portal")
		if b.press(kb.Enter); !b.onScreen(".hit", words) {
			t.Errorf("Enter does not show %q", words)
		}
	}
}

func TestAddressReopensAReleaseInALaterRun(t *testing.T) {
	for _, name := range []string{"dashboard", "kubeovn"} { // the second is a root in the first run only
		b := open(t, verdictPage(t, redRun), desktop)
		b.click(`.node[title$="/` + name + `"]`)
		anchor := eval[string](b, "location.hash")
		if !strings.Contains(anchor, name) {
			t.Fatalf("the address ends in %q", anchor)
		}
		later := open(t, verdictPage(t, greenRun), desktop)
		later.visit(anchor)
		if !later.onScreen(".row[open] > summary", name) {
			t.Errorf("%s does not open the release in the later page", anchor)
		}
	}
}

func TestEscapeReturnsTheFocus(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	b.click(`.node[title$="/dashboard"]`)
	b.wantCount(".row[open]", 1)
	b.press(kb.Escape)
	b.wantCount(".row[open]", 0)
	if !b.onScreen(".node:focus", "dashboard") {
		t.Error("the focus is not back on the release in the graph")
	}
}

func TestTriageLeadsToEachRun(t *testing.T) {
	html := triagePage(t)
	for _, selector := range []string{".group .runs a", ".group .strip .failed"} {
		b := open(t, html, desktop)
		b.click(selector)
		if !b.onScreen(".run[open] > summary", "runs/4100") || !b.onScreen(".run[open] .quote", fatalLine) {
			t.Errorf("a click on %s does not show the run's verdict", selector)
		}
	}
}

func TestDiffLeadsFromAChangeToItsEvidence(t *testing.T) {
	b := open(t, diffPage(t), desktop)
	b.wantSome("#comparison .finding", "when green")
	b.click("#comparison .fold .finding > summary")
	b.click("#comparison .finding[open] .citations a[href]")
	if !b.onScreen(".object[open] :focus", "kubeovn") {
		t.Error("the change's evidence is not shown")
	}
}
