package analyze_test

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

// runsOf makes a run of each word, a day apart. A word is a result, and then "@branch", "/job" or "=commit" if it needs one.
//
//	.  green          x, y  cart crashes, with one of two errors   b  cart is blocked   i  cart's image is missing
//	p  TestB passes   f     TestB fails   u  it fails with another user name each time   n  it never starts   s  a green run leaves it out
func runsOf(t *testing.T, words string) (runs []*analyze.Verdict) {
	users := strings.Fields("alice bob carol dave erin frank grace heidi")
	for i, word := range strings.Fields(words) {
		c := newCluster(t).release("base", "", ready).testExited(1)
		tests := func(a, b bundle.TestResult, message string) {
			c.Tests = []*bundle.Test{{Name: "TestA", Status: a}, {Name: "TestB", Status: b, Message: message}}
			if b == "" {
				c.Tests = c.Tests[:1]
			}
		}
		switch word[0] {
		case '.':
			c.release("cart", "", ready).testExited(0)
		case 'x', 'y':
			c.release("cart", "", timedOut).pod("cart", "cart-1", crashLooping).log("cart-1", map[byte]string{'x': "fatal: no such table", 'y': "fatal: certificate has expired"}[word[0]])
		case 'b':
			c.release("db", "", timedOut).release("cart", "dependsOn: [{name: db}]", waitingOn("db"))
		case 'i':
			c.release("cart", "", timedOut).pod("cart", "cart-1", missingImage)
		case 'p':
			tests(bundle.TestPassed, bundle.TestPassed, "")
			c.testExited(0)
		case 'f':
			tests(bundle.TestPassed, bundle.TestFailed, "the cart is empty")
		case 'u':
			tests(bundle.TestPassed, bundle.TestFailed, "login failed for user "+users[i])
		case 'n':
			tests(bundle.TestFailed, "", "")
		case 's':
			tests(bundle.TestPassed, "", "")
			c.testExited(0)
		}
		v := analyze.Run(c.Evidence)
		v.Time, v.Run = metav1.NewTime(epoch.AddDate(0, 0, i)), &bundle.Run{Commit: fmt.Sprint("c", i+1), Branch: "main"}
		if len(word) > 1 {
			*map[byte]*string{'@': &v.Run.Branch, '/': &v.Run.Job, '=': &v.Run.Commit}[word[1]] = word[2:]
		}
		runs = append(runs, v)
	}
	return runs
}

func triageOf(runs []*analyze.Verdict) *analyze.Triage {
	triage := analyze.Internal(analysis.Key).NewTriage()
	for i, v := range runs {
		triage.Add(fmt.Sprint("run-", i), v, nil)
	}
	triage.Finish(unchanged)
	return triage.Triage
}

func inWords(h analyze.History) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%s %d/%d %s %s %s %s", h.Status, h.Count, h.Of, h.Job, h.Branch, h.LastGood, h.FirstBad)), " ")
}

