//go:build e2e

package testcluster

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Match chooses the requests that meet a fault.
type Match func(*url.URL) bool

// Everything matches every request.
func Everything(*url.URL) bool { return true }

// Watch matches watches.
func Watch(address *url.URL) bool {
	watch, _ := strconv.ParseBool(address.Query().Get("watch"))
	return watch
}

// Resource matches lists and watches of the given plurals, or requests for the given subresources.
func Resource(names ...string) Match {
	return func(address *url.URL) bool { return slices.Contains(names, path.Base(address.Path)) }
}

// Under matches the paths that start with prefix.
func Under(prefix string) Match {
	return func(address *url.URL) bool { return strings.HasPrefix(address.Path, prefix) }
}

// Outside matches all but the requests within one namespace and those for discovery, which anyone may make.
func Outside(namespace string) Match {
	return func(address *url.URL) bool {
		isDiscovery := slices.Contains([]string{"/version", "/api", "/apis"}, address.Path)
		return !isDiscovery && !strings.Contains(address.Path, "/namespaces/"+namespace+"/")
	}
}

// FirstTries matches the first n requests for each path.
func FirstTries(n int) Match {
	var mu sync.Mutex
	tries := map[string]int{}
	return func(address *url.URL) bool {
		mu.Lock()
		defer mu.Unlock()
		tries[address.Path]++
		return tries[address.Path] <= n
	}
}

// LaterPage matches the requests that carry a continue token.
func LaterPage(address *url.URL) bool { return address.Query().Get("continue") != "" }

// ResumesBefore matches the watches that would go on from a resource version older than the one given.
func ResumesBefore(version uint64) Match {
	return func(address *url.URL) bool {
		query := address.Query()
		from, _ := strconv.ParseUint(query.Get("resourceVersion"), 10, 64)
		return Watch(address) && !query.Has("sendInitialEvents") && from > 0 && from < version
	}
}

// All matches what each of the matches does. They are asked in order, until one says no.
func All(matches ...Match) Match {
	return func(address *url.URL) bool {
		return !slices.ContainsFunc(matches, func(match Match) bool { return !match(address) })
	}
}
