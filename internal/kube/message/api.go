package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	failedWebhook  = lazy.Regexp(`failed calling (?:admission )?webhook \\?"([^"\\]+)|conversion webhook for (\S+), Kind=\w+ failed`)
	webhookService = lazy.Regexp(`https://([-a-z0-9]+)\.([-a-z0-9]+)\.svc`)
	unknownKind    = lazy.Regexp(`no matches for kind \\?"(\w+)\\?" in (?:version|group) \\?"([^"\\/]*)`)
	lookedUpKind   = lazy.Regexp(`unable to get apiresource from unstructured: ([^/\s]+)/\w+, Kind=(\w+): the server could not find`)
	unsyncedKind   = lazy.Regexp(`The Kubernetes API could not find (?:version \S+ of )?(\S*)/(\w+) |^(\S+)/(\w+)/\S+ the server could not find the requested resource`)
	absentConfig   = lazy.Regexp(`(?i)\b(secret|configmap|serviceaccount)s? \\?"([^"\\]+)\\?" not found`)
	absentKey      = lazy.Regexp(`couldn't find key \S+ in (Secret|ConfigMap) ([-a-z0-9]+/[-a-z0-9.]*[a-z0-9])`)
	absentValues   = lazy.Regexp(`(Secret|ConfigMap) (?:chart values reference )?'([^'\s]+)'`)
	unanswered     = lazy.Regexp(`dial tcp|i/o timeout|TLS handshake timeout|connection reset by peer|http2: client connection lost|etcdserver: (request timed out|leader changed)|the server (is currently unable|was unable to return a response)|https?://[^"]+": (unexpected EOF|EOF|context deadline exceeded|net/http: )`)
	createdObject  = lazy.Regexp(`^(?:Created (pod|job):? |[Cc]reate (Pod) |Scaled up (replica set) )([-a-z0-9.]+)`)
)

// Webhook returns the webhook that could not be called, and its Service if the message shows it.
func Webhook(text string) (name string, service Object, ok bool) {
	m := failedWebhook.FindStringSubmatch(text)
	if m == nil {
		return "", Object{}, false
	}
	if address := webhookService.FindStringSubmatch(text); address != nil {
		service = Object{"Service", address[2], address[1]}
	}
	return m[1] + m[2], service, true
}

// IsUnanswered reports whether an error comes from the network or an unhealthy server, at whatever step it occurred.
func IsUnanswered(err string) bool { return unanswered.MatchString(err) }

// MissingKind returns the kind that the API server does not serve, and its group.
func MissingKind(text string) (kind, group string, ok bool) {
	if m := lookedUpKind.FindStringSubmatch(text); m != nil {
		return m[2], m[1], true
	}
	if m := unsyncedKind.FindStringSubmatch(text); m != nil {
		return m[2] + m[4], m[1] + m[3], true
	}
	m := unknownKind.FindStringSubmatch(text)
	if m == nil {
		return "", "", false
	}
	return m[1], m[2], true
}

// MissingConfig returns the Secret, ConfigMap or ServiceAccount that is absent or lacks a key.
func MissingConfig(text string) (Object, bool) {
	if m := absentKey.FindStringSubmatch(text); m != nil {
		return objectAt(m[1], m[2]), true
	}
	if m := absentValues.FindStringSubmatch(text); m != nil {
		return objectAt(m[1], m[2]), true
	}
	m := absentConfig.FindStringSubmatch(text)
	if m == nil || RecordDeleted.MatchString(text) {
		return Object{}, false
	}
	kinds := map[string]string{"secret": "Secret", "configmap": "ConfigMap", "serviceaccount": "ServiceAccount"}
	return objectAt(kinds[strings.ToLower(m[1])], m[2]), true
}

// Created returns the object that a controller's event says it created.
func Created(text string) (Object, bool) {
	m := createdObject.FindStringSubmatch(Head(text))
	if m == nil {
		return Object{}, false
	}
	kinds := map[string]string{"pod": "Pod", "Pod": "Pod", "job": "Job", "replica set": "ReplicaSet"}
	return Object{Kind: kinds[m[1]+m[2]+m[3]], Name: m[4]}, true
}

// NamespaceIn returns the namespace of a request that the API server refused, or "".
func NamespaceIn(text string) string {
	if m := inNamespace.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}
