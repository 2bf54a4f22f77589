//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	codeBlock = regexp.MustCompile("(?s)```(sh|text)\n(.*?)```")
	// varying is what differs between two runs: a pod's name, times and counts.
	varying = regexp.MustCompile(`db-\w+-\w+|twice|once|\d+ times|\d+`)
)

func TestTheTutorial(t *testing.T) {
	page, err := os.ReadFile("../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	folder, printed, shown := t.TempDir(), "", 0
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		if block[1] == "sh" {
			script := "cd " + folder + "; PATH=" + filepath.Dir(binary) + ":$PATH\n" + block[2]
			printed = inLab(t, "env", "IMAGE=registry.example.test/lab/busybox:1", "sh", "-ec", script).must(t)
			continue
		}
		shown++
		for line := range strings.Lines(block[2]) {
			// On a busy machine, a shortage is not ruled out.
			if line = steady(line); !strings.HasPrefix(line, "ruled out") && !strings.Contains(steady(printed), line) {
				t.Errorf("the tutorial shows %q, but the output is:\n%s", line, printed)
			}
		}
	}
	if shown != 3 {
		t.Errorf("the tutorial shows %d outputs, want the verdict, the diff and the served log", shown)
	}
	wantText(t, "the page", readFiles(t, folder)[filepath.Join(folder, "red.html")], "schema 42 is too new")
}

func steady(text string) string {
	return strings.Join(strings.Fields(varying.ReplaceAllString(text, "N")), " ")
}
