package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// completeVerb is the hidden argument with which the scripts ask for candidates. The CLI library's own completion is
// not used, because it runs the command if "--" is on the line.
const completeVerb = "__complete"

// Each script passes the words up to the cursor, and offers files if it gets no candidate.
var completionScripts = map[string]string{
	"bash": `_inquest() {
  local IFS=$'\n'
  COMPREPLY=($("${COMP_WORDS[0]}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _inquest inquest
`,
	"zsh": `#compdef inquest
_inquest() {
  local -a found
  found=(${(f)"$("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _inquest ]]; then _inquest; else compdef _inquest inquest; fi
`,
	"fish": `function __inquest
  set -l current (commandline -ct)
  inquest __complete (commandline -opc)[2..] "$current" 2>/dev/null
end
complete -c inquest -f -n 'count (__inquest) >/dev/null' -a '(__inquest)'
`,
}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the completion script for a shell",
		ArgsUsage: "bash|zsh|fish",
		Description: `Examples:
  source <(inquest completion bash)
  inquest completion zsh > "${fpath[1]}/_inquest"
  inquest completion fish > ~/.config/fish/completions/inquest.fish`,
		Action: func(c *cli.Context) error {
			script, known := completionScripts[c.Args().First()]
			if !known || c.NArg() != 1 {
				return errors.New("completion needs one shell: bash, zsh or fish")
			}
			_, err := fmt.Fprint(c.App.Writer, script)
			return err
		},
	}
}

// candidates returns the completions of the last word.
func candidates(commands []*cli.Command, words []string) []string {
	if len(words) == 0 || slices.Contains(words[:len(words)-1], "--") {
		return nil
	}
	before, current := words[:len(words)-1], words[len(words)-1]
	command := &cli.Command{Subcommands: commands}
	for len(before) > 0 && command.Command(before[0]) != nil {
		command, before = command.Command(before[0]), before[1:]
	}
	var all []string
	switch flag := flagAwaitingValue(command, before); {
	case flag != nil:
		if choice, limited := flag.(*choiceFlag); limited {
			all = choice.choices
		}
	case strings.HasPrefix(current, "-"):
		all = append(flagNames(command), "--help")
	case len(before) == 0 && command.Name == "completion":
		all = slices.Sorted(maps.Keys(completionScripts))
	case len(before) == 0:
		all = commandNames(command.Subcommands)
	}
	return slices.DeleteFunc(slices.Clone(all), func(word string) bool { return !strings.HasPrefix(word, current) })
}

func flagAwaitingValue(command *cli.Command, words []string) cli.Flag {
	if len(words) == 0 || !strings.HasPrefix(words[len(words)-1], "-") {
		return nil
	}
	name := strings.TrimLeft(words[len(words)-1], "-")
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), name) && takesValue(command, name) {
			return flag
		}
	}
	return nil
}

func flagNames(command *cli.Command) (names []string) {
	for _, flag := range command.VisibleFlags() {
		names = append(names, "--"+flag.Names()[0])
	}
	return names
}

func commandNames(commands []*cli.Command) (names []string) {
	for _, command := range commands {
		if !command.Hidden {
			names = append(names, command.Name)
		}
	}
	return names
}
