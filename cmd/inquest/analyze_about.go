package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/model/analysis"
)

func aboutFlag() cli.Flag {
	return &cli.StringFlag{Name: "about", Usage: "give the verdict on the object `KIND/NAME` alone, such as deploy/web; -n gives its namespace"}
}

// questionOf returns nil if the verdict is to be on the whole run. With --live, -n alone only narrows what is read.
func questionOf(c *cli.Context) (*analysis.Question, error) {
	if !c.IsSet("about") && (c.Bool("live") || !c.IsSet("namespace")) {
		return nil, nil
	}
	if c.IsSet("baseline") {
		return nil, errors.New("--baseline compares whole runs, and does not go with --about or -n")
	}
	question, err := analysis.ParseQuestion(c.String("about"), c.StringSlice("namespace"))
	return &question, err
}

// judgeOrAnswer returns the verdict on the whole run, or on what --about and -n ask for if question is not nil.
func judgeOrAnswer(c *cli.Context, question *analysis.Question, run workflow.StoredRun, baselines []workflow.StoredRun) (verdict *analyze.Verdict, err error) {
	switch {
	case question == nil:
		verdict = workflow.JudgeFor(c.String("output"), run, baselines...)
	case run.Evidence == nil:
		return nil, errors.New("--about and -n need the run's bundle: a stored verdict holds no objects")
	default:
		if verdict, err = analyze.Internal(analysis.Key).About(run.Evidence, *question); err != nil {
			return nil, err
		}
	}
	// The arguments may include a test report or a log. Only a folder or an archive can be the bundle.
	if bundles := slices.DeleteFunc(slices.Clone(c.Args().Slice()), isNoBundle); len(bundles) == 1 {
		workflow.AddServeLines(verdict, bundles[0], c.String("snapshot"))
	}
	return verdict, nil
}

func isNoBundle(path string) bool {
	info, err := os.Stat(path)
	isArchive := slices.ContainsFunc([]string{".tar.gz", ".tgz", ".tar", ".zip"}, func(ending string) bool { return strings.HasSuffix(path, ending) })
	return err != nil || !info.IsDir() && !isArchive
}
