package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/images/pins"
)

func imagesPinsCommand() *cli.Command {
	return &cli.Command{
		Name:      "pins",
		Usage:     "find a repository's images that are unbuilt, stale, split or left behind",
		ArgsUsage: "[REPO]",
		Description: `Reads the Makefiles, the references and the git history of REPO (default: the current folder).
It never runs make and never edits, and only --platform uses the network.

  unbuilt         a package builds and stamps an image, but the root build never reaches it
  dead-target     an image target needs something that no longer exists
  stale           build inputs changed after the digest was pinned (needs the full history)
  split           copies of one image disagree
  behind          an exact pin differs from its source of truth, by a rule in .inquest.yaml
  misleading-tag  a first-party pin is tagged latest or as a release candidate
  platform        a pin lacks one of the platforms given with --platform

Exits 0 if all is fine, 1 on a finding, 2 on wrong usage and 3 if it could not check.

Examples:
  inquest images pins
  inquest images pins --skip stale ~/src/platform
  inquest images pins --platform linux/amd64 --platform linux/arm64
  inquest images pins -o json | jq -r '.findings[] | select(.check == "unbuilt").path'`,
		Flags: []cli.Flag{
			outputFlag("text", "json"),
			&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "list every commit, pin and allowed finding"},
			&cli.StringFlag{Name: "config", TakesFile: true, Usage: "read `FILE` in place of REPO/" + pins.ConfigName},
			&cli.StringSliceFlag{Name: "skip", Usage: "leave out `CHECK`, or several with commas between"},
			&cli.StringSliceFlag{Name: "platform", Usage: "ask the registries whether every pin runs on `OS/ARCH`"},
			&cli.BoolFlag{Name: "vendored", Usage: "also read the defaults of vendored charts"},
		},
		Action: imagesPinsAction,
	}
}

func imagesPinsAction(c *cli.Context) error {
	dir := "."
	if c.Args().Present() {
		dir = c.Args().First()
	}
	if c.NArg() > 1 || dir == "" {
		return errors.New("images pins takes the folder of one repository")
	}
	options := pins.Options{Config: c.String("config"), Vendored: c.Bool("vendored")}
	for _, check := range splitAtCommas(c.StringSlice("skip")) {
		options.Skip = append(options.Skip, pins.Check(check))
	}
	var err error
	if options.Platforms, err = platformsAsked(c); err != nil {
		return err
	}
	result, err := pins.Run(c.Context, dir, options)
	if err != nil {
		return err
	}
	return closeGate(c, result, len(result.Findings) > 0, len(result.Unchecked) > 0)
}
