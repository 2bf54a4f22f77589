package html_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/reporttest"
)

func TestHTMLBarsReadRightAgainstTheAxis(t *testing.T) {
	page := pageOf(t, &analyze.Verdict{Releases: []analyze.Release{{
		Ref: pageRef("a"), State: "root", Critical: true, Created: pageSecond(0), Started: pageSecond(10), BlockedSeconds: 10, WorkingSeconds: 80,
		Pulls: []analyze.Span{{Start: pageSecond(20), End: pageSecond(35)}}, FailedAt: []metav1.Time{pageSecond(40), pageSecond(70)}, Failures: 3,
		Baseline: &analyze.Baseline{Runs: 2, StartedOffsetSeconds: 100, ReadyOffsetSeconds: 120, WorkingSeconds: 20, MinWorkingSeconds: 18, MaxWorkingSeconds: 20},
	}}})
	axis := page.all("axis")[0]
	axis.want(t, "text", "0s", "30s", "1m", "1m30s", "2m")
	percent := func(e element, key string) float64 {
		value, err := strconv.ParseFloat(strings.TrimSuffix(e.attr(key), "%"), 64)
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	seconds := func(x float64) float64 { return math.Round(60 * x / percent(axis.all("text")[2], "x")) }
	var got []string
	row := page.all("row")[0]
	for _, bar := range row.all("rect") {
		got = append(got, fmt.Sprintf("%s %v-%v", bar.attr("class"), seconds(percent(bar, "x")), seconds(percent(bar, "x")+percent(bar, "width"))))
	}
	for _, mark := range row.all("failure") {
		got = append(got, fmt.Sprint("failed ", seconds(percent(mark, "x"))))
	}
	want := []string{"blocked 0-10", "working 10-90", "retrying 40-90", "pulling 20-35", "baseline 100-120", "failed 40", "failed 70"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	row.want(t, "took", "×3 · 1m20s / 20s")
	row.want(t, "dd", "root; on the critical path", "created 2027-01-15 08:00:00 UTC; started 2027-01-15 08:00:10 UTC", "blocked 10s; working 1m20s",
		"3 failures; on record: 2027-01-15 08:00:40 UTC, 2027-01-15 08:01:10 UTC", "working 18s to 20s in 2 runs; ready at +2m")
}

func TestHTMLAxisFitsAnyLength(t *testing.T) {
	for seconds, want := range map[float64][]string{
		0:           {"0s"},
		7200:        {"0s", "30m", "1h", "1h30m", "2h"},
		400 * 86400: {"0d", "67d", "134d", "201d", "268d", "335d"},
	} {
		page := pageOf(t, &analyze.Verdict{Releases: []analyze.Release{{Created: pageSecond(0), Started: pageSecond(0), WorkingSeconds: seconds}}})
		page.all("axis")[0].want(t, "text", want...)
	}
}

func TestHTMLDrawsNoBarWithoutTimes(t *testing.T) {
	page := pageOf(t, reporttest.HostileVerdict("x"))
	page.want(t, "axis")
	page.want(t, "took", "–", "–")
	page.all("chart")[0].want(t, "rect")
}

func TestHTMLFoldsTheFarEndOfACascade(t *testing.T) {
	v := pageCascade(14, func(i int) []int { return []int{(i + 1) % 14} })
	pageOf(t, v).all("fold")[0].want(t, "name", "r8", "r7", "r6", "r5", "r4", "r3", "r2", "r1")
}
