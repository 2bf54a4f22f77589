package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/inquest/inquest/report"
)

func outputFlag(formats ...string) cli.Flag {
	return &cli.StringFlag{
		Name: "output", Aliases: []string{"o"}, Value: formats[0], Usage: "`FORMAT`: " + strings.Join(formats, ", "),
		Action: func(_ *cli.Context, format string) error {
			if !slices.Contains(formats, format) {
				return fmt.Errorf("there is no output format %q; choose from %s", format, strings.Join(formats, ", "))
			}
			return nil
		},
	}
}

func verboseFlag() cli.Flag {
	return &cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "list every root, note and piece of evidence instead of fitting one screen"}
}

// terminalWidth returns 0 if w is not a terminal.
func terminalWidth(w io.Writer) int {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 100
}

// textStyle colours and wraps for a terminal, and leaves logs and pipes plain.
func textStyle(c *cli.Context) report.Style {
	width := terminalWidth(c.App.Writer)
	return report.Style{
		Width:   min(width, 120),
		Color:   width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
		Verbose: c.Bool("verbose"),
	}
}
