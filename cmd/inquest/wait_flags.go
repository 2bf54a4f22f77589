package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/fields"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/kube"
)

// kubectlWaitFlags are the flags that wait shares with kubectl wait.
func kubectlWaitFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "for", KeepSpace: true,
			Usage: "wait for `WHAT` in place of readiness: condition=NAME[=VALUE], jsonpath={PATH}[=VALUE], create or delete",
		},
		&cli.BoolFlag{Name: "all", Usage: "wait for all objects of the kinds given as the argument"},
		&cli.BoolFlag{Name: "all-namespaces", Aliases: []string{"A"}, Usage: "look in all namespaces, not only the context's", Action: refuseBothScopes},
		&cli.StringFlag{Name: "selector", Aliases: []string{"l"}, Usage: "wait for the objects whose labels match `QUERY`"},
		&cli.StringFlag{Name: "field-selector", Usage: "wait for the objects whose fields match `QUERY`"},
		&cli.StringSliceFlag{Name: "filename", Aliases: []string{"f"}, Usage: "wait for the objects in `FILE`, a folder, a URL, or - for stdin"},
		&cli.BoolFlag{Name: "recursive", Aliases: []string{"R"}, Value: true, Usage: "read the subfolders of a folder given with -f"},
	}
}

// readWaitGoal reads the values of --for.
func readWaitGoal(c *cli.Context) (goal workflow.Goal, err error) {
	for _, text := range c.StringSlice("for") {
		switch strings.ToLower(text) {
		case "create":
			goal.Created = true
		case "delete":
			goal.Deleted = true
		default:
			check, err := kube.ParseCheck(text)
			if err != nil {
				return goal, fmt.Errorf("--for %s: %w", text, err)
			}
			goal.Checks = append(goal.Checks, check)
		}
	}
	if goal.Deleted && c.IsSet("min-releases") {
		return goal, errors.New("--min-releases does not go with --for delete")
	}
	return goal, nil
}

func readWaitSelectors(c *cli.Context, request *workflow.WaitRequest) (err error) {
	if selector := c.String("selector"); selector != "" {
		if request.Labels, err = k8slabels.Parse(selector); err != nil {
			return fmt.Errorf("--selector %s: %w", selector, err)
		}
	}
	request.Fields = c.String("field-selector")
	if _, err := fields.ParseSelector(request.Fields); err != nil {
		return fmt.Errorf("--field-selector %s: %w", request.Fields, err)
	}
	return nil
}
