package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/analysis"
)

func failOnFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "fail-on", Usage: "exit 1 if a root or a note has one of these `CODES`, such as restarted,oom-killed"}
}

// failOnCodes returns the codes of --fail-on. A misspelt one is an error, since it would let every run pass.
func failOnCodes(c *cli.Context) ([]string, error) {
	codes := strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice("fail-on"), " "), ",", " "))
	all := analyze.Internal(analysis.Key).Codes()
	for _, code := range codes {
		if !slices.Contains(all, code) {
			return nil, fmt.Errorf("--fail-on: no root or note has the code %q. The codes are %s", code, strings.Join(all, ", "))
		}
	}
	return codes, nil
}

// failsGate reports whether the verdict has a root or a note that --fail-on forbids, and lists those on stderr.
func failsGate(c *cli.Context, verdict *analyze.Verdict, codes []string, settings workflow.Settings) bool {
	breaches := analyze.Internal(analysis.Key).Breaches(verdict, codes, settings.Known)
	for _, f := range breaches {
		name := f.Kind + " " + f.String()
		if f.Cluster != "" {
			name += " in " + f.Cluster
		}
		fmt.Fprintln(c.App.ErrWriter, message.Inert("inquest: --fail-on "+f.Code+": "+name+": "+f.Text))
	}
	passesGate := len(codes) > 0 && len(breaches) == 0
	if passesGate && verdict.Outcome == analyze.Inconclusive && !c.Bool("exit-code") {
		warn(c, "--fail-on found nothing, but the verdict is inconclusive; add --exit-code to fail on that too")
	}
	if passesGate && verdict.Outcome == analyze.Healthy && slices.ContainsFunc(verdict.Gaps, isOfPods) {
		warn(c, "--fail-on found nothing, but not all pods were collected, so a restart may have gone unseen")
	}
	return len(breaches) > 0
}

func isOfPods(gap analyze.Gap) bool { return gap.What == kinds.Pod.Plural }
