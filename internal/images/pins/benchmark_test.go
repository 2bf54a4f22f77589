//go:build e2e

package pins

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// largeHistory is a fast-import stream of 30,000 files and 10,000 commits. Each of its 100 packages is
// pinned again every 500 commits, and changed after that.
func largeHistory() string {
	var stream strings.Builder
	put := func(name, content string) {
		fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", name, len(content), content)
	}
	filler := strings.Repeat("setting: value\n", 60) + "image:\n  repository: example.test/them/tool\n  tag: v1\nrunner: runner-b2\n"
	for commit := range 10_000 {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter test <test@example.test> %d +0000\ndata 6\nchange\n", 1_700_000_000+commit)
		if commit == 0 {
			put("Makefile", "build:\n\tfor p in pkg/*; do make -C $$p image; done\n")
			put(ConfigName, `pins: [{pattern: 'runner-(b\d+)', source: policy}]`)
			put("policy", "runner-b2")
			for p := range 100 {
				put(fmt.Sprintf("pkg/%d/Makefile", p), fmt.Sprintf("image:\n\tdocker build image -t example.test/org/app%d\n%s", p, stampRecipe))
				put(fmt.Sprintf("pkg/%d/image/Dockerfile", p), "FROM scratch\nCOPY . /\n")
				for file := range 297 {
					put(fmt.Sprintf("pkg/%d/%s", p, fmt.Sprintf([]string{"image/%d.go", "templates/%d.yaml", "cmd/%d.go"}[file%3], file)), fmt.Sprint(filler, "# ", p, file))
				}
			}
		}
		for p := 0; commit%500 == 0 && p < 100; p++ {
			put(fmt.Sprintf("pkg/%d/values.yaml", p), fmt.Sprintf("image: example.test/org/app%d:v1@sha256:%064d\n", p, commit+p))
		}
		put(fmt.Sprintf("pkg/%d/image/0.go", commit%100), fmt.Sprint(commit))
	}
	return stream.String()
}

func BenchmarkLargeRepository(b *testing.B) {
	r := newRepository(b)
	load := exec.Command("git", "-C", r.dir, "fast-import", "--quiet")
	load.Stdin = strings.NewReader(largeHistory())
	if out, err := load.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	r.git("checkout", "-f", "main")
	for b.Loop() {
		if result := run(b, r.dir, Options{}); len(result.Findings) != 100 || len(result.Unchecked) > 0 {
			b.Fatalf("%d findings, want 100 stale; unchecked: %v", len(result.Findings), result.Unchecked)
		}
	}
}
