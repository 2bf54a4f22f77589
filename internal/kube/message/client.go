package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads the errors of clients such as Chainsaw and Terraform, which name the object separately from the error message.

// ClientError is an error about one object. Its Kind is spelled as in the text, and may be a plural with a group.
type ClientError struct {
	Object
	Text string
	// Waited is set if the client waited in vain for the object to reach a state.
	// Deleting is set if it waited for the object's deletion.
	Waited, Deleting bool
}

var (
	inNamespace = lazy.Regexp(`in (?:the )?namespace "?([-a-z0-9]+)`)
	objectURL   = lazy.Regexp(`https?://[^/"]+/apis?/(?:([^/"]+)/)?v\w+/(?:namespaces/([^/"]+)/)?([a-z0-9]+)/([^/"?]+)`)

	providerWait = lazy.Regexp(`Waiting for rollout|is not finished rolling out|is in failed state|exceeded its progress deadline|timeout while waiting for state|is not in complete state`)

	chainsawOperation = lazy.Regexp(`\| ([A-Z]+) +\| ERROR +\|(?: \S*?(\w+) @ (\S+))?`)
	chainsawObject    = lazy.Regexp(`^(?:[a-z0-9.]+/)?v\w+/([A-Z]\w+)/(\S+)$`)

	applied = lazy.Regexp(`^[a-z][-a-z0-9.]*/\S+ (created|configured|unchanged|serverside-applied|patched|replaced)$`)
)

// ReadChainsawError reads the row of a failed Chainsaw operation, and the lines below it. A failed script names no object.
func ReadChainsawError(row string, below []string) (ClientError, bool) {
	m := chainsawOperation.FindStringSubmatch(row)
	if m == nil || m[1] == "SCRIPT" || m[1] == "CMD" {
		return ClientError{}, false
	}
	about := objectAt(m[2], strings.TrimSuffix(m[3], "*"))
	var said []string
	for _, line := range below {
		if line == "--- expected" {
			break
		}
		if named := chainsawObject.FindStringSubmatch(line); named != nil {
			about = objectAt(named[1], named[2])
		} else if line != "=== ERROR" && strings.Trim(line, "-.") != "" {
			said = append(said, strings.TrimPrefix(line, "* "))
		}
	}
	text := strings.Join(said, " ")
	if url := objectURL.FindStringSubmatch(text); url != nil && about.Kind == "" {
		about = Object{strings.TrimSuffix(url[3]+"."+url[1], "."), url[2], url[4]}
	}
	deleting := (m[1] == "CLEANUP" || m[1] == "DELETE") && deadline.MatchString(text)
	return ClientError{Object: about, Text: text, Waited: true, Deleting: deleting}, about.Kind != "" && text != ""
}

// IsProviderWait reports whether an error of Terraform's Kubernetes provider says that an object did not become ready.
func IsProviderWait(err string) bool { return providerWait.MatchString(err) }

// IsApplied reports whether a line is kubectl's confirmation, such as "deployment.apps/web created".
func IsApplied(line string) bool { return strings.Contains(line, "/") && applied.MatchString(line) }
