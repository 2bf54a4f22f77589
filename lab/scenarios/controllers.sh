# Stands in for Flux's controllers, which do not run in the lab. These functions write the status
# and events that the controllers would, around real Helm installs. The wording is model-written.

revision=main@sha1:5f1c0d7e9b3a42c68d01e7f4a9b2c3d4e5f60718

now() { date -u +%FT%TZ; }

stand_in_flux() {
  flux install --export | kubectl create --dry-run=client -o json -f - |
    jq 'select(.kind == "CustomResourceDefinition")' | kubectl create -f -
  kubectl wait crd --all --for condition=Established
  namespaces flux-system
  for name in helm-controller kustomize-controller source-controller; do
    crane copy --insecure registry.example.test/lab/busybox:1 registry.example.test/fluxcd/$name:stand-in
    controller $name stand-in
  done
  kubectl wait deployments --all -n flux-system --for condition=Available --timeout 2m
}

# controller NAME TAG: a Deployment shaped like Flux's, which only sleeps.
controller() {
  kubectl create -n flux-system -f - <<END
apiVersion: apps/v1
kind: Deployment
metadata:
  name: $1
  labels: {app.kubernetes.io/component: $1, app.kubernetes.io/part-of: flux}
spec:
  selector: {matchLabels: {app: $1}}
  template:
    metadata: {labels: {app: $1}}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: manager, image: "registry.example.test/fluxcd/$1:$2"}]
END
}