func TestATriageEarnsEachStatus(t *testing.T) {
	for runs, want := range map[string]string{
		". . x x x .@topic":                 "..xxx. persistent 3/5 main c2 c3",
		". . x .@topic x x":                 "..x.xx persistent 3/5 main c2 c3",
		". x@topic . x@topic .":             ".x.x. persistent 2/2 topic c2",
		"x . x@old":                         "x.x new 1/1 old c3",
		"x x@topic . .":                     "xx.. gone 1/3 main",
		"x@a . x@b . x@c":                   "x.x.x flaky 3/5",
		"./amd x/arm ./amd x/arm":           ".x.x persistent 2/2 arm c2",
		"x/amd x/arm ./amd x/arm x/amd":     "xx.xx persistent 2/2 arm c2",
		"f f n f":                           "xx?x persistent 3/4 c1",
		"f f f n":                           "xxx? persistent 3/4 c1",
		"f s f":                             "x?x persistent 2/3 c1",
		"f f s s s":                         "xx??? gone 2/5",
		"f p f":                             "x.x flaky 2/3",
		". x b":                             ".x? new 1/3 c1 c2",
		"x n x":                             "x?x persistent 2/3 c1",
		"x b x":                             "x?x persistent 2/3 c1",
		"x i x":                             "x?x persistent 2/3 c1",
		"x . x":                             "x.x flaky 2/3",
		"x . x x x x":                       "x.xxxx persistent 5/6 c2 c3",
		"x x x . . . x x":                   "xxx...xx persistent 5/8 c6 c7",
		"x x x . . . x x x .":               "xxx...xxx. gone 6/10",
		"x x x . x x x":                     "xxx.xxx flaky 6/7",
		"x x x . . . x .":                   "xxx...x. flaky 4/8",
		"x=one .=one":                       "x. flaky 1/2",
		".=one x=one x=one x=one":           ".xxx persistent 3/4 one one",
		"u u u u u u":                       "xxxxxx persistent 6/6 c1",
		"x y x y":                           "oxox persistent 2/4 c2, xoxo persistent 2/4 c1",
		"x . . . . . . . . . . x":           "x..........x flaky 2/12",
		"x . . . . . . . . . . x x":         "x..........xx persistent 3/13 c11 c12",
		"x . x . . . . . . . . .":           "x.x......... flaky 2/12",
		"x . x . . . . . . . . . .":         "x.x.......... gone 2/13",
		"x . . . . . x . . . . . . . . . .": "x.....x.......... flaky 2/17",
		".@v1 x@v2 x@v3":                    ".xx persistent 2/3 c1 c2",
		"x@v1 x@v2 .@v3":                    "xx. gone 2/3",
		"x@v1 .@v2 x@v3":                    "x.x new 1/1 v3 c3",
		"x x x y":                           "ooox new 1/4 c4, xxxo gone 3/4",
	} {
		var got []string
		for _, group := range triageOf(runsOf(t, runs)).Groups {
			for _, variant := range group.Variants {
				if group.Root.Name == "TestB" || group.Cause == analyze.CauseCrashLoop {
					got = append(got, variant.Strip+" "+inWords(variant.History))
				}
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", runs, got, want)
		}
	}
}

func TestAVerdictEarnsItsHistory(t *testing.T) {
	for runs, want := range map[string]string{
		". . x x x .@topic x":     "persistent 3/5 main c2 c3",
		". x .@topic x x@fix":     "persistent 2/3 main c1 c2",
		". . x@fix":               "new 0/2 c2 c3",
		". x@fix . x@fix":         "persistent 1/1 fix c2",
		"./amd x/arm ./amd x/arm": "persistent 1/1 arm c2",
		"./amd x/arm":             "new 0/1",
		"f n f f":                 "persistent 2/3 c1",
		"u u u u":                 "persistent 3/3 c1",
		"x . x . y":               "new 0/4 c4 c5",
		"x . x":                   "flaky 1/2",
		". x@a .@a x@a . x@b":     "new 0/2 c5 c6",
		"x . x x@b":               "flaky 2/3 main",
		".@v1 .@v2 x@v3":          "new 0/2 c2 c3",
		".@v1 x@v2 x@v3 x@v4":     "persistent 2/3 c1 c2",
	} {
		all := runsOf(t, runs)
		today := all[len(all)-1]
		analyze.Internal(analysis.Key).AddHistory(today, triageOf(all[:len(all)-1]))
		var h *analyze.History
		if len(today.Roots) > 0 {
			h = today.Roots[0].History
		} else {
			h = today.Tests[1].History
		}
		if got := inWords(*h); got != want {
			t.Errorf("%s: got %q, want %q", runs, got, want)
		}
	}
}

func TestTheJobsOfAMatrixMayShareOneName(t *testing.T) {
	for _, words := range []string{". x . x . x", ". x . b . x"} {
		for attempt := range 2 {
			runs := runsOf(t, words)
			for i, v := range runs {
				v.Run = &bundle.Run{Commit: fmt.Sprint("c", i/2), Job: "e2e", Attempt: attempt, URL: fmt.Sprint("https://ci.example.test/", i/2)}
			}
			if h := triageOf(runs).Groups[0].History; h.Status != analyze.Persistent {
				t.Errorf("%s, attempt %d: got %+v", words, attempt, h)
			}
		}
	}
}

func TestThePresentErrorIsTheHeadline(t *testing.T) {
	runs := runsOf(t, "x x x x y")
	runs[4].Roots[0].Text = "It crashes now."
	triage := triageOf(runs)
	if got := triage.Groups[0].Text; got != "It crashes now." {
		t.Errorf("the headline is %q", got)
	}
	for _, format := range []string{"text", "markdown", "html"} {
		var out strings.Builder
		err := report.Triage(&out, format, triage, report.Style{})
		if now, old := strings.Index(out.String(), "certificate has expired"), strings.Index(out.String(), "no such table"); err != nil || now < 0 || old < now {
			t.Errorf("%s: %v\n%.3000s", format, err, &out)
		}
	}
}
