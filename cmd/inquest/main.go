// Command inquest names the root cause of a failed Kubernetes, Flux or Helm install.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/message"
	"github.com/inquest/inquest/internal/redact"
)

// version is stamped by the build.
var version = "dev"

const usageStatus = 2

// exitStatus is an error that ends the program with that status and prints nothing.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run(os.Args, os.Stdin, os.Stdout, os.Stderr)) }

func commands() []*cli.Command {
	return []*cli.Command{analyzeCommand(), collectCommand(), recordCommand(), runCommand(), waitCommand(), diffCommand(), triageCommand()}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	app := &cli.App{
		Name:    "inquest",
		Usage:   "name the release that stalled an install, its first failure and its cause",
		Version: version,
		Reader:  stdin, Writer: stdout, ErrWriter: stderr,
		Commands:                  commands(),
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
		Action:                    noSuchCommand,
	}
	for _, command := range app.Commands {
		// Without this, a path called "help" or "h" would be taken for a subcommand.
		command.HideHelpCommand = true
		if command.OnUsageError == nil {
			command.OnUsageError = usageError
		}
	}
	err := app.Run(flagsFirst(app.Commands, args))
	if status, silent := errors.AsType[exitStatus](err); silent || err == nil {
		return int(status)
	}
	fmt.Fprintln(stderr, "inquest:", oneLine(err))
	return usageStatus
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see '%s --help'", err, c.Command.HelpName)
}

func noSuchCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return errors.Join(cli.ShowAppHelp(c), exitStatus(usageStatus))
	}
	return fmt.Errorf("there is no command %q; %s", c.Args().First(), strings.ToLower(cli.SuggestCommand(c.App.Commands, c.Args().First())))
}

// oneLine makes an error safe to print: it may quote a file's content.
func oneLine(err error) string {
	return message.Inert(redact.New().Text(err.Error()))
}
