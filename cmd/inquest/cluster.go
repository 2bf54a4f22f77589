package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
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

// severalClustersFlags are clusterFlags for the commands that write a bundle, which can hold several clusters.
func severalClustersFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringSliceFlag{Name: "kubeconfig", KeepSpace: true, Usage: "the kubeconfig `FILE`, or a pattern, of one or more clusters"},
		&cli.StringSliceFlag{Name: "context", KeepSpace: true, Usage: "the kubeconfig context `NAME` of a cluster"},
		&cli.BoolFlag{Name: "keep-specs", Usage: "also keep custom resources' specs and whole statuses, ConfigMap data and env values, scrubbed"},
	}, slices.DeleteFunc(clusterFlags(), func(flag cli.Flag) bool { return slices.Contains([]string{"kubeconfig", "context"}, flag.Names()[0]) })...)
}

// firstAndMore returns the values of a flag that only some commands let the user repeat.
func firstAndMore(c *cli.Context, name string) (first string, more []string) {
	if _, isRepeatable := c.Value(name).(cli.StringSlice); !isRepeatable {
		return c.String(name), nil
	}
	values := slices.DeleteFunc(slices.Clone(c.StringSlice(name)), func(value string) bool { return value == "" })
	if len(values) == 0 {
		return "", nil
	}
	return values[0], values[1:]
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
	options := collect.Options{Namespaces: c.StringSlice("namespace"), Kinds: c.StringSlice("kind"), Redact: c.StringSlice("redact")}
	options.KeepSpecs = c.Bool("keep-specs")
	options.Kubeconfig, options.MoreKubeconfigs = firstAndMore(c, "kubeconfig")
	options.Context, options.MoreContexts = firstAndMore(c, "context")
	return options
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
