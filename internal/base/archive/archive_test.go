package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"pgregory.net/rapid"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// tarOf and zipOf take names and contents in turn. Content of the form "->x" makes a link to x.
func tarOf(members ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for pair := range slices.Chunk(members, 2) {
		if target, isLink := strings.CutPrefix(pair[1], "->"); isLink {
			check(w.WriteHeader(&tar.Header{Name: pair[0], Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		check(w.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1]))}))
		must(io.WriteString(w, pair[1]))
	}
	check(w.Close())
	return out.String()
}

func zipOf(members ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(members, 2) {
		header := &zip.FileHeader{Name: pair[0], Method: zip.Deflate}
		if strings.HasPrefix(pair[1], "->") {
			header.SetMode(os.ModeSymlink)
		}
		must(io.WriteString(must(w.CreateHeader(header)), pair[1]))
	}
	check(w.Close())
	return out.String()
}

func gzipOf(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(io.WriteString(w, content))
	check(w.Close())
	return out.String()
}

func zstdOf(content string) string {
	return string(must(zstd.NewWriter(nil)).EncodeAll([]byte(content), nil))
}

func xzOf(content string) string {
	var out strings.Builder
	w := must(xz.WriterConfig{DictCap: 1 << 12}.NewWriter(&out))
	must(w.Write([]byte(content)))
	check(w.Close())
	return out.String()
}

// tarBzip2 holds a.log. Go has no writer of bzip2.
var tarBzip2 = string(must(base64.StdEncoding.DecodeString(
	"QlpoOTFBWSZTWUdANWQAAG17gMmAAADAAW0AAAhihZ4ACAggAFQ0ICaMCHqbUEkiBpptR6gB9FCSEEXIQivT5D1pigQwMbvMU2ERJBM3ogeb0GPvV8NWszNyREB+LuSKcKEgjoBqyA==")))

func folderOf(t *testing.T, members ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(members, 2) {
		file := filepath.Join(dir, pair[0])
		check(os.MkdirAll(filepath.Dir(file), 0o700))
		check(os.WriteFile(file, []byte(pair[1]), 0o600))
	}
	return dir
}

func summary(files []File) (lines []string) {
	for _, f := range files {
		if f.Err != nil {
			lines = append(lines, f.Path+"! "+f.Err.Error())
		} else {
			lines = append(lines, f.Path+"="+string(f.Data))
		}
	}
	return lines
}

func checkFiles(t *testing.T, files []File, err error, want ...string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, summary(files)); diff != "" {
		t.Error(diff)
	}
}

const binary = "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x03"

