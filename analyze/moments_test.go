package analyze_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
)

// scripted is a recording from second 0 to 600, whose cluster is a function of the second.
type scripted struct {
	t         testing.TB
	cluster   func(second int) rt.Cluster
	lifetimes []bundle.Lifetime
	replays   int
	// output is what the command printed, if that was kept. Each line starts with its second.
	output string
}

func (s *scripted) Span() (from, until time.Time) { return rt.Time(0), rt.Time(600) }
func (s *scripted) Lifetimes() []bundle.Lifetime  { return s.lifetimes }

func (s *scripted) At(at time.Time) *bundle.Evidence {
	s.replays++
	e, err := s.cluster(int(at.Sub(rt.Time(0)).Seconds())).Evidence()
	if err != nil {
		s.t.Fatal(err)
	}
	e.Time, e.Began = at, rt.Time(0)
	return e
}

// evidence returns a failed run with the given tests.
func (s *scripted) evidence(outages []bundle.APIOutage, tests ...*bundle.Test) *bundle.Evidence {
	e := s.At(rt.Time(600))
	e.Recording, e.TestStatus, e.Tests, e.APIOutages, s.replays = s, new(1), tests, outages, 0
	if s.output != "" {
		e.Output = &bundle.Log{}
		for line := range strings.Lines(strings.TrimSpace(s.output) + "\n") {
			second, text, _ := strings.Cut(strings.TrimLeft(line, "\t"), " ")
			n, _ := strconv.Atoi(second)
			e.Output.Text += rt.Time(n).Format(time.RFC3339) + " " + text
		}
	}
	return e
}

func (s *scripted) judge(outages []bundle.APIOutage, tests ...*bundle.Test) *analyze.Verdict {
	return analyze.Run(s.evidence(outages, tests...))
}

func failedTest(name, message string, start, end int) *bundle.Test {
	return &bundle.Test{Name: name, Status: bundle.TestFailed, Message: message, Start: rt.Time(start), End: rt.Time(end)}
}

// broken has a Deployment that lacks its Secret from one second until another.
func broken(name string, from, until, second int) rt.Part {
	if second >= from && second < until {
		return rt.Pod("", name+"-1", rt.Waiting("CreateContainerConfigError", `secret "login" not found`))
	}
	return rt.Pod("", name+"-1", rt.Ready)
}

func wantMoments(t *testing.T, v *analyze.Verdict, want ...string) {
	t.Helper()
	var got []string
	for _, root := range v.Roots {
		text := fmt.Sprint(root.Name, " ", root.Cause, " ", root.Tests)
		if root.AsOf != nil {
			text += fmt.Sprintf(" at %.0f, deleted: %t", root.AsOf.Time.Sub(rt.Time(0)).Seconds(), root.AsOf.Deleted)
		}
		got = append(got, text)
	}
	if diff := cmp.Diff(want, got); diff != "" || (v.Outcome == analyze.Failed) != (len(want) > 0) || v.Outcome == analyze.Healthy {
		t.Errorf("the outcome is %s; roots (-want +got):\n%s", v.Outcome, diff)
	}
}

const waitedForWeb = "timed out waiting for the condition on deployments/web"

func TestADeletedNamespaceStillGivesARoot(t *testing.T) {
	s := &scripted{t: t, cluster: func(second int) rt.Cluster {
		if second >= 580 {
			return nil
		}
		return rt.Cluster{broken("web", 0, 600, second)}
	}}
	s.lifetimes = []bundle.Lifetime{{Ref: bundle.Ref{Kind: "Namespace", Name: "ns"}, Created: rt.Time(10), Deleting: rt.Time(580), Gone: rt.Time(598)}}

	wantMoments(t, s.judge(nil, failedTest("TestWeb", waitedForWeb, 5, 599)), "web config-missing [TestWeb] at 579, deleted: true")
	wantMoments(t, s.judge(nil), "web config-missing [] at 579, deleted: true")
}

func TestEachTestHasItsOwnMoment(t *testing.T) {
	s := &scripted{t: t, cluster: func(second int) rt.Cluster {
		return rt.Cluster{broken("web", 0, 150, second), broken("db", 200, 601, second)}
	}}
	web, db := failedTest("TestWeb", waitedForWeb, 0, 100), failedTest("TestDB", "timed out waiting for the condition on deployments/db", 200, 300)

	// The first fault was repaired. The second still stands, so the final state tells of it.
	wantMoments(t, s.judge(nil, web, db), "web config-missing [TestWeb] at 100, deleted: false", "db config-missing [TestDB]")
}

