package redact

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds the tokens in the path of a URL. Whoever has a webhook's URL can post to it.

var (
	addressChars = charsExcept(" \t\r\n\"'\\?#<>")
	// contentSegments come before a commit or a digest in a path.
	contentSegments = wordSet(`commit commits blob blobs tree raw archive compare tarball manifests uploads sha256 sha512 md5 trace traces`)
	hookSegments    = wordSet(`hook hooks webhook webhooks`)
	// hookWords are in the URL of a webhook, or in the name of the setting that holds it.
	hookWords = []string{"hook", "notif", "alert", "-ping.", "/ping.", "/ping/", "/push/", "/token/", "/key/", "/integration"}

	// pathOfNames matches the paths of the Kubernetes API, of the kubelet and of an image registry.
	pathOfNames = lazy.Regexp(`^(?:apis/|api/v1/(?:namespaces|nodes|persistentvolumes)/|containerLogs/|v2/\S+/(?:manifests|blobs|tags|referrers)/)`)
	apiVersion  = lazy.Regexp(`^v\d(?:alpha|beta)\d\d?$`)
)

func suggestsHook(text string) bool {
	text = "/" + strings.ToLower(text)
	return slices.ContainsFunc(hookWords, func(word string) bool { return strings.Contains(text, word) })
}

func (sc *scanner) findPathTokens() { sc.maskPathTokens(false) }

// maskPathTokens masks the random segments in the path of each HTTP URL. isCredential says that the URL is known to be
// one, whatever it looks like.
func (sc *scanner) maskPathTokens(isCredential bool) {
	sc.each("://", func(at int) int {
		start := at + len("://")
		url := window(sc.text, start, 2*maxName)
		url = url[:addressChars.skip(url, 0)]
		host, path, _ := strings.Cut(url, "/")
		isHTTP := hasAnySuffix(sc.text[:at], []string{"http", "https"})
		if len(path) < minLiteral || !isHTTP || holdsOnlyNames(host, path, sc.text[start+len(url):]) {
			return at
		}
		isHook, previous := isCredential || suggestsHook(url), ""
		for from := start + len(host) + 1; from < start+len(url); {
			end := keyChars.skip(sc.text[:start+len(url)], from)
			segment := strings.TrimRight(sc.text[from:end], ".")
			isAfterHook := hookSegments[previous] || strings.HasPrefix(host, "hook")
			if !contentSegments[previous] && !sc.public[segment] && isPathToken(segment, isHook, isAfterHook) {
				sc.add(from, from+len(segment))
			}
			from, previous = end+1, segment
		}
		return at
	})
}

// holdsOnlyNames reports whether the path of a URL is known to have no token, so that a random segment in it is the name
// of an object, an image or a commit. after is the text that follows the path.
func holdsOnlyNames(host, path, after string) bool {
	isAdmissionCall := strings.Contains(host, ".svc:") && strings.HasPrefix(after, "?timeout=")
	return isAdmissionCall || host == "raw.githubusercontent.com" || pathOfNames.MatchString(path)
}

// isPathToken judges one segment of a path. The more the rest of the URL looks like a webhook's, the less random the
// segment must look. A commit or a digest counts only straight after "/hook/", since a project may be called "my-webhook".
func isPathToken(segment string, isHook, isAfterHook bool) bool {
	const commitLength, longerThanWords, shortToken = 40, 20, 16
	switch {
	case strings.HasPrefix(segment, "v") && apiVersion.MatchString(segment):
		return false
	case isAfterHook && wordChars.all(segment) && len(segment) >= longerThanWords:
		return true
	case hexDigits.all(segment) && len(segment) >= commitLength:
		return false
	case isHook && isRandomWord(segment), isHook && wordChars.all(segment) && looksGenerated(segment):
		return true
	}
	isShortToken := len(segment) >= shortToken && isUnpronounceable(segment) && looksGenerated(segment) && !hexDigits.all(segment)
	return isShortToken || isOpaqueToken(segment) || isHexKey(segment)
}

// pathTokens returns the tokens in the URLs of a text that is known to hold credentials, such as an entry of a Secret.
func pathTokens(text string) (tokens []string) {
	sc := scanner{text: text}
	sc.maskPathTokens(true)
	for _, found := range sc.spans {
		tokens = append(tokens, text[found.start:found.end])
	}
	return tokens
}

// withoutHookToken masks the random path segments of a URL whose key, such as "slack-webhook", shows that it is a
// webhook. The URL itself need not show that.
func withoutHookToken(key, value string) string {
	if !strings.Contains(value, "://") || !suggestsHook(key) {
		return value
	}
	sc := scanner{text: value}
	sc.maskPathTokens(true)
	return maskSpans(value, sc.spans)
}
