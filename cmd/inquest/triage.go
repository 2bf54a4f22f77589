package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/report"
)

func triageCommand() *cli.Command {
	return &cli.Command{
		Name:      "triage",
		Usage:     "group many runs by how they failed, and say what is new, flaky or gone",
		ArgsUsage: "PATH...",
		Description: `Each path is one run, in any form that analyze reads, or its verdict.json. One that cannot be
read is listed; the exit status is 2 only if none can.

Examples:
  inquest triage artifacts/*.zip
  inquest triage runs/* -o json | jq -r '.groups[0].runs[]'`,
		Flags:  []cli.Flag{outputFlag(report.Formats()...), verboseFlag(), exitCodeFlag(), redactFlag(), configFlag(), maxMemoryFlag()},
		Action: triageAction,
	}
}

func triageAction(c *cli.Context) error {
	paths := slices.Compact(slices.Sorted(slices.Values(runPaths(c))))
	if len(paths) == 0 || paths[0] == "" {
		return errors.New("triage needs a PATH for each run")
	}
	options := inputOptions(c)
	redactor, err := redact.WithPatterns(options.Redact)
	if err != nil {
		return err
	}
	options.Redactor = redactor
	settings, err := loadSettings(c)
	if err != nil {
		return err
	}
	defer guardMemory(c, min(len(paths), workflow.TriageWorkers()))()
	progress := startProgress(c.App.ErrWriter, fmt.Sprintf("read 0 of %d runs", len(paths)))
	triage := workflow.Triage(c.Context, paths, options, settings, func(done int) {
		progress.update(fmt.Sprintf("read %d of %d runs", done, len(paths)))
	})
	progress.stop()
	switch err := report.Triage(c.App.Writer, c.String("output"), triage, textStyle(c)); {
	case err != nil:
		return err
	case len(triage.Unreadable) == triage.Runs:
		return errors.New("none of the runs could be read")
	}
	return outcomeStatus(c, triage.Outcome())
}
