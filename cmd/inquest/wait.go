package main

import (
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

func waitCommand() *cli.Command {
	shared := slices.DeleteFunc(clusterFlags(), func(flag cli.Flag) bool {
		return slices.Contains([]string{"timeout", "all-namespaces"}, flag.Names()[0])
	})
	return &cli.Command{
		Name:      "wait",
		Usage:     "wait until objects of any kind are ready, and say why if they are not",
		ArgsUsage: "[TYPE/NAME... | TYPE NAME... | TYPE --all | NAMESPACE/RELEASE...]",
		Description: `Exits 0 when the objects are ready for their present spec, or meet --for, and 1 if not. It takes
the arguments of kubectl wait. With none it waits for all HelmReleases, also those created later.

Examples:
  inquest wait --timeout 15m --min-releases 90
  inquest wait cozy-linstor/linstor --timeout 5m --fail-fast
  inquest wait applications --all -A
  inquest wait deploy/web ingress/web -n shop
  inquest wait pods -l app=web --for condition=Ready
  inquest wait -f manifests --for delete`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "resource", Usage: "wait for objects of `KIND`, named as for kubectl get"},
			&cli.DurationFlag{Name: "timeout", Value: 5 * time.Minute, Usage: "give up after `DURATION`; 0 looks once"},
			&cli.DurationFlag{Name: "settle", Value: 5 * time.Second, Usage: "pass only when all have been ready, with no new one, for `DURATION`"},
			&cli.IntFlag{Name: "min-releases", Value: 1, Usage: "pass only when at least `N` objects exist"},
			&cli.BoolFlag{Name: "fail-fast", Usage: "give up at once on a cause that no retry can fix"},
			outputFlag(report.Formats()...),
			annotationsFlag(),
			configFlag(),
			verboseFlag(),
		}, shared, kubectlWaitFlags()),
		Action: waitAction,
	}
}

func waitAction(c *cli.Context) error {
	request, err := waitRequest(c)
	if err != nil {
		return err
	}
	settings, err := loadSettings(c)
	if err != nil {
		return err
	}
	request.Cluster.Health = settings.Health
	surviveClosedOutput()
	ctx, stop := signal.NotifyContext(c.Context, stopSignals...)
	defer stop()
	_, finishNaming := collect.NameToRuns(request.Cluster, "")
	defer finishNaming()
	waited, err := workflow.Wait(ctx, request)
	if err != nil {
		return err
	}
	request.Progress(waited.Summary)
	if waited.Verdict != nil {
		analyze.Internal(analysis.Key).LabelKnown(waited.Verdict, settings.Known)
		if err := printWaitVerdict(c, waited.Verdict); err != nil {
			warn(c, "could not print the verdict: "+err.Error())
		}
	}
	if !waited.Ready {
		return exitStatus(1)
	}
	return nil
}

// printWaitVerdict prints the verdict, unless it is plain text and an enclosing inquest run will print one. That one
// is better, since its recording also has the first failure.
func printWaitVerdict(c *cli.Context, verdict *analyze.Verdict) error {
	if c.String("output") != "text" || c.Bool("verbose") || !runWillJudge(c) {
		return printVerdict(c, verdict)
	}
	warn(c, "the verdict is left to inquest run, which prints it if the test fails")
	return annotate(c, verdict)
}

// endlessWait is the timeout that a negative --timeout stands for, as in kubectl.
const endlessWait = 7 * 24 * time.Hour

func waitRequest(c *cli.Context) (request workflow.WaitRequest, err error) {
	request = workflow.WaitRequest{
		Cluster: clusterOptions(c), Timeout: c.Duration("timeout"),
		Settle: c.Duration("settle"), MinReleases: c.Int("min-releases"), FailFast: c.Bool("fail-fast"),
		// A format such as JSON is read by a program, so it needs a verdict even if the wait passes.
		JudgePass: c.String("output") != "text",
		Progress:  func(line string) { fmt.Fprintln(c.App.ErrWriter, "inquest:", message.Inert(line)) },
	}
	if request.Timeout < 0 {
		request.Timeout = endlessWait
	}
	if request.Settle < 0 {
		return request, errors.New("--settle cannot be negative")
	}
	if err := request.Cluster.Validate(); err != nil {
		return request, err
	}
	if request.Goal, err = readWaitGoal(c); err != nil {
		return request, err
	}
	if err := readWaitSelectors(c, &request); err != nil {
		return request, err
	}
	err = readWaitTargets(c, &request)
	return request, err
}
