//go:build e2e

package pins

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type repository struct {
	testing.TB
	dir string
}

func newRepository(t testing.TB) repository {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	r := repository{t, t.TempDir()}
	r.git("init", "-b", "main")
	return r
}

func (r repository) git(args ...string) string {
	r.Helper()
	out, err := exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)...).CombinedOutput()
	if err != nil {
		r.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (r repository) commit(subject string, changes files) {
	r.Helper()
	changes.write(r, r.dir)
	r.git("add", "-A")
	r.git("commit", "-m", subject)
}

// staleness gives "image: pin commit < not shipped ~ may affect" for each stale finding, by subject.
func staleness(result *Result) string {
	var words []string
	for _, f := range result.Findings {
		if f.Check != Stale {
			continue
		}
		words = append(words, filepath.Base(f.Image)+":", f.PinnedIn.Subject)
		for _, commit := range f.NotShipped {
			words = append(words, "<", commit.Subject)
		}
		for _, commit := range f.MayAffect {
			words = append(words, "~", commit.Subject)
		}
	}
	for _, gap := range result.Unchecked {
		words = append(words, "?", gap.Why)
	}
	return strings.Join(words, " ")
}

const (
	source, dockerfile   = "pkg/app/images/app/src/main", "pkg/app/images/app/Dockerfile"
	appValues, appRecipe = "pkg/app/values.yaml", "pkg/app/Makefile"
)

func pin(tagAndDigest string) files {
	return files{appValues: "image: example.test/org/app:" + tagAndDigest + "\n"}
}

func buildWith(arguments string) files {
	return files{appRecipe: strings.Replace(healthy[appRecipe], "images/app", arguments, 1)}
}

// release stamps three more packages.
func release(version, hash string) files {
	changes := files{}
	for _, name := range []string{"x", "y", "z"} {
		changes[name+"/Makefile"] = fmt.Sprintf("image:\n\tdocker build . -t example.test/org/%s\n\techo $$REF > ref.tag\n", name)
		changes[name+"/Dockerfile"] = "FROM scratch"
		changes[name+"/ref.tag"] = fmt.Sprintf("example.test/org/%s:%s@%s", name, version, hash)
	}
	return changes
}

func TestStale(t *testing.T) {
	fix := func(r repository) { r.commit("fix", files{source: "two"}) }
	for name, c := range map[string]struct {
		history func(repository)
		want    string
	}{
		"fresh":         {func(r repository) { r.commit("chart", files{"pkg/app/templates/a.yaml": "a"}) }, ""},
		"changed":       {func(r repository) { fix(r); r.commit("base", files{dockerfile: "FROM b\nCOPY src /"}) }, "app: start < base < fix"},
		"rebuilt":       {func(r repository) { fix(r); r.commit("pin", pin("v1@#B")) }, ""},
		"retagged":      {func(r repository) { fix(r); r.commit("promote", pin("v2@#A")) }, "app: start < fix"},
		"fix reverted":  {func(r repository) { fix(r); r.git("revert", "--no-edit", "HEAD") }, ""},
		"pin reverted":  {func(r repository) { fix(r); r.commit("pin", pin("v1@#B")); r.commit("back", pin("v1@#A")) }, "app: start < fix"},
		"not copied":    {func(r repository) { r.commit("docs", files{"pkg/app/images/app/README": "a"}) }, ""},
		"not committed": {func(r repository) { pin("v1@#B").write(r, r.dir) }, "? the digest in pkg/app/values.yaml is not committed yet"},
		"no digest":     {func(r repository) { r.commit("tag", pin("v1")) }, "? example.test/org/app:v1 has no digest, so nothing says what it was built from"},
		"ignored": {func(r repository) {
			r.commit("notes", files{"pkg/app/images/app/.dockerignore": "**/*.md", "pkg/app/images/app/src/a.md": "a"})
		}, ""},
		"written before the pin, merged after": {func(r repository) {
			r.git("checkout", "-b", "side")
			fix(r)
			r.git("checkout", "main")
			r.commit("pin", pin("v1@#B"))
			r.git("merge", "--no-edit", "side")
		}, "app: pin < fix"},
		"package renamed": {func(r repository) { r.git("mv", "pkg/app", "pkg/new"); r.commit("move", nil) }, ""},
		"pin moved to another package": {func(r repository) {
			fix(r)
			r.commit("move", files{appValues: "a: b", "other/app.tag": "example.test/org/app:v1@#A", appRecipe: healthy[appRecipe] + "\techo $$REF > ../../other/app.tag\n"})
		}, "app: start < fix"},
		"root context": {func(r repository) {
			r.commit("pin", buildWith("-f images/app/Dockerfile ../..").with(pin("v1@#B")).with(files{"src/a": "a"}))
			r.commit("docs", files{"README": "a"})
			r.commit("library", files{"src/a": "b"})
			r.commit("base", files{dockerfile: "FROM b\nCOPY src /"})
		}, "app: pin < base ~ library"},
		"build argument": {func(r repository) {
			r.commit("pin", buildWith("images/app --build-arg V=1").with(pin("v1@#B")))
			r.commit("cache", buildWith("images/app --build-arg V=1 --cache-from x"))
			r.commit("bump", buildWith("images/app --build-arg V=2 --cache-from x"))
		}, "app: pin < bump"},
		"staged by the recipe": {func(r repository) {
			staging := strings.Replace(healthy[appRecipe], "image:\n", "image:\n\tcp ../crds/*.yaml images/app/src/\n", 1)
			r.commit("pin", pin("v1@#B").with(files{appRecipe: staging}))
			r.commit("crd", files{"pkg/crds/a.yaml": "a"})
		}, "app: pin < crd"},
		"a release build gives the same digest": {func(r repository) {
			r.commit("others", release("v1", "#B"))
			fix(r)
			r.commit("release", release("v2", "#C").with(pin("v2@#A")))
		}, ""},
		"a promotion retags everything": {func(r repository) {
			r.commit("others", release("v1", "#B"))
			fix(r)
			r.commit("promote", release("v2", "#B").with(pin("v2@#A")))
		}, "app: start < fix"},
		"a release retags what it never builds": {func(r repository) {
			r.commit("others", release("v1", "#B").with(files{"Makefile": "build:\n"}))
			fix(r)
			r.commit("release", release("v2", "#C").with(pin("v2@#A")))
		}, "app: start < fix"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			r.commit("start", healthy)
			c.history(r)
			if got := staleness(run(t, r.dir, Options{})); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func staleRepository(t *testing.T) repository {
	r := newRepository(t)
	r.commit("start", healthy)
	r.commit("fix", pin("v2@#A").with(files{source: "two"}))
	return r
}

func TestAnIncompleteCloneIsUnknownAndStaysIncomplete(t *testing.T) {
	origin := staleRepository(t)
	origin.git("config", "uploadpack.allowFilter", "true")
	for option, want := range map[string]string{"--depth=1": "? the clone is shallow", "--filter=blob:none": "? the clone lacks", "--filter=tree:0": "? the clone lacks"} {
		clone := repository{t, t.TempDir()}
		clone.git("clone", option, "file://"+origin.dir, ".")
		before := clone.git("count-objects", "-v")
		if got := staleness(run(t, clone.dir, Options{})); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", option, got, want)
		}
		if after := clone.git("count-objects", "-v"); after != before {
			t.Errorf("%s: objects were fetched:\n%s", option, after)
		}
	}
}

func TestGitSettingsChangeNothingAndRunNothing(t *testing.T) {
	r := staleRepository(t)
	want := textOf(t, run(t, r.dir, Options{}))
	marker := filepath.Join(t.TempDir(), "ran")
	for _, key := range []string{"core.fsmonitor", "core.pager", "diff.external", "diff.all.textconv", "filter.all.clean"} {
		r.git("config", key, "touch "+marker+";")
	}
	for key, value := range map[string]string{
		"color.ui": "always", "diff.renames": "copies", "diff.relative": "true", "log.showSignature": "true", "log.date": "relative",
		"core.abbrev": "5", "i18n.logOutputEncoding": "UTF-16", "format.pretty": "oneline",
	} {
		r.git("config", key, value)
	}
	files{".git/info/attributes": "* diff=all filter=all"}.write(t, r.dir)
	t.Setenv("GIT_DIR", t.TempDir())
	if got := textOf(t, run(t, r.dir, Options{})); got != want || !strings.Contains(got, "lacks 1 commit") {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("a configured program was run")
	}
}

func TestASubfolderWithItsContextAbove(t *testing.T) {
	r := newRepository(t)
	project := healthy.with(buildWith("-f images/app/Dockerfile ../../..")).write(t, filepath.Join(r.dir, "deploy é"))
	r.commit("start", files{"src/a": "a", "elsewhere/app.tag": "example.test/org/app:latest@#B"})
	r.commit("library", files{"src/a": "b"})
	result := run(t, project, Options{})
	expect(t, result, "stale pkg/app")
	if got := staleness(result); got != "app: start ~ library" {
		t.Error(got)
	}
}

func TestACopiedPathIsDeadOnlyIfItOnceExisted(t *testing.T) {
	r := newRepository(t)
	r.commit("start", healthy.with(files{dockerfile: "FROM scratch\nCOPY bin/generated src /"}))
	expect(t, run(t, r.dir, withoutHistory))
	r.git("rm", source)
	expect(t, run(t, r.dir, withoutHistory), "dead-target pkg/app/Makefile:3")
}
