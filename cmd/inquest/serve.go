package main

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/syntax"

	"github.com/inquest/inquest/internal/app/serve"
	"github.com/inquest/inquest/internal/kube/message"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:      "serve",
		Usage:     "let kubectl read a bundle or a dump, as if its cluster were still there",
		ArgsUsage: "PATH [-- COMMAND...]",
		Description: `Serves a read-only Kubernetes API on loopback. With a command, it runs it with KUBECONFIG set
and exits with its status. Without one, it prints how to connect, and serves until interrupted.

Examples:
  inquest serve e2e-bundle -- kubectl get pods -A
  inquest serve e2e-bundle --at TestCheckout -- kubectl logs -n shop deploy/cart
  inquest serve support-bundle.tar.gz -- k9s`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "at", Usage: "go back to `TIME` (15:04:05 in UTC), or to when a test of that name failed"},
			&cli.StringFlag{Name: "cluster", Usage: "serve only the cluster called `NAME`, and not each as a context"},
			&cli.StringFlag{Name: "snapshot", Usage: "serve the snapshot called `NAME` instead of the last one"},
			redactFlag(),
			maxMemoryFlag(),
		},
		Action: serveAction,
	}
}

func serveAction(c *cli.Context) error {
	if c.Args().First() == "" {
		return errors.New("serve needs a PATH, as in: inquest serve e2e-bundle -- kubectl get pods -A")
	}
	surviveClosedOutput()
	clusters, err := loadClusters(c)
	if err != nil {
		return err
	}
	signals := serve.CatchSignals()
	servers, err := serve.Start(clusters)
	if err != nil {
		return err
	}
	defer func() { _ = servers.Close() }() // an error here must not change the command's exit status

	argv := c.Args().Tail()
	if len(argv) == 0 {
		if err := printHowToConnect(c, servers, clusters); err != nil {
			return err
		}
		<-signals
		return nil
	}
	if len(clusters) > 1 {
		warn(c, fmt.Sprintf("the current context is %s; --cluster picks another of %s", clusters[0].Name, contextsOf(clusters)))
	}
	command := exec.Command(argv[0], argv[1:]...)
	command.Stdin, command.Stdout, command.Stderr = c.App.Reader, c.App.Writer, c.App.ErrWriter
	status, err := servers.Run(command, signals)
	if err != nil {
		warn(c, err.Error())
	}
	return exitStatus(status)
}

func loadClusters(c *cli.Context) ([]serve.Cluster, error) {
	defer guardMemory(c, 1)()
	progress := startProgress(c.App.ErrWriter, "reading "+c.Args().First())
	defer progress.stop()
	request := serve.Request{Path: c.Args().First(), Input: inputOptions(c), Cluster: c.String("cluster"), At: c.String("at")}
	request.Input.Snapshot = c.String("snapshot")
	request.Note = func(text string) {
		progress.stop()
		warn(c, text)
	}
	return serve.Load(request)
}

func contextsOf(clusters []serve.Cluster) string {
	var names []string
	for _, cluster := range clusters {
		names = append(names, cluster.Name)
	}
	return message.Inert(strings.Join(names, ", "))
}

func printHowToConnect(c *cli.Context, servers *serve.Servers, clusters []serve.Cluster) error {
	path, _ := syntax.Quote(servers.Kubeconfig, syntax.LangBash) // Quote fails only on a NUL, which no path has
	setting := "export KUBECONFIG=" + path
	if runtime.GOOS == "windows" {
		setting = "$env:KUBECONFIG = '" + strings.ReplaceAll(servers.Kubeconfig, "'", "''") + "'"
	}
	what := "the cluster as of " + clusters[0].Time.UTC().Format(time.RFC3339)
	if len(clusters) > 1 {
		what = "the contexts " + contextsOf(clusters)
	}
	_, err := fmt.Fprintf(c.App.Writer, "Serving %s, read-only. In another terminal:\n\n  %s\n  kubectl get pods -A\n\nPress Ctrl-C to stop.\n", what, setting)
	return err
}
