package fetch

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"
)

// SecretNames gathers the Secrets that pods and releases refer to, for a role that may get a Secret but not list them.
type SecretNames struct {
	mu   sync.Mutex
	seen map[ObjectKey]bool
	// waiting holds those that have not been taken yet.
	waiting []namedSecret
}

type namedSecret struct {
	ObjectKey
	// rank is 0 if the object that names the Secret is not ready, and otherwise 1. An unready object's log is the
	// likeliest to be kept.
	rank int
}

// maxSecretGets bounds the names that are taken at one time.
const maxSecretGets = 500

// Add notes the Secrets that an object's spec refers to.
func (n *SecretNames) Add(namespace string, object map[string]any) {
	names := secretsNamedIn(object["spec"], "")
	if len(names) == 0 {
		return
	}
	rank := 0
	if reportsReady(object) {
		rank = 1
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.seen == nil {
		n.seen = map[ObjectKey]bool{}
	}
	for _, name := range names {
		if key := (ObjectKey{Namespace: namespace, Name: name}); !n.seen[key] && len(validation.IsDNS1123Subdomain(name)) == 0 {
			n.seen[key], n.waiting = true, append(n.waiting, namedSecret{key, rank})
		}
	}
}

// Take returns up to maxSecretGets of the names that wait, those from unready objects first. The others wait for the next call.
func (n *SecretNames) Take() (names []ObjectKey) {
	n.mu.Lock()
	defer n.mu.Unlock()
	slices.SortStableFunc(n.waiting, func(a, b namedSecret) int { return cmp.Compare(a.rank, b.rank) })
	for _, secret := range n.waiting[:min(len(n.waiting), maxSecretGets)] {
		names = append(names, secret.ObjectKey)
	}
	n.waiting = n.waiting[len(names):]
	return names
}

// secretsNamedIn finds the references in a part of a spec that sits under key: secretKeyRef, secretRef, a volume's secretName,
// a projected secret, a CSI volume's nodePublishSecretRef, imagePullSecrets, and Flux's valuesFrom and substituteFrom.
func secretsNamedIn(value any, key string) (names []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			names = append(names, secretsNamedIn(item, key)...)
		}
	case map[string]any:
		isReference := value["kind"] == "Secret" || strings.HasPrefix(key, "secret") || strings.Contains(key, "Secret")
		for child, member := range value {
			if name, ok := member.(string); !ok {
				names = append(names, secretsNamedIn(member, child)...)
			} else if child == "secretName" || child == "name" && isReference {
				names = append(names, name)
			}
		}
	}
	return names
}

func reportsReady(object map[string]any) bool {
	status, _ := object["status"].(map[string]any)
	conditions, _ := status["conditions"].([]any)
	return slices.ContainsFunc(conditions, func(item any) bool {
		condition, _ := item.(map[string]any)
		return (condition["type"] == "Ready" || condition["type"] == "Available") && condition["status"] == "True"
	})
}
