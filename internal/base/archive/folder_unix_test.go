//go:build unix

package archive

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFolderSkipsLinksAndPipes(t *testing.T) {
	dir, outside := folderOf(t, "a", "1"), folderOf(t, "private", "2")
	check(os.Symlink(outside, filepath.Join(dir, "to-folder")))
	check(os.Symlink(filepath.Join(outside, "private"), filepath.Join(dir, "to-file")))
	check(syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	link := filepath.Join(t.TempDir(), "link")
	check(os.Symlink(dir, link))

	files, err := DefaultMemory.Load(link)
	checkFiles(t, files, err, "a=1")
}

func TestInputMayBeAPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	check(syscall.Mkfifo(pipe, 0o600))
	go func() { check(os.WriteFile(pipe, []byte(zipOf("a", "1")), 0o600)) }()

	files, err := DefaultMemory.Load(pipe)
	checkFiles(t, files, err, "a=1")
}
