package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report"
	"github.com/inquest/inquest/report/internal/reporttest"
)

func TestOptionalGapsCrowdOutNoOthers(t *testing.T) {
	v := &analyze.Verdict{Outcome: analyze.Healthy}
	for _, why := range []string{"failed", "forbidden"} {
		for i := range 150 {
			v.Gaps = append(v.Gaps, analyze.Gap{What: fmt.Sprintf("a%d.example.test", i), Why: why, Detail: fmt.Sprint("error ", i)})
		}
		v.Gaps = append(v.Gaps, analyze.Gap{What: "dump.tar.gz", Why: why}, analyze.Gap{What: "pods", Why: why}, analyze.Gap{What: "storageclasses", Why: why})
	}
	out := strings.Join(strings.Fields(reporttest.VerdictText(t, v, report.Style{})), " ")
	for _, want := range []string{"dump.tar.gz, pods", "150 custom kinds, storageclasses"} {
		if strings.Count(out, want) != 2 {
			t.Errorf("%q is not there for each heading: %s", want, out)
		}
	}
	if !strings.Contains(out, "a0.example.test (error 0)") || strings.Contains(out, "a1.example.test") {
		t.Errorf("want one example of an error: %s", out)
	}
}
