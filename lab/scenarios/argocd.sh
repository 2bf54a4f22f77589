# Faults under the real Argo CD. Each scenario has one namespace, after which its Applications are named.

repositories=$HOME/repositories
here=https://kubernetes.default.svc

real_argocd() {
  mkdir -p "$repositories"
  "$lab/argocd" up "$repositories"
  # Without this check a parent does not wait for its children.
  kubectl patch configmap argocd-cm -n argocd --type merge -p "$(jq -n --arg check '
    if obj.status ~= nil and obj.status.health ~= nil then return {status = obj.status.health.status} end
    return {status = "Progressing"}' '{data: {"resource.customizations.health.argoproj.io_Application": $check}}')"
}

# commit NAMESPACE [FILE]: commits the lab's chart, and stdin as FILE.
commit() {
  local repository=$repositories/$1
  [[ -d $repository ]] || git init -q -b main "$repository"
  cp -rT "$lab/chart" "$repository/chart"
  if (($# > 1)); then mkdir -p "$(dirname "$repository/$2")" && cat >"$repository/$2"; fi
  git -C "$repository" add -A
  git -C "$repository" -c user.name=lab -c user.email=lab@example.test commit -q --allow-empty -m change
}

# application NAMESPACE NAME [VALUES [EDIT]]: prints one that syncs the lab's chart. VALUES and EDIT are jq expressions.
application() {
  jq -n --arg ns "$1" --arg name "$1-$2" --arg here $here '{apiVersion: "argoproj.io/v1alpha1", kind: "Application",
    metadata: {namespace: "argocd", $name},
    spec: {project: "default", destination: {server: $here, namespace: $ns},
      source: {repoURL: "file:///repositories/\($ns)", targetRevision: "main", path: "chart", helm: {valuesObject: ('"${3:-"{}"}"'),
        parameters: [{name: "auth.password", value: "canary-not-a-real-secret-4471"}]}},
      syncPolicy: {automated: {}, retry: {limit: 1, backoff: {duration: "5s"}}}}} | '"${4:-.}"
}

create() { application "$@" | kubectl create -f -; }
prepare() { namespaces "$1" && commit "$1"; }
becomes() { eventually holds ".metadata.name == \"$1\" and ($2)" applications -n argocd; }
is_well='.status.sync.status == "Synced" and .status.health.status == "Healthy"'
has_failed='.status.operationState.phase == "Failed"'
has_condition='.status.conditions != null'
folder() { echo ".spec.source |= (del(.helm) | .path = \"$1\")"; }

# dump_argocd NAMESPACE: of Argo CD's own namespace it keeps what names the scenario, and the pods less their mounts of this machine.
dump_argocd() {
  local mine="(.involvedObject.name // .metadata.name | startswith(\"$1\")) or .kind == \"Node\""
  edit=".items |= map(select(.metadata.namespace != \"argocd\" or $mine or (.kind | IN(\"Pod\", \"ReplicaSet\", \"Deployment\")))
      | if .metadata.namespace == \"argocd\" then del(.. | objects | .volumes, .volumeMounts, .managedFields) else . end)" \
    plurals='applications applicationsets' trim_logs="argocd $1" dump "$1" argocd
}

argocd_healthy() {
  prepare docs
  create docs site '{job: {script: "echo migrated", hook: "pre-install"}}'
  create docs search
  becomes docs-site "$is_well" && becomes docs-search "$is_well"
  dump_argocd docs
}

argocd_never_synced() {
  prepare billing
  create billing invoices '{}' 'del(.spec.syncPolicy)'
  becomes billing-invoices '.status.sync.status == "OutOfSync"'
  dump_argocd billing
}

argocd_renders_nothing() {
  namespaces forum
  commit forum manifests/README.md <<<'The manifests have moved.'
  create forum board '{}' "$(folder manifests)"
  becomes forum-board "$is_well"
  dump_argocd forum
}

argocd_render_fails() {
  namespaces ledger
  commit ledger chart/templates/region.yaml <<<'{{ required "region is required" .Values.region }}'
  create ledger books
  becomes ledger-books "$has_condition"
  dump_argocd ledger
}

argocd_repository_missing() {
  namespaces wiki
  create wiki pages && create wiki index
  becomes wiki-pages "$has_condition" && becomes wiki-index "$has_condition"
  dump_argocd wiki
}

argocd_project_refuses_a_kind() {
  prepare audit
  kubectl create -f - <<<'{"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"namespace": "argocd", "name": "tenants"},
    "spec": {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}}'
  create audit reader '{objects: [{apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: {name: "audit-reader"}}]}' \
    '.spec.project = "tenants"'
  becomes audit-reader "$has_failed"
  dump_argocd audit
}

