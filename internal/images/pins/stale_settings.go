package pins

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/inquest/inquest/internal/images/pins/history"
	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// This file finds the commits that made an image stale by changing a build argument in a Makefile.

// pastTree is today's tree with some files as they once were.
type pastTree struct {
	*tree
	log *history.Log
	// blobs are empty for files that did not exist.
	blobs map[string]string
	read  map[string]bool
	err   error
}

func (t *pastTree) Text(name string) (string, bool) {
	t.read[name] = true
	blob, differs := t.blobs[name]
	if !differs {
		return t.tree.Text(name)
	}
	if blob == "" {
		return "", false
	}
	content, err := t.log.Blob(blob)
	t.err = errors.Join(t.err, err)
	text, err := decode(name, bytes.NewReader(content))
	return text, err == nil
}

// settingsChanges finds the commits that changed a build argument in a Makefile, as a bump of the upstream
// version often does. Other edits of a Makefile leave the image as it is.
func (s *survey) settingsChanges(log *history.Log, pin pinned, diff []history.Change, since []*history.Commit) (map[*history.Commit]bool, error) {
	past := &pastTree{tree: s.tree, log: log, read: map[string]bool{}}
	settingsWith := func(changes []history.Change, side func(history.Change) string) map[string]string {
		past.blobs = map[string]string{}
		for _, change := range changes {
			past.blobs[change.Path] = side(change)
		}
		builds := readPackage(past, pin.owner.dir, []string{pin.target}).builds
		builds = slices.DeleteFunc(builds, func(b *build) bool { return path.Base(b.repository) != path.Base(pin.repository) })
		if len(builds) != 1 {
			return nil
		}
		return builds[0].settings
	}
	before := func(c history.Change) string { return c.Old }
	after := func(c history.Change) string { return c.New }
	commits := map[*history.Commit]bool{}
	if !settingsDiffer(settingsWith(diff, before), settingsWith(diff, after)) {
		return commits, past.err
	}
	for _, commit := range since {
		if slices.ContainsFunc(commit.Changes, func(c history.Change) bool { return past.read[c.Path] }) &&
			settingsDiffer(settingsWith(commit.Changes, before), settingsWith(commit.Changes, after)) {
			commits[commit] = true
		}
	}
	return commits, past.err
}

// settingsDiffer reports whether two builds are known to have different settings. It is false if either build was not
// found, and ignores values that are computed at run time.
func settingsDiffer(a, b map[string]string) bool {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	return a != nil && b != nil && slices.ContainsFunc(names, func(name string) bool {
		return a[name] != b[name] && recipe.Known(a[name]+b[name])
	})
}
