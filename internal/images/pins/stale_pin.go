package pins

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/images/pins/history"
)

// pinFinder finds the commit whose sources a digest was built from.
type pinFinder struct {
	files *tree
	log   *history.Log
	// outputs are the globs of the files that builds stamp.
	outputs []string
	// digests are by blob, so that each version of a file is read once.
	digests map[string][]string
}

var digestPattern = lazy.Regexp(`sha(?:256|384|512):[0-9a-f]{64,}`)

func (f pinFinder) text(name, blob string) (string, error) {
	if blob == "" {
		return "", nil
	}
	content, err := f.log.Blob(blob)
	text, _ := decode(name, bytes.NewReader(content)) // what is not text holds no reference
	return text, err
}

// digestsIn returns the digests in one version of a file.
func (f pinFinder) digestsIn(name, blob string) ([]string, error) {
	digests, known := f.digests[blob]
	if known {
		return digests, nil
	}
	text, err := f.text(name, blob)
	if err != nil {
		return nil, err
	}
	for _, digest := range digestPattern.FindAllString(text, -1) {
		digests = append(digests, strings.Clone(digest))
	}
	f.digests[blob] = digests
	return digests, nil
}

// builtIn returns the commit that a digest was built from, or nil if no commit has the digest. It looks for the digest
// and not the tag, since a promotion changes the tag without building. If builtByReleases is set, a later release that
// rebuilt the same digest counts instead.
func (f pinFinder) builtIn(copies []reference, builtByReleases bool) (*history.Commit, error) {
	digest := copies[0].Digest
	files := slices.Sorted(maps.Keys(groupBy(copies, func(r reference) string { return r.file })))
	first, err := f.log.Introduction(files, holdsReferences, func(name, blob string) (bool, error) {
		digests, err := f.digestsIn(name, blob)
		return slices.Contains(digests, digest), err
	})
	if first == nil || !builtByReleases {
		return first, err
	}
	for _, commit := range f.log.Since(first) {
		for _, change := range commit.Changes {
			if !slices.Contains(files, change.Path) {
				continue
			}
			if rebuilt, err := f.rebuilds(commit, change, digest); rebuilt || err != nil {
				return commit, err
			}
		}
	}
	return first, nil
}

// rebuilds reports whether a commit rebuilt an image and got the same digest, as opposed to promoting it. Both give the
// digest a new tag, but a release build also brings new digests to most of the other files that it stamps.
func (f pinFinder) rebuilds(commit *history.Commit, pinFile history.Change, digest string) (bool, error) {
	var stamped []history.Change
	for _, change := range commit.Changes {
		if change.Old != "" && coversAny(f.outputs, change.Path) {
			stamped = append(stamped, change)
		}
	}
	renewed := 0
	for _, change := range stamped {
		before, err := f.digestsIn(change.Path, change.Old)
		if err != nil {
			return false, err
		}
		after, err := f.digestsIn(change.Path, change.New)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(after, func(d string) bool { return !slices.Contains(before, d) }) {
			renewed++
		}
	}
	const fewestRenewed = 3
	if isMost := 2*renewed > len(stamped); !isMost || renewed < fewestRenewed {
		return false, nil
	}
	var tags []string
	for _, blob := range []string{pinFile.Old, pinFile.New} {
		text, err := f.text(pinFile.Path, blob)
		if err != nil {
			return false, err
		}
		refs, _ := referencesIn(f.files, pinFile.Path, text)
		if i := slices.IndexFunc(refs, func(r reference) bool { return r.Digest == digest }); i >= 0 {
			tags = append(tags, refs[i].Tag)
		}
	}
	return len(tags) == 2 && tags[0] != tags[1], nil
}
