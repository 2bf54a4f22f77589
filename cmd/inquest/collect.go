package main

import (
	"fmt"
	"os/signal"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/app/supervise"
	"github.com/inquest/inquest/internal/app/workflow"
)

func collectCommand() *cli.Command {
	return &cli.Command{
		Name:      "collect",
		Usage:     "take one snapshot of the cluster",
		UsageText: "inquest collect --out PATH [--status N] [flags]",
		Description: `Exits 0 whatever the cluster, the kubeconfig or the disk does, so that it is safe in a trap.
The bundle holds the verdict as text, JSON and HTML. When --status is not 0, it is also printed.

Examples:
  inquest collect --out artifacts/e2e --status "$?"
  inquest collect --out tenant.tar.gz --kubeconfig tenant.kubeconfig --label tenant`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write the bundle to `PATH`, a folder or a .tar.gz"},
			&cli.IntFlag{Name: "status", Usage: "the test's exit status `N`", DefaultText: "not known"},
			&cli.StringFlag{Name: "label", Usage: "a `NAME` for this snapshot or cluster"},
			&cli.BoolFlag{Name: "strict", Usage: "exit 1 if a read fell short, and 2 if the bundle could not be written"},
			testReportFlag(),
			historyFlag(),
			configFlag(),
			&cli.StringFlag{Name: supervise.OwnerFlag, Hidden: true},
			&cli.IntFlag{Name: workflow.SecretsFlag, Hidden: true},
			&cli.IntFlag{Name: workflow.OutputFlag, Hidden: true},
			annotationsFlag(),
		}, severalClustersFlags()...),
		Action: runCollect,
	}
}

func testReportFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "test-report", Usage: "add the JUnit XML or go test -json in the files that `GLOB` matches"}
}

func runCollect(c *cli.Context) error {
	request, err := collectRequest(c)
	if err != nil {
		return err
	}
	surviveClosedOutput()
	ctx, stop := signal.NotifyContext(c.Context, stopSignals...)
	defer stop()
	warnOfFolder(c)
	settings, err := loadSettings(c)
	warnOfSettings(c, err)
	request.SettingsError = err
	request.Cluster.Health, request.Labels = settings.Health, labels(c, settings)
	if request.Owner == "" {
		var finishNaming func()
		request.IsInRun, finishNaming = collect.NameToRuns(request.Cluster, request.Label)
		defer finishNaming()
	}

	progress := startProgress(c.App.ErrWriter, "reading the cluster")
	collected, err := workflow.Collect(ctx, request)
	progress.stop()
	printCollected(c, collected, err)
	switch {
	case !c.Bool("strict"):
		return nil
	case err != nil:
		return exitStatus(2)
	case collected.Shortfall() != "":
		return exitStatus(1)
	}
	return nil
}

func collectRequest(c *cli.Context) (workflow.CollectRequest, error) {
	request, err := clusterRequest(c)
	request.Out, request.Label, request.Owner = c.String("out"), c.String("label"), c.String(supervise.OwnerFlag)
	request.TestReports = c.StringSlice("test-report")
	request.Output, request.RecorderPipe = inherited(c, workflow.OutputFlag), inherited(c, workflow.SecretsFlag)
	if c.IsSet("status") {
		request.TestStatus = new(c.Int("status"))
	}
	switch {
	case c.Args().Present():
		err = fmt.Errorf("unexpected argument %q: name the bundle with --out", c.Args().First())
	case err == nil:
		err = checkOut(c)
	}
	return request, err
}

// printCollected cannot fail: neither a closed stream nor a panic may change the test's exit status.
func printCollected(c *cli.Context, collected workflow.Collected, err error) {
	note := func(line string) {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "inquest:", line)
	}
	defer func() {
		if cause := recover(); cause != nil {
			note(fmt.Sprintf("internal error: %v", cause))
		}
	}()
	if collected.Location != "" {
		note(collected.Summary())
	}
	if err != nil {
		note("collect failed: " + oneLine(err))
	} else if shortfall := collected.Shortfall(); shortfall != "" {
		note(shortfall)
	}
	if collected.StillRecording > 0 {
		note("another recorder of this cluster and label is still running; each collect into the same --out stops one")
	}
	if collected.Verdict != nil {
		if err := printVerdict(c, collected.Verdict); err != nil {
			note("could not print the verdict: " + err.Error())
		}
	}
}
