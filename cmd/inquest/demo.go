package main

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/fixtures"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:  "demo",
		Usage: "give the verdict on a built-in recording of a failed install",
		Description: `Needs no cluster, file or network.

Examples:
  inquest demo --timeline
  inquest demo -o html > verdict.html`,
		Flags: viewFlags(),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return errors.New("demo takes no path; analyze does")
			}
			evidence, err := ingest.Load([]string{"-"}, ingest.Options{Stdin: strings.NewReader(fixtures.Demo)})
			if err != nil {
				return err
			}
			return printVerdict(c, analyze.Internal(analysis.Key).Inspect(evidence))
		},
	}
}
