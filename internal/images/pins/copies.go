package pins

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/images/registry"
)

// This file has the checks that look at the references alone: that the copies of one image agree, that a tag names a
// release, and that an image runs on the required platforms.

// checkSplit requires all copies of an image that is built here to have one digest. Any other image may be used in
// several versions, so only its copies with the same tag must agree.
func (s *survey) checkSplit(context.Context) {
	producers := map[string][]*imagePackage{}
	for _, p := range s.packages {
		for _, b := range p.builds {
			if s.missingBase(b) == "" {
				producers[b.image()] = append(producers[b.image()], p)
			}
		}
	}
	builtOnce := func(r reference) bool {
		makers := producers[r.Repository()]
		return len(makers) == 1 && len(makers[0].stamps) > 0 &&
			!slices.ContainsFunc(makers[0].stamps, func(st stamp) bool { return strings.Contains(st.glob, "*") && covers(st.glob, r.file) })
	}
	groups := groupBy(s.refs, func(r reference) string {
		switch {
		case builtOnce(r):
			return r.Repository()
		case r.Tag == "" || r.Digest == "":
			return ""
		}
		return r.Repository() + ":" + r.Tag
	})
	delete(groups, "")
	for _, copies := range groups {
		trusted := trustedCopy(copies, producers[copies[0].Repository()])
		odd := slices.IndexFunc(copies, func(r reference) bool { return !agree(r, trusted) })
		if odd >= 0 {
			s.report(Finding{
				Check: Split, Path: copies[odd].file, Line: copies[odd].line, Image: trusted.Repository(), Pins: pinsOf(copies),
				Text: fmt.Sprintf("%s differs from its copy in %s:%d", path.Base(trusted.Path), trusted.file, trusted.line),
			})
		}
	}
}

// agree reports whether two references can mean the same image. It compares their digests if both have one, and else
// their tags.
func agree(a, b reference) bool {
	if a.Digest != "" && b.Digest != "" {
		return a.Digest == b.Digest
	}
	return a.Tag == b.Tag || a.Tag == "" || b.Tag == ""
}

// trustedCopy picks the reference that the others must match. It prefers one with a digest, then one that the build
// writes, then one in the build's own package, then the most common.
func trustedCopy(copies []reference, producers []*imagePackage) reference {
	votes := groupBy(copies, reference.Pulled)
	weight := func(r reference) []int {
		var stamped, atHome int
		if slices.ContainsFunc(producers, func(p *imagePackage) bool { return p.stamped(r.file) }) {
			stamped = 1
		}
		if slices.ContainsFunc(producers, func(p *imagePackage) bool { return within(r.file, p.dir) }) {
			atHome = 1
		}
		return []int{len(r.Digest), stamped, atHome, len(votes[r.Pulled()])}
	}
	return slices.MaxFunc(copies, func(a, b reference) int { return slices.Compare(weight(a), weight(b)) })
}

var releaseCandidate = lazy.Regexp(`(?i)[\d._-]rc[.-]?\d*($|[._-])`)

// checkTags reports the repository's own images that are tagged latest or as a release candidate.
func (s *survey) checkTags(context.Context) {
	ours := slices.DeleteFunc(slices.Clone(s.refs), func(r reference) bool { return !s.isFirstParty(r) })
	for _, copies := range groupBy(ours, func(r reference) string { return r.file + " " + r.String() }) {
		ref, problem := copies[0], ""
		switch {
		case ref.Tag == "latest" && ref.Digest == "":
			problem = "floats on latest"
		case ref.Tag == "latest":
			problem = "is tagged latest, but the digest never moves"
		case releaseCandidate.MatchString(ref.Tag):
			problem = "is tagged as the release candidate " + ref.Tag
		default:
			continue
		}
		text := path.Base(ref.Path) + " " + problem
		s.report(Finding{Check: MisleadingTag, Path: ref.file, Line: ref.line, Image: ref.Repository(), Pins: pinsOf(copies), Text: text})
	}
}

// checkPlatforms asks the registries whether each pinned image runs on every required platform.
func (s *survey) checkPlatforms(ctx context.Context) {
	// An artifact, such as a chart or a Flux source, runs on no platform.
	pins := slices.DeleteFunc(slices.Clone(s.refs), func(r reference) bool { return !s.isPin(r) || r.artifact })
	groups := groupBy(pins, reference.Pulled)
	asked := slices.Sorted(maps.Keys(groups))
	for i, answer := range registry.Resolve(ctx, asked, registry.Options{Require: s.Platforms}) {
		copies := groups[asked[i]]
		ref, problem := copies[0], ""
		switch {
		case answer.Status.Unchecked():
			why := fmt.Sprintf("%s: %s: %s", ref.Repository(), answer.Status, answer.Detail)
			s.unknown(Unchecked{Check: Platform, Path: ref.file, Line: ref.line, Image: ref.Repository(), Why: why})
			continue
		case answer.Status == registry.OK:
			continue
		case answer.Status == registry.NotFound:
			problem = "was not found: " + answer.Detail
		case answer.Status != registry.PlatformMissing:
			problem = fmt.Sprintf("is %s: %s", answer.Status, answer.Detail)
		case answer.Index:
			problem = "is an incomplete index: " + answer.Detail
		default:
			problem = "is a single manifest: " + answer.Detail
		}
		s.report(Finding{Check: Platform, Path: ref.file, Line: ref.line, Image: ref.Repository(), Pins: pinsOf(copies), Text: path.Base(ref.Path) + " " + problem})
	}
}
