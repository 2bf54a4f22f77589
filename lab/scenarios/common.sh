# What every scenario uses. Sourced by lab/record inside the lab, with $lab, $scenario and $out set.

missing_image=registry.example.test/lab/busybox:1.4.3
timeout=45s
crash='echo "connecting to postgres://app:$DB_PASSWORD@db.example.test:5432/app"
echo "fatal: config key listen_port is not a number" >&2; echo "shutting down"; exit 1'

namespaces() { for ns; do kubectl create namespace "$ns"; done; }

# install NAMESPACE NAME [VALUES_JSON [HELM_FLAG...]], with Helm 4 unless $helm says otherwise.
install() {
  "${helm:-helm}" install "$2" "$lab/chart" -n "$1" --wait --timeout $timeout \
    --set auth.password=canary-not-a-real-secret-4471 -f - "${@:4}" <<<"${3:-"{}"}"
}

fails() { if "$@"; then echo "should have failed: $*" >&2; return 1; fi; }

eventually() {
  local deadline=$((SECONDS + 180))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2; return 1; }
    sleep 1
  done
}

# holds FILTER KUBECTL_GET_ARG...: whether some listed object passes the jq filter.
holds() { kubectl get "${@:2}" -o json | jq -e "any(.items[]; $1)"; }

# list FILE NAMESPACES KUBECTL_GET_ARG...: the objects of those namespaces and of the node; no file if there are none.
list() {
  kubectl get "${@:3}" -A -o json | jq --arg wanted "$2" '
    .items |= map(select(.kind == "Node" or .involvedObject.kind == "Node"
      or (.metadata.namespace // .metadata.name | IN($wanted | split(" ")[]))))
    | select(.items != []) | '"${edit:-.}" >"$1"
  [[ -s $1 ]] || rm "$1"
}

save_logs() {
  local ns pod container file
  jq -r '.items[] | .metadata as $pod | .spec | (.initContainers + .containers)[]
    | "\($pod.namespace) \($pod.name) \(.name)"' "$1/pods.json" | while read -r ns pod container; do
    mkdir -p "$1/logs/$ns/$pod"
    file=$1/logs/$ns/$pod/$container
    # A container that never started, or never restarted, has no such log.
    kubectl logs -n "$ns" "$pod" -c "$container" --timestamps >"$file.log" || true
    kubectl logs -n "$ns" "$pod" -c "$container" --timestamps --previous >"$file.previous.log" || true
  done
  find "$1/logs" -empty -delete
}

# dump NAMESPACE...: writes the fixture, then removes the scenario's workloads.
# $edit_storage is a jq filter for Helm's storage, and $plurals are the deployer's kinds.
# With $trim_logs as "NAMESPACE WORD", that namespace's logs keep only the lines with WORD.
# $report is a JUnit report to put in the dump.
dump() {
  local folder plural ns
  folder=$(mktemp -d -p "$HOME")/dump
  mkdir -p "$folder" "$out/$scenario"
  for plural in nodes namespaces events pods deployments replicasets jobs \
    ${plurals:-helmreleases helmcharts helmrepositories kustomizations gitrepositories}; do
    list "$folder/$plural.json" "$*" $plural
  done
  edit=${edit_storage:-.} list "$folder/helm-secrets.json" "$*" secrets -l owner=helm
  save_logs "$folder"
  [[ -z ${report:-} ]] || echo "$report" >"$folder/junit.xml"
  [[ -z ${trim_logs:-} ]] || find "$folder/logs/${trim_logs% *}" -type f -exec sed -i "/${trim_logs#* }/!d" {} +
  tar -C "$folder/.." --sort=name --owner=0 --group=0 -c dump | gzip -9n >"$out/$scenario/dump.tar.gz"
  for ns; do [[ $ns == flux-system || $ns == argocd ]] || kubectl delete deployments --all -n "$ns" --wait=false; done
}
