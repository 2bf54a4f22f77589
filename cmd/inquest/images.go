package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/images/screen"
	"github.com/inquest/inquest/report"
)

// The exit statuses of the image gates. If there is a finding and something could not be checked too, the status is
// findingStatus.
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

func platformsAsked(c *cli.Context) (platforms []registry.Platform, err error) {
	for _, text := range splitAtCommas(c.StringSlice("platform")) {
		platform, err := registry.ParsePlatform(text)
		if err != nil {
			return nil, fmt.Errorf("--platform: %w", err)
		}
		platforms = append(platforms, platform)
	}
	return registry.SortPlatforms(platforms), nil
}

type gateResult interface {
	WriteText(w io.Writer, style screen.Style) error
}

// closeGate prints a gate's result and returns its exit status.
func closeGate(c *cli.Context, result gateResult, found, unchecked bool) (err error) {
	if c.String("output") == "json" {
		err = report.JSON(c.App.Writer, result)
	} else {
		style := textStyle(c)
		err = result.WriteText(c.App.Writer, screen.Style{Width: style.Width, Color: style.Color, Verbose: style.Verbose})
	}
	switch {
	case err != nil:
		return err
	case found:
		return findingStatus
	case unchecked:
		return uncheckedStatus
	}
	return nil
}
