package images

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file groups the places that mention an image, and recognises references in env values and arguments.

// Mention is one occurrence of a reference.
type Mention struct {
	Ref string
	Use Use
	// skip is why no registry should be asked.
	skip string
	// placement is set for a mention in a cluster.
	placement
}

// subject is one image with all its mentions.
type subject struct {
	ref      string
	mentions []Mention
}

func (s subject) uses() (uses []Use) {
	for _, mention := range s.mentions {
		if mention.Use != (Use{}) {
			uses = append(uses, mention.Use)
		}
	}
	return uses
}

// canonical returns one name for all spellings of an image, such as "nginx" and "docker.io/library/nginx:latest".
func canonical(ref string) string {
	parsed, err := registry.Parse(ref)
	switch {
	case err != nil:
		return ref
	case parsed.Tag != "" && parsed.Digest != "":
		return parsed.Repository() + ":" + parsed.Tag + "@" + parsed.Digest
	}
	return parsed.Pulled()
}

// group gathers mentions by image, under the first spelling of each.
func group(mentions []Mention, ignore []string) (subjects []subject, skipped []Skipped) {
	type key struct{ image, skip string }
	ignored, at := wildcards(ignore), map[key]int{}
	var all []subject
	for _, mention := range mentions {
		image := canonical(mention.Ref)
		if len(ignore) > 0 && (ignored.MatchString(mention.Ref) || ignored.MatchString(image)) {
			mention.skip = "matches --ignore"
		}
		i, seen := at[key{image, mention.skip}]
		if !seen {
			i, all = len(all), append(all, subject{ref: mention.Ref})
			at[key{image, mention.skip}] = i
		}
		all[i].mentions = append(all[i].mentions, mention)
	}
	for _, s := range all {
		if why := s.mentions[0].skip; why != "" {
			skipped = append(skipped, Skipped{s.ref, why, s.uses()})
		} else {
			subjects = append(subjects, s)
		}
	}
	return subjects, skipped
}

// wildcards returns an expression that matches any of the patterns, in which * stands for any text, including slashes.
func wildcards(patterns []string) *regexp.Regexp {
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*")
	}
	return regexp.MustCompile("^(?:" + strings.Join(quoted, "|") + ")$")
}

// whyNotPulled says why no node will ask a registry for a container's image, or returns "".
func whyNotPulled(image, pullPolicy string) string {
	switch {
	case pullPolicy == "Never":
		return "imagePullPolicy is Never"
	case image == "auto":
		return "a placeholder that Istio replaces"
	}
	return ""
}

// written matches the names of flags and variables that say where an image is to be pushed.
var written = regexp.MustCompile(`(?i)(^|[-_])(destination|dest|output|push|cache-to)($|[-_])|^-+(t|d|o|tag)$`)

// referencesIn returns the unmistakable references in an env value or an argument.
func referencesIn(name, value string) []string {
	refs := unmistakable(value)
	if len(refs) == 0 || written.MatchString(name) || holdsSecret(name) {
		return nil
	}
	return refs
}

// unmistakable returns the references that make up the whole of a value, alone or as a list.
func unmistakable(value string) []string {
	refs := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(", \n", r) })
	if slices.ContainsFunc(refs, func(ref string) bool { return !redact.IsImageReference(ref) }) {
		return nil
	}
	return refs
}

// holdsSecret reports whether a variable's name suggests a secret. Its value is then neither printed nor sent to a
// registry, even if it looks like a reference. The made-up value makes the name alone decide.
func holdsSecret(name string) bool { return len(redact.EnvSecrets(name, "x7Qp2mVt9LkR4wZc")) > 0 }

// referencesInArgument finds the references in an argument of the form "REF" or "--flag=REF", or in "REF" after a flag.
// field names the place for the reader.
func referencesInArgument(previous, argument string) (field string, refs []string) {
	flag, value, joined := strings.Cut(argument, "=")
	if !joined {
		flag, value = "", argument
		if strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") {
			flag = previous
		}
	}
	if strings.ContainsAny(flag, " \n") {
		return "", nil // a script
	}
	return strings.TrimSpace("argument " + flag), referencesIn(cmp.Or(flag, "argument"), value)
}
