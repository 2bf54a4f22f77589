//go:build e2e

package page

import (
	"slices"
	"testing"
)

func TestStalledReleaseIsNotDrawnAsRetrying(t *testing.T) {
	b := open(t, verdictPage(t, "crash-loop"), desktop)
	b.wantCount(".row.root rect.stalled", 1)
	b.wantCount(".row.root rect.retrying", 0)
	b.wantSome(".row.root .took", "stalled")
}

func TestSortByShareOfTimeout(t *testing.T) {
	b := open(t, verdictPage(t, greenRun), desktop)
	const shares = `[...document.querySelectorAll(".row .share")].map(e => -parseInt(e.textContent))`
	before := eval[[]int](b, shares)
	b.click("button.share")
	if after := eval[[]int](b, shares); slices.IsSorted(before) || !slices.IsSorted(after) || len(after) != 93 {
		t.Errorf("the shares were %v and are %v", before, after)
	}
	if b.click("button.share"); !slices.Equal(eval[[]int](b, shares), before) {
		t.Error("a second click does not bring back the order of time")
	}
}

func TestOneAxisHoldsTestsRestartsAndWarnings(t *testing.T) {
	b := open(t, failedTestPage(t), desktop)
	b.wantShown(".lane > span", "tests", "restarts", "Warnings")
	span := func(selector string) [2]float64 {
		return eval[[2]float64](b, `{ const box = document.querySelector(%q).getBoundingClientRect(); [box.left, box.right] }`, selector)
	}
	if test, restart := span(".lane .test.failed"), span(".lane .restart"); restart[0] < test[0] || restart[1] > test[1] {
		t.Errorf("the restart at %v is not under the test at %v", restart, test)
	}
	if b.click(".lane .restart"); !b.onScreen(".object[open] > summary:focus", "dns-operator") {
		t.Error("a click on the restart does not show its pod")
	}
}