func TestFormatsAreToldByContent(t *testing.T) {
	members := []string{"./d/b.json", "{}", "a.log", "one", "tool", binary, "link", "->a.log", "empty", ""}
	both := []string{"a.log=one", "d/b.json={}", "empty="}
	nested := gzipOf(tarOf("x.log.gz", gzipOf("x"), "y.zip", zipOf("z", "z")))
	for _, c := range []struct {
		name, content string
		want          []string
	}{
		{"tar.zip", tarOf(members...), both},
		{"zip.tar", zipOf(members...), both},
		{"tgz", gzipOf(tarOf(members...)), both},
		{"padded.tgz", gzipOf(tarOf(members...)) + strings.Repeat("\x00", 100), both},
		{"tzst", zstdOf(tarOf(members...)), both},
		{"tar.xz", xzOf(tarOf(members...)), both},
		{"tar.bz2", tarBzip2, []string{"a.log=one"}},
		{"job.log.xz", xzOf("text"), []string{"job.log=text"}},
		{"BZh", "BZh9 is text", []string{"BZh=BZh9 is text"}},
		{"rotated", tarOf("ns/pods/p/c/c/logs/rotated/0.log.1.gz", gzipOf("old"), "logs/rotated/p/c.log", "1"), []string{"logs/rotated/p/c.log=1"}},
		{"zip.gz", gzipOf(zipOf(members...)), both},
		{"job.log", "text", []string{"job.log=text"}},
		{"text.gz", "text", []string{"text.gz=text"}},
		{"job.log.gz", gzipOf("te") + gzipOf("xt"), []string{"job.log=text"}},
		{"job.log.zst", zstdOf("text"), []string{"job.log=text"}},
		{"nested", zipOf("in/a.tgz", nested), []string{"in/a.tgz/x.log=x", "in/a.tgz/y.zip/z=z"}},
		{"escaping", tarOf("../../a", "1", "/etc/b", "2", "c/../d", "3", "..", "4"), []string{"a=1", "d=3", "etc/b=2", "unnamed=4"}},
		{"backslashes", zipOf(`a\b`, "1"), []string{"a/b=1"}},
		{"repeated", tarOf("a", "old", "a", "new"), []string{"a=new"}},
		{"nuls", tarOf("a.log", "text\n"+strings.Repeat("\x00", 9000)), []string{"a.log=text\n"}},
		{"odd-bytes", "caf\xe9 \x1b[31mand a stray \x00 in a line", []string{"odd-bytes=caf\xe9 \x1b[31mand a stray \x00 in a line"}},
		{"bad-member", tarOf("a.tgz", nested[:20], "b", "fine"), []string{"a.tgz! truncated gzip archive: unexpected EOF", "b=fine"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			files, err := DefaultMemory.Load(filepath.Join(folderOf(t, c.name, c.content), c.name))
			checkFiles(t, files, err, c.want...)
			files, err = DefaultMemory.Read("dir/"+c.name, iotest.OneByteReader(strings.NewReader(c.content)))
			checkFiles(t, files, err, c.want...)
		})
	}
}

func TestFolder(t *testing.T) {
	files, err := DefaultMemory.Load(folderOf(t, "z.json", "{}", "d/a.zip", zipOf("m", "1"), "d/b.log.gz", gzipOf("2"), "tool", binary, "bad.zip", "PK\x03\x04"))
	checkFiles(t, files, err, "bad.zip! truncated or corrupt zip archive: zip: not a valid zip file", "d/a.zip/m=1", "d/b.log=2", "z.json={}")
}

func checkRefusal(t *testing.T, err error, name, cause string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), name+": ") || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %s and %q", err, name, cause)
	}
}

func TestBadInputNamesTheFileAndTheCause(t *testing.T) {
	packed := gzipOf(tarOf("a", "1"))
	dir := folderOf(t, "empty", "", "tool", binary, "sum.tgz", packed[:len(packed)-8]+"12345678", "none.zip", zipOf())
	check(os.Mkdir(filepath.Join(dir, "folder"), 0o700))
	for name, cause := range map[string]string{
		"missing": "no such file", "empty": "file is empty", "folder": "folder is empty",
		"tool": "holds no text", "none.zip": "holds no text", "sum.tgz": "invalid checksum",
	} {
		_, err := DefaultMemory.Load(filepath.Join(dir, name))
		checkRefusal(t, err, filepath.Join(dir, name), cause)
	}
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	members := []string{"a", strings.Repeat("line\n", 200), "b", "2"}
	plain := tarOf(members...)
	for name, c := range map[string]struct {
		content string
		magic   int
	}{"tar": {plain, 265}, "gzip": {gzipOf(plain), 2}, "zstd": {zstdOf(plain), 4}, "zip": {zipOf(members...), 4}, "bzip2": {tarBzip2, 10}} {
		for n := c.magic; n < len(c.content) && !t.Failed(); n++ {
			_, err := DefaultMemory.Read(name, strings.NewReader(c.content[:n]))
			checkRefusal(t, err, name, "truncated")
		}
	}
}

func TestTruncatedXzIsNoticed(t *testing.T) {
	packed := xzOf(tarOf("a", strings.Repeat("line\n", 200)))
	_, err := DefaultMemory.Read("xz", strings.NewReader(packed[:len(packed)/2]))
	checkRefusal(t, err, "xz", "truncated")
}

