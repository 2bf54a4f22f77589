package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/app/supervise"
	"github.com/inquest/inquest/internal/app/workflow"
)

// detachedLifetime is the longest that a job runs on GitHub's own runners.
const detachedLifetime = 6 * time.Hour

func recordCommand() *cli.Command {
	cluster := slices.DeleteFunc(severalClustersFlags(), func(flag cli.Flag) bool { return flag.Names()[0] == "timeout" })
	return &cli.Command{
		Name:      "record",
		Usage:     "keep a journal of the cluster while a test runs",
		UsageText: "inquest record --out PATH [--detach] [flags]",
		Description: `A later 'inquest collect --out PATH' stops the recorder and completes the bundle.
Exits 0 whatever the cluster, the kubeconfig or the disk does.

Examples:
  inquest record --out artifacts/e2e --detach
  ./e2e.sh; inquest collect --out artifacts/e2e --status "$?"`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write the journal to `PATH`, a folder or a .tar.gz"},
			&cli.BoolFlag{Name: "detach", Usage: "record in the background, and return once recording has started"},
			&cli.DurationFlag{Name: "max-lifetime", Usage: "stop after `DURATION`", DefaultText: "6h with --detach, else none"},
			&cli.StringFlag{Name: "label", Usage: "a `NAME` for this cluster"},
			configFlag(),
			&cli.StringFlag{Name: supervise.OwnerFlag, Hidden: true},
			&cli.IntFlag{Name: workflow.SecretsFlag, Hidden: true},
			&cli.IntFlag{Name: "ready-fd", Hidden: true, Usage: "write a byte to descriptor `N` and close it when recording has started"},
			&cli.IntFlag{Name: "lifeline-fd", Hidden: true, Usage: "stop when descriptor `N` reaches its end"},
		}, cluster...),
		Action: runRecord,
	}
}

func runRecord(c *cli.Context) error {
	request, err := recordRequest(c)
	if err != nil {
		return err
	}
	surviveClosedOutput()
	// A child process does not warn of a mistake in the settings, because its parent would report the first line of its
	// stderr as the reason for a failure. The parent or the collector warns instead.
	settings, err := loadSettings(c)
	request.Cluster.Health = settings.Health
	if !c.IsSet("ready-fd") {
		warnOfSettings(c, err)
		warnOfFolder(c)
		if workflow.RunningRecorders(request.Out, request.Label, request.Cluster) > 0 {
			warn(c, "another recorder of this cluster and label already writes to "+request.Out+"; each collect stops only one")
		}
	}
	if c.Bool("detach") {
		err = supervise.Detach(append(detachedArgs(request), "--config="+c.String("config")))
	} else {
		err = recordHere(c, request)
	}
	if err != nil {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "inquest: record failed:", oneLine(err))
	}
	return nil
}

func recordRequest(c *cli.Context) (workflow.RecordRequest, error) {
	request := workflow.RecordRequest{
		Cluster: clusterOptions(c), ToolVersion: version, Owner: c.String(supervise.OwnerFlag),
		Out: c.String("out"), Label: c.String("label"), MaxLifetime: c.Duration("max-lifetime"),
	}
	switch {
	case c.Args().Present():
		return request, fmt.Errorf("unexpected argument %q: name the bundle with --out", c.Args().First())
	case c.IsSet("max-lifetime") && request.MaxLifetime <= 0:
		return request, errors.New("--max-lifetime must be more than zero")
	case c.Bool("detach") && request.MaxLifetime == 0:
		request.MaxLifetime = detachedLifetime
	}
	return request, cmp.Or(checkOut(c), request.Cluster.Validate())
}

// detachedArgs returns the command line of the recorder that --detach starts.
func detachedArgs(request workflow.RecordRequest) []string {
	args := []string{
		"record", "--ready-fd=" + strconv.Itoa(supervise.DetachedReadyFD), "--max-lifetime=" + request.MaxLifetime.String(),
		"--out=" + request.Out, "--label=" + request.Label, "--keep-specs=" + strconv.FormatBool(request.Cluster.KeepSpecs),
	}
	add := func(flag string, values []string) {
		for _, value := range values {
			args = append(args, flag+"="+value)
		}
	}
	add("--kubeconfig", request.Cluster.Kubeconfigs())
	add("--context", request.Cluster.Contexts())
	add("--namespace", request.Cluster.Namespaces)
	add("--kind", request.Cluster.Kinds)
	add("--redact", request.Cluster.Redact)
	return args
}

// recordHere records in this process until it is stopped. It tells the process that started it when recording has
// begun, and stops if that process lets go of the lifeline.
func recordHere(c *cli.Context, request workflow.RecordRequest) error {
	limitMemory(recorderMemory)
	request.Counted = func(clusters int) { limitMemory(recorderMemory + int64(clusters-1)*furtherClusterMemory) }
	if request.Owner != "" {
		request.Process = os.Getppid()
	}
	ctx, stop := signal.NotifyContext(c.Context, stopSignals...)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if lifeline := inherited(c, "lifeline-fd"); lifeline != nil {
		go func() {
			_, _ = io.Copy(io.Discard, lifeline)
			cancel(errors.New("its supervisor let go"))
		}()
	}
	if collector := inherited(c, workflow.SecretsFlag); collector != nil {
		request.HandOver = func(message []byte) { workflow.Send(collector, message) }
	}
	ready := inherited(c, "ready-fd")
	var once sync.Once
	announce := func(news string) {
		once.Do(func() { _, _ = ready.WriteString(news); _ = ready.Close() })
	}
	request.Started = func(location string) {
		if announce(supervise.Ready); ready == nil {
			_, _ = fmt.Fprintln(c.App.ErrWriter, "inquest: recording into", location)
		}
	}
	err := workflow.Record(ctx, request)
	if err != nil {
		announce(oneLine(err))
	}
	return err
}

// inherited returns the descriptor that a flag names, or nil if it is not set.
func inherited(c *cli.Context, flag string) *os.File {
	if !c.IsSet(flag) {
		return nil
	}
	return supervise.Inherited(c.Int(flag), flag)
}
