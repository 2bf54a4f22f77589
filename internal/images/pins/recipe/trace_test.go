package recipe

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

type memory struct{ fstest.MapFS }

func (m memory) Text(name string) (string, bool) {
	content, err := m.ReadFile(name)
	return string(content), err == nil
}

func (m memory) Exists(name string) bool {
	_, err := m.Stat(name)
	return err == nil
}

func (m memory) Glob(pattern string) []string {
	matches, _ := fs.Glob(m.MapFS, pattern)
	return matches
}

func follow(root string) Trace {
	files := memory{fstest.MapFS{}}
	for name, content := range map[string]string{
		"Makefile":     root,
		"p/a/Makefile": "include ../../common.mk\nNAME := a\n",
		"p/b/Makefile": "include $(CURDIR)/../../common.mk\nNAME := b\n",
		"common.mk":    "image:\n\t@built $(NAME)$(SUFFIX)\n",
		"hack/all.sh":  "set -e\nfor p in a $1; do\n  (cd p/$p && make image)\ndone\n",
	} {
		files.MapFS[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return Follow(files, ".", "build")
}

// summary lists the arguments of each `built`, then ? for each opaque place and ! for each missing target.
func summary(trace Trace) string {
	var words []string
	for _, c := range trace.Commands {
		if c.Args[0] == "built" {
			words = append(words, c.Args[1:]...)
		}
	}
	return strings.ReplaceAll(strings.Join(words, " "), Unknown, "*") + strings.Repeat("?", len(trace.Opaque)) + strings.Repeat("!", len(trace.Missing))
}

func TestFollow(t *testing.T) {
	for makefile, want := range map[string]string{
		"build:\n\tmake -C p/a image\n\t$(MAKE) -j 4 --directory=./p/b/ image SUFFIX=2":          "a b2",
		"build: first\n\t-@cd p/b && ${MAKE} \\\n\t  image\nfirst: ; make -Cp/a":                 "a b",
		"P = a \\\n  b # c\nbuild:\n\tfor p in $(P); do make -C p/$$p image || exit 1; done":     "a b",
		"build:\n\t$(foreach p,a b,$(MAKE) -C p/$(p) image &&) true":                             "a b",
		"build:\n\tfor d in p/*; do make -C \"$$d\" image; done":                                 "a b",
		"D := $(dir $(wildcard p/*/Makefile))\nbuild: $(D)\n$(D):\n\tmake -C $@ image":           "a b",
		"P := a b\nbuild: $(P:%=image-%)\nimage-%:\n\tmake -C p/$* image":                        "a b",
		"T = $(addprefix i-,$(filter-out a,a b))\nbuild: $(T)\n$(T): i-%:\n\tmake -C p/$* image": "b",
		"define one\n\t@make -C p/$(1) image\n\t@built more\nendef\nbuild:\n\t$(call one,b)":     "b more",
		"build:\n\t./hack/all.sh b":                                                                       "a b",
		"build:\n\tbash -ec 'make -C p/a image'":                                                          "a",
		".ONESHELL:\nbuild:\n\tcd p/a\n\tmake image":                                                      "a",
		"build:\n\tcd p/a\n\tmake image":                                                                  "!",
		"build:\nifdef CI\n\tmake -C p/a image\nelse\n\tmake -C p/b image\nendif":                         "a b",
		"ifeq ($(X),1)\nV = one\nelse ifneq (a,b)\nV = two\nelse\nV = three\nendif\nbuild:\n\tbuilt $(V)": "two",
		"V = early\nW := $(V)\nV = late\nV ?= no\nV += too\nbuild:\n\tbuilt $(W) $(V)":                    "early late too",
		"build: V = own\nbuild:\n\t$(eval W := $(if $(V),$@,no))\n\tbuilt $(V) $(W) $(or ,x)":             "own build x",
		"build:\n\tbuilt $(shell touch x) $$(touch x) $$HOME":                                             "* * *",
		"build:\n\tmake -n -C p/a image\n\techo make -C p/b image":                                        "",
		"build:\n\tls p | xargs -I{} make -C p/{} image":                                                  "?",
		"build: $(shell ls)":                          "?",
		"include generated.mk\nbuild: images":         "?",
		"build: images Makefile\n\tmake -C p/c image": "!!",
		"build: loop\nloop: build\n\tbuilt once":      "once",
		"V = $(V)$(V)\nbuild:\n\tmake -C $(V) image":  "?",
		"build: x\n%: %y %z\n\ttrue":                  "?",
	} {
		if got := summary(follow(makefile)); got != want {
			t.Errorf("got %q, want %q from\n%s", got, want, makefile)
		}
	}
}

func FuzzAnyMakefileCanBeFollowed(f *testing.F) {
	f.Add("include Makefile\nifeq ($(a\nbuild: $(call $(foreach a,b)\n\tfor a in $$((1/0)) $${a:=b}; do make -C; done > \nelse\nendif")
	f.Add("define a\n$(eval $(1) := b)\nendef\nbuild: %: x\n\t$(call a,c) cd $(abspath ..) && sh -c 'make -f x $${1:2} {a,b}'")
	f.Fuzz(func(t *testing.T, makefile string) {
		for _, c := range follow(makefile).Commands {
			if len(c.Args) == 0 || c.Line < 1 {
				t.Errorf("incomplete command %+v", c)
			}
		}
	})
}
