package message

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds the API server's refusals, and the failed checks of test tools, in what a client printed.

// ClientError is an error about one object. Its Kind is spelled as in the text, and may be a plural with a group.
type ClientError struct {
	Object
	Text string
	// OfWebhook is set if the object is the Service of a webhook that could not be called.
	OfWebhook bool
	// Waited is set if the object did not reach a state, and Deleting if that state was to be gone.
	Waited, Deleting bool
}

const dnsName = `[a-z0-9][-a-z0-9.]*`

var (
	refusal = lazy.Regexp(`(?:Internal error occurred: )?failed calling (?:admission )?webhook "|conversion webhook for \S+ Kind=\w+ failed|` +
		`(?:[\w.]+ "[^"]*" is forbidden: )?admission webhook "[^"]+" denied|(?:The )?[\w.]+(?: "[^"]*")? is (?:forbidden: |invalid: (?:\[|\* )?(?:spec|metadata|data|[\w.\[\]]+: (?:Invalid|Required|Forbidden|Too)))|` +
		`(?:resource mapping not found for .*)?no matches for kind "|error validating data: |\w+ in version "\w+" cannot be handled as a`)
	refusedObject = lazy.Regexp(`([\w.]+) "([^"]*)" is (?:forbidden|invalid)`)
	patchedObject = lazy.Regexp(`Kind=(\w+)" Name: "([^"]+)", Namespace: "([^"]*)"`)
	unmapped      = lazy.Regexp(`for name: "([^"]+)" namespace: "([^"]*)"`)
	blockedByRule = lazy.Regexp(`(?:resource|policy) (\w+)/([-a-z0-9]*)/(` + dnsName + `) (?:was blocked|for resource violation)`)
	inNamespace   = lazy.Regexp(`in (?:the )?namespace "?([-a-z0-9]+)`)
	objectURL     = lazy.Regexp(`https?://[^/"]+/apis?/(?:([^/"]+)/)?v\w+/(?:namespaces/([^/"]+)/)?([a-z0-9]+)/([^/"?]+)`)

	kuttlMismatch  = lazy.Regexp(`resource (\w+):([-a-z0-9]*)/(` + dnsName + `)?: (\..+)`)
	stalledRollout = lazy.Regexp(`error: ((deployment) "(` + dnsName + `)" exceeded its progress deadline)`)
	providerWait   = lazy.Regexp(`Waiting for rollout|is not finished rolling out|is in failed state|exceeded its progress deadline|timeout while waiting for state|is not in complete state`)

	chainsawOperation = lazy.Regexp(`\| ([A-Z]+) +\| ERROR +\|(?: \S*?(\w+) @ (\S+))?`)
	chainsawObject    = lazy.Regexp(`^(?:[a-z0-9.]+/)?v\w+/([A-Z]\w+)/(\S+)$`)

	applied = lazy.Regexp(`^[a-z][a-z0-9.]*/\S+ (created|configured|unchanged|serverside-applied|patched|replaced)$`)
	ofKube  = lazy.Regexp(`(?i)\b(kube\w*|k8s|helm\w*|pods?|namespaces?|deployments?|statefulsets?|daemonsets?|webhooks?|crds?|reconcil\w+|argo\w*|flux\w*|from server|the server)\b`)

	clientHints = []string{"webhook", " is forbidden", " is invalid", "no matches for", "error validating", "cannot be handled", ": .", "progress deadline"}
)

// MayHoldClientError is a quick check that rules out most lines before the slower patterns of ReadClientError.
func MayHoldClientError(line string) bool { return containsAny(line, clientHints) }

// ReadClientError finds a known error in a text, whatever stands before it.
func ReadClientError(text string) (ClientError, bool) {
	if m := kuttlMismatch.FindStringSubmatch(text); m != nil {
		return ClientError{Object: Object{m[1], m[2], m[3]}, Text: m[4], Waited: true}, true
	}
	if m := stalledRollout.FindStringSubmatch(text); m != nil {
		return ClientError{Object: Object{Kind: m[2], Name: m[3]}, Text: m[1], Waited: true}, true
	}
	at := refusal.FindStringIndex(text)
	if at == nil || strings.HasPrefix(text, "Warning: ") {
		return ClientError{}, false
	}
	// Ginkgo goes on to dump the error's value.
	said, _, _ := strings.Cut(text[at[0]:], " { ErrStatus:")
	failure := ClientError{Text: closed(said), Object: refusedIn(text)}
	if _, service, ok := Webhook(said); ok {
		failure.Object, failure.OfWebhook = Object{"Service", service.Namespace, service.Name}, true
	}
	return failure, true
}

func refusedIn(text string) (o Object) {
	if m := patchedObject.FindStringSubmatch(text); m != nil {
		return Object{m[1], m[3], m[2]}
	}
	if m := blockedByRule.FindStringSubmatch(text); m != nil {
		return Object{m[1], m[2], m[3]}
	}
	if m := inNamespace.FindStringSubmatch(text); m != nil {
		o.Namespace = m[1]
	}
	if m := unmapped.FindStringSubmatch(text); m != nil {
		o.Name, o.Namespace = m[1], m[2]
	}
	if m := refusedObject.FindStringSubmatch(text); m != nil {
		o.Kind, o.Name = m[1], m[2]
	} else {
		o.Kind, _, _ = MissingKind(text)
	}
	return o
}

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
	if refused, ok := ReadClientError(text); ok {
		refused.Object = cmp.Or(named(refused.Object), about)
		return refused, true
	}
	deleting := (m[1] == "CLEANUP" || m[1] == "DELETE") && deadline.MatchString(text)
	return ClientError{Object: about, Text: text, Waited: true, Deleting: deleting}, about.Kind != "" && text != ""
}

// named returns an object only if it has a name.
func named(o Object) Object {
	if o.Name == "" {
		return Object{}
	}
	return o
}

// IsProviderWait reports whether an error of Terraform's Kubernetes provider says that an object did not become ready.
func IsProviderWait(err string) bool { return providerWait.MatchString(err) }

// IsApplied reports whether a line is kubectl's confirmation, such as "deployment.apps/web created".
func IsApplied(line string) bool { return strings.Contains(line, "/") && applied.MatchString(line) }

// SpeaksOfKubernetes reports whether a text has a word that is specific to Kubernetes.
func SpeaksOfKubernetes(text string) bool { return ofKube.MatchString(text) }
