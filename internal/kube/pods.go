// Package kube holds facts about Kubernetes objects: when one is ready, and how names are generated.
package kube

import corev1 "k8s.io/api/core/v1"

// UnknownExitCode marks a failure read from a table, which shows no status.
const UnknownExitCode = -1

// PodCondition returns a pod's condition of a type, or an empty one.
func PodCondition(status *corev1.PodStatus, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// PodIsFine reports whether a pod is Ready or has run to completion. kstatus is no help with pods:
// it reads the clock, and calls a failed pod current.
func PodIsFine(status *corev1.PodStatus) bool {
	return status.Phase == corev1.PodSucceeded || PodCondition(status, corev1.PodReady).Status == corev1.ConditionTrue
}