var smallLimits = limits{
	held: 2 * mebibyte, file: mebibyte, inflated: 8 * mebibyte, entries: 20, layers: 4,
	nestedLog: 100, nestedLogs: mebibyte, topLog: 1000, plainLists: 1000, list: 3 * mebibyte,
}

func TestLimits(t *testing.T) {
	text := strings.Repeat("a", mebibyte)
	var many []string
	for i := range 21 {
		many = append(many, fmt.Sprint(i), "x")
	}
	for name, c := range map[string]struct{ content, cause string }{
		"held":     {tarOf("a", text, "b", text, "c", text), "more than 2 MiB of text"},
		"file":     {tarOf("a.json", text+"a"), `"a.json" is larger than 1 MiB`},
		"unsized":  {tarOf("a.json.gz", gzipOf(text+"a")), `"a.json" is larger than 1 MiB`},
		"list":     {tarOf("a.json", `{"kind":"PodList","items":["`+text+text+text), `"a.json" is larger than 3 MiB; --max-memory raises`},
		"log":      {gzipOf(strings.Repeat(text, 9)), "expands to more than 8 MiB"},
		"binary":   {zstdOf(tarOf("zeros", strings.Repeat("\x00", 9*mebibyte))), "expands to more than 8 MiB"},
		"tar":      {tarOf(many...), "more than 20 files"},
		"zip":      {tarOf("inner.zip", zipOf(many...)), "more than 20 files"},
		"nestings": {zipOf("a", tarOf("b", gzipOf(gzipOf(gzipOf("x"))))), "more than 4 layers"},
	} {
		file := filepath.Join(folderOf(t, name, c.content), name)
		_, err := newLoader(smallLimits).load(file)
		checkRefusal(t, err, file, c.cause)
	}
	dir := folderOf(t, many...)
	_, err := newLoader(smallLimits).load(dir)
	checkRefusal(t, err, dir, "more than 20 files")
}

func TestLogsAreShortenedBeforeAnInputIsRefused(t *testing.T) {
	limits := smallLimits
	limits.nestedLog, limits.nestedLogs = mebibyte, mebibyte/2
	long := "first\n" + strings.Repeat("a line\n", 50_000) + "last\n"
	members := []string{"d/short.log", "whole\n"}
	for i := range 18 {
		members = append(members, fmt.Sprintf("d/%d.log", i), long)
	}
	total := 0
	for _, file := range must(newLoader(limits).load(filepath.Join(folderOf(t, "a.tar", tarOf(members...)), "a.tar"))) {
		text := string(file.Data)
		total += len(text)
		hasBothEnds := strings.HasPrefix(text, "first\n") && strings.HasSuffix(text, "a line\nlast\n")
		if isShort := text == "whole\n"; isShort == file.Cut || !isShort && !hasBothEnds {
			t.Errorf("%s has %d bytes, and is cut: %t", file.Path, len(text), file.Cut)
		}
	}
	if total > mebibyte/2 || total < mebibyte/4 {
		t.Errorf("%d bytes are kept", total)
	}
}

func TestALongListIsHeldPacked(t *testing.T) {
	list := func(items int) string {
		return `{"kind":"PodList","items":[` + strings.Repeat(`{"a":1},`, items) + `{}]}`
	}
	fits, exceeds := list(100_000), list(300_000)
	files := must(newLoader(smallLimits).load(folderOf(t, "a.json", fits, "b.json.gz", gzipOf(exceeds))))
	if got := string(files[0].Whole().Data); !files[0].IsLong() || got != fits {
		t.Errorf("the first has %d of %d bytes", len(got), len(fits))
	}
	if got := string(must(io.ReadAll(files[1].Open()))); got != exceeds || files[1].Whole().Err == nil {
		t.Errorf("the second has %d of %d bytes, and as a whole: %v", len(got), len(exceeds), files[1].Whole().Err)
	}
}

