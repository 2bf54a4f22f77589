package main

import "github.com/urfave/cli/v2"

// The exit statuses of the image gates. A finding outranks what could not be checked.
const (
	findingStatus   = exitStatus(1)
	uncheckedStatus = exitStatus(3)
)

func imagesCommand() *cli.Command {
	return &cli.Command{
		Name:  "images",
		Usage: "catch missing, drifted and stale images before they cost a run",
		Description: `Each gate exits 0 if all is fine, 1 on a finding, 2 on wrong usage and 3 if it could not check.

Examples:
  helm template ./chart | inquest images check -
  inquest images drift --live
  inquest images pins .`,
		Subcommands: []*cli.Command{imagesCheckCommand(), imagesDriftCommand(), imagesPinsCommand()},
	}
}
