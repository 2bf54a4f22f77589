package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/app/workflow"
)

// historyPatience is how long a command that has no timeout of its own may spend reading --history.
const historyPatience = time.Hour

func configFlag() cli.Flag {
	return &cli.StringFlag{Name: "config", Usage: "read known failures and rules of health from `FILE`", DefaultText: ".inquest.yaml"}
}

func historyFlag() cli.Flag {
	return &cli.StringFlag{Name: "history", Usage: "say whether a failure is new, by the earlier bundles or verdicts in the folder `PATH`"}
}

func loadSettings(c *cli.Context) (workflow.Settings, error) {
	return workflow.LoadSettings(c.String("config"))
}

// warnOfSettings reports a mistake in the settings as a warning. Commands that run beside a test use it, since such a
// mistake must not change the test's status.
func warnOfSettings(c *cli.Context, err error) {
	if err != nil {
		warn(c, "some of the settings are ignored: "+err.Error())
	}
}

func labels(c *cli.Context, settings workflow.Settings) workflow.Labels {
	return workflow.Labels{Known: settings.Known, History: c.String("history"), Own: c.Args().Slice(), Warn: func(err error) { warn(c, err.Error()) }}
}
