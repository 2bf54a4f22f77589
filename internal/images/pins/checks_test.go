package pins

import (
	"net/http"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/images/registrytest"
)

var withoutHistory = Options{Skip: []Check{Stale}}

func TestChecksThatNeedNoHistory(t *testing.T) {
	const unlisted, head = "build:\n\techo make -C pkg/app image\n", "REGISTRY ?= example.test/org\n"
	const twoImages = head + "image: image-app image-side\nimage-app image-side:\n\tdocker build images/app -t $(REGISTRY)/$(subst image-,,$@)\n" + stampRecipe
	cases := map[string]struct {
		changes files
		want    []string
	}{
		"healthy":                   {nil, nil},
		"unlisted":                  {files{"Makefile": unlisted}, []string{"unbuilt pkg/app"}},
		"commented out":             {files{"Makefile": "build:\n\t# make -C pkg/app image\n#\tmake -C pkg/app image\n"}, []string{"unbuilt pkg/app"}},
		"called by another target":  {files{"Makefile": unlisted + "other:\n\tmake -C pkg/app image\n"}, []string{"unbuilt pkg/app"}},
		"one of two images reached": {files{"Makefile": "build:\n\tmake -C pkg/app image-app\n", "pkg/app/Makefile": twoImages}, []string{"unbuilt pkg/app"}},
		"both reached by name":      {files{"Makefile": "build:\n\tmake -C pkg/app image-app image-side REGISTRY=ci.test/x\n", "pkg/app/Makefile": twoImages}, nil},
		"builds but does not stamp": {files{"Makefile": unlisted, "pkg/app/Makefile": "image:\n\tdocker build images/app\ngenerate:\n" + stampRecipe}, nil},
		"edits but does not build":  {files{"Makefile": unlisted, "pkg/app/Makefile": "image:\n" + stampRecipe}, nil},
		"built by another tool":     {files{"Makefile": unlisted, "pkg/app/Makefile": "image:\n\tko build . > app.tag\n"}, []string{"unbuilt pkg/app"}},
		"a Makefile in between":     {files{"Makefile": unlisted, "pkg/Makefile": "image:\n\t$(MAKE) -C app image\n"}, []string{"unbuilt pkg/app"}},
		"a computed list":           {files{"Makefile": "build:\n\tfor p in $(shell ls pkg); do make -C pkg/$$p image; done\n"}, []string{"? unbuilt pkg/app"}},
		"no root target":            {files{"Makefile": "all:\n\tmake -C pkg/app image\n"}, []string{"? unbuilt ."}},
		"other targets": {files{
			"Makefile": "release:\n\ttrue\n", ConfigName: "rootTargets: [release]\nimageTargets: [oci]\n",
			"pkg/app/Makefile": strings.Replace(healthy["pkg/app/Makefile"], "image:", "oci:", 1),
		}, []string{"unbuilt pkg/app"}},

		"context gone":       {files{"Makefile": unlisted, "pkg/app/images/app/Dockerfile": "", "pkg/app/images/app/src/main": ""}, []string{"dead-target pkg/app/Makefile:3"}},
		"Dockerfile gone":    {files{"pkg/app/images/app/Dockerfile": ""}, []string{"dead-target pkg/app/Makefile:3"}},
		"Containerfile":      {files{"pkg/app/images/app/Dockerfile": "", "pkg/app/images/app/Containerfile": "FROM scratch"}, nil},
		"stamped file gone":  {files{"pkg/app/values.yaml": ""}, []string{"dead-target pkg/app/Makefile:4"}},
		"prerequisite gone":  {files{"pkg/app/Makefile": "image: image-old\n" + healthy["pkg/app/Makefile"]}, []string{"dead-target pkg/app/Makefile:1"}},
		"package gone":       {files{"Makefile": healthy["Makefile"] + "\tmake -C pkg/old image\n"}, []string{"dead-target Makefile:3"}},
		"context is cloned":  {files{"pkg/app/Makefile": "image:\n\tgit clone upstream work\n\tdocker build work/app\n"}, nil},
		"copied file absent": {files{"pkg/app/images/app/src/main": ""}, []string{"? dead-target pkg/app/Makefile:3"}},

		"a copy differs":            {files{"a/values.yaml": "x: 1\nclient: example.test/org/app:v0@#B\n"}, []string{"split a/values.yaml:2"}},
		"a copy has another tag":    {files{"a/values.yaml": "client: example.test/org/app:v0@#A\n"}, nil},
		"a copy without digest":     {files{"a/values.yaml": "client: example.test/org/app:v0\n"}, []string{"split a/values.yaml:1"}},
		"third party, two versions": {files{"a.tag": "busybox:1@#A", "b.tag": "busybox:2@#B"}, nil},
		"third party, one tag":      {files{"a.tag": "busybox:1@#B", "b.tag": "docker.io/library/busybox:1@#A", "c.tag": "busybox:1@#A"}, []string{"split a.tag:1"}},
		"tests and comments":        {files{"a/tests/x.yaml": "a: example.test/org/app:v0@#B", "a/values.yaml": "# example.test/org/app:v0@#B"}, nil},

		"latest":              {files{"pkg/app/values.yaml": "image: example.test/org/app:latest@#A"}, []string{"misleading-tag pkg/app/values.yaml:1"}},
		"release candidate":   {files{"x.tag": "example.test/org/other:v1.3.0-rc1@#A"}, []string{"misleading-tag x.tag:1"}},
		"rc inside a word":    {files{"x.tag": "example.test/org/other:v1-src1-rclone@#A"}, nil},
		"third party latest":  {files{"x.tag": "example.test/them/other:latest@#A"}, nil},
		"named first party":   {files{"x.tag": "example.test/them/other:latest@#A", ConfigName: "firstParty: [example.test/them]"}, []string{"misleading-tag x.tag:1"}},
		"another CI registry": {files{"pkg/app/values.yaml": "image: ci.test/x/app:latest@#A"}, []string{"misleading-tag pkg/app/values.yaml:1"}},
		"name is computed": {files{
			"pkg/app/Makefile":    "image:\n\tdocker build images/app $(shell cat tags)\n" + stampRecipe,
			"pkg/app/values.yaml": "image: ci.test/x/app:latest@#A\nother: example.test/them/tool:latest@#B",
		}, []string{"misleading-tag pkg/app/values.yaml:1"}},
		"broken values": {files{"a/values.yaml": "image:\n  tag: [v1\n"}, []string{"?  a/values.yaml"}},

		"allowed":          {files{"Makefile": unlisted, ConfigName: "allow:\n- {check: unbuilt, path: pkg/*, image: app, reason: built elsewhere}"}, nil},
		"other image":      {files{"Makefile": unlisted, ConfigName: "allow:\n- {check: unbuilt, path: pkg, image: pp, reason: r}"}, []string{"unbuilt pkg/app", "obsolete-allow .inquest.yaml:2"}},
		"obsolete":         {files{ConfigName: "allow:\n- {check: unbuilt, path: pkg/app/, reason: r}"}, []string{"obsolete-allow .inquest.yaml:2"}},
		"check is not run": {files{ConfigName: "allow:\n- {check: stale, path: pkg, reason: r}\n- {check: platform, path: pkg, reason: r}"}, nil},
	}
	for name, c := range cases {
		for ending, lineEnd := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(name+"/"+ending, func(t *testing.T) {
				repository := healthy.with(c.changes)
				for file, content := range repository {
					repository[file] = strings.ReplaceAll(content, "\n", lineEnd)
				}
				expect(t, run(t, repository.write(t, t.TempDir()), withoutHistory), c.want...)
			})
		}
	}
}

