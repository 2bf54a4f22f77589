package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest"
)

func analyzeCommand() *cli.Command {
	return &cli.Command{
		Name:      "analyze",
		Usage:     "give the verdict on a bundle, another tool's report, a log, pasted text or the live cluster",
		ArgsUsage: "PATH...",
		Description: `Exits 0 if it could read the input, whatever the verdict, and 2 if not.

Examples:
  inquest analyze e2e-bundle.tar.gz
  inquest analyze cozyreport.tgz job.log
  inquest analyze --baseline green.tar.gz red.tar.gz --timeline
  inquest analyze e2e-bundle -o html > verdict.html
  inquest analyze --live -o json | jq -r '.roots[].signature'`,
		Flags: slices.Concat(viewFlags(), []cli.Flag{
			exitCodeFlag(),
			annotationsFlag(),
			&cli.StringSliceFlag{Name: "baseline", Usage: "compare with the green run at `PATH`, and demote what it has too; repeatable"},
			&cli.BoolFlag{Name: "live", Usage: "judge the cluster of the current kubeconfig instead of a file"},
			&cli.StringFlag{Name: "snapshot", Usage: "judge the snapshot called `NAME` instead of the last one"},
		}, clusterFlags()),
		Action: analyzeAction,
	}
}

func exitCodeFlag() cli.Flag {
	return &cli.BoolFlag{Name: "exit-code", Usage: "exit 1 if the verdict is failed and 3 if it is inconclusive"}
}

func analyzeAction(c *cli.Context) error {
	verdict, err := reachVerdict(c)
	if err != nil {
		return err
	}
	if err := printVerdict(c, verdict); err != nil {
		return err
	}
	return outcomeStatus(c, verdict.Outcome)
}

func reachVerdict(c *cli.Context) (*analyze.Verdict, error) {
	progress := startProgress(c.App.ErrWriter, "reading "+cmp.Or(strings.Join(c.Args().Slice(), ", "), "the cluster"))
	defer progress.stop()
	// The line would get in the way of someone who is pasting.
	if slices.Contains(c.Args().Slice(), "-") {
		progress.stop()
	}
	if !c.Bool("live") {
		defer guardMemory(c, 1+len(c.StringSlice("baseline")))()
	}
	evidence, err := evidenceToAnalyze(c)
	if err != nil {
		return nil, err
	}
	baselines, err := loadEach(c, c.StringSlice("baseline"), progress)
	if err != nil {
		return nil, err
	}
	progress.update("analyzing")
	return analyze.Compare(evidence, baselines...), nil
}

func evidenceToAnalyze(c *cli.Context) (*bundle.Evidence, error) {
	switch {
	case c.Bool("live") && c.Args().Present():
		return nil, errors.New("give either a PATH or --live, not both")
	case c.Bool("live"):
		return liveEvidence(c)
	case !c.Args().Present() || slices.Contains(c.Args().Slice(), ""):
		return nil, errors.New("analyze needs a PATH, - for standard input, or --live")
	}
	options := inputOptions(c)
	options.Snapshot = c.String("snapshot")
	return ingest.Load(c.Args().Slice(), options)
}

func inputOptions(c *cli.Context) ingest.Options {
	return ingest.Options{Stdin: c.App.Reader, Redact: c.StringSlice("redact")}
}

func outcomeStatus(c *cli.Context, outcome analyze.Outcome) error {
	if !c.Bool("exit-code") {
		return nil
	}
	return exitStatus(map[analyze.Outcome]int{analyze.Failed: 1, analyze.Inconclusive: 3}[outcome])
}
