package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// waitArgs turns the arguments of wait into targets.
type waitArgs struct {
	c       *cli.Context
	targets []workflow.Target
	choices []workflow.Choice
}

// readWaitTargets fills in what to wait for. It returns an error for arguments that could never match, instead of
// letting the wait time out.
func readWaitTargets(c *cli.Context, request *workflow.WaitRequest) error {
	a := &waitArgs{c: c}
	if err := a.read(request); err != nil {
		return err
	}
	request.Targets, request.Choices = a.targets, a.choices
	return a.checkMinimum()
}

// read turns the arguments into targets. It accepts each of the forms that kubectl wait does.
func (a *waitArgs) read(request *workflow.WaitRequest) error {
	args, resources := a.c.Args().Slice(), kindsIn(a.c.StringSlice("resource")...)
	switch {
	case a.c.IsSet("filename"):
		if len(args)+len(resources) > 0 {
			return errors.New("give either -f or the objects' names, not both")
		}
		return a.addManifests(request)
	case len(args) == 0:
		a.addAllOf(resources)
		return nil
	case a.c.Bool("all"), request.Labels != nil, request.Fields != "":
		return a.addSelected(resources, args)
	case len(resources) > 1:
		return errors.New("names go with one --resource; for several kinds write TYPE/NAME")
	case len(resources) == 1:
		return a.addNamed(resources, args)
	case strings.Contains(args[0], "/"):
		return a.addEach(args)
	}
	return a.addWords(args)
}

// kindsIn splits kubectl's "deploy,sts".
func kindsIn(words ...string) (names []string) {
	for _, word := range words {
		names = append(names, strings.Split(word, ",")...)
	}
	return names
}

func (a *waitArgs) add(targets ...workflow.Target) {
	for _, target := range targets {
		if !slices.Contains(a.targets, target) {
			a.targets = append(a.targets, target)
		}
	}
}

// target returns a target in the context's namespace, unless -n or -A says otherwise, as in kubectl.
func (a *waitArgs) target(kind, name string) workflow.Target {
	return workflow.Target{Kind: kind, Name: name, InContext: !a.c.IsSet("namespace") && !a.c.Bool("all-namespaces")}
}

// addAllOf is for a wait with no argument, which covers every namespace.
func (a *waitArgs) addAllOf(resources []string) {
	if len(resources) == 0 {
		a.add(workflow.ReleaseTarget("", ""))
	}
	for _, kind := range resources {
		a.add(workflow.Target{Kind: kind})
	}
}

// addSelected reads the one argument that goes with --all or a selector.
func (a *waitArgs) addSelected(resources, args []string) error {
	if len(args) > 1 || strings.Contains(args[0], "/") {
		return errors.New("give either names or --all, -l or --field-selector, not both; several kinds are written as deploy,sts")
	}
	for _, kind := range slices.Concat(resources, kindsIn(args[0])) {
		a.add(a.target(kind, ""))
	}
	return nil
}

func (a *waitArgs) addNamed(kindNames, args []string) error {
	targets, err := a.named(kindNames, args)
	a.add(targets...)
	return err
}

// named returns the objects of each kind that are named NAME or NAMESPACE/NAME.
func (a *waitArgs) named(kindNames, args []string) (targets []workflow.Target, err error) {
	for _, kind := range kindNames {
		for _, arg := range args {
			target, err := a.inNamespace(a.target(kind, arg))
			if err != nil {
				return nil, err
			}
			targets = append(targets, target)
		}
	}
	return targets, nil
}

// inNamespace splits a target's name if it is NAMESPACE/NAME.
func (a *waitArgs) inNamespace(target workflow.Target) (workflow.Target, error) {
	arg := target.Name
	namespace, name, isPair := strings.Cut(arg, "/")
	switch {
	case !isPair && arg != "":
		return target, nil
	case name == "" || strings.Contains(name, "/") || len(validation.IsDNS1123Label(namespace)) > 0:
		return target, errNotAName(arg)
	case !a.reads(namespace):
		return target, a.errOutOfReach(arg)
	}
	return workflow.Target{Kind: target.Kind, Namespace: namespace, Name: name}, nil
}

