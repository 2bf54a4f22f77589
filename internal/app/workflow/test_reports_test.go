package workflow

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestEachReportThatCannotBeReadIsAGap(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"cut.xml":   `<testsuite><testcase name="pays"><failure message="got 500"/></testcase><testca`,
		"empty.xml": "",
		"whole.xml": `<testsuite><testcase name="lists"/></testsuite>`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tests, gaps := readTestReports([]string{"*.xml", "*.json"}, time.Time{})
	var got []string
	for _, test := range tests {
		got = append(got, test.Name+" "+string(test.Status))
	}
	for _, gap := range gaps {
		got = append(got, gap.What+" "+gap.Name)
	}
	want := []string{"pays failed", "lists passed", "test-report cut.xml", "test-report empty.xml", "test-report *.json"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
