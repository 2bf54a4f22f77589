# A failed install. Every secret in it starts with "planted".
apiVersion: v1
kind: Node
metadata: {name: srv1}
spec: {providerID: "cloud://planted-account/i-0123"}
status:
  allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
  capacity: {cpu: "4", memory: 8Gi, pods: "110"}
  conditions: [{type: Ready, status: "True", reason: KubeletReady}]
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: db
  namespace: shop
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"values":{"note":"planted-in-last-applied"}}}'
spec:
  values: {auth: {password: planted-in-spec-values}}
status:
  history: [{name: db, namespace: shop, version: 1, status: failed, chartName: db, chartVersion: 1.0.0}]
  conditions:
  - {type: Ready, status: "False", reason: InstallFailed, message: "Helm install failed: cannot use planted-in-helm-values"}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, namespace: shop}
spec:
  nodeName: srv1
  initContainers:
  - {name: migrate, image: registry.example.test/db:1}
  containers:
  - name: db
    image: registry.example.test/db:1
    resources: {requests: {cpu: "1", memory: 2Gi}}
    env: [{name: DB_PASSWORD, value: planted-in-env}]
status:
  phase: Running
  conditions: [{type: Ready, status: "False"}]
  initContainerStatuses:
  - {name: migrate, restartCount: 0, state: {terminated: {exitCode: 0}}}
  containerStatuses:
  - name: db
    restartCount: 3
    state: {waiting: {reason: CrashLoopBackOff}}
    lastState: {terminated: {exitCode: 1, message: "rejected planted-in-spec-values"}}
---
apiVersion: v1
kind: Event
metadata: {name: db-0.1, namespace: shop}
involvedObject: {kind: Pod, namespace: shop, name: db-0}
type: Warning
reason: BackOff
message: tried planted-in-env, then planted-in-helm-values
---
apiVersion: v1
kind: Event
metadata: {name: srv1.1, namespace: default}
involvedObject: {kind: Node, name: srv1, uid: srv1}
type: Warning
reason: SystemOOM
message: killed a process that held planted-in-rendered-secret
---
apiVersion: v1
kind: Secret
metadata: {name: unrelated, namespace: shop}
stringData: {note: planted-in-secret-data}
