package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/app/supervise"
	"github.com/inquest/inquest/internal/secret/redact"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "record the cluster while a test runs, and give the verdict if it fails",
		UsageText: "inquest run --out PATH [flags] -- CMD [ARG...]",
		Description: `Exits with CMD's status, whatever the cluster, the disk or the recorder does.
Nothing limits CMD's time.

Examples:
  inquest run --out artifacts/cluster.tar.gz --keep-output -- make e2e
  inquest run --out artifacts/e2e --test-report e2e.xml -- ginkgo --junit-report e2e.xml
  inquest run --out artifacts/e2e --github-annotations -- timeout 30m bats tests/`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write the bundle to `PATH`, a folder or a .tar.gz"},
			&cli.DurationFlag{Name: "collect-timeout", Value: 2 * time.Minute, Usage: "give the snapshot after CMD at most `DURATION`"},
			&cli.BoolFlag{Name: "keep-output", Usage: "keep the end of CMD's output in the bundle, scrubbed"},
			testReportFlag(),
			historyFlag(),
			annotationsFlag(),
			&cli.BoolFlag{Name: supervise.RelayFlag, Hidden: true},
			&cli.BoolFlag{Name: supervise.GuardFlag, Hidden: true},
		}, forwardedFlags()...),
		Action: runAction,
	}
}

// forwardedFlags are the flags that run passes on to record and collect. --timeout is left out, as it would seem to
// limit CMD.
func forwardedFlags() []cli.Flag {
	flags := slices.DeleteFunc(severalClustersFlags(), func(flag cli.Flag) bool { return flag.Names()[0] == "timeout" })
	return append(flags, configFlag(), &cli.StringFlag{Name: "label", Usage: "a `NAME` for this cluster or stage"})
}

func runAction(c *cli.Context) error {
	if c.Bool(supervise.GuardFlag) && !c.Args().Present() {
		return supervise.Guard()
	}
	if c.Bool(supervise.RelayFlag) && !c.Args().Present() {
		supervise.Relay()
		return nil
	}
	request := supervise.RunRequest{
		CollectFlags:   forwardedArgs(c, []cli.Flag{testReportFlag(), historyFlag()}),
		KeepOutput:     c.Bool("keep-output"),
		Command:        c.Args().Slice(),
		Out:            c.String("out"),
		Flags:          forwardedArgs(c, forwardedFlags()),
		CollectTimeout: c.Duration("collect-timeout"),
		Annotate:       c.Bool(supervise.AnnotationsFlag),
	}
	// The flags are checked here. In a child process a wrong flag would be only a warning, and CMD would run unrecorded.
	cluster := clusterOptions(c)
	if err := cluster.Validate(); err != nil {
		return err
	}
	patterns := commandPatterns(request.Command)
	for _, pattern := range patterns {
		request.Flags = append(request.Flags, "--redact="+pattern)
	}
	scrubber, err := redact.WithPatterns(append(patterns, cluster.Redact...))
	if err != nil {
		return err
	}
	switch {
	case request.Out == "" || request.Out == "--": // `--out $DIR -- CMD` gives "--" if DIR is empty
		return errors.New("run needs --out PATH, a folder or a .tar.gz, before the command")
	case request.Out == "-":
		return checkOut(c)
	case len(request.Command) == 0:
		return errors.New("run needs a command: inquest run --out PATH -- CMD [ARG...]")
	case request.CollectTimeout <= 0:
		return errors.New("--collect-timeout must be more than zero")
	}
	request.Warn = func(err error) {
		fmt.Fprintln(c.App.ErrWriter, "inquest:", oneLine(errors.New(scrubber.Text(err.Error()))))
	}
	limitMemory(runMemory)
	// If the executable's path is not known, run warns that its child processes did not start, and CMD still runs.
	request.Self, _ = os.Executable()
	return exitStatus(supervise.Run(request))
}

// commandPatterns returns --redact patterns for the secrets on CMD's command line, which the test may well pass to the
// cluster. A secret that is a plain word, such as "admin", is left out: unlike a known literal, a pattern would also be
// masked inside names and images.
func commandPatterns(command []string) (patterns []string) {
	const longest = 4096 // far below the limit on one argument, even when quoted
	for _, secret := range redact.ArgumentSecrets(command) {
		if strings.Trim(secret, "abcdefghijklmnopqrstuvwxyz-") != "" && utf8.ValidString(secret) && len(secret) <= longest {
			patterns = append(patterns, regexp.QuoteMeta(secret))
		}
	}
	return patterns
}

// forwardedArgs returns those of the flags that the user set, as arguments for a child process.
func forwardedArgs(c *cli.Context, flags []cli.Flag) (args []string) {
	for _, flag := range flags {
		name := flag.Names()[0]
		if !c.IsSet(name) {
			continue
		}
		values := []string{c.String(name)}
		if _, repeatable := flag.(*cli.StringSliceFlag); repeatable {
			values = c.StringSlice(name)
		}
		for _, value := range values {
			args = append(args, "--"+name+"="+value)
		}
	}
	return args
}
