package inquest_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/inquest/inquest"
	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report"
)

// Package report writes a verdict in any format of the -o flag. This one is for a pull request's comment.
func Example_report() {
	evidence, err := inquest.Load("fixtures/crash-loop/dump.tar.gz")
	if err != nil {
		log.Fatal(err)
	}
	var comment strings.Builder
	if err := report.Verdict(&comment, "markdown", analyze.Run(evidence), report.Style{}); err != nil {
		log.Fatal(err)
	}
	heading, _, _ := strings.Cut(comment.String(), "\n")
	fmt.Println(heading)
	// Output: ## ❌ Failed: 1 root cause; 3 of 6 releases are blocked behind it
}