# object API_VERSION KIND NAMESPACE NAME SPEC [LABELS]: SPEC and LABELS are jq expressions.
object() {
  jq -n "{apiVersion: \"$1\", kind: \"$2\", metadata: {namespace: \"$3\", name: \"$4\", labels: (${6:-"{}"})},
    spec: ({interval: \"5m\"} + $5)}"
}

# condition TYPE STATUS REASON MESSAGE
condition() {
  jq -n --arg type "$1" --arg status "$2" --arg reason "$3" --arg message "$4" --arg lastTransitionTime "$(now)" \
    '{$type, $status, $reason, $message, $lastTransitionTime, observedGeneration: 1}'
}

# status KIND NAMESPACE NAME FIELDS, with the conditions on stdin.
status() {
  kubectl patch "$1" "$3" -n "$2" --subresource status --type merge -p "$(jq -s "{status: ($4 + {conditions: .})}")"
}

# event KIND NAMESPACE NAME TYPE REASON MESSAGE
event() {
  kubectl get "$1" "$3" -n "$2" -o json | jq --arg type "$4" --arg reason "$5" --arg message "$6" --arg now "$(now)" '
    ((.apiVersion | split(".")[0]) + "-controller") as $component
    | {apiVersion: "v1", kind: "Event", metadata: {generateName: (.metadata.name + "."), namespace: .metadata.namespace},
       involvedObject: ({apiVersion, kind} + (.metadata | {namespace, name, uid})), $type, $reason, $message, count: 1,
       firstTimestamp: $now, lastTimestamp: $now, source: {$component}, reportingComponent: $component}' |
    kubectl create -f -
}

# ready_source KIND NAMESPACE NAME SPEC REVISION REASON MESSAGE
ready_source() {
  object source.toolkit.fluxcd.io/v1 "$1" "$2" "$3" "$4" | kubectl create -f -
  { condition Ready True "$6" "$7"; condition ArtifactInStorage True "$6" "$7"; } |
    status "$1" "$2" "$3" "{observedGeneration: 1, artifact: {revision: \"$5\", lastUpdateTime: \"$(now)\",
      digest: \"$(digest "$3")\", path: \"$2/$3\", url: \"http://source-controller.flux-system/$2/$3\"}}"
}

digest() { echo "sha256:$(sha256sum <<<"$1" | cut -d' ' -f1)"; }

chart_repository() {
  ready_source HelmRepository "$1" charts '{url: "http://charts.example.test"}' "$(digest index)" \
    Succeeded "stored artifact: revision '$(digest index)'"
}

git_repository() {
  ready_source GitRepository "$1" fleet '{url: "https://git.example.test/fleet", ref: {branch: "main"}}' $revision \
    Succeeded "stored artifact for revision '$revision'"
}

chart='{chart: "app", version: "1.4.2", sourceRef: {kind: "HelmRepository", name: "charts"}}'

# helm_release NAMESPACE NAME [SPEC [LABELS]] prints a HelmRelease.
helm_release() {
  object helm.toolkit.fluxcd.io/v2 HelmRelease "$1" "$2" "{timeout: \"$timeout\", chart: {spec: $chart},
    values: {auth: {password: \"canary-not-a-real-secret-4471\"}}} + ${3:-"{}"}" "${4:-}"
}

# kustomization NAMESPACE NAME [SPEC] prints a Kustomization.
kustomization() {
  object kustomize.toolkit.fluxcd.io/v1 Kustomization "$1" "$2" "{path: \"./$2\", prune: true, timeout: \"1m\",
    sourceRef: {kind: \"GitRepository\", name: \"fleet\"}} + ${3:-"{}"}"
}

# origin CONTROLLER NAMESPACE NAME prints the labels that Flux puts on what it applies.
origin() { echo "{\"$1.toolkit.fluxcd.io/namespace\": \"$2\", \"$1.toolkit.fluxcd.io/name\": \"$3\"}"; }

pull_chart() {
  ready_source HelmChart "$1" "$1-$2" "$chart" 1.4.2 ChartPullSucceeded "pulled 'app' chart with version '1.4.2'"
}

# release_waits NAMESPACE NAME DEPENDENCY
release_waits() {
  local message="dependency '$1/$3' is not ready"
  pull_chart "$1" "$2"
  { condition Reconciling True Progressing 'Fulfilling prerequisites'; condition Ready False DependencyNotReady "$message"; } |
    status HelmRelease "$1" "$2" "{helmChart: \"$1/$1-$2\"}"
  event HelmRelease "$1" "$2" Normal DependencyNotReady "$message"
}

# kustomization_waits NAMESPACE NAME DEPENDENCY
kustomization_waits() {
  condition Ready False DependencyNotReady "dependency '$1/$3' is not ready" | status Kustomization "$1" "$2" '{}'
  event Kustomization "$1" "$2" Normal DependencyNotReady 'Dependencies do not meet ready condition, retrying in 30s'
}

# kustomization_fails NAMESPACE NAME REASON MESSAGE [FIELDS], with further conditions on stdin.
kustomization_fails() {
  { condition Reconciling True ProgressingWithRetry "$4"; condition Ready False "$3" "$4"; cat; } |
    status Kustomization "$1" "$2" "{lastAttemptedRevision: \"$revision\"} + ${5:-"{}"}"
  event Kustomization "$1" "$2" Warning "$3" "$4"
}

# install_fails NAMESPACE NAME ERROR COMMAND...: COMMAND must fail, and is reported as ERROR.
# $target, $release and $storage override the defaults; $helm_log is the last line of Helm's log.
install_fails() {
  local ns=$1 name=$2 began seconds message="Running 'install' action with timeout of $timeout"
  pull_chart "$ns" "$name"
  { condition Reconciling True Progressing "$message"; condition Ready Unknown Progressing "$message"; } |
    status HelmRelease "$ns" "$name" "{helmChart: \"$ns/$ns-$name\"}"
  began=$(now) seconds=$SECONDS
  fails "${@:4}"
  local fields="{observedGeneration: 1, lastAttemptedGeneration: 1, failures: 1, installFailures: 1,
    storageNamespace: \"${storage:-$ns}\", lastAttemptedReleaseAction: \"install\", lastAttemptedRevision: \"1.4.2\",
    history: [{name: \"${release:-$name}\", namespace: \"${target:-$ns}\", version: 1, status: \"failed\",
      chartName: \"app\", chartVersion: \"1.4.2\", firstDeployed: \"$began\", lastDeployed: \"$began\",
      digest: \"$(digest "$name")\", configDigest: \"$(digest values)\"}]}"
  # Most controllers of the Helm 3 era do not record the duration.
  [[ ${helm:-} == helm3 ]] || fields+=" + {lastAttemptedReleaseActionDuration: \"$((SECONDS - seconds))s\"}"
  message="Helm install failed for release ${target:-$ns}/${release:-$name} with chart app@1.4.2: $3"
  {
    condition Stalled True RetriesExceeded 'Failed to install after 1 attempt(s)'
    condition Ready False InstallFailed "$message"
    condition Released False InstallFailed "$message"
  } | status HelmRelease "$ns" "$name" "$fields"
  event HelmRelease "$ns" "$name" Warning InstallFailed \
    "$message"$'\n\nLast Helm logs:\n\n'"$began: ${helm_log:-"creating resource(s): {\"resources\":2}"}"
}

# values NAMESPACE NAME FIELDS prints chart values that label the objects as helm-controller would.
values() { jq -n --arg crash "$crash" "{labels: $(origin helm "$1" "$2")} + $3"; }
