package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// explainMistakes makes every command answer a wrong flag or subcommand with one line.
func explainMistakes(commands []*cli.Command) {
	for _, command := range commands {
		// Without this, a path called "help" or "h" would be taken for a subcommand.
		command.HideHelpCommand = true
		command.OnUsageError = usageError
		if len(command.Subcommands) > 0 {
			command.Action = noSuchCommand
			explainMistakes(command.Subcommands)
		}
	}
}

func usageError(c *cli.Context, err error, _ bool) error {
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		if len(name) > 1 {
			name = "-" + name
		}
		return mistake(c, "flag", "-"+name, flagNames(c.Command))
	}
	return fmt.Errorf("%w; see '%s --help'", err, c.Command.HelpName)
}

func noSuchCommand(c *cli.Context) error {
	switch {
	case c.Args().Present():
		return mistake(c, "command", c.Args().First(), commandNames(c.Command.Subcommands))
	case c.Command.Name == c.App.Name:
		return errors.Join(cli.ShowAppHelp(c), exitStatus(usageStatus))
	}
	return errors.Join(cli.ShowSubcommandHelp(c), exitStatus(usageStatus))
}

// mistake suggests a name only if it is close to what was typed.
func mistake(c *cli.Context, noun, typed string, names []string) error {
	nearest, least := "", 2+len(typed)/4
	for _, name := range names {
		distance := smetrics.WagnerFischer(strings.ToLower(typed), name, 1, 1, 1)
		if len(strings.TrimLeft(typed, "-")) > 2 && strings.HasPrefix(name, typed) {
			distance = 1
		}
		if distance < least {
			nearest, least = name, distance
		}
	}
	if nearest != "" {
		return fmt.Errorf("there is no %s %q; did you mean %q?", noun, typed, nearest)
	}
	return fmt.Errorf("there is no %s %q; see '%s --help'", noun, typed, c.Command.HelpName)
}
