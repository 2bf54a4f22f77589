package pins

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/inquest/inquest/internal/images/pins/history"
)

// tree is the files as they are on disk. Nothing outside the work tree is read, even through a link.
type tree struct {
	root *os.Root
	// prefix leads from the root to the folder that is checked, to which all names are relative.
	prefix string
	// names is sorted, and leaves out what git ignores.
	names  []string
	sparse bool
	git    *history.Repository
	noGit  error
	// unreadable says why a file that was wanted could not be read.
	unreadable map[string]string
	mutex      sync.Mutex
}

// openTree lists the files below dir: those that git knows of, or else all that are on disk.
func openTree(ctx context.Context, dir string) (*tree, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", dir, errors.Unwrap(err))
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the repository's folder", dir)
	}
	t := &tree{prefix: ".", unreadable: map[string]string{}}
	git, err := history.Open(ctx, dir)
	if err == nil {
		t.names, t.sparse, err = git.Files(ctx)
	}
	if err == nil && len(t.names) > 0 {
		t.git, t.prefix = git, git.Prefix
		t.root, err = os.OpenRoot(git.Top)
		return t, err
	}
	if t.noGit = err; err == nil {
		t.noGit = errors.New("git tracks nothing in the folder")
	}
	if t.root, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	err = fs.WalkDir(t.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			t.unreadable[name] = err.Error()
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir():
			t.names = append(t.names, name)
		}
		return nil
	})
	slices.Sort(t.names)
	return t, err
}

func (t *tree) listed(name string) bool {
	_, found := slices.BinarySearch(t.names, name)
	return found
}

// Exists reports whether a path exists. It is also true for a path that cannot be seen: one outside the work tree or in
// a submodule, and any path in a sparse checkout.
func (t *tree) Exists(name string) bool {
	if _, err := t.root.Stat(path.Join(t.prefix, name)); !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.listed(dir) {
			return true
		}
	}
	return t.sparse
}

// Glob returns the paths that match a pattern, which may start with "../".
func (t *tree) Glob(pattern string) []string {
	// The pattern's fixed start says how the matches are spelt from the folder.
	up, rest := "", pattern
	for strings.HasPrefix(rest, "../") {
		up, rest = up+"../", rest[3:]
	}
	base, err := fs.Sub(t.root.FS(), path.Join(t.prefix, up))
	if err != nil {
		return nil
	}
	matches, _ := fs.Glob(base, rest)
	for i := range matches {
		matches[i] = up + matches[i]
	}
	return matches
}

// vendored reports whether a file is in the charts/ folder of a chart.
func (t *tree) vendored(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "charts" && t.listed(path.Join(path.Dir(dir), "Chart.yaml")) {
			return true
		}
	}
	return false
}

// inFolder reports whether any folder above a file has one of the names.
func inFolder(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains("/"+name, "/"+folder+"/") })
}

// within reports whether name is dir or is below it.
func within(name, dir string) bool {
	if path.Base(dir) == ".." || dir == "." {
		return strings.Count(name+"/", "../") <= strings.Count(dir+"/", "../")
	}
	return name == dir || strings.HasPrefix(name, dir) && name[len(dir)] == '/'
}

// covers reports whether a path or glob matches name or a folder above it.
func covers(pattern, name string) bool {
	if !strings.ContainsAny(pattern, "*?[") {
		return within(name, pattern)
	}
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if matches, _ := path.Match(pattern, name); matches {
			return true
		}
	}
	return false
}

func coversAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, name) })
}
