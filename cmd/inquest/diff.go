package main

import (
	"errors"
	"slices"

	"github.com/inquest/inquest/analyze"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "show what only the failing run has",
		ArgsUsage: "PASS... FAIL",
		Description: `Each path is one run, in any form that analyze reads. The last is compared with the others.

Examples:
  inquest diff green.tar.gz red.tar.gz
  inquest diff nightly/*.tar.gz red.tar.gz -o json`,
		Flags:  []cli.Flag{outputFlag(report.Formats()...), verboseFlag(), exitCodeFlag(), redactFlag(), configFlag(), maxMemoryFlag()},
		Action: diffAction,
	}
}

func diffAction(c *cli.Context) error {
	paths := runPaths(c)
	if len(paths) < 2 {
		return errors.New("diff needs one or more green runs and then the failing one")
	}
	settings, err := loadSettings(c)
	if err != nil {
		return err
	}
	defer guardMemory(c, len(paths))()
	progress := startProgress(c.App.ErrWriter, "reading")
	defer progress.stop()
	runs, err := loadEach(c, paths, settings, progress)
	if err != nil {
		return err
	}
	progress.update("comparing")
	verdict := workflow.JudgeFor(c.String("output"), runs[len(runs)-1], runs[:len(runs)-1]...)
	analyze.Internal(analysis.Key).LabelKnown(verdict, settings.Known)
	progress.stop()
	if err := report.Diff(c.App.Writer, c.String("output"), verdict, textStyle(c)); err != nil {
		return err
	}
	return outcomeStatus(c, verdict.Outcome)
}

// loadEach reads each path as a run of its own.
func loadEach(c *cli.Context, paths []string, settings workflow.Settings, progress *progress) (runs []workflow.StoredRun, err error) {
	if slices.Contains(paths, "") {
		return nil, errors.New("a path is empty")
	}
	for _, path := range paths {
		progress.update("reading " + path)
		run, err := workflow.LoadRun([]string{path}, inputOptions(c), settings.Health)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}
