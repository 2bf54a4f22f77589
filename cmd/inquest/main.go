// Command inquest names the root cause of a failed Kubernetes, Flux or Helm install.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/secret/redact"
)

const usageStatus = 2

// exitStatus is an error that ends the program with that status and prints nothing.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	limitMemory(analysisMemory)
	os.Exit(run(os.Args, os.Stdin, os.Stdout, os.Stderr))
}

func commands() []*cli.Command {
	return []*cli.Command{
		analyzeCommand(), collectCommand(), recordCommand(), runCommand(), waitCommand(), diffCommand(), triageCommand(),
		serveCommand(), imagesCommand(), demoCommand(), completionCommand(),
	}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	app := &cli.App{
		Name:     "inquest",
		HelpName: calledAs(args[0]),
		Usage:    "find out why an e2e test or an install on Kubernetes failed",
		Version:  version,
		Description: `Examples:
  inquest run --out e2e-bundle -- ./e2e.sh
  inquest analyze e2e-bundle
  inquest diff green-bundle e2e-bundle -o html > diff.html`,
		Reader: stdin, Writer: stdout, ErrWriter: stderr,
		Commands:                  commands(),
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
		Action:                    noSuchCommand,
	}
	if len(args) > 1 && args[1] == completeVerb {
		fmt.Fprint(stdout, strings.Join(append(candidates(app.Commands, args[2:]), ""), "\n"))
		return 0
	}
	explainMistakes(app.Commands)
	err := app.Run(flagsFirst(app.Commands, args))
	if status, silent := errors.AsType[exitStatus](err); silent || err == nil {
		return int(status)
	}
	fmt.Fprintln(stderr, "inquest:", oneLine(err))
	return usageStatus
}

// calledAs returns the command that the user typed. It is "kubectl inquest" if the binary is installed as a kubectl
// plugin.
func calledAs(program string) string {
	if strings.TrimSuffix(filepath.Base(program), ".exe") == "kubectl-inquest" {
		return "kubectl inquest"
	}
	return "inquest"
}

// oneLine makes an error safe to print: it may quote a file's content.
func oneLine(err error) string {
	return message.Inert(redact.New().Text(err.Error()))
}
