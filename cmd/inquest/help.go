package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/images/screen"
)

// flagUsageWidth leaves room for the longest flag's name within 100 columns.
const flagUsageWidth = 68

func init() {
	describe := cli.FlagStringer
	cli.FlagStringer = func(flag cli.Flag) string { return narrowFlagHelp(describe(flag)) }
}

// narrowFlagHelp shortens and wraps the CLI library's help line for a flag. The library prints a repeatable flag's name
// twice, which becomes "; repeatable".
func narrowFlagHelp(line string) string {
	names, usage, _ := strings.Cut(line, "\t")
	usage = strings.TrimSuffix(usage, " (default: false)")
	names, _, repeatable := strings.Cut(names, " [ ")
	if repeatable {
		usage += "; repeatable"
	}
	return names + "\t" + strings.Join(screen.Wrap(usage, flagUsageWidth, 0, 0), "\n\t")
}
