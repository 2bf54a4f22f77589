package main

import (
	"cmp"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/collect"
)

// runWillJudge reports whether this process is under an inquest run that will print a verdict on the same cluster, to
// the same stdout. run sets no environment variable for its command, so this searches the parent processes in /proc.
func runWillJudge(c *cli.Context) bool {
	for p := process(os.Getppid()); p > 0; p = p.parent() {
		args := p.list("cmdline")
		if len(args) < 2 || args[1] != "run" || !p.shares("exe") {
			continue
		}
		if options, ok := runOptions(args[2:]); ok && p.printsToOurStdout() && p.records(options, clusterOptions(c)) {
			return true
		}
	}
	return false
}

func runOptions(args []string) (collect.Options, bool) {
	set := flag.NewFlagSet("run", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, f := range runCommand().Flags {
		_ = f.Apply(set)
	}
	err := set.Parse(args)
	return clusterOptions(cli.NewContext(nil, set, nil)), err == nil
}

// process is a process ID.
type process int

func (p process) path(name string) string { return "/proc/" + strconv.Itoa(int(p)) + "/" + name }

// list reads a file of strings that each end in NUL.
func (p process) list(name string) []string {
	text, _ := os.ReadFile(p.path(name))
	return strings.Split(string(text), "\x00")
}

// parent is 0 if there is none, or it is not known.
func (p process) parent() process {
	status, _ := os.ReadFile(p.path("status"))
	_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
	line, _, _ := strings.Cut(rest, "\n")
	parent, _ := strconv.Atoi(line)
	return process(parent)
}

// shares reports whether a link in /proc, such as "exe", leads to the same file for p as for this process.
func (p process) shares(link string) bool {
	theirs, theirErr := os.Stat(p.path(link))
	ours, ourErr := os.Stat("/proc/self/" + link)
	return theirErr == nil && ourErr == nil && os.SameFile(theirs, ours)
}

// printsToOurStdout reports whether the process prints where this one does. That includes a run with --keep-output,
// which holds the other end of this process's stdout.
func (p process) printsToOurStdout() bool {
	if p.shares("fd/1") {
		return true
	}
	ours, _ := os.Readlink("/proc/self/fd/1")
	if strings.HasPrefix(ours, "/dev/pts/") {
		ours = "/dev/ptmx"
	}
	links, _ := filepath.Glob(p.path("fd/*"))
	return slices.ContainsFunc(links, func(link string) bool {
		theirs, err := os.Readlink(link)
		return err == nil && theirs == ours
	})
}

// records reports whether the enclosing run, going by its flags, records everything that this wait can see.
func (p process) records(its, ours collect.Options) bool {
	isLeftOut := func(namespace string) bool { return !slices.Contains(its.Namespaces, namespace) }
	if len(its.Namespaces) > 0 && (len(ours.Namespaces) == 0 || slices.ContainsFunc(ours.Namespaces, isLeftOut)) {
		return false
	}
	return its.Context == ours.Context && slices.Equal(p.kubeconfigs(its), process(os.Getpid()).kubeconfigs(ours))
}

// kubeconfigs returns the kubeconfig files that a process uses, as absolute paths.
func (p process) kubeconfigs(options collect.Options) []string {
	var inherited string
	for _, variable := range p.list("environ") {
		if value, ok := strings.CutPrefix(variable, "KUBECONFIG="); ok {
			inherited = value
		}
	}
	folder, _ := os.Readlink(p.path("cwd"))
	files := filepath.SplitList(cmp.Or(options.Kubeconfig, inherited))
	for i, file := range files {
		if !filepath.IsAbs(file) {
			files[i] = filepath.Join(folder, file)
		}
	}
	return files
}
