package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/kinds"
	"github.com/inquest/inquest/internal/workflow"
)

// kubectlWaitFlags are accepted out of habit. Each asks for what wait does anyway.
func kubectlWaitFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "all", Usage: "wait for all objects of the kinds given as arguments"},
		&cli.StringFlag{Name: "for", Usage: "`condition=Ready`, or the kind's own word for it, which is the default"},
	}
}

// readyConditions are what some kinds say for Ready, as kubectl's --for has it in lower case.
var readyConditions = map[string][]*kinds.Kind{
	"condition=available":                      {kinds.Deployment, kinds.APIService},
	"condition=complete":                       {kinds.Job},
	"condition=established":                    {kinds.CRD},
	"jsonpath={.status.health.status}=healthy": {kinds.Application},
}

// readWaitTargets fills in what to wait for, and refuses what could only time out.
func readWaitTargets(c *cli.Context, request *workflow.WaitRequest) (err error) {
	args, resources := c.Args().Slice(), kindsIn(c.StringSlice("resource"))
	switch {
	case c.Bool("all"):
		request.Targets, err = allOfKinds(c, append(resources, kindsIn(args)...))
	case len(args) == 0:
		request.Targets = allOf(resources)
	case len(resources) > 1:
		err = errors.New("names go with one --resource; for several kinds write KIND/NAME")
	case len(resources) == 1:
		request.Targets, err = namedTargets(c, resources[0], args)
	default:
		err = readBareNames(c, request)
	}
	if err != nil {
		return err
	}
	return checkTargets(c, request.Targets)
}

// kindsIn splits kubectl's "deploy,sts".
func kindsIn(words []string) (names []string) {
	for _, word := range words {
		names = append(names, strings.Split(word, ",")...)
	}
	return names
}

func allOf(names []string) (targets []workflow.Target) {
	if len(names) == 0 {
		return []workflow.Target{workflow.ReleaseTarget("", "")}
	}
	for _, name := range names {
		targets = append(targets, workflow.Target{Kind: name})
	}
	return targets
}

// allOfKinds takes one argument at most, as kubectl does. An unknown word that is no plural is most likely a name.
func allOfKinds(c *cli.Context, names []string) ([]workflow.Target, error) {
	if c.NArg() > 1 || strings.Contains(c.Args().First(), "/") {
		return nil, errors.New("give either names or --all, not both; several kinds are written as deploy,sts")
	}
	for _, name := range kindsIn(c.Args().Slice()) {
		if !looksLikeKind(name) && !strings.HasSuffix(name, "s") {
			return nil, fmt.Errorf("give either names or --all, not both; if %s is a kind, write its plural or --resource %[1]s", name)
		}
	}
	return allOf(names), nil
}

// looksLikeKind reports whether a word names a kind that inquest knows, or could be no namespace.
func looksLikeKind(word string) bool {
	return kinds.Spelled(word) != nil || kinds.SpellsCustom(word) || kinds.PrintedAs(word).Group != "" || strings.Contains(word, ".") || word != strings.ToLower(word)
}

// readBareNames reads arguments that come with no --resource. KIND/NAME and KIND NAME are kubectl's forms, but
// apps/web is also a release in the namespace apps. Both readings are kept, and the cluster decides.
func readBareNames(c *cli.Context, request *workflow.WaitRequest) (err error) {
	args := c.Args().Slice()
	releases, releasesErr := namedTargets(c, kinds.HelmRelease.Plural, args)
	if first := args[0]; looksLikeKind(first) && !strings.Contains(first, "/") {
		if len(args) == 1 {
			warn(c, first+" is taken for the name of a release; for the kind, add --all")
			request.Targets = releases
			return releasesErr
		}
		request.Namesakes = []workflow.Target{workflow.ReleaseTarget("", first)}
		request.Targets, err = namedTargets(c, first, args[1:])
	} else {
		request.Targets, request.Namesakes, err = kindsWithNames(c, args)
	}
	if releasesErr == nil && len(request.Namesakes) > 0 {
		request.AsReleases = releases
	}
	return err
}

// kindsWithNames reads KIND/NAME, and takes any other argument for a release.
func kindsWithNames(c *cli.Context, args []string) (targets, namesakes []workflow.Target, err error) {
	for _, arg := range args {
		kind, name, isPair := strings.Cut(arg, "/")
		// Only the cluster knows every kind. Where releases and kinds could be mixed, the word has to tell.
		mayBeKind := looksLikeKind(kind) || len(args) == 1 && !c.IsSet("namespace") && !c.IsSet("min-releases") && kind != "" && name != ""
		if isPair && mayBeKind && !strings.Contains(name, "/") {
			namesakes = append(namesakes, workflow.ReleaseTarget(kind, name))
		} else {
			kind, name = kinds.HelmRelease.Plural, arg
		}
		target, err := namedTarget(c, kind, name)
		if err != nil {
			return nil, nil, err
		}
		targets = appendNew(targets, target)
	}
	return targets, namesakes, nil
}

func namedTargets(c *cli.Context, kind string, args []string) (targets []workflow.Target, err error) {
	for _, arg := range args {
		target, err := namedTarget(c, kind, arg)
		if err != nil {
			return nil, err
		}
		targets = appendNew(targets, target)
	}
	return targets, nil
}

func appendNew(targets []workflow.Target, target workflow.Target) []workflow.Target {
	if slices.Contains(targets, target) {
		return targets
	}
	return append(targets, target)
}

func namedTarget(c *cli.Context, kind, arg string) (workflow.Target, error) {
	parts := append([]string{""}, strings.Split(arg, "/")...)
	target := workflow.Target{Kind: kind, Namespace: parts[len(parts)-2], Name: parts[len(parts)-1]}
	watched := c.StringSlice("namespace")
	switch {
	case len(parts) > 3 || slices.Contains(parts[1:], "") || strings.Contains(target.Namespace, ".") || arg != strings.ToLower(arg):
		return target, fmt.Errorf("%q is not NAME or NAMESPACE/NAME", arg)
	case target.Namespace != "" && len(watched) > 0 && !slices.Contains(watched, target.Namespace):
		return target, fmt.Errorf("%s can never match, since -n reads only %s; if %s is a kind, add its group or use --resource",
			arg, strings.Join(watched, ", "), target.Namespace)
	}
	return target, nil
}

func checkTargets(c *cli.Context, targets []workflow.Target) error {
	condition := strings.TrimSuffix(strings.ToLower(c.String("for")), "=true")
	meansAnother := func(t workflow.Target) bool {
		return !slices.Contains(readyConditions[condition], kinds.Spelled(t.Kind))
	}
	if c.IsSet("for") && condition != "condition=ready" && slices.ContainsFunc(targets, meansAnother) {
		return errors.New("--for can only be condition=Ready, or the kind's own word for it, such as a Deployment's Available")
	}
	exact := !slices.ContainsFunc(targets, func(t workflow.Target) bool { return t.Namespace == "" })
	if least := c.Int("min-releases"); exact && least > len(targets) {
		return fmt.Errorf("--min-releases %d can never be met, since only the named objects count", least)
	}
	return nil
}
