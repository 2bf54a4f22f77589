package redact

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file recognises what must stay readable even if it contains a learned secret: object names, images and digests.

// maxName is longer than any object name or image reference in practice.
const maxName = 320

const (
	hostPattern   = `(?:localhost(?::\d+)?|[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+(?::\d+)?|[a-zA-Z0-9-]+:\d+)`
	pathPattern   = `[a-z0-9]+(?:[._-]+[a-z0-9]+)*(?:/[a-z0-9]+(?:[._-]+[a-z0-9]+)*)*`
	tagPattern    = `:\w[\w.-]*`
	digestPattern = `sha(?:256:[0-9a-f]{64}|512:[0-9a-f]{128})`
)

var (
	imageReference = lazy.Regexp(`^(?:` + hostPattern + `/` + pathPattern + tagPattern +
		`|(?:` + hostPattern + `/)?` + pathPattern + `(?:` + tagPattern + `)?@` + digestPattern + `)$`)
	digest          = lazy.Regexp(`^` + digestPattern + `$`)
	objectNameChars = charsOf(lowercase + decimal + "-.")
	separators      = charsOf("/:@_.")
)

// IsImageReference reports whether s is an image reference beyond doubt: it has a digest, or a
// registry host with a path and a tag. "admin:hunter2" and "redis:6379" have neither.
func IsImageReference(s string) bool {
	return len(s) <= maxName && strings.Contains(s, ":") && imageReference.MatchString(s)
}

// publicNames are the object names and image references that a bundle shows anyway.
type publicNames map[string]bool

// add records a name that must not be masked. For an image it also records the repository, with and without the
// registry.
func (p publicNames) add(name string) {
	if name == "" || p[name] {
		return
	}
	name = strings.Clone(name)
	p[name] = true
	// Pull errors also name an image by its repository path, inside a URL or a token scope.
	if repository := repositoryOf(name); repository != name {
		if !strings.Contains(repository, "/") {
			repository = "library/" + repository
		}
		p[repository] = true
		if _, path, _ := strings.Cut(repository, "/"); strings.Contains(path, "/") {
			p[path] = true
		}
	}
}

// repositoryOf strips the tag and the digest off an image reference.
func repositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}

// covers reports whether s[start:end] lies inside something public: a kept name, a digest,
// the repository of an image, or the name of an object that was not found.
func (p publicNames) covers(s string, start, end int) bool {
	if !nameChars.all(s[start:end]) {
		return false
	}
	left := nameChars.skipBack(s, start, maxName)
	right := end + nameChars.skip(window(s, end, maxName), 0)
	token := strings.TrimRight(s[left:right], ".:")
	switch {
	case IsImageReference(token) && end <= left+len(repositoryOf(token)):
		return true
	case inDigest(s, start, end):
		return true
	case strings.HasSuffix(s[:left], `secret "`) && strings.HasPrefix(s[right:], `" not found`):
		return true
	}
	return p.hasAround(s[left:right], start-left, end-left)
}

func inDigest(s string, start, end int) bool {
	return hexDigits.all(s[start:end]) && strings.HasSuffix(s[:hexDigits.skipBack(s, start, 64)], "sha256:")
}

// hasAround looks for a kept name that includes token[start:end] and is bounded by separators.
func (p publicNames) hasAround(token string, start, end int) bool {
	for from := start; from >= 0 && len(p) > 0; from-- {
		if from > 0 && !separators[token[from-1]] {
			continue
		}
		for to := end; to <= len(token); to++ {
			if (to == len(token) || separators[token[to]]) && p[token[from:to]] {
				return true
			}
		}
	}
	return false
}
