# Everything that says "planted" must go. The same source stands in all six places.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  namespace: argocd
  name: external-secrets
  annotations:
    argocd.argoproj.io/tracking-id: root:argoproj.io/Application:argocd/external-secrets
    argocd.argoproj.io/sync-wave: "-1"
    kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"source":{"helm":{"values":"planted"}}}}'
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  info: [{name: note, value: planted}]
  syncPolicy: {automated: {}, retry: {limit: 2}, syncOptions: [CreateNamespace=true]}
  source: &source
    repoURL: https://planted-user@git.example.test/shop
    path: chart
    targetRevision: main
    helm:
      values: "motto: planted"
      valuesObject: {motto: planted}
      valueFiles: ["https://planted.example.test/values.yaml"]
      parameters: [{name: motto, value: planted twice}, {name: db.password, value: planted-password}]
    plugin: {env: [{name: MOTTO, value: planted}], parameters: [{name: motto, array: [planted]}]}
    directory: {jsonnet: {extVars: [{name: motto, value: planted}]}}
    kustomize: {patches: [{patch: planted}], commonAnnotations: {motto: planted}}
operation: &operation
  initiatedBy: {username: planted@example.test}
  sync: {source: *source, manifests: [planted]}
status:
  sync: {status: Unknown, comparedTo: {sources: [*source]}}
  health: {status: Healthy}
  history: [{id: 0, revision: 1a2b, source: *source}]
  resources: [{group: b.example.test, kind: Owned, name: db, status: OutOfSync, syncWave: 1, health: {status: Missing}}]
  conditions:
    - type: ComparisonError
      message: "`helm template . --name-template shop --set motto=planted twice --include-crds` failed exit status 1: planted-password is too weak"
  operationState:
    phase: Error
    operation: *operation
    syncResult: {source: *source, resources: [{kind: Job, name: migrate, hookPhase: Failed, message: backoff limit}]}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {namespace: argocd, name: shops}
spec:
  generators: [{list: {elements: [{motto: planted}], template: {spec: {source: {helm: {values: planted}}}}}}]
  template: {spec: {source: {helm: {values: planted}}}}
  templatePatch: planted
  strategy: {type: RollingSync, rollingSync: {steps: [{matchExpressions: [{key: stage, operator: In, values: [canary]}]}]}}
status:
  applicationStatus: [{application: shop, status: Waiting, step: "2"}]
---
apiVersion: v1
kind: Pod
metadata:
  namespace: argocd
  name: repo-server
  annotations: {argocd.argoproj.io/tracking-id: "external-secrets:/Pod:argocd/repo-server"}
spec: {nodeName: srv1, containers: [{name: argocd-repo-server, image: "quay.io/argoproj/argocd:v3.4.3"}]}
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
  containerStatuses: [{name: argocd-repo-server, state: {running: {}}}]