func TestOnlyLogsAreCut(t *testing.T) {
	text := strings.Repeat("a line\n", 500)
	files := must(newLoader(smallLimits).load(folderOf(t, "top.txt", text, "d/a.log", text, "d/b.json", text, "d/c.log", "short")))
	var got []string
	for _, f := range files {
		got = append(got, fmt.Sprint(f.Path, " ", len(f.Data), " ", f.Cut))
	}
	if diff := cmp.Diff([]string{"d/a.log 91 true", "d/b.json 3500 false", "d/c.log 5 false", "top.txt 994 true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestLongLogOnDiskIsCutLikeOneInAnArchive(t *testing.T) {
	var plain strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&plain, "line %d\n", i)
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(plain.String(), ""), "\x00") + "\x00"
	for _, text := range []string{plain.String(), plain.String() + "x", utf16} {
		onDisk := must(newLoader(smallLimits).load(folderOf(t, "d/a.log", text)))[0]
		packed := must(newLoader(smallLimits).load(filepath.Join(folderOf(t, "a.tar", tarOf("d/a.log", text)), "a.tar")))[0]
		if got, want := string(onDisk.Data), string(packed.Data); got != want || !onDisk.Cut || !strings.Contains(got, "line 1999\n") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCutLogKeepsWholeLinesOfBothEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		for i := range rapid.IntRange(1, 300).Draw(t, "lines") {
			lines = append(lines, fmt.Sprintf("%d\n", i))
		}
		text, limit := strings.Join(lines, ""), rapid.IntRange(20, 400).Draw(t, "limit")
		size := rapid.SampledFrom([]int{unknownSize, len(text), len(text) / 2}).Draw(t, "size")
		data, cut, err := readLog(strings.NewReader(text), int64(size), int64(limit))
		if err != nil || cut != (len(text) > limit) || len(data) > limit || len(data) < min(len(text), limit-8) {
			t.Fatalf("kept %d of %d bytes, cut %v, error %v", len(data), len(text), cut, err)
		}
		kept := slices.Collect(strings.Lines(string(data)))
		head := 0
		for head < len(kept) && kept[head] == lines[head] {
			head++
		}
		if head == 0 || !slices.Equal(kept[head:], lines[len(lines)-len(kept)+head:]) {
			t.Fatalf("kept %q", data)
		}
	})
}

func TestEndlessLineKeepsItsStart(t *testing.T) {
	data, cut, err := readLog(strings.NewReader(strings.Repeat("a", 999)), unknownSize, 20)
	if string(data) != "aaaa\n" || !cut || err != nil {
		t.Errorf("got %q, %v, %v", data, cut, err)
	}
}

func FuzzRead(f *testing.F) {
	plain := tarOf("a.log", "text", "../b", "->a.log")
	for _, seed := range []string{"text", binary, plain, gzipOf(plain), zstdOf(plain), zipOf("d/a.tgz", gzipOf(plain), "b.txt", "text")} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l := newLoader(smallLimits)
		files, err := l.result("input", l.readInput("input", source{Reader: bytes.NewReader(data), size: unknownSize}))
		if err != nil {
			checkRefusal(t, err, "input", "")
		}
		for i, file := range files {
			if file.Path != path.Clean("/" + file.Path)[1:] || file.Path == "" || i > 0 && files[i-1].Path >= file.Path {
				t.Errorf("path %q is unclean or out of order", file.Path)
			}
		}
	})
}

func BenchmarkReadLongLog(b *testing.B) {
	const size = 1024 * mebibyte
	chunk := gzipOf(strings.Repeat(strings.Repeat("x", 63)+"\n", mebibyte/64))
	packed := strings.Repeat(chunk, size/mebibyte)
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		must(DefaultMemory.Read("job.log.gz", strings.NewReader(packed)))
	}
}
