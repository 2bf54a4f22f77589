package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/ingest"
)

func analyzeCommand() *cli.Command {
	return &cli.Command{
		Name:      "analyze",
		Usage:     "judge a bundle, another tool's report, a log, pasted text or the live cluster",
		ArgsUsage: "PATH...",
		Description: `Exits 0 if it could read the input, whatever the verdict, and 2 if not.

Examples:
  inquest analyze e2e-bundle.tar.gz
  inquest analyze e2e-bundle --about deploy/cart -n shop
  inquest analyze cozyreport.tgz job.log
  inquest analyze --baseline green.tar.gz red.tar.gz --timeline
  inquest analyze e2e-bundle --fail-on restarted,oom-killed
  inquest analyze e2e-bundle -o html > verdict.html
  inquest analyze --live -o json | jq -r '.roots[].signature'`,
		Flags: slices.Concat(viewFlags(), []cli.Flag{
			aboutFlag(),
			exitCodeFlag(),
			failOnFlag(),
			annotationsFlag(),
			&cli.StringSliceFlag{Name: "baseline", Usage: "compare with the green run at `PATH`, and demote what it has too"},
			historyFlag(),
			configFlag(),
			maxMemoryFlag(),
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
	if err := checkSource(c, "kubeconfig", "context", "timeout"); err != nil {
		return err
	}
	codes, err := failOnCodes(c)
	if err != nil {
		return err
	}
	settings, err := loadSettings(c)
	if err != nil {
		return err
	}
	verdict, err := reachVerdict(c, settings)
	if err != nil {
		return err
	}
	if err := printVerdict(c, verdict); err != nil {
		return err
	}
	if failsGate(c, verdict, codes, settings) {
		return exitStatus(1)
	}
	return outcomeStatus(c, verdict.Outcome)
}

// reachVerdict reads the run and the baselines, judges the run, and adds the labels from its history and the known
// failures.
func reachVerdict(c *cli.Context, settings workflow.Settings) (*analyze.Verdict, error) {
	question, err := questionOf(c)
	if err != nil {
		return nil, err
	}
	progress := startProgress(c.App.ErrWriter, "reading "+cmp.Or(strings.Join(c.Args().Slice(), ", "), "the cluster"))
	defer progress.stop()
	// A progress line would get in the way of someone who is pasting into stdin.
	if slices.Contains(c.Args().Slice(), "-") {
		progress.stop()
	}
	if !c.Bool("live") {
		defer guardMemory(c, 1+len(c.StringSlice("baseline")))()
	}
	run, err := runToAnalyze(c, settings)
	if err != nil {
		return nil, err
	}
	baselines, err := loadEach(c, c.StringSlice("baseline"), settings, progress)
	if err != nil {
		return nil, err
	}
	progress.update("analyzing")
	verdict, err := judgeOrAnswer(c, question, run, baselines)
	if err != nil {
		return nil, err
	}
	progress.stop()
	labels(c, settings).Apply(verdict, historyPatience)
	return verdict, nil
}

// checkSource requires either paths or --live, and refuses flags that apply only to the other. Harmless flags, which
// an alias or a wrapper may add to every call, only get a warning.
func checkSource(c *cli.Context, harmless ...string) error {
	switch live := c.Bool("live"); {
	case live && c.Args().Present():
		return errors.New("give either a PATH or --live, not both")
	case live && c.IsSet("snapshot"):
		return errors.New("--snapshot needs a PATH, and not --live")
	case live:
		return nil
	case !c.Args().Present() || slices.Contains(c.Args().Slice(), ""):
		return fmt.Errorf("%s needs a PATH, - for standard input, or --live", strings.TrimPrefix(c.Command.HelpName, c.App.HelpName+" "))
	}
	for _, name := range []string{"namespace", "kind"} {
		narrowsTheVerdict := name == "namespace" && c.Command.Name == "analyze"
		if c.IsSet(name) && !narrowsTheVerdict {
			return fmt.Errorf("--%s needs --live; a PATH is always read whole", name)
		}
	}
	for _, name := range harmless {
		if c.IsSet(name) {
			warn(c, "--"+name+" is ignored without --live")
		}
	}
	return nil
}

func runToAnalyze(c *cli.Context, settings workflow.Settings) (workflow.StoredRun, error) {
	if c.Bool("live") {
		evidence, err := liveEvidence(c, settings.Health)
		return workflow.StoredRun{Evidence: evidence}, err
	}
	options := inputOptions(c)
	options.Snapshot = c.String("snapshot")
	return workflow.LoadRun(c.Args().Slice(), options, settings.Health)
}

func inputOptions(c *cli.Context) ingest.Options {
	return ingest.Options{Stdin: c.App.Reader, Redact: c.StringSlice("redact"), Memory: maxMemory(c)}
}

func outcomeStatus(c *cli.Context, outcome analyze.Outcome) error {
	if !c.Bool("exit-code") {
		return nil
	}
	return exitStatus(map[analyze.Outcome]int{analyze.Failed: 1, analyze.Inconclusive: 3}[outcome])
}
