package inquest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

var (
	link         = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchors = regexp.MustCompile(`[^a-z0-9 -]`)
)

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	for _, pattern := range []string{"*.md", "*/*.md", "docs/*/*.md"} {
		pages, _ := filepath.Glob(pattern)
		if len(pages) == 0 {
			t.Errorf("no page matches %s", pattern)
		}
		for _, page := range pages {
			text, _ := os.ReadFile(page)
			for _, m := range link.FindAllStringSubmatch(string(text), -1) {
				target := filepath.Join(filepath.Dir(page), m[1])
				if m[1] == "" {
					target = page
				}
				if content, err := os.ReadFile(target); err != nil || m[2] != "" && !hasAnchor(string(content), m[2]) {
					t.Errorf("%s has a broken link: %s", page, m[0])
				}
			}
		}
	}
}

var (
	shownVerdict = regexp.MustCompile("(?s)```\n(FAILED .*?)\n```")
	// serveLine is added by the command, which knows the path of the bundle.
	serveLine = regexp.MustCompile(`  look with .*\n`)
)

func TestTheReadmeShowsRealVerdicts(t *testing.T) {
	readme, _ := os.ReadFile("README.md")
	shown := shownVerdict.FindAllStringSubmatch(strings.ReplaceAll(string(readme), "\r", ""), -1)
	inputs := []string{"testdata/failed-test.tar.gz", "fixtures/platform-cni-slow-pull/dump.tar.gz"}
	if len(shown) != len(inputs) {
		t.Fatalf("it shows %d verdicts", len(shown))
	}
	for i, input := range inputs {
		evidence, err := Load(input)
		if err != nil {
			t.Fatal(err)
		}
		// The README may leave out the notes at the end.
		if verdict := asText(analyze.Run(evidence)); !strings.HasPrefix(verdict, serveLine.ReplaceAllString(shown[i][1], "")) {
			t.Errorf("the verdict on %s is now:\n%s", input, verdict)
		}
	}
}

func hasAnchor(page, anchor string) bool {
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
