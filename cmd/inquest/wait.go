package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
	"github.com/inquest/inquest/internal/workflow"
	"github.com/inquest/inquest/report"
)

func waitCommand() *cli.Command {
	shared := slices.DeleteFunc(clusterFlags(), func(flag cli.Flag) bool { return flag.Names()[0] == "timeout" })
	return &cli.Command{
		Name:      "wait",
		Usage:     "wait until HelmReleases are Ready, and say why if they are not",
		ArgsUsage: "[NAMESPACE/NAME...]",
		Description: `Exits 0 when the releases are Ready for their present spec, and 1 if not. With no names it waits for
all of them, also those created later, and never passes on none.

Examples:
  inquest wait --timeout 15m --min-releases 90
  inquest wait cozy-linstor/linstor --timeout 5m --fail-fast`,
		Flags: append([]cli.Flag{
			&cli.DurationFlag{Name: "timeout", Value: 5 * time.Minute, Usage: "give up after `DURATION`"},
			&cli.DurationFlag{Name: "settle", Value: 5 * time.Second, Usage: "pass only when all have been Ready, with no new release, for `DURATION`"},
			&cli.IntFlag{Name: "min-releases", Value: 1, Usage: "pass only when at least `N` releases exist"},
			&cli.BoolFlag{Name: "fail-fast", Usage: "give up at once on a cause that no retry can mend"},
			outputFlag(report.Formats()...),
			annotationsFlag(),
			verboseFlag(),
		}, shared...),
		Action: waitAction,
	}
}

func waitAction(c *cli.Context) error {
	request, err := waitRequest(c)
	if err != nil {
		return err
	}
	// With a handler, a closed stream is an error to ignore and not the end of the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(c.Context, stopSignals...)
	defer stop()
	waited, err := workflow.Wait(ctx, request)
	if err != nil {
		return err
	}
	request.Progress(waited.Summary)
	if waited.Ready {
		return nil
	}
	return errors.Join(printVerdict(c, waited.Verdict), exitStatus(1))
}

func waitRequest(c *cli.Context) (workflow.WaitRequest, error) {
	cluster, err := clusterRequest(c)
	request := workflow.WaitRequest{
		Cluster: cluster.Cluster, Timeout: cluster.Timeout,
		Settle: c.Duration("settle"), MinReleases: c.Int("min-releases"), FailFast: c.Bool("fail-fast"),
		Progress: func(line string) { fmt.Fprintln(c.App.ErrWriter, "inquest:", message.Inert(line)) },
	}
	if request.Settle < 0 {
		return request, errors.New("--settle cannot be negative")
	}
	for _, arg := range c.Args().Slice() {
		parts := append([]string{""}, strings.Split(arg, "/")...)
		if len(parts) > 3 || slices.Contains(parts[1:], "") {
			return request, fmt.Errorf("%q is not NAMESPACE/NAME", arg)
		}
		request.Targets = append(request.Targets, bundle.Ref{Kind: "HelmRelease", Namespace: parts[len(parts)-2], Name: parts[len(parts)-1]})
	}
	return request, err
}
