package digest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// OfEnv returns the env values of a pod template, most of which a bundle masks. Each path is the name of a variable.
// It returns nil if no variable has a literal value.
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
