// Package pins checks the image references in a repository against its Makefiles, its history and each other.
// It never runs make and never writes.
package pins

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/inquest/inquest/internal/images/pins/history"
	"github.com/inquest/inquest/internal/images/registry"
)

// Options say what to check.
type Options struct {
	// Config is a file to read in place of the repository's own.
	Config string
	Skip   []Check
	// Vendored also reads the defaults of vendored charts.
	Vendored bool
	// Platforms are required of every pin. Only with them is a registry asked.
	Platforms []registry.Platform
}

// survey is one run over a repository.
type survey struct {
	Options
	Result
	tree     *tree
	config   config
	root     rootBuild
	packages []*imagePackage
	refs     []reference
	// firstParty holds repositories, and prefixes of them.
	firstParty map[string]bool
	log        *history.Log
	logErr     error
}

// Run checks the repository in dir. It returns an error only for bad options, a bad configuration or an unreadable
// folder, or if ctx ends. What it finds is in the result.
func Run(ctx context.Context, dir string, options Options) (*Result, error) {
	for _, check := range options.Skip {
		if err := validCheck(check); err != nil {
			return nil, err
		}
	}
	files, err := openTree(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer files.root.Close()
	s := &survey{Options: options, tree: files, Result: Result{
		Schema: "inquest.pins/v1", Findings: []Finding{}, Unchecked: []Unchecked{}, Allowed: []Allowed{},
		Skipped: append([]Check{}, slices.Compact(slices.Sorted(slices.Values(options.Skip)))...), Checked: Checked{Rules: []RuleResult{}},
	}}
	if s.config, err = loadConfig(files, dir, options.Config); err != nil {
		return nil, err
	}
	s.root = traceRoot(files, s.config.RootTargets)
	s.findPackages()
	s.findReferences()
	s.bindPins()
	steps := map[Check]func(context.Context){
		Unbuilt: s.checkUnbuilt, DeadTarget: s.checkDeadTargets, Stale: s.checkStale, Split: s.checkSplit,
		Behind: s.checkBehind, MisleadingTag: s.checkTags, Platform: s.checkPlatforms,
	}
	for _, check := range Checks {
		if s.runs(check) {
			steps[check](ctx)
		}
	}
	if s.log != nil {
		_ = s.log.Close() // a failed read has been reported where it mattered
	}
	s.noteGaps()
	s.applyAllowList()
	s.sort()
	return &s.Result, ctx.Err()
}

// runs reports whether a check is to run. The platform check runs only if platforms are required.
func (s *survey) runs(check Check) bool {
	return !slices.Contains(s.Skip, check) && (check != Platform || len(s.Platforms) > 0)
}

// history returns the git log, which is read when a check first needs it.
func (s *survey) history(ctx context.Context) (*history.Log, error) {
	if s.tree.git == nil {
		return nil, s.tree.noGit
	}
	if s.log == nil && s.logErr == nil {
		s.log, s.logErr = s.tree.git.Log(ctx)
	}
	return s.log, s.logErr
}

// report adds a finding. Its lists are never nil, so that JSON shows them as [].
func (s *survey) report(finding Finding) {
	finding.Pins = append([]Pin{}, finding.Pins...)
	finding.NotShipped = append([]Commit{}, finding.NotShipped...)
	finding.MayAffect = append([]Commit{}, finding.MayAffect...)
	s.Findings = append(s.Findings, finding)
}

// unknown records something that could not be checked.
func (s *survey) unknown(gap Unchecked) {
	if !slices.Contains(s.Unchecked, gap) {
		s.Unchecked = append(s.Unchecked, gap)
	}
}

// noteGaps records the files that could not be read. If there was nothing to check at all it records that too, so that
// such a run does not pass.
func (s *survey) noteGaps() {
	for name, why := range s.tree.unreadable {
		s.unknown(Unchecked{Path: name, Why: why})
	}
	if s.tree.sparse {
		s.unknown(Unchecked{Path: ".", Why: "the checkout is sparse, so some files were not read"})
	}
	ran := func(checks ...Check) bool { return slices.ContainsFunc(checks, s.runs) }
	builds := slices.ContainsFunc(s.packages, func(p *imagePackage) bool { return p.publishes })
	checkedBuilds := builds && ran(Unbuilt, DeadTarget, Stale)
	checkedPins := s.Checked.Pins > 0 && ran(Split, MisleadingTag, Platform)
	checkedAnything := checkedBuilds || checkedPins || len(s.Checked.Rules) > 0
	if !checkedAnything && len(s.Findings) == 0 {
		why := fmt.Sprintf("nothing to check: no Makefile builds an image under the target %s, no reference has a digest, and %s has no rule",
			list(s.config.ImageTargets, "or"), s.config.name)
		if len(s.Skip) > 0 {
			why = "nothing to check for the checks that are not skipped"
		}
		s.unknown(Unchecked{Path: ".", Why: why})
	}
}

// rank returns a check's position in the output.
func rank(check Check) int { return slices.Index(append(slices.Clip(Checks), ObsoleteAllow), check) }

func (s *survey) sort() {
	byPlace := func(a, b Finding) int {
		return cmp.Or(rank(a.Check)-rank(b.Check), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Image, b.Image), cmp.Compare(a.Text, b.Text))
	}
	slices.SortStableFunc(s.Findings, byPlace)
	slices.SortStableFunc(s.Allowed, func(a, b Allowed) int { return byPlace(a.Finding, b.Finding) })
	slices.SortFunc(s.Unchecked, func(a, b Unchecked) int {
		return cmp.Or(rank(a.Check)-rank(b.Check), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Image, b.Image), cmp.Compare(a.Why, b.Why))
	})
}
