package history

import (
	"context"
	"slices"
	"strings"
)

// Commit is an ancestor of HEAD.
type Commit struct {
	ID, Date, Subject string
	// Changes of a merge are the files that differ from every parent.
	Changes []Change
	parents []*Commit
	order   int
}

// Change is a file's blob before and after. A side on which it does not exist is empty.
type Change struct{ Path, Old, New string }

// Log is the whole history of HEAD. Close it after use.
type Log struct {
	repository *Repository
	// commits has parents before their children.
	commits  []*Commit
	versions map[string][]version
	objects  *objects
}

type version struct {
	commit *Commit
	blob   string
}

// Log reads the history. A shallow clone is an error: its oldest commit seems to introduce everything.
func (r *Repository) Log(ctx context.Context) (*Log, error) {
	if r.shallow {
		return nil, errShallow
	}
	out, err := r.output(ctx, "", "rev-list", "--date-order", "--reverse", "--encoding=UTF-8", "--date=short", "--format=%H%x00%P%x00%ad%x00%s", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	log := &Log{repository: r, versions: map[string][]version{}}
	byID := map[string]*Commit{}
	var ids strings.Builder
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, "\x00", 4); len(fields) == 4 {
			commit := &Commit{ID: fields[0], Date: fields[2], Subject: fields[3], order: len(log.commits)}
			for parent := range strings.FieldsSeq(fields[1]) {
				commit.parents = append(commit.parents, byID[parent])
			}
			log.commits, byID[commit.ID] = append(log.commits, commit), commit
			ids.WriteString(commit.ID + "\n")
		}
	}
	changes, err := r.diffTree(ctx, ids.String(), "--stdin", "--root", "-c")
	if err != nil {
		return nil, err
	}
	for _, commit := range log.commits {
		commit.Changes = changes[commit.ID]
		for _, change := range commit.Changes {
			log.versions[change.Path] = append(log.versions[change.Path], version{commit, change.New})
		}
	}
	log.objects, err = r.openObjects(ctx)
	return log, err
}

// diffTree returns the changes under the commit id that precedes them.
func (r *Repository) diffTree(ctx context.Context, input string, args ...string) (map[string][]Change, error) {
	out, err := r.output(ctx, input, slices.Concat([]string{"diff-tree", "-r", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"}, args)...)
	changes, id := map[string][]Change{}, ""
	blob := func(id string) string {
		if strings.Trim(id, "0") == "" {
			return ""
		}
		return id
	}
	for fields := strings.Split(out, "\x00"); len(fields) > 1; fields = fields[1:] {
		if !strings.HasPrefix(fields[0], ":") {
			id = fields[0]
			continue
		}
		// A mode for each parent and for the result, as many blobs, and a status.
		record := strings.Fields(fields[0])
		fields = fields[1:]
		changes[id] = append(changes[id], Change{r.relative(fields[0]), blob(record[len(record)/2]), blob(record[len(record)-2])})
	}
	return changes, err
}

// Close ends the process that serves old versions.
func (l *Log) Close() error { return l.objects.close() }

// EverHad reports whether any commit had a file that matches.
func (l *Log) EverHad(matches func(path string) bool) bool {
	for name := range l.versions {
		if matches(name) {
			return true
		}
	}
	return false
}

// Since lists, newest first, the commits that are not base or its ancestors, whatever their dates.
func (l *Log) Since(base *Commit) []*Commit {
	included := make([]bool, len(l.commits))
	included[base.order] = true
	var later []*Commit
	for _, commit := range slices.Backward(l.commits) {
		if !included[commit.order] {
			later = append(later, commit)
			continue
		}
		for _, parent := range commit.parents {
			included[parent.order] = true
		}
	}
	return later
}

// Compare works out, in one call, how HEAD differs from each of the commits.
func (l *Log) Compare(ctx context.Context, bases []*Commit) (map[*Commit][]Change, error) {
	head, diffs := l.commits[len(l.commits)-1], map[*Commit][]Change{}
	var pairs strings.Builder
	for _, base := range bases {
		if _, asked := diffs[base]; !asked {
			// git labels a pair by its first commit, and takes the second as the older side.
			pairs.WriteString(base.ID + " " + head.ID + "\n")
			diffs[base] = nil
		}
	}
	changes, err := l.repository.diffTree(ctx, pairs.String(), "--stdin")
	for base := range diffs {
		for _, reversed := range changes[base.ID] {
			diffs[base] = append(diffs[base], Change{reversed.Path, reversed.New, reversed.Old})
		}
	}
	return diffs, err
}

// Introduction returns the first commit in which one of the files satisfies holds, or nil. Taking the first means that
// a revert does not count. If that commit moved the content from another candidate file, the search goes on in that
// file.
func (l *Log) Introduction(files []string, candidate func(path string) bool, holds func(path, blob string) (bool, error)) (*Commit, error) {
	var first *Commit
	for files = slices.Clone(files); len(files) > 0; {
		before := first
		for _, file := range files {
			var err error
			if first, err = l.earliest(file, first, holds); err != nil {
				return nil, err
			}
		}
		if files = nil; first == before {
			break
		}
		for _, change := range first.Changes {
			if change.Old == "" || !candidate(change.Path) {
				continue
			}
			if found, err := holds(change.Path, change.Old); err != nil {
				return nil, err
			} else if found {
				files = append(files, change.Path)
			}
		}
	}
	return first, nil
}

// earliest returns the first commit in which a file satisfies holds, or else known, whichever is earlier. known may be nil.
func (l *Log) earliest(file string, known *Commit, holds func(path, blob string) (bool, error)) (*Commit, error) {
	for _, v := range l.versions[file] {
		if v.blob == "" || known != nil && v.commit.order >= known.order {
			continue
		}
		if found, err := holds(file, v.blob); err != nil {
			return nil, err
		} else if found {
			known = v.commit
		}
	}
	return known, nil
}
