package ingest

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/model/combine"
)

// tree is the files under one folder of an input, sorted by path. They keep their full paths, which evidence cites.
type tree struct {
	// root is empty or ends in a slash, as does every folder's name in this package.
	root  string
	files []archive.File
}

func (t tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t.files, t.root+name, func(f archive.File, path string) int { return strings.Compare(f.Path, path) })
}

func (t tree) file(name string) (archive.File, bool) {
	if i, found := t.search(name); found {
		return t.files[i].Whole(), true
	}
	return archive.File{}, false
}

// data returns a file's content, or nil if there is no such file.
func (t tree) data(name string) []byte {
	file, _ := t.file(name)
	return file.Data
}

// has reports whether any of the files, or folders if the name ends in a slash, exists.
func (t tree) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		i, found := t.search(name)
		hasFileBelow := i < len(t.files) && strings.HasPrefix(t.files[i].Path, t.root+name)
		return found || strings.HasSuffix(name, "/") && hasFileBelow
	})
}

func (t tree) sub(folder string) tree {
	start, _ := t.search(folder)
	root, end := t.root+folder, start
	for end < len(t.files) && strings.HasPrefix(t.files[end].Path, root) {
		end++
	}
	return tree{root, t.files[start:end]}
}

// name returns a file's path from the root.
func (t tree) name(file archive.File) string { return file.Path[len(t.root):] }

// holding returns the folders, at any depth, that hold one of the marks: a relative path of a file or a folder.
func (t tree) holding(marks ...string) []tree {
	var roots []string
	for _, file := range t.files {
		name := "/" + t.name(file)
		for _, mark := range marks {
			if i := strings.LastIndex(name, "/"+mark); i >= 0 && (strings.HasSuffix(mark, "/") || i+1+len(mark) == len(name)) {
				roots = append(roots, name[1:i+1])
			}
		}
	}
	return t.subs(roots)
}

func (t tree) subs(folders []string) (trees []tree) {
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		trees = append(trees, t.sub(folder))
	}
	return trees
}

// readEach reads every file in parallel, and merges the results in the order of their paths.
// A file that could not be extracted is recorded as a gap.
func (t tree) readEach(read func(into *bundle.Evidence, file archive.File)) *bundle.Evidence {
	all := &bundle.Evidence{}
	for _, part := range parallel.Map(t.files, func(file archive.File) *bundle.Evidence {
		part := &bundle.Evidence{}
		if file.Err != nil {
			part.Reads = []bundle.Read{failedRead(file, file.Err)}
		} else {
			read(part, file)
		}
		return part
	}) {
		combine.Merge(all, part)
	}
	return all
}

// folderOf returns the folder that a file or a folder is in.
func folderOf(path string) string {
	return path[:strings.LastIndex(strings.TrimSuffix(path, "/"), "/")+1]
}

// readable leaves out the files that could not be extracted, for a second pass that must not report them again.
func (t tree) readable() tree {
	return tree{t.root, slices.DeleteFunc(slices.Clone(t.files), func(file archive.File) bool { return file.Err != nil })}
}
