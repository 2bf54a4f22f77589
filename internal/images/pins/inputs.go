package pins

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// inputs are the files that go into a build.
type inputs struct {
	context, dockerfile string
	// copied are the paths and globs that the Dockerfile takes from the context. Without any, the whole context counts.
	copied []string
	// staged are copied into the context by the recipe.
	staged  []string
	ignored *patternmatcher.PatternMatcher
}

// dockerfileOf returns the path of a build's Dockerfile. If the default one is absent, it takes podman's Containerfile.
func dockerfileOf(files *tree, b *build) string {
	if other := path.Join(b.context, "Containerfile"); b.dockerfile == path.Join(b.context, "Dockerfile") && !files.Exists(b.dockerfile) && files.Exists(other) {
		return other
	}
	return b.dockerfile
}

// readInputs works out which files a build reads: what its Dockerfile copies, less what .dockerignore excludes, and
// what earlier commands copy into its context.
func readInputs(files *tree, b *build) inputs {
	in := inputs{context: b.context, dockerfile: dockerfileOf(files, b)}
	if in.dockerfile == "" {
		return in
	}
	text, _ := files.Text(in.dockerfile)
	for _, source := range contextSources(text) {
		in.copied = append(in.copied, path.Join(b.context, source))
	}
	rules, found := files.Text(in.dockerfile + ".dockerignore")
	if !found {
		rules, _ = files.Text(path.Join(b.context, ".dockerignore"))
	}
	// With rules that Docker would refuse, nothing is ignored.
	if patterns, err := ignorefile.ReadAll(strings.NewReader(rules)); err == nil && len(patterns) > 0 {
		in.ignored, _ = patternmatcher.New(patterns)
	}
	for _, c := range b.earlier {
		in.staged = append(in.staged, copiedInto(b.context, c)...)
	}
	return in
}

// copiedInto returns the paths that a cp or rsync command copies into a build context.
func copiedInto(context string, c recipe.Command) (sources []string) {
	last := len(c.Args) - 1
	copies := last > 1 && (c.Args[0] == "cp" || c.Args[0] == "rsync")
	if !copies || !within(recipe.Resolve(c.Dir, c.Args[last]), context) {
		return nil
	}
	for _, source := range c.Args[1:last] {
		if !strings.HasPrefix(source, "-") {
			sources = append(sources, recipe.Resolve(c.Dir, source))
		}
	}
	return sources
}

var (
	dockerComment = lazy.Regexp(`(?m)^[ \t]*#.*\n`)
	continuation  = lazy.Regexp(`\\[ \t]*\n`)
	instruction   = lazy.Regexp(`(?im)^[ \t]*(COPY|ADD|RUN)[ \t]+((?:--\S+[ \t]+)*)(.*)`)
	mountSource   = lazy.Regexp(`\b(?:source|src)=([^,]+)`)
)

// contextSources lists what COPY, ADD and bind mounts read from the context.
func contextSources(dockerfile string) []string {
	var sources []string
	for _, parts := range instruction.FindAllStringSubmatch(continuation.ReplaceAllString(dockerComment.ReplaceAllString(dockerfile, ""), " "), -1) {
		if strings.EqualFold(parts[1], "RUN") {
			sources = append(sources, boundSources(parts[2])...)
			continue
		}
		var operands []string
		if json.Unmarshal([]byte(parts[3]), &operands) != nil {
			operands = strings.Fields(parts[3])
		}
		if strings.Contains(parts[2], "--from=") || len(operands) < 2 {
			continue
		}
		for _, source := range operands[:len(operands)-1] {
			if !strings.Contains(source, ":") && !strings.HasPrefix(source, "<<") {
				sources = append(sources, strings.Trim(source, `"'`))
			}
		}
	}
	for i, source := range sources {
		// A variable or ** can stand for anything below the fixed start.
		if open := strings.Index(strings.Replace(source, "**", "$", 1), "$"); open >= 0 {
			sources[i] = path.Dir(source[:open])
		}
	}
	return sources
}

// boundSources returns the paths of the build context that a RUN instruction mounts with --mount=type=bind.
func boundSources(options string) []string {
	var sources []string
	for option := range strings.FieldsSeq(options) {
		binds := strings.Contains(option, "type=bind") || !strings.Contains(option, "type=")
		if !strings.HasPrefix(option, "--mount=") || !binds || strings.Contains(option, "from=") {
			continue
		}
		source := "."
		if given := mountSource.FindStringSubmatch(option); given != nil {
			source = given[1]
		}
		sources = append(sources, source)
	}
	return sources
}

// has reports whether a file is an input of the build.
func (in inputs) has(name string) bool {
	if name == in.dockerfile || coversAny(in.staged, name) {
		return true
	}
	if !within(name, in.context) || len(in.copied) > 0 && !coversAny(in.copied, name) {
		return false
	}
	if in.ignored == nil {
		return true
	}
	ignored, _ := in.ignored.MatchesOrParentMatches(strings.TrimPrefix(name, in.context+"/"))
	return !ignored
}
