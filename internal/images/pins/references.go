package pins

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/images/registry"
)

// This file finds the image references in the repository's files.

// reference is an image named in a file. It has a tag, a digest or both.
type reference struct {
	registry.Reference
	file string
	line int
	// artifact is set for an oci:// source, which is not a container image.
	artifact bool
}

func (r reference) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(r.Repository()+":"+r.Tag, ":")+"@"+r.Digest, "@")
}

func pinsOf(refs []reference) []Pin {
	pins := make([]Pin, len(refs))
	for i, ref := range refs {
		pins[i] = Pin{ref.String(), ref.file, ref.line}
	}
	return pins
}

func groupBy(refs []reference, key func(reference) string) map[string][]reference {
	groups := map[string][]reference{}
	for _, ref := range refs {
		groups[key(ref)] = append(groups[key(ref)], ref)
	}
	return groups
}

// holdsReferences reports whether a file is of a kind that is deployed. A bare .gz is taken for a manifest.
func holdsReferences(name string) bool {
	unpacked, packed := strings.CutSuffix(name, ".gz")
	return slices.Contains([]string{".yaml", ".yml", ".tag", ".tpl", ".json"}, path.Ext(unpacked)) || packed && path.Ext(unpacked) == ""
}

// illustrates reports whether a file's references are only examples or test data, and so are never deployed.
func illustrates(name string) bool {
	return inFolder(name, "test", "tests", "testdata", "fixtures", "docs", "examples", "samples", "vendor", "node_modules") ||
		strings.Contains(path.Base(name), "_test.") || strings.HasSuffix(name, ".schema.json")
}

// findReferences reads the references in every file that a build writes to or that may be deployed.
func (s *survey) findReferences() {
	stamped := map[string]bool{}
	for _, glob := range s.stampGlobs() {
		for _, name := range s.tree.Glob(glob) {
			stamped[name] = true
		}
	}
	names := slices.DeleteFunc(slices.Clone(s.tree.names), func(name string) bool {
		if stamped[name] {
			return false
		}
		mayHoldPins := holdsReferences(name) && !illustrates(name) && name != s.config.name
		return !mayHoldPins || !s.Vendored && s.tree.vendored(name)
	})
	s.refs = scan(s.tree, names, func(name, text string) []reference {
		refs, err := referencesIn(s.tree, name, text)
		if err != nil {
			s.tree.cannotRead(name, fmt.Errorf("references that span several keys were not read: %w", err))
		}
		return refs
	})
}

// referencesIn returns the references in one file, in the order of their lines. If the YAML is invalid, it returns the
// error along with what it could find.
func referencesIn(files *tree, name, text string) ([]reference, error) {
	refs, err := structuredReferences(files, name, text)
	spread := len(refs)
	for _, ref := range literalReferences(name, text) {
		// Where both readings find a reference on one line, the one that saw its neighbours knows more.
		if !slices.ContainsFunc(refs[:spread], func(other reference) bool {
			return other.line == ref.line && strings.HasSuffix(other.Path, strings.TrimPrefix(ref.Path, "library/")) && other.Tag == ref.Tag
		}) {
			refs = append(refs, ref)
		}
	}
	slices.SortStableFunc(refs, func(a, b reference) int { return cmp.Compare(a.line, b.line) })
	return refs, err
}

var (
	// word takes in template and shell syntax, so that a reference with a computed part does not parse.
	word        = lazy.Regexp(`[\w.:/@+$%{*<-]+`)
	imageKey    = lazy.Regexp(`(?i)image"?:\s*["']?$`)
	lineComment = lazy.Regexp(`(^|\s)#.*`)
)

// literalReferences finds the references that are written in one piece. It needs no valid YAML, so it reads templates too.
func literalReferences(name, text string) []reference {
	var refs []reference
	number, tagFile := 0, strings.HasSuffix(name, ".tag")
	for line := range strings.Lines(text) {
		if number++; !mayHoldReference(line) {
			continue
		}
		line = lineComment.ReplaceAllString(line, "")
		for _, at := range word.FindAllStringIndex(line, -1) {
			written := strings.TrimPrefix(strings.TrimPrefix(line[at[0]:at[1]], "oci://"), "docker://")
			if !strings.Contains(strings.TrimSuffix(written, ":"), ":") {
				continue
			}
			parsed, err := registry.Parse(written)
			// Anything less could as well be a host and port, a user and password, or a tag with its digest.
			hasNameAndDigest := parsed.Digest != "" && (parsed.Tag != "" || strings.Contains(written, "/"))
			hasRegistryAndTag := parsed.Tag != "" && strings.HasPrefix(written, parsed.Registry+"/")
			unmistakable := hasNameAndDigest || hasRegistryAndTag
			const longestKey = 40
			named := !strings.HasPrefix(written, "sha256:") && (tagFile || imageKey.MatchString(line[max(0, at[0]-longestKey):at[0]]))
			if err == nil && (unmistakable || named) {
				refs = append(refs, reference{parsed, name, number, strings.HasPrefix(line[at[0]:], "oci://")})
			}
		}
	}
	return refs
}

// mayHoldReference is a quick test for a colon that a tag or digest could follow.
func mayHoldReference(line string) bool {
	for _, rest, found := strings.Cut(line, ":"); found && rest != ""; _, rest, found = strings.Cut(rest, ":") {
		if rest[0] >= '0' {
			return true
		}
	}
	return false
}
