package inquest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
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

func hasAnchor(page, anchor string) bool {
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
