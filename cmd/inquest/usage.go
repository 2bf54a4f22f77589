package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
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
		return mistake(c, "flag", dashed(name), flagNames(c.Command))
	}
	if name, bare := strings.CutPrefix(err.Error(), "flag needs an argument: -"); bare {
		err = fmt.Errorf("%s needs a value", dashed(name))
	} else if parts := invalidValue.FindStringSubmatch(err.Error()); parts != nil {
		value, _ := strconv.Unquote(parts[1])
		err = cmp.Or(wrongValue(c.Command, parts[2], value), err)
	}
	return fmt.Errorf("%w; see '%s --help'", err, c.Command.HelpName)
}

var (
	// invalidValue matches the flag parser's error, which writes every flag with one dash and does not say what is
	// wrong with the value.
	invalidValue = regexp.MustCompile(`^invalid (?:boolean )?value (".*") for (?:flag )?-([\w-]+): `)
	bareNumber   = regexp.MustCompile(`^\d+(\.\d+)?$`)
)

func dashed(name string) string {
	if len(name) > 1 {
		return "--" + name
	}
	return "-" + name
}

// wrongValue returns an error that says what type of value a flag takes, or nil if the flag takes any text.
func wrongValue(command *cli.Command, name, value string) error {
	for _, flag := range command.Flags {
		if !slices.Contains(flag.Names(), name) {
			continue
		}
		switch flag.(type) {
		case *cli.DurationFlag:
			if bareNumber.MatchString(value) {
				return fmt.Errorf("%s %s needs a unit, as in %[2]ss or %[2]sm", dashed(name), value)
			}
			return fmt.Errorf("%s needs a duration such as 30s or 5m, not %q", dashed(name), value)
		case *cli.IntFlag:
			return fmt.Errorf("%s needs a whole number, not %q", dashed(name), value)
		case *cli.BoolFlag:
			return fmt.Errorf("%s needs true or false, not %q", dashed(name), value)
		}
	}
	return nil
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

// mistake returns the error for an unknown flag or command. It suggests a name only if one is close to what was typed.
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
