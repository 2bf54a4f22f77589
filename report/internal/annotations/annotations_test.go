package annotations_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report"
	"github.com/inquest/inquest/report/internal/reporttest"
)

type annotation struct{ level, title, message string }

// annotationsOf reads the output as the runner does, and fails on any line that is not an annotation with just a title.
func annotationsOf(t *testing.T, v *analyze.Verdict) (all []annotation) {
	t.Helper()
	command := regexp.MustCompile(`^::(error|warning) title=([^:,]+)::(.*)\n$`)
	data := strings.NewReplacer("%0D", "\r", "%0A", "\n", "%25", "%")
	property := strings.NewReplacer("%0D", "\r", "%0A", "\n", "%3A", ":", "%2C", ",", "%25", "%")
	for line := range strings.Lines(reporttest.Written(t, func(out *strings.Builder) error { return report.Annotations(out, v) })) {
		match := command.FindStringSubmatch(line)
		if match == nil {
			t.Fatalf("not an annotation: %q", line)
		}
		reporttest.CheckInert(t, "after the command: "+line[2:])
		all = append(all, annotation{match[1], property.Replace(match[2]), data.Replace(match[3])})
	}
	return all
}

func TestAnnotationsFollowTheOutcome(t *testing.T) {
	if got := annotationsOf(t, reporttest.FixtureVerdict(t, "healthy", "")); len(got) != 0 {
		t.Errorf("a healthy run has %v", got)
	}
	got := annotationsOf(t, &analyze.Verdict{Outcome: analyze.Inconclusive, Summary: "no pod could be read", Gaps: []analyze.Gap{{What: "pods", Why: "forbidden"}}})
	if want := (annotation{"warning", "inquest: inconclusive", "no pod could be read\nforbidden: pods"}); len(got) != 1 || got[0] != want {
		t.Errorf("an inconclusive run has %v", got)
	}
	got = annotationsOf(t, reporttest.FixtureVerdict(t, "two-roots", ""))
	if len(got) != 2 || got[0].level != "error" || got[1].title != "miloso-system/gateway: config-missing" {
		t.Fatalf("two roots have %v", got)
	}
	reporttest.WantAll(t, got[0].message, "does not exist in its registry", "\nfirst failure: ", "\nnext: ", "\nverdict: 2 root causes")
	if got = annotationsOf(t, reporttest.FixtureVerdict(t, "dependency-cycle", "")); len(got) != 1 {
		t.Errorf("one cycle has %v", got)
	}
}

func TestAnnotationsStayWithinLimits(t *testing.T) {
	for roots, lastTitle := range map[int]string{9: "extra7", 10: "2 more roots", 1000: "992 more roots"} {
		v := reporttest.WithRoots(reporttest.HostileVerdict(strings.Repeat("😀long ", 2000)), roots-1)
		got := annotationsOf(t, v)
		if len(got) != 9 {
			t.Fatalf("%d roots give %d annotations", roots, len(got))
		}
		reporttest.WantAll(t, got[8].title, lastTitle)
		reporttest.WantAll(t, got[0].message, "\nnext: ")
		for _, a := range got {
			if len(a.message) > 4096 || len([]rune(a.title)) > 255 {
				t.Errorf("a title of %d bytes with a message of %d", len(a.title), len(a.message))
			}
		}
	}
}

func TestAnnotationsKeepTextInert(t *testing.T) {
	lines := strings.Count(annotationsOf(t, reporttest.HostileVerdict("plain"))[0].message, "\n")
	for _, text := range reporttest.HostileTexts {
		v := reporttest.HostileVerdict(text)
		v.Label = ""
		got, want := annotationsOf(t, v), message.Inert(text)
		if len(got) != 1 || got[0].title != "ns/"+want+": crash-loop" || !strings.HasPrefix(got[0].message, want+"\n") || strings.Count(got[0].message, "\n") != lines {
			t.Errorf("%q arrives as %q", text, got)
		}
	}
}
