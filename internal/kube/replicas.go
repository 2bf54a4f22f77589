package kube

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// replicaFields are the fields that troubleInReplicas reads. The first has the ready count, and the others the wanted count.
var replicaFields = [][]string{{"status", "readyReplicas"}, {"spec", "replicas"}, {"status", "replicas"}}

// troubleInReplicas reads a custom workload that counts its ready pods, and has no condition that says it works. If it
// does not say how many pods it wants, it is taken to want one.
func troubleInReplicas(object map[string]any, all conditions) (Sign, bool) {
	status, _ := object["status"].(map[string]any)
	ready, isCounted, _ := unstructured.NestedInt64(object, replicaFields[0]...)
	isServing := all.sayItWorks() || ready > 0 && stateSaysItWorks(status)
	if !isCounted || isServing || switchedOff.MatchString(textAt(status, "phase")) {
		return Sign{}, false
	}
	wanted := int64(1)
	for _, field := range replicaFields[1:] {
		if count, found, _ := unstructured.NestedInt64(object, field...); found {
			wanted = count
			break
		}
	}
	return Sign{Field: fmt.Sprintf("readyReplicas is %d", ready)}, ready < wanted
}
