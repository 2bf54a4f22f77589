package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kinds"
)

func namesReleaseKind(word string) bool { return kinds.Spelled(word) == kinds.HelmRelease }

// kubectlWaitFlags are accepted out of habit. Each asks for what wait does anyway.
func kubectlWaitFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "all", Usage: "wait for all releases, which is the default"},
		&cli.BoolFlag{Name: "all-namespaces", Aliases: []string{"A"}, Usage: "look in all namespaces, which is the default"},
		&cli.StringFlag{Name: "for", Usage: "`condition=Ready`, which is the default and the only choice"},
	}
}

// waitTargets reads the releases to wait for, and refuses what could only time out.
func waitTargets(c *cli.Context) (targets []bundle.Ref, err error) {
	args := c.Args().Slice()
	if c.Bool("all") && len(args) > 0 && namesReleaseKind(args[0]) {
		args = args[1:]
	}
	switch condition := strings.TrimSuffix(strings.ToLower(c.String("for")), "=true"); {
	case c.IsSet("for") && condition != "condition=ready":
		return nil, errors.New("--for can only be condition=Ready")
	case c.Bool("all") && len(args) > 0:
		return nil, errors.New("give either names or --all, not both")
	case c.Bool("all-namespaces") && c.IsSet("namespace"):
		return nil, errors.New("give either -n or -A, not both")
	}
	for _, arg := range args {
		target, err := waitTarget(c, arg)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	exact := len(targets) > 0 && !slices.ContainsFunc(targets, func(t bundle.Ref) bool { return t.Namespace == "" })
	if least := c.Int("min-releases"); exact && least > len(targets) {
		return nil, fmt.Errorf("--min-releases %d can never be met, since only the named releases count", least)
	}
	return targets, nil
}

func waitTarget(c *cli.Context, arg string) (bundle.Ref, error) {
	const noKind = "wait takes no kind, only NAME or NAMESPACE/NAME"
	parts := append([]string{""}, strings.Split(arg, "/")...)
	target := bundle.Ref{Kind: kinds.HelmRelease.Name, Namespace: parts[len(parts)-2], Name: parts[len(parts)-1]}
	hint := ""
	if namesReleaseKind(parts[1]) {
		hint = "; " + noKind
	}
	watched := c.StringSlice("namespace")
	switch {
	case len(parts) > 3 || slices.Contains(parts[1:], "") || strings.Contains(target.Namespace, ".") || arg != strings.ToLower(arg):
		return target, fmt.Errorf("%q is not NAMESPACE/NAME%s", arg, hint)
	case target.Namespace != "" && len(watched) > 0 && !slices.Contains(watched, target.Namespace):
		return target, fmt.Errorf("%s can never match, since -n reads only %s%s", arg, strings.Join(watched, ", "), hint)
	// A namespace or a release may really be called hr.
	case hint != "" && target.Namespace == "":
		warn(c, fmt.Sprintf("%s is taken for the name of a release%s", arg, hint))
	case hint != "" && len(watched) == 0:
		warn(c, fmt.Sprintf("%s is taken for the release %s in the namespace %s%s", arg, target.Name, target.Namespace, hint))
	}
	return target, nil
}
