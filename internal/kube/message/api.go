package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/wording"
)

var (
	webhookService = lazy.Regexp(`https://([-a-z0-9]+)\.([-a-z0-9]+)\.svc`)
	createdObject  = lazy.Regexp(`^(?:Created (pod|job):? |[Cc]reate (Pod) |Scaled up (replica set) )([-a-z0-9.]+)`)
)

// Webhook returns the webhook that could not be called, and its Service if the message shows it.
func Webhook(text string) (name string, service Object, ok bool) {
	m, found := wording.WebhookFailed.Find(text)
	if !found {
		return "", Object{}, false
	}
	if address := webhookService.FindStringSubmatch(text); address != nil {
		service = Object{"Service", address[2], address[1]}
	}
	return m.Captured["webhook"], service, true
}

// MissingConfig returns the Secret, ConfigMap or ServiceAccount that is absent or lacks a key.
func MissingConfig(text string) (Object, bool) {
	m, found := wording.First(text, wording.KeyAbsent, wording.ValuesAbsent, wording.ConfigAbsent)
	if !found || wording.RecordDeleted.In(text) {
		return Object{}, false
	}
	kinds := map[string]string{"secret": "Secret", "configmap": "ConfigMap", "serviceaccount": "ServiceAccount"}
	return objectAt(kinds[strings.ToLower(m.Captured["kind"])], m.Captured["name"]), true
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
