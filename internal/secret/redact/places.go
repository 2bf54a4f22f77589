package redact

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file decides which env values only say where something is, and so may be kept.

const (
	dnsLabel = `[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?`
	// serviceHost matches "db", "db.shop", "db-0.db.shop.svc.cluster.local" and an IPv4 address. Any other name is
	// outside the cluster, where the host name itself can be a secret, as a tunnel's is.
	serviceHost    = `(?:` + dnsLabel + `(?:\.` + dnsLabel + `)?|(?:` + dnsLabel + `\.){2,3}svc(?:\.` + dnsLabel + `)*\.?|\d{1,3}(?:\.\d{1,3}){3})`
	serviceAddress = serviceHost + `(?::\d{1,5})?`
)

var (
	namespaceList = lazy.Regexp(`^` + dnsLabel + `(?:, ?` + dnsLabel + `)*$`)
	hostList      = lazy.Regexp(`^` + serviceAddress + `(?:,` + serviceAddress + `)*$`)
	// serviceURL has no user and no query. Its path is at most three short words, such as /api/v1/orders.
	serviceURL = lazy.Regexp(`^[a-z][a-z0-9+]*://` + serviceAddress + `(?:/(?:[a-z]{1,12}|v?\d{1,2})){0,3}/?$`)

	namespaceWords = wordSet(`namespace namespaces ns`)
	hostWords      = wordSet(`host hosts hostname addr address addresses server servers service svc endpoint endpoints
		url uri backend upstream target broker brokers`)
)

// isPlace reports whether a variable holds only namespaces, or the address of a Service. A bare word could be a
// password, and "admin:1234" could be a login. Such values count only if the variable's name agrees, as WATCH_NAMESPACE
// and DB_HOST do.
func isPlace(name, value string) bool {
	words := splitWords(window(name, 0, maxKey))
	if len(words) == 0 || len(value) > maxName || namesSecret(name) {
		return false
	}
	if slices.ContainsFunc(strings.FieldsFunc(value, isAddressSeparator), isRandomLabel) {
		return false
	}
	last := words[len(words)-1]
	switch {
	case serviceURL.MatchString(value):
		return true
	case namespaceWords[last], slices.Contains(words, "namespaces"):
		return namespaceList.MatchString(value)
	}
	return (hostWords[last] || strings.Contains(value, ".svc")) && hostList.MatchString(value)
}

func isAddressSeparator(r rune) bool { return strings.ContainsRune(".:/,- ", r) }

// isRandomLabel is true of a token, but not of the short suffix in "e2e-x7k2p".
func isRandomLabel(word string) bool {
	const longestSuffix = 12
	return len(word) > longestSuffix && digits.any(word)
}

// holdsPlace reports whether a member is the value of a variable for which isPlace is true.
// The variable is either an entry with a name and a value, or a member of a map of them.
func holdsPlace(m map[string]any, parent, key string) bool {
	value, _ := m[key].(string)
	return envLists[parent] && isPlace(nameOfVariable(m, key), value)
}

var envLists = wordSet(`env extraEnv extraEnvVars`)
