package tools

import (
	"slices"
	"strings"
)

// This file reads the labels, annotations and finalizers that deployers put on objects.

// IsDeployed reports whether an object's labels or annotations show that a deployer created it.
func IsDeployed(labels, annotations map[string]string) bool {
	isMarkedBy := func(tool *Tool) bool {
		return hasAny(labels, tool.OwnerLabels) || hasAny(annotations, tool.OwnerAnnotations)
	}
	return slices.ContainsFunc(All, isMarkedBy) || HookPhases(annotations) != ""
}

func hasAny(values map[string]string, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return values[key] != "" })
}

// HookPhases returns when an object runs as a hook, such as "pre-install,PostDelete", or "" if it is not a hook.
func HookPhases(annotations map[string]string) string {
	var phases []string
	for _, tool := range All {
		if value := annotations[tool.HookAnnotation]; value != "" {
			phases = append(phases, value)
		}
	}
	return strings.Join(phases, ",")
}

// KeepsAnnotation reports whether the analysis of some deployer reads an annotation.
func KeepsAnnotation(key string) bool {
	matches := func(name string) bool {
		return key == name || strings.HasSuffix(name, "/") && strings.HasPrefix(key, name)
	}
	return slices.ContainsFunc(All, func(tool *Tool) bool {
		return matches(tool.HookAnnotation) || slices.Contains(tool.OwnerAnnotations, key) || slices.ContainsFunc(tool.OtherAnnotations, matches)
	})
}

// RemoverOf says which deployer's controller removes a finalizer, or returns "".
func RemoverOf(finalizer string) string {
	for _, tool := range All {
		if remover := tool.Finalizers[finalizer]; remover != "" {
			return remover
		}
	}
	return ""
}
