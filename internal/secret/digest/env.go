package digest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// OfEnv holds the env values of a pod template, most of which a bundle masks. A path is the name of a variable.
// It is nil if the template has no such value.
func OfEnv(namespace string, spec *corev1.PodSpec) *Values {
	var documents [][]byte
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		values := map[string]string{}
		for _, env := range container.Env {
			if env.Value != "" {
				values[env.Name] = env.Value
			}
		}
		if len(values) > 0 {
			documents = append(documents, encode(values))
		}
	}
	if len(documents) == 0 {
		return nil
	}
	return Hold([]string{namespace}, documents...)
}