argocd_other_cluster_unreachable() {
  prepare edge
  kubectl create secret generic edge -n argocd --from-literal name=edge --from-literal server=https://down.example.test:6443 --from-literal config={}
  kubectl label secret edge -n argocd argocd.argoproj.io/secret-type=cluster
  create edge agent '{}' '.spec.destination = {name: "edge", namespace: "edge"}'
  becomes edge-agent "$has_condition"
  dump_argocd edge
}

argocd_post_sync_hook_fails() {
  prepare store
  create store front '{job: {script: "echo \"error: smoke test got 503 from /cart\" >&2; exit 1", hook: "post-install"}}'
  becomes store-front "$has_failed"
  dump_argocd store
}

argocd_hook_needs_a_later_secret() {
  prepare crm
  create crm contacts "{objects: [{apiVersion: \"batch/v1\", kind: \"Job\",
    metadata: {generateName: \"seed-\", annotations: {\"argocd.argoproj.io/hook\": \"PreSync\"}},
    spec: {template: {spec: {restartPolicy: \"Never\", containers: [{name: \"seed\", image: \"registry.example.test/lab/busybox:1\",
      envFrom: [{secretRef: {name: \"crm-contacts\"}}]}]}}}}]}"
  eventually holds 'any(.status.containerStatuses[]?; .state.waiting.reason == "CreateContainerConfigError")' pods -n crm
  sleep 35 # longer than an operator would take to create it
  dump_argocd crm
}

argocd_parent_waits_on_a_child() {
  namespaces bank
  in_wave() { application bank "$1" "$3" ".metadata.annotations[\"argocd.argoproj.io/sync-wave\"] = \"$2\""; }
  in_wave queue 0 '{}' | commit bank apps/queue.json
  in_wave accounts 1 "{script: $(jq -Rs . <<<"$crash")}" | commit bank apps/accounts.json
  in_wave cards 2 '{}' | commit bank apps/cards.json
  create bank root '{}' "$(folder apps)"
  eventually holds 'any(.status.containerStatuses[]?; .restartCount > 1)' pods -n bank
  dump_argocd bank
}

# application_set NAMESPACE GENERATOR [STRATEGY]: its Applications take their name, stage and image from the generator.
application_set() {
  application "$1" '{{name}}' '{image: "{{image}}"}' "{apiVersion, kind: \"ApplicationSet\", metadata: {namespace: \"argocd\", name: \"$1\"},
    spec: {generators: [$2], strategy: ${3:-null}, template: {metadata: {name: .metadata.name, labels: {stage: \"{{name}}\"}}, spec}}}" | kubectl create -f -
}

argocd_rolling_sync_held() {
  prepare fleet
  application_set fleet "{list: {elements: [{name: \"canary\", image: \"$missing_image\"}, {name: \"main\", image: \"registry.example.test/lab/busybox:1\"}]}}" \
    '{type: "RollingSync", rollingSync: {steps: [("canary", "main") | {matchExpressions: [{key: "stage", operator: "In", values: [.]}]}]}}'
  eventually holds 'any(.status.containerStatuses[]?; .state.waiting.reason == "ImagePullBackOff")' pods -n fleet
  dump_argocd fleet
}

argocd_generator_fails() {
  prepare teams
  application_set teams '{git: {repoURL: "file:///repositories/teams", revision: "release-2", directories: [{path: "*"}]}}'
  eventually holds '.metadata.name == "teams" and .status.conditions != null' applicationsets -n argocd
  dump_argocd teams
}
