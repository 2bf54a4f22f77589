package main

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's flags in front of its paths, because the parser stops at the first path.
// A lone "-" is a path, and nothing after "--" is a flag.
func flagsFirst(commands []*cli.Command, args []string) []string {
	if len(args) < 2 {
		return args
	}
	i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[1]) })
	// What follows run's first argument belongs to the user's command.
	if i < 0 || commands[i].Name == "run" {
		return args
	}
	if len(commands[i].Subcommands) > 0 {
		return append(args[:1:1], flagsFirst(commands[i].Subcommands, args[1:])...)
	}
	flags, paths := slices.Clone(args[:2]), []string{"--"}
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		switch arg := rest[0]; {
		case arg == "--":
			return slices.Concat(flags, paths, rest[1:])
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			paths = append(paths, arg)
		case takesValue(commands[i], strings.TrimLeft(arg, "-")):
			if len(rest) == 1 {
				return append(flags, arg) // the parser reports the missing value
			}
			flags, rest = append(flags, arg, rest[1]), rest[1:]
		case hasAttachedValue(commands[i], arg):
			flags = append(flags, arg[:2], arg[2:]) // -ojson, as in kubectl
		default:
			flags = append(flags, arg)
		}
	}
	if len(paths) == 1 {
		return flags
	}
	return slices.Concat(flags, paths)
}

func isFlag(command *cli.Command, nameAndValue string) bool {
	name, _, _ := strings.Cut(nameAndValue, "=")
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) })
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		_, isSwitch := flag.(*cli.BoolFlag)
		return !isSwitch && slices.Contains(flag.Names(), name)
	})
}

// hasAttachedValue reports whether an argument is a one-letter flag that is joined to its value, such as -ojson.
func hasAttachedValue(command *cli.Command, arg string) bool {
	if len(arg) <= 2 || arg[1] == '-' || arg[2] == '=' {
		return false
	}
	return takesValue(command, arg[1:2]) && !isFlag(command, arg[1:])
}

// runPaths returns the arguments, each of which is one run. On Windows it expands patterns such as runs\*, because the
// shell does not.
func runPaths(c *cli.Context) (paths []string) {
	if runtime.GOOS != "windows" {
		return c.Args().Slice()
	}
	for _, path := range c.Args().Slice() {
		matches, _ := filepath.Glob(path)
		if len(matches) == 0 {
			matches = []string{path}
		}
		paths = append(paths, matches...)
	}
	return paths
}
