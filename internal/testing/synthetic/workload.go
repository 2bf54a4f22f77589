package synthetic

import "fmt"

const container = `{"name":"main","image":"$image","command":["server","--listen=:8080"],"env":[{"name":"API_TOKEN","value":"$secret"}],
"resources":{"requests":{"cpu":"5m","memory":"8Mi"}},"terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File","imagePullPolicy":"IfNotPresent"}`

func ownedBy(kind, name string) string {
	return fmt.Sprintf(`"ownerReferences":[{"apiVersion":"apps/v1","kind":%q,"name":%q,"uid":"$uid","controller":true}]`, kind, name)
}

func (r release) workload(kind, name, metadata string) string {
	available := podsEach
	if r.failed() {
		available = 0
	}
	return r.fill(`{"apiVersion":"apps/v1","kind":%q,"metadata":{"name":%q,"namespace":"$ns","creationTimestamp":"$start",%s,
"labels":{"app":"$name","helm.toolkit.fluxcd.io/name":"$name","helm.toolkit.fluxcd.io/namespace":"$ns"}},
"spec":{"replicas":%[4]d,"selector":{"matchLabels":{"app":"$name"}},"template":{"metadata":{"labels":{"app":"$name"}},"spec":{"containers":[%[5]s]}}},
"status":{"observedGeneration":1,"replicas":%[4]d,"readyReplicas":%[6]d,"availableReplicas":%[6]d}}`, kind, name, metadata, podsEach, container, available)
}

func podName(i int) string { return fmt.Sprintf("$name-6856985bdf-q8qz%c", "bcdfg"[i]) }

func (r release) pod(i int) string {
	phase, isReady, status := "Running", "True", `"ready":true,"restartCount":0,"state":{"running":{"startedAt":"$up"}}`
	switch r.state {
	case crashing:
		isReady, status = "False", `"ready":false,"restartCount":5,"state":{"waiting":{"reason":"CrashLoopBackOff"}},
"lastState":{"terminated":{"exitCode":1,"reason":"Error","startedAt":"$up","finishedAt":"$end"}}`
	case cannotPull:
		phase, isReady, status = "Pending", "False", `"ready":false,"restartCount":0,"state":{"waiting":{"reason":"ImagePullBackOff","message":"Back-off pulling image \"$image\""}}`
	}
	return r.fill(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":%q,"generateName":"$name-6856985bdf-","namespace":"$ns","creationTimestamp":"$start",
"labels":{"app":"$name","pod-template-hash":"6856985bdf"},%s},
"spec":{"nodeName":"node-%d","containers":[%s],"restartPolicy":"Always","dnsPolicy":"ClusterFirst","schedulerName":"default-scheduler",
"volumes":[{"name":"kube-api-access","projected":{"sources":[{"configMap":{"name":"kube-root-ca.crt","items":[{"key":"ca.crt","path":"ca.crt"}]}},
{"downwardAPI":{"items":[{"path":"namespace","fieldRef":{"apiVersion":"v1","fieldPath":"metadata.namespace"}}]}}]}}],
"tolerations":[{"key":"node.kubernetes.io/not-ready","operator":"Exists","effect":"NoExecute","tolerationSeconds":300},
{"key":"node.kubernetes.io/unreachable","operator":"Exists","effect":"NoExecute","tolerationSeconds":300}]},
"status":{"phase":%[5]q,"startTime":"$start","conditions":[{"type":"PodScheduled","status":"True","lastTransitionTime":"$start"},
{"type":"Initialized","status":"True","lastTransitionTime":"$start"},{"type":"ContainersReady","status":%[6]q,"lastTransitionTime":"$up"},
{"type":"Ready","status":%[6]q,"lastTransitionTime":"$up"}],
"containerStatuses":[{"name":"main","image":"$image","imageID":"registry.example.test/platform/$name@sha256:$digest","containerID":"containerd://$digest",%[7]s}]}}`,
		podName(i), ownedBy("ReplicaSet", "$name-6856985bdf"), (r.index*podsEach+i)%r.nodes, container, phase, isReady, status)
}

// node has no address, so that an API server has nowhere to send a request for logs.
func node(i int) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Node","metadata":{"name":"node-%d"},"status":{
"allocatable":{"cpu":"8","memory":"32Gi","pods":"110"},"capacity":{"cpu":"8","memory":"32Gi","pods":"110"},
"conditions":[{"type":"Ready","status":"True","lastTransitionTime":%q}],"nodeInfo":{"operatingSystem":"linux","architecture":"amd64"}}}`, i, at(0))
}