func TestAFaultThatCameLaterIsNoRoot(t *testing.T) {
	s := &scripted{t: t, cluster: func(second int) rt.Cluster { return rt.Cluster{broken("web", 300, 601, second)} }}

	v := s.judge(nil, failedTest("TestWeb", "deployment/web returned the wrong total", 0, 100))

	wantMoments(t, v)
	if !slices.ContainsFunc(v.Notes, func(note analyze.Finding) bool { return note.Name == "web" }) {
		t.Errorf("the later fault is not among the notes: %+v", v.Notes)
	}
}

func TestHundredsOfFailedTestsGetABoundedNumberOfReplays(t *testing.T) {
	s := &scripted{t: t, cluster: func(second int) rt.Cluster { return rt.Cluster{broken("web", 0, 601, second)} }}
	var tests []*bundle.Test
	for i := range 250 {
		tests = append(tests, failedTest(fmt.Sprint("Test", i), waitedForWeb, 2*i, 2*i+2))
	}

	v := s.judge(nil, tests...)

	if s.replays != 24 || len(v.Roots) != 1 || !slices.ContainsFunc(v.Gaps, func(gap analyze.Gap) bool { return gap.What == "earlier-states" }) {
		t.Errorf("%d replays, %d roots, and the gaps %+v", s.replays, len(v.Roots), v.Gaps)
	}
}

func TestATestThatWasNotReplayedSaysSo(t *testing.T) {
	s, tests := manyNamespaces(t, 30)

	v := s.judge(nil, tests...)

	if last := v.Tests[29]; len(v.Roots) != 24 || !strings.Contains(last.Remark, "final state only") {
		t.Errorf("%d roots, and the last test has the remark %q", len(v.Roots), last.Remark)
	}
}

func BenchmarkTwoHundredFailedTests(b *testing.B) {
	s, tests := manyNamespaces(b, 200)
	for b.Loop() {
		s.judge(nil, tests...)
	}
}

func TestThePageShowsObjectsAsTheyWere(t *testing.T) {
	s := &scripted{t: t, cluster: func(second int) rt.Cluster { return rt.Cluster{broken("web", 0, 150, second)} }}

	v := analyze.Internal(analysis.Key).Inspect(s.evidence(nil, failedTest("TestWeb", waitedForWeb, 0, 100)))

	i := slices.IndexFunc(v.Details.Objects, func(d analyze.Detail) bool { return d.Name == "web-1" })
	if i < 0 || !strings.Contains(fmt.Sprint(v.Details.Objects[i].Status), "CreateContainerConfigError") {
		t.Errorf("the pod is not shown as it was: %+v", v.Details.Objects)
	}
}

func TestTheMomentOfANamedTest(t *testing.T) {
	s, tests := manyNamespaces(t, 30)
	momentOf := func(name string) string {
		at, err := analyze.Internal(analysis.Key).MomentOf(s.evidence(nil, tests...), name)
		if err != nil {
			return err.Error()
		}
		return at.Sub(rt.Time(0)).String()
	}
	for name, want := range map[string]string{"Test2": "58.999s", "t29": "9m58.999s", "Test": "fits several", "Other": `no failed test is named "Other"`} {
		if got := momentOf(name); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAnAPIServerThatWasDown(t *testing.T) {
	s := &scripted{t: t, cluster: func(int) rt.Cluster { return rt.Cluster{rt.Pod("", "web-1", rt.Ready)} }}
	outages := []bundle.APIOutage{{Start: rt.Time(95), End: rt.Time(104), Error: "connection refused"}}
	for _, message := range []string{
		"The connection to the server 127.0.0.1:6443 was refused - did you specify the right host or port?",
		`Get "https://127.0.0.1:41231/apis/apps/v1/namespaces/ns/deployments/web": dial tcp 127.0.0.1:41231: connect: connection refused`,
		`failed to list: Get "https://127.0.0.1:6443/apis/apps/v1/deployments": dial tcp 127.0.0.1:6443: connect: connection refused` + "\nerror: timed out waiting for the condition",
		"MaxRetryError: HTTPSConnectionPool(host='10.0.0.1', port=443): Max retries exceeded with url: /api/v1/namespaces/ns/pods",
	} {
		v := s.judge(outages, failedTest("TestWeb", message, 50, 100))
		if wantMoments(t, v, "kube-apiserver api-unreachable [TestWeb]"); len(v.Roots) == 1 && !strings.Contains(v.Roots[0].Text, "from 10:01:35 to 10:01:44") {
			t.Errorf("the root says %q", v.Roots[0].Text)
		}
	}

	v := s.judge(outages, failedTest("TestDuring", "curl: (7) Failed to connect to 10.96.0.9 port 80", 50, 100), failedTest("TestAfter", "got 3, want 4", 200, 300))

	wantMoments(t, v)
	if during, after := v.Tests[0].Meanwhile, v.Tests[1].Meanwhile; len(during) == 0 || during[0].Code != "api-outage" || len(after) > 0 {
		t.Errorf("want the outage as a lead of the first test alone, got %+v and %+v", during, after)
	}
}
