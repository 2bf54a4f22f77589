package pins

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/inquest/inquest/internal/images/pins/history"
)

const maxFileSize = 64 << 20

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
}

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

// Exists gives the benefit of the doubt to what cannot be seen: the outside, a submodule, a sparse checkout's gaps.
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

// Text returns a text file, unpacked if it is gzip, with Unix line ends.
func (t *tree) Text(name string) (string, bool) {
	full := path.Join(t.prefix, name)
	if info, err := t.root.Stat(full); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := t.root.Open(full)
	if err != nil {
		t.unreadable[name] = errors.Unwrap(err).Error()
		return "", false
	}
	defer file.Close()
	text, err := decode(name, file)
	if err != nil && !errors.Is(err, errBinary) {
		t.unreadable[name] = err.Error()
	}
	return text, err == nil
}

// ownText is Text for a scan of every file, in which a link would count its target twice.
func (t *tree) ownText(name string) (string, bool) {
	if info, err := t.root.Lstat(path.Join(t.prefix, name)); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	return t.Text(name)
}

var errBinary = errors.New("not a text file")

func decode(name string, content io.Reader) (string, error) {
	if strings.HasSuffix(name, ".gz") {
		unpacked, err := gzip.NewReader(content)
		if err != nil {
			return "", errBinary
		}
		content = unpacked
	}
	content = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	head, err := io.ReadAll(io.LimitReader(content, 8000))
	if bytes.IndexByte(head, 0) >= 0 {
		return "", errBinary
	}
	rest, restErr := io.ReadAll(io.LimitReader(content, maxFileSize))
	if len(rest) == maxFileSize {
		return "", fmt.Errorf("the file is larger than %d MiB", maxFileSize>>20)
	}
	if err == nil {
		err = restErr
	}
	return strings.ReplaceAll(string(head)+string(rest), "\r\n", "\n"), err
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
