//go:build e2e

package page

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

func TestTriageExplainsItsStripsAndLinksToEachJob(t *testing.T) {
	triage := analyze.Internal(analysis.Key).NewTriage()
	for i, name := range []string{"healthy", "crash-loop", "out-of-memory", "", "crash-loop"} {
		v := &analyze.Verdict{Outcome: analyze.Inconclusive, Tests: []analyze.Test{{Name: "TestCart", Status: bundle.TestFailed, Message: "the cart is empty"}}}
		if name != "" {
			v = analyze.Run(fixture(t, name))
		}
		v.Time, v.Run = metav1.Unix(1_800_000_000+int64(i)*86400, 0), &bundle.Run{URL: fmt.Sprint("https://ci.example.test/jobs/", i)}
		if i == 0 {
			v.Run.URL = "javascript:alert(1)"
		}
		triage.Add(fmt.Sprint("night-", i), v, nil)
	}
	triage.Finish(strings.Clone)
	var out strings.Builder
	must(t, report.Triage(&out, "html", triage.Triage, report.Style{}))
	b := open(t, out.String(), desktop)
	b.wantSome(".strip-legend li", "did not get that far")
	b.wantCount(`.run a.job[href^="https://ci.example.test/jobs/"]`, 4)
	b.wantCount(".run a.job", 4)
	b.wantCount(`.strip .healthy:not([title^="night-0"])`, 0)
	b.wantSome("h1", "4 of 5 runs failed")
	b.wantSome(".legend li", "4 failed")
	b.wantCount(".run .mark.failed", 4)
}
