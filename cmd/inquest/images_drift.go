package main

import (
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/images"
	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/model/combine"
)

func imagesDriftCommand() *cli.Command {
	flags := append(imageGateFlags("compare with `OS/ARCH` instead of the nodes' platforms"),
		&cli.BoolFlag{Name: "live", Usage: "read the cluster of the current kubeconfig instead of a file"},
		&cli.StringFlag{Name: "snapshot", Usage: "read the snapshot called `NAME` instead of the last one"},
		&cli.StringSliceFlag{Name: "track", Usage: "compare pins that have only a digest with `REPOSITORY:TAG`"},
		&cli.StringFlag{Name: "state", Usage: "count consecutive failures to resolve each image in `FILE`"},
		&cli.IntFlag{Name: "threshold", Value: 3, Usage: "with --state, only warn until an image has not resolved `N` times in a row"},
		maxMemoryFlag(),
	)
	for _, flag := range clusterFlags() {
		if timeout, is := flag.(*cli.DurationFlag); is && timeout.Name == "timeout" {
			timeout.Usage = "give up on the cluster, or on an answer from a registry, after `DURATION`"
			timeout.DefaultText = fmt.Sprintf("%s and %s", timeout.Value, registry.DefaultTimeout)
		}
		if !slices.Contains(flag.Names(), "kind") {
			flags = append(flags, flag)
		}
	}
	return &cli.Command{
		Name:      "drift",
		Usage:     "compare what a cluster runs or pins with what the tags resolve to now",
		ArgsUsage: "PATH...",
		Description: `A PATH is anything that analyze reads.
Exits 0 if nothing has drifted, 1 on a finding, 2 on wrong usage and 3 if it could not check.
With --state, a failure to resolve an image is a warning and exit 0 until the threshold.

Examples:
  inquest images drift e2e-bundle.tar.gz
  inquest images drift --live -n ingest --state /state/drift.json --threshold 3
  kubectl get nodes,deployments,pods -A -o yaml | inquest images drift -`,
		Flags:  flags,
		Action: imagesDriftAction,
	}
}

func driftOptions(c *cli.Context) (options images.DriftOptions, err error) {
	options = images.DriftOptions{Ignore: c.StringSlice("ignore"), Threshold: c.Int("threshold"), Now: time.Now()}
	if err := checkSource(c, "kubeconfig", "context"); err != nil {
		return options, err
	}
	switch {
	case options.Threshold < 1:
		return options, errors.New("--threshold must be at least 1")
	case c.String("state") == "" && (c.IsSet("threshold") || c.IsSet("state")):
		return options, errors.New("counting failures needs --state FILE")
	}
	for _, text := range c.StringSlice("track") {
		tracked, err := registry.Parse(text)
		if err != nil || tracked.Tag == "" || tracked.Digest != "" {
			return options, fmt.Errorf("--track needs REPOSITORY:TAG, not %q", registry.Printable(text))
		}
		options.Track = append(options.Track, tracked)
	}
	options.Registry, err = imageGateOptions(c)
	if err == nil && c.IsSet("state") {
		options.State, err = images.LoadState(c.String("state"))
	}
	return options, err
}

func imagesDriftAction(c *cli.Context) error {
	options, err := driftOptions(c)
	if err != nil {
		return err
	}
	result, err := findDrift(c, options)
	if err != nil {
		return err
	}
	// If the state cannot be saved, the failure counts would never reach the threshold. So that is an error, whatever
	// the check found.
	var unsaved error
	if options.State != nil {
		unsaved = options.State.Save(c.String("state"))
	}
	if err := printImageReport(c, result); unsaved == nil {
		return err
	}
	return unsaved
}

func findDrift(c *cli.Context, options images.DriftOptions) (*images.Report, error) {
	progress := startProgress(c.App.ErrWriter, "reading workloads")
	defer progress.stop()
	if slices.Contains(c.Args().Slice(), "-") {
		progress.stop()
	}
	evidence, err := evidenceToCheck(c)
	if err != nil {
		return nil, err
	}
	progress.update("asking registries")
	ctx, stop := signal.NotifyContext(c.Context, stopSignals...)
	defer stop()
	result, err := images.Drift(ctx, evidence, options)
	if ctx.Err() != nil {
		progress.stop()
		fmt.Fprintln(c.App.ErrWriter, "inquest: stopped before the registries had answered")
		return nil, uncheckedStatus
	}
	return result, err
}

// evidenceToCheck reads the live cluster or the given paths. The clusters of a run are merged into one.
func evidenceToCheck(c *cli.Context) (*bundle.Evidence, error) {
	if c.Bool("live") {
		return liveEvidence(c, nil)
	}
	options := inputOptions(c)
	options.Snapshot = c.String("snapshot")
	run, err := workflow.Load(c.Args().Slice(), options)
	if err != nil {
		return nil, err
	}
	// The images of every cluster are checked.
	all := &bundle.Evidence{}
	for _, cluster := range combine.PerCluster(run) {
		combine.Merge(all, cluster)
	}
	return all, nil
}