func TestWithoutGitStaleIsUnknownAndItsAllowEntryStays(t *testing.T) {
	t.Setenv("PATH", "")
	result := run(t, healthy.with(files{ConfigName: "allow:\n- {check: stale, path: pkg/app, reason: r}"}).write(t, t.TempDir()), Options{})
	expect(t, result, "? stale .")
	if text := textOf(t, result); !strings.Contains(text, "stale is unknown: git is not installed") {
		t.Error(text)
	}
}

func TestNothingToCheckIsNotAPass(t *testing.T) {
	expect(t, run(t, files{"Makefile": "build:\n\tgo build\n", "pod.yaml": "image: nginx:1"}.write(t, t.TempDir()), Options{}), "?  .")
	expect(t, run(t, healthy.write(t, t.TempDir()), Options{Skip: Checks}), "?  .")
}

func TestRepositoryTextStaysText(t *testing.T) {
	repository := files{ConfigName: `pins: [{pattern: 'b(\d)', source: truth}]`, "truth": "b2", "::error::\x1b[2J\nx": "b1"}
	text := textOf(t, run(t, repository.write(t, t.TempDir()), Options{}))
	if !strings.Contains(text, `  ./::error::\x1b[2J x:1`) {
		t.Error(text)
	}
}

func TestPlatforms(t *testing.T) {
	server := registrytest.Start(t)
	dir := files{
		"both.tag":    server.Ref("org/both:v1@" + server.PushIndex("org/both:v1", "linux/amd64", "linux/arm64").Digest),
		"partial.tag": server.Ref("org/partial:v1@" + server.PushIndex("org/partial:v1", "linux/amd64", registrytest.Attestation).Digest),
		"single.tag":  server.Ref("org/single:v1@" + server.PushImage("org/single:v1", "linux/amd64").Digest),
		"gone.tag":    server.Ref("org/both:v0@#A"),
		"denied.tag":  server.Ref("org/private:v1@#A"),
		"source.yaml": "url: oci://" + server.Ref("org/source") + "\nref: {digest: '#A'}\n",
	}.write(t, t.TempDir())
	server.PushIndex("org/single:v1", "linux/amd64", "linux/arm64") // the tag has moved on, but the digest is what runs
	server.Inject("/org/private/", registrytest.Always, registrytest.Status(http.StatusForbidden))

	// A misread reference would name another registry, so this must hold before any is asked.
	if offline := run(t, dir, Options{}); offline.Checked.Pins != 6 || len(offline.Findings) > 0 {
		t.Fatal(textOf(t, offline))
	}
	if asked := server.Requests(""); len(asked) > 0 {
		t.Errorf("without platforms, the registry was asked: %v", asked)
	}
	required := []registry.Platform{{OS: "linux", Architecture: "amd64"}, {OS: "linux", Architecture: "arm64"}}
	result := run(t, dir, Options{Platforms: required})
	expect(t, result, "platform gone.tag:1", "platform partial.tag:1", "platform single.tag:1", "? platform denied.tag:1")
	if text := textOf(t, result); !strings.Contains(text, "single is a single manifest: no image for linux/arm64") ||
		!strings.Contains(text, "both was not found: ") {
		t.Error(text)
	}
}
