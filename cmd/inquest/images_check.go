package main

import (
	"errors"
	"fmt"
	"os/signal"
	"sync/atomic"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/images"
	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/kube/message"
)

// waitLogEvery is how often a line is logged for a wait in which nothing has changed.
const waitLogEvery = time.Minute

func imagesCheckCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "check that the exact tag or digest of every image in manifests exists",
		ArgsUsage: "[PATH|REF|-]...",
		Description: `A PATH is YAML, JSON, a list of references, or a folder of YAML and JSON files.
Exits 0 if all images exist, 1 on a finding, 2 on wrong usage or input with no image,
and 3 if it could not check.

Examples:
  helm template ./chart | inquest images check -
  inquest images check rendered/ --images-from runtime-images.txt --wait 20m
  inquest images check --platform linux/amd64,linux/arm64 registry.example.com/app:v1.2.3`,
		Flags: append(imageGateFlags("require an image for `OS/ARCH`"),
			&cli.StringSliceFlag{Name: "image", Usage: "also check `REF`, even if it looks like a path"},
			&cli.StringSliceFlag{Name: "images-from", Usage: "also check the references in `FILE`, one on each line"},
			&cli.DurationFlag{Name: "wait", Usage: "keep asking for up to `DURATION` until all images are published"},
			&cli.DurationFlag{Name: "timeout", Value: registry.DefaultTimeout, Usage: "give up on an answer from a registry after `DURATION`"},
		),
		Action: imagesCheckAction,
	}
}

// imageGateFlags are those that check and drift have in common.
func imageGateFlags(platformUsage string) []cli.Flag {
	return []cli.Flag{
		outputFlag("text", "json"),
		&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "list every place where each image is used"},
		&cli.StringSliceFlag{Name: "platform", Usage: platformUsage},
		&cli.StringSliceFlag{Name: "ignore", Usage: "skip references that match `PATTERN`, in which * stands for any text"},
		&cli.IntFlag{Name: "concurrency", Value: registry.DefaultConcurrency, Usage: "ask for at most `N` images at a time"},
	}
}

func imageGateOptions(c *cli.Context) (registry.Options, error) {
	options := registry.Options{Concurrency: c.Int("concurrency")}
	if c.IsSet("timeout") {
		options.Timeout = c.Duration("timeout")
	}
	if options.Concurrency <= 0 || c.Duration("timeout") <= 0 {
		return options, errors.New("--concurrency and --timeout must be more than zero")
	}
	var err error
	options.Require, err = platformsAsked(c)
	return options, err
}

func imagesCheckAction(c *cli.Context) error {
	options := images.CheckOptions{Ignore: c.StringSlice("ignore"), Wait: c.Duration("wait")}
	if options.Wait < 0 {
		return errors.New("--wait must not be negative")
	}
	var err error
	options.Registry, err = imageGateOptions(c)
	if err != nil {
		return err
	}
	mentions, err := imagesToCheck(c)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(c.Context, stopSignals...)
	defer stop()
	progress := startProgress(c.App.ErrWriter, "asking registries")
	var answered atomic.Int32
	var waiting atomic.Bool
	options.Registry.Done = func() {
		if !waiting.Load() {
			progress.update(fmt.Sprintf("asking registries: %d answered", answered.Add(1)))
		}
	}
	tell := waitTeller(c, progress)
	options.Waiting = func(awaited []registry.Result, total int) {
		waiting.Store(true)
		tell(fmt.Sprintf("waiting up to %s for %d of %d images, such as %s (%s)", options.Wait, len(awaited), total, awaited[0].Ref, awaited[0].Status))
	}
	result, err := images.Check(ctx, mentions, options)
	progress.stop()
	if err != nil {
		return err
	}
	return printImageReport(c, result)
}

// waitTeller returns a function that reports the state of --wait. On a terminal it updates the progress line. Otherwise
// it prints a line when the state changes, or after waitLogEvery.
func waitTeller(c *cli.Context, progress *progress) func(state string) {
	if progress.width > 0 {
		return progress.update
	}
	var told string
	var when time.Time
	return func(state string) {
		if state != told || time.Since(when) >= waitLogEvery {
			told, when = state, time.Now()
			fmt.Fprintf(c.App.ErrWriter, "inquest: %s; %s so far\n", message.Inert(state), time.Since(progress.began).Truncate(time.Second))
		}
	}
}

func printImageReport(c *cli.Context, result *images.Report) error {
	return closeGate(c, result, result.Outcome == images.Failed, result.Outcome == images.Unchecked)
}
