package pins

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/images/pins/history"
	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// This file is the "stale" check: it finds images whose build inputs have changed since their digest was committed.

// pinned is one digest of a build, with the commit that introduced it.
type pinned struct {
	*build
	owner  *imagePackage
	copies []reference
	commit *history.Commit
}

func (s *survey) checkStale(ctx context.Context) {
	candidates := s.pinnedBuilds()
	if len(candidates) == 0 {
		return
	}
	log, err := s.history(ctx)
	if err == nil {
		err = s.compareWithHistory(ctx, log, candidates)
	}
	if err != nil {
		s.unknown(Unchecked{Check: Stale, Path: ".", Why: err.Error()})
	}
}

// pinnedBuilds returns each digest that is pinned for a build of this repository. A build that cannot be judged is
// recorded as unchecked.
func (s *survey) pinnedBuilds() []pinned {
	var all []pinned
	for _, p := range s.packages {
		if p.publishes && len(p.builds) == 0 && len(p.stamps) > 0 {
			s.unknown(Unchecked{Check: Stale, Path: p.dir, Why: "its inputs are not known, as it is not built by docker, podman, buildah, nerdctl or flux"})
		}
		for _, b := range p.builds {
			byDigest := groupBy(b.pins, func(r reference) string { return r.Digest })
			delete(byDigest, "")
			gap := Unchecked{Check: Stale, Path: p.dir, Image: b.image()}
			switch {
			case len(byDigest) == 0 && len(p.stamps) == 0, s.reportedDead(b):
			case len(b.pins) == 0:
				gap.Why = "no reference to " + path.Base(b.image()) + " was found"
			case len(byDigest) == 0:
				gap.Why = b.pins[0].String() + " has no digest, so nothing says what it was built from"
			case !recipe.Known(b.context):
				gap.Why = fmt.Sprintf("the build context at %s:%d is remote or computed at run time", b.File, b.Line)
			default:
				for _, digest := range slices.Sorted(maps.Keys(byDigest)) {
					all = append(all, pinned{build: b, owner: p, copies: byDigest[digest]})
				}
			}
			if gap.Why != "" {
				s.unknown(gap)
			}
		}
	}
	return all
}

// compareWithHistory finds the commit that introduced each digest, and reports the digests whose inputs have changed
// since.
func (s *survey) compareWithHistory(ctx context.Context, log *history.Log, candidates []pinned) error {
	outputs := s.stampGlobs()
	finder := pinFinder{s.tree, log, outputs, map[string][]string{}}
	var committed []pinned
	var bases []*history.Commit
	for _, pin := range candidates {
		var err error
		if pin.commit, err = finder.builtIn(pin.copies, s.root.reaches(pin.owner, pin.build)); err != nil {
			return err
		} else if pin.commit == nil {
			s.unknown(Unchecked{Check: Stale, Path: pin.owner.dir, Image: pin.image(), Why: "the digest in " + pin.copies[0].file + " is not committed yet"})
		} else {
			committed, bases = append(committed, pin), append(bases, pin.commit)
		}
	}
	diffs, err := log.Compare(ctx, bases)
	if err != nil {
		return err
	}
	for _, pin := range committed {
		since := log.Since(pin.commit)
		settings, err := s.settingsChanges(log, pin, diffs[pin.commit], since)
		if err != nil {
			return err
		}
		in := readInputs(s.tree, pin.build)
		isInput := func(name string) bool {
			return in.has(name) && !strings.HasSuffix(name, ".tag") && !coversAny(outputs, name)
		}
		s.reportStale(pin, in, changedInputs(diffs[pin.commit], isInput), since, settings)
	}
	return nil
}

// changedInputs returns the inputs that differ between the pin's commit and HEAD, each with its blob at the pin's
// commit. A file that only moved, as when its package is renamed, has not changed.
func changedInputs(diff []history.Change, isInput func(string) bool) map[string]string {
	type content struct{ name, blob string }
	left := map[content]bool{}
	for _, change := range diff {
		if change.New == "" && !isInput(change.Path) {
			left[content{path.Base(change.Path), change.Old}] = true
		}
	}
	changed := map[string]string{}
	for _, change := range diff {
		moved := change.Old == "" && left[content{path.Base(change.Path), change.New}]
		if !moved && isInput(change.Path) {
			changed[change.Path] = change.Old
		}
	}
	return changed
}

// reportStale reports the commits that a pinned image lacks. changed comes from changedInputs, since holds the commits
// after the pin, and settings holds those that changed the build's settings.
func (s *survey) reportStale(pin pinned, in inputs, changed map[string]string, since []*history.Commit, settings map[*history.Commit]bool) {
	if len(changed) == 0 && len(settings) == 0 {
		return
	}
	// A context that holds more than the package is shared, and most changes in it are for other images.
	shared := in.context == "." || in.context != pin.owner.dir && within(pin.owner.dir, in.context)
	isOwn := func(name string) bool {
		folder := path.Dir(in.dockerfile)
		isBesideDockerfile := folder != in.context && within(name, folder) && within(folder, pin.owner.dir)
		return !shared || name == in.dockerfile || isBesideDockerfile
	}
	pinnedIn := describe(pin.commit)
	finding := Finding{Check: Stale, Path: pin.owner.dir, Image: pin.image(), Pins: pinsOf(pin.copies), PinnedIn: &pinnedIn}
	for _, commit := range since {
		own, touches := settings[commit], false
		for _, change := range commit.Changes {
			// A commit that gives a file the content that was built is a revert, or was picked into the pin's branch.
			if built, differs := changed[change.Path]; differs && (change.New != built || change.New == change.Old) {
				touches, own = true, own || isOwn(change.Path)
			}
		}
		if own {
			finding.NotShipped = append(finding.NotShipped, describe(commit))
		} else if touches {
			finding.MayAffect = append(finding.MayAffect, describe(commit))
		}
	}
	switch own, other := len(finding.NotShipped), len(finding.MayAffect); {
	case own > 0 && other > 0:
		finding.Text = fmt.Sprintf("lacks %s, and %d more may affect it", texts.Counted(own, "commit"), other)
	case own > 0:
		finding.Text = "lacks " + texts.Counted(own, "commit")
	case other > 0:
		finding.Text = texts.Counted(other, "commit") + " in a shared build context may affect it"
	default:
		finding.Text = "a merge changed " + list(slices.Sorted(maps.Keys(changed)), "and")
	}
	finding.Text = path.Base(pin.image()) + ": " + finding.Text
	s.report(finding)
}

func describe(commit *history.Commit) Commit { return Commit{commit.ID, commit.Date, commit.Subject} }
