package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/app/workflow"
)

// clusterFlags are the flags of every command that reads a cluster.
func clusterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "kubeconfig", Usage: "the kubeconfig `FILE`, as in kubectl"},
		&cli.StringFlag{Name: "context", Usage: "the kubeconfig context `NAME`, as in kubectl"},
		&cli.StringSliceFlag{Name: "namespace", Aliases: []string{"n"}, Usage: "read only the namespace `NAME`"},
		&cli.BoolFlag{Name: "all-namespaces", Aliases: []string{"A"}, Usage: "read all namespaces, which is the default", Action: refuseBothScopes},
		&cli.StringSliceFlag{Name: "kind", Usage: "also read the conditions of `KIND`, named as for kubectl get"},
		redactFlag(),
		&cli.DurationFlag{Name: "timeout", Value: 2 * time.Minute, Usage: "stop reading the cluster after `DURATION`"},
	}
}

func refuseBothScopes(c *cli.Context, all bool) error {
	if all && c.IsSet("namespace") {
		return errors.New("give either -n or -A, not both")
	}
	return nil
}

func redactFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "redact", KeepSpace: true, Usage: "also scrub what `REGEXP` matches"}
}

func clusterOptions(c *cli.Context) collect.Options {
	return collect.Options{
		Kubeconfig: c.String("kubeconfig"),
		Context:    c.String("context"),
		Namespaces: c.StringSlice("namespace"),
		Kinds:      c.StringSlice("kind"),
		Redact:     c.StringSlice("redact"),
	}
}

// clusterRequest reads the flags of clusterFlags.
func clusterRequest(c *cli.Context) (workflow.CollectRequest, error) {
	request := workflow.CollectRequest{
		Cluster:     clusterOptions(c),
		ToolVersion: version,
		Timeout:     c.Duration("timeout"),
	}
	if request.Timeout <= 0 {
		return request, errors.New("--timeout must be more than zero")
	}
	return request, request.Cluster.Validate()
}

// stopSignals end the reading of the cluster early. What was read until then is still used.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// liveEvidence reads the cluster that the flags name, and leaves no files behind.
func liveEvidence(c *cli.Context, health []bundle.HealthRule) (*bundle.Evidence, error) {
	request, err := clusterRequest(c)
	if err != nil {
		return nil, err
	}
	request.Cluster.Health = health
	request.Remark = func(line string) { _, _ = fmt.Fprintln(c.App.ErrWriter, "inquest:", line) }
	ctx, stop := signal.NotifyContext(c.Context, stopSignals...)
	defer stop()
	return workflow.LiveEvidence(ctx, request)
}
