package synthetic

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Large is a cluster of Ready pods, as an API server returns them, and one release that crashes.
// A Deployment has 30 pods, a node 30 and a namespace 300.
type Large struct{ Pods int }

const replicas, podsPerNamespace = 30, 300

const (
	tokenMount     = `{"name":"kube-api-access-$random","readOnly":true,"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}`
	largeResources = `{"requests":{"cpu":"50m","memory":"64Mi"},"limits":{"memory":"256Mi"}}`
	largeLabels    = `{"app.kubernetes.io/name":"$app","app.kubernetes.io/part-of":"shop","pod-template-hash":"6fd85d4474"}`
	largeContainer = `{"name":"app","image":"registry.example.test/shop/$app:1.4.2","args":["serve","--listen=:8080","--workers=4","--log-format=json"],
"ports":[{"name":"http","containerPort":8080,"protocol":"TCP"}],"resources":` + largeResources + `,
"env":[{"name":"MODE","value":"production"},{"name":"CACHE_SIZE","value":"512"},{"name":"DB_PASSWORD","valueFrom":{"secretKeyRef":{"name":"$app","key":"password"}}}],
"readinessProbe":{"httpGet":{"path":"/ready","port":8080,"scheme":"HTTP"},"timeoutSeconds":1,"periodSeconds":10,"successThreshold":1,"failureThreshold":3},
"terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File","imagePullPolicy":"IfNotPresent"`

	largePod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"$app-6fd85d4474-$random","generateName":"$app-6fd85d4474-","namespace":"$ns",
"uid":"3dad8f7c-0948-430b-93bc-$number","creationTimestamp":"$start","labels":` + largeLabels + `,
"ownerReferences":[{"apiVersion":"apps/v1","kind":"ReplicaSet","name":"$app-6fd85d4474","uid":"replicaset-$app","controller":true,"blockOwnerDeletion":true}]},
"spec":{"volumes":[{"name":"kube-api-access-$random","projected":{"defaultMode":420,"sources":[{"serviceAccountToken":{"expirationSeconds":3607,"path":"token"}},
{"configMap":{"name":"kube-root-ca.crt","items":[{"key":"ca.crt","path":"ca.crt"}]}},
{"downwardAPI":{"items":[{"path":"namespace","fieldRef":{"apiVersion":"v1","fieldPath":"metadata.namespace"}}]}}]}}],
"containers":[` + largeContainer + `,"volumeMounts":[` + tokenMount + `]}],"restartPolicy":"Always","terminationGracePeriodSeconds":30,
"dnsPolicy":"ClusterFirst","serviceAccountName":"default","nodeName":"$node","securityContext":{},"schedulerName":"default-scheduler",
"tolerations":[{"key":"node.kubernetes.io/not-ready","operator":"Exists","effect":"NoExecute","tolerationSeconds":300},
{"key":"node.kubernetes.io/unreachable","operator":"Exists","effect":"NoExecute","tolerationSeconds":300}],"enableServiceLinks":true},
"status":{"phase":"Running","conditions":[{"type":"PodReadyToStartContainers","status":"True","lastProbeTime":null,"lastTransitionTime":"$up"},
{"type":"Initialized","status":"True","lastProbeTime":null,"lastTransitionTime":"$start"},{"type":"Ready","status":"True","lastProbeTime":null,"lastTransitionTime":"$up"},
{"type":"ContainersReady","status":"True","lastProbeTime":null,"lastTransitionTime":"$up"},
{"type":"PodScheduled","status":"True","lastProbeTime":null,"lastTransitionTime":"$start"}],
"hostIP":"10.0.0.1","hostIPs":[{"ip":"10.0.0.1"}],"podIP":"$ip","podIPs":[{"ip":"$ip"}],"startTime":"$start","qosClass":"Burstable",
"containerStatuses":[{"name":"app","state":{"running":{"startedAt":"$up"}},"lastState":{},"ready":true,"restartCount":0,"started":true,
"image":"registry.example.test/shop/$app:1.4.2","imageID":"registry.example.test/shop/$app@sha256:$digest","containerID":"containerd://$id",
"resources":` + largeResources + `,"volumeMounts":[` + tokenMount + `]}]}}`

	largeRollout = `"spec":{"replicas":30,"selector":{"matchLabels":{"app.kubernetes.io/name":"$app"}},
"template":{"metadata":{"labels":` + largeLabels + `},"spec":{"containers":[` + largeContainer + `}]}}},
"status":{"observedGeneration":1,"replicas":30,"updatedReplicas":30,"readyReplicas":30,"availableReplicas":30,
"conditions":[{"type":"Available","status":"True","lastTransitionTime":"$up"},{"type":"Progressing","status":"True","reason":"NewReplicaSetAvailable","lastTransitionTime":"$up"}]}}`
	largeDeployment = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"$app","namespace":"$ns","uid":"deployment-$app","generation":1,"creationTimestamp":"$start"},` + largeRollout
	largeReplicaSet = `{"apiVersion":"apps/v1","kind":"ReplicaSet","metadata":{"name":"$app-6fd85d4474","namespace":"$ns","uid":"replicaset-$app","generation":1,"creationTimestamp":"$start",
"ownerReferences":[{"apiVersion":"apps/v1","kind":"Deployment","name":"$app","uid":"deployment-$app","controller":true}]},` + largeRollout
)

