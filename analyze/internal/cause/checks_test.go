package cause_test

import (
	"slices"
	"strings"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// beside is a cluster with a Ready pod, web-1, and more parts.
func beside(parts ...rt.Part) rt.Cluster { return append(parts, rt.Pod("", "web-1", rt.Ready)) }

// made is the metadata of an object that was created at second 0.
func made(name string) string {
	return "name: " + name + ", namespace: ns, creationTimestamp: " + rt.At(0)
}

// listed marks kinds as read in full.
func listed(plurals ...string) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) {
		for _, what := range plurals {
			e.Reads = append(e.Reads, bundle.Read{What: what, Outcome: bundle.OK})
		}
	})
}

// failedSaying is a test that ran in the namespace ns for the whole run, and failed with a message.
func failedSaying(message string) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) {
		e.Tests = append(e.Tests, &bundle.Test{
			Name: "TestShop", Status: bundle.TestFailed, Start: rt.Time(0), End: rt.Time(600), Message: message, Detail: "using namespace ns\n" + message,
		})
	})
}

// graded is a cluster, and how the verdict must grade it.
type graded struct {
	cluster rt.Cluster
	// want is the only root as "roots:CAUSE", or else "doubt", "notes:CODE" or "nothing". says are words that go with it.
	want, says string
}

func checkGrades(t *testing.T, tests map[string]graded) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			v := rt.Verdict(t, test.cluster, nil)
			var got []string
			shown := ""
			for _, root := range v.Roots {
				got, shown = append(got, "roots:"+string(root.Cause)), shown+root.Name+" "+root.Text+" "+root.Next
				for _, citation := range root.Evidence {
					shown += " " + citation.Text
				}
			}
			for _, doubt := range v.Doubts {
				if doubt.Code != "test-failed" && len(got) == 0 {
					got, shown = []string{"doubt"}, doubt.Text
				}
			}
			for _, note := range v.Notes {
				if note.Code != "repeated-warning" && len(got) == 0 {
					got, shown = []string{"notes:" + note.Code}, note.Text
				}
			}
			if len(got) == 0 {
				got = []string{"nothing"}
			}
			if !slices.Equal(got, []string{test.want}) || !strings.Contains(shown, test.says) {
				t.Errorf("got %v: %s\nwant %s: %s", got, shown, test.want, test.says)
			}
		})
	}
}
