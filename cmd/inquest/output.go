package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/app/supervise"
	"github.com/inquest/inquest/report"
)

// choiceFlag is a flag whose values the shell can complete.
type choiceFlag struct {
	*cli.StringFlag
	choices []string
}

func outputFlag(formats ...string) cli.Flag {
	return &choiceFlag{choices: formats, StringFlag: &cli.StringFlag{
		Name: "output", Aliases: []string{"o"}, Value: formats[0], Usage: "`FORMAT`: " + strings.Join(formats, ", "),
		Action: func(_ *cli.Context, format string) error {
			if !slices.Contains(formats, format) {
				return fmt.Errorf("there is no output format %q; choose from %s", format, strings.Join(formats, ", "))
			}
			return nil
		},
	}}
}

// viewFlags choose how a verdict is shown.
func viewFlags() []cli.Flag {
	return []cli.Flag{
		outputFlag(report.Formats()...),
		verboseFlag(),
		&cli.BoolFlag{Name: "graph", Usage: "also show who waits on whom, as a tree"},
		&cli.BoolFlag{Name: "timeline", Usage: "also show how long each release was blocked and working, and the critical path"},
	}
}

func annotationsFlag() cli.Flag {
	return &cli.BoolFlag{Name: supervise.AnnotationsFlag, Usage: "also write each root to stderr as a GitHub Actions annotation"}
}

// annotate writes GitHub Actions annotations if the flag asks for them. They go to stderr, which GitHub reads too, so
// that stdout can be redirected to a file.
func annotate(c *cli.Context, verdict *analyze.Verdict) error {
	if !c.Bool(supervise.AnnotationsFlag) {
		return nil
	}
	return report.Annotations(c.App.ErrWriter, verdict)
}

// printVerdict writes a verdict as the command's flags ask.
func printVerdict(c *cli.Context, verdict *analyze.Verdict) error {
	format, style := cmp.Or(c.String("output"), "text"), textStyle(c)
	err := report.Verdict(c.App.Writer, format, verdict, style)
	if err == nil && format == "text" && c.Bool("graph") {
		err = report.Tree(c.App.Writer, verdict, style)
	}
	if err == nil && format == "text" && c.Bool("timeline") {
		err = report.Timeline(c.App.Writer, verdict, style)
	}
	return errors.Join(err, annotate(c, verdict))
}

// warn writes a line to stderr that changes no exit status.
func warn(c *cli.Context, text string) {
	fmt.Fprintln(c.App.ErrWriter, "inquest:", oneLine(errors.New(text)))
}

func verboseFlag() cli.Flag {
	return &cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "list every root, note and piece of evidence, however long"}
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