// Crashing returns the objects of the one release.
func (Large) Crashing() map[string][]string {
	objects := Install{Releases: 1, Fault: OneRoot}.Objects()
	delete(objects, "nodes")
	return objects
}

// Ready returns all other objects, by the plural of their kind. They are made as they are asked for.
func (l Large) Ready() map[string]iter.Seq[string] {
	return map[string]iter.Seq[string]{
		"pods":        l.every(1, l.filled(largePod)),
		"deployments": l.every(replicas, l.filled(largeDeployment)),
		"replicasets": l.every(replicas, l.filled(largeReplicaSet)),
		"nodes":       l.every(replicas, func(pod int) string { return node(pod / replicas) }),
	}
}

func (l Large) every(pods int, object func(pod int) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for pod := 0; pod < l.Pods; pod += pods {
			if !yield(object(pod)) {
				return
			}
		}
	}
}

func (l Large) filled(template string) func(pod int) string {
	template = strings.ReplaceAll(template, "\n", "")
	return func(pod int) string {
		const letters, mixer = "bcdfghjklmnpqrstvwxz", 2654435761
		random := make([]byte, 5)
		for i, rest := 0, pod*mixer; i < len(random); i, rest = i+1, rest/len(letters) {
			random[i] = letters[rest%len(letters)]
		}
		return strings.NewReplacer(
			"$app", fmt.Sprint("shop", pod/replicas), "$ns", fmt.Sprint("tenant", pod/podsPerNamespace), "$random", string(random),
			"$node", fmt.Sprint("node-", pod%max(l.Pods/replicas, 1)), "$number", fmt.Sprintf("%012d", pod),
			"$ip", fmt.Sprintf("10.%d.%d.%d", 64+pod>>16, pod>>8&255, pod&255), "$start", at(pod%7), "$up", at(20+pod%41),
			"$digest", fmt.Sprintf("%064x", pod/replicas), "$id", strings.Repeat(fmt.Sprintf("%016x", uint64(pod+1)*0x9e3779b97f4a7c15), 4),
		).Replace(template)
	}
}

// WriteDump writes a list for each kind into dir, with one object on each line.
func (l Large) WriteDump(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	crashing, ready := l.Crashing(), l.Ready()
	for resource, objects := range ready {
		if err := writeList(filepath.Join(dir, resource+".json"), crashing[resource], objects); err != nil {
			return err
		}
	}
	for resource, objects := range crashing {
		if ready[resource] != nil {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, resource+".json"), List(objects), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func writeList(path string, last []string, objects iter.Seq[string]) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	list, separator := bufio.NewWriter(file), `{"apiVersion":"v1","items":[`
	for _, some := range []iter.Seq[string]{objects, slices.Values(last)} {
		for object := range some {
			fmt.Fprint(list, separator, "\n", object)
			separator = ","
		}
	}
	fmt.Fprint(list, "\n", `],"kind":"List"}`, "\n")
	return errors.Join(list.Flush(), file.Close())
}