func errNotAName(arg string) error {
	return fmt.Errorf("%q is not NAME or NAMESPACE/NAME, nor TYPE/NAME", arg)
}

func (a *waitArgs) reads(namespace string) bool {
	return !a.c.IsSet("namespace") || slices.Contains(a.c.StringSlice("namespace"), namespace)
}

func (a *waitArgs) errOutOfReach(what string) error {
	return fmt.Errorf("%s can never match, since -n reads only %s", what, strings.Join(a.c.StringSlice("namespace"), ", "))
}

// releases reads each argument as a HelmRelease. One with no namespace may be in any.
func (a *waitArgs) releases(args ...string) (targets []workflow.Target, err error) {
	for _, arg := range args {
		target, err := a.inNamespace(workflow.ReleaseTarget("", arg))
		if err != nil {
			return nil, err
		}
		if len(validation.IsDNS1123Subdomain(target.Name)) > 0 {
			return nil, errNotAName(arg)
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// addEach reads each argument by itself, as TYPE/NAME, NAMESPACE/RELEASE or the name of a release.
func (a *waitArgs) addEach(args []string) error {
	for _, arg := range args {
		releases, err := a.releases(arg)
		kind, name, _ := strings.Cut(arg, "/")
		asKind := []workflow.Target{a.target(kind, name)}
		switch {
		case name == "" || strings.Contains(name, "/") || !isKindName(kind):
			if err != nil {
				return err
			}
			a.add(releases...)
		case err == nil:
			a.choices = append(a.choices, workflow.Choice{AsKind: asKind, AsReleases: releases, LooksLikeKind: looksLikeKind(kind)})
		case looksLikeKind(kind) || a.reads(kind):
			a.add(asKind...)
		default:
			a.choices = append(a.choices, workflow.Choice{AsKind: asKind, Refusal: err})
		}
	}
	return nil
}

// addWords reads arguments of which the first has no slash: TYPE NAME..., or the names of releases.
func (a *waitArgs) addWords(args []string) error {
	first, names := args[0], args[1:]
	hasPairs := slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "/") })
	if len(names) == 0 && strings.Contains(first, ",") {
		return fmt.Errorf("%s needs names, --all or a selector", first)
	}
	if len(names) == 0 && looksLikeKind(first) {
		warn(a.c, first+" is taken for the name of a release; for the kind, add --all")
	}
	if len(names) == 0 || hasPairs && !looksLikeKind(first) {
		return a.addEach(args)
	}
	asKind, err := a.named(kindsIn(first), names)
	if err != nil {
		return err
	}
	if releases, err := a.releases(args...); err == nil {
		a.choices = append(a.choices, workflow.Choice{AsKind: asKind, AsReleases: releases, LooksLikeKind: looksLikeKind(first)})
	} else {
		a.add(asKind...)
	}
	return nil
}

func isKindName(word string) bool { return collect.Options{Kinds: []string{word}}.Validate() == nil }

// looksLikeKind reports whether a word names a kind that inquest knows, or is not valid as a namespace's name, such as
// "widgets.example.com".
func looksLikeKind(word string) bool {
	isKnown := kinds.Spelled(word) != nil || kinds.SpellsCustom(word) || kinds.PrintedAs(word).Group != ""
	return isKnown || len(validation.IsDNS1123Label(word)) > 0
}

// checkMinimum refuses a --min-releases that is more than the arguments can match.
func (a *waitArgs) checkMinimum() error {
	most := slices.Clone(a.targets)
	for _, choice := range a.choices {
		if len(choice.AsReleases) == 0 {
			return nil
		}
		most = append(most, choice.AsReleases...)
	}
	mayMatchMany := func(t workflow.Target) bool { return t.Name == "" || t.Namespace == "" && !t.InContext }
	if least := a.c.Int("min-releases"); least > max(len(most), 1) && !slices.ContainsFunc(most, mayMatchMany) {
		return fmt.Errorf("--min-releases %d can never be met, since only the named objects count", least)
	}
	return nil
}
