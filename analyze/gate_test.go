package analyze_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
)

func TestBreaches(t *testing.T) {
	api := analyze.Internal(analysis.Key)
	green := func(status string) cluster {
		return newCluster(t).release("app", "", ready).pod("app", "web-1", status).testExited(0)
	}
	crashed, killed := green(restarted(1, "Error")), green(restarted(1, "OOMKilled"))
	unready := green(strings.NewReplacer(`"True"`, `"False"`, "ready: true", "ready: false").Replace(restarted(1, "OOMKilled")))
	deleted, often := green(crashLooping), green(restarted(30, "Error"))
	deleted.Pods[0].Origin.Deleted = epoch.Add(time.Minute)
	failing := newCluster(t).release("app", "", ready).testExited(1)
	failing.Tests = []*bundle.Test{{Name: "TestA", Status: bundle.TestFailed}}
	type known = []analysis.KnownFailure
	for name, c := range map[string]struct {
		verdict     *analyze.Verdict
		known       known
		codes, want string
	}{
		"a quiet run":               {analyze.Run(green(readySince(5)).Evidence), nil, "restarted oom-killed", ""},
		"a restart":                 {analyze.Run(crashed.Evidence), nil, "oom-killed restarted", "restarted web"},
		"a kill that has passed":    {analyze.Run(killed.Evidence), nil, "oom-killed", "oom-killed web"},
		"a kill of another replica": {analyze.Run(green(restarted(1, "Error")).pod("app", "web-2", restarted(1, "OOMKilled")).Evidence), nil, "oom-killed", "oom-killed web"},
		"a kill of an unready pod":  {analyze.Run(unready.Evidence), nil, "oom-killed", "oom-killed web"},
		"a deleted crash loop":      {analyze.Run(deleted.Evidence), nil, "restarted", "restarted web"},
		"a failed test":             {analyze.Run(failing.Evidence), nil, "test-failed", "test-failed TestA"},
		"far more than its verdict": {api.CompareVerdicts(analyze.Run(often.Evidence), analyze.Run(crashed.Evidence)), nil, "restarted", "restarted web"},
		"a crash loop":              {analyze.Run(green(crashLooping).Evidence), nil, "restarted", "restarted"},
		"known":                     {analyze.Run(killed.Evidence), known{{Root: "ns/web", Cause: "oom-killed"}}, "restarted", ""},
		"known no longer":           {analyze.Run(crashed.Evidence), known{{Root: "web", Until: epoch.AddDate(0, 0, -2)}}, "restarted", "restarted web"},
		"known for another reason":  {analyze.Run(crashed.Evidence), known{{Root: "web", Cause: "oom-killed"}}, "restarted", "restarted web"},
		"in the baseline":           {analyze.Compare(crashed.Evidence, crashed.Evidence), nil, "restarted", ""},
		"in the baseline's verdict": {api.CompareVerdicts(analyze.Run(crashed.Evidence), analyze.Run(crashed.Evidence)), nil, "restarted", ""},
		"the baseline only crashed": {analyze.Compare(killed.Evidence, crashed.Evidence), nil, "oom-killed", "oom-killed web"},
		"its verdict only crashed":  {api.CompareVerdicts(analyze.Run(killed.Evidence), analyze.Run(crashed.Evidence)), nil, "oom-killed", "oom-killed web"},
	} {
		got := ""
		for _, f := range api.Breaches(c.verdict, strings.Fields(c.codes), c.known) {
			got += f.Code + " " + f.Name
		}
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEachDocumentedNoteCanFailAGate(t *testing.T) {
	page, err := os.ReadFile("../docs/reports.md")
	_, table, _ := strings.Cut(string(page), "\n| Note |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := regexp.MustCompile("(?m)^\\| (`.*?`) \\|").FindAllStringSubmatch(table, -1)
	if err != nil || len(rows) == 0 {
		t.Fatalf("no table of notes: %v", err)
	}
	for _, row := range rows {
		for code := range strings.SplitSeq(strings.ReplaceAll(row[1], "`", ""), ", ") {
			if !slices.Contains(analyze.Internal(analysis.Key).Codes(), code) {
				t.Errorf("--fail-on refuses %s", code)
			}
		}
	}
}
