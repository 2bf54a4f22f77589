// Package history reads a git repository with a fixed number of plumbing calls.
package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Repository is a folder in a git work tree. Paths are relative to that folder, and start with ../ outside it.
type Repository struct {
	dir string
	// Top is the root of the work tree, and Prefix the way from there to the folder.
	Top, Prefix string
	shallow     bool
}

// Open finds the repository that dir is in.
func Open(ctx context.Context, dir string) (*Repository, error) {
	r := &Repository{dir: dir}
	out, err := r.output(ctx, "", "rev-parse", "--is-shallow-repository", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) < 3 {
		return nil, errors.New("the folder is not in a git work tree")
	}
	r.shallow, r.Top, r.Prefix = lines[0] == "true", lines[1], path.Clean(lines[2])
	return r, nil
}

// Files lists what is tracked or could be added, and says whether a sparse checkout leaves some of it out.
func (r *Repository) Files(ctx context.Context) (names []string, sparse bool, err error) {
	out, err := r.output(ctx, "", "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	for entry := range strings.SplitSeq(out, "\x00") {
		if status, name, found := strings.Cut(entry, " "); found {
			names = append(names, strings.TrimSuffix(name, "/"))
			if status == "S" && !sparse {
				_, absent := os.Lstat(filepath.Join(r.dir, name))
				sparse = absent != nil
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), sparse, err
}

// command prepares a call of git that cannot fetch, take a lock or run a hook. Of git's own variables it keeps only
// those with which CI marks a checkout as trusted. The others, as set inside a hook, would point it at another
// repository.
func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"--no-pager", "-C", r.dir, "-c", "core.fsmonitor=false"}, args)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		has := func(prefix string) bool { return strings.HasPrefix(variable, prefix) }
		isKept := has("GIT_CONFIG") || has("GIT_CEILING_DIRECTORIES=") || has("GIT_EXEC_PATH=")
		return has("GIT_") && !isKept
	})
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	return cmd
}

// output runs git and returns what it prints. It turns the usual failures into errors that a user can act on.
func (r *Repository) output(ctx context.Context, input string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	switch complaint, _, _ := strings.Cut(stderr.String(), "\n"); {
	case err == nil:
		return stdout.String(), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not installed")
	case strings.Contains(complaint, "not a git repository"):
		return "", errors.New("the folder is not in a git repository")
	case strings.Contains(complaint, "lazy fetching") || strings.Contains(complaint, "transport"):
		return "", errPartial
	case strings.Contains(complaint, "'HEAD'"):
		return "", errors.New("the repository has no commit")
	default:
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(complaint, err.Error()))
	}
}

var (
	errShallow = errors.New("the clone is shallow; run `git fetch --unshallow`, or check out with fetch-depth: 0")
	errPartial = errors.New("the clone lacks old versions of files; clone without --filter")
)

// relative turns a path from the top of the work tree into one from the folder.
func (r *Repository) relative(name string) string {
	if rest, inside := strings.CutPrefix(name, r.Prefix+"/"); inside || r.Prefix == "." {
		return rest
	}
	outside, _ := filepath.Rel(r.Prefix, name) // cannot fail: both are clean and below the top
	return filepath.ToSlash(outside)
}
