# Faults under plain Helm. Everything in these dumps is recorded.

evicted() {
  namespaces media
  install media catalog &
  fails install media thumbnailer '{"stateLimit": "1Mi",
    "initScript": "echo unpacking assets; dd if=/dev/zero of=/state/assets bs=1M count=8; sleep 600"}'
  wait $!
  eventually holds '.status.reason == "Evicted"' pods -n media
  dump media
}

operation_in_progress() {
  namespaces mail
  helm install relay "$lab/chart" -n mail --wait --timeout 1m --set initScript='sleep 15' &
  local installer=$!
  eventually kubectl get deployment relay -n mail
  kill -KILL $installer
  kubectl rollout status deployment/relay -n mail --timeout 2m
  sleep 60
  fails helm upgrade --install relay "$lab/chart" -n mail
  holds '.metadata.labels.status == "pending-install"' secrets -n mail
  dump mail
}

job_failed() {
  namespaces reports
  fails install reports importer \
    '{"job": {"script": "echo reading seed.csv; echo \"error: row 12 has no account id\" >&2; exit 3"}}' --wait-for-jobs
  eventually holds 'any(.status.conditions[]?; .type == "Failed")' jobs -n reports
  dump reports
}

helm3_image_missing() {
  local helm=helm3
  namespaces shop
  install shop cart &
  fails install shop checkout "{\"image\": \"$missing_image\"}"
  wait $!
  dump shop
}

helm3_hook_fails() {
  local helm=helm3
  namespaces accounts
  fails install accounts directory '{"job": {"hook": "pre-install",
    "script": "echo applying 0007_groups.sql; echo \"ERROR: relation groups does not exist\" >&2; exit 1"}}'
  dump accounts
}

helm3_crash_loop() {
  local helm=helm3
  namespaces edge
  fails install edge proxy "$(jq -n --arg script "$crash" '{$script}')"
  eventually holds '.status.containerStatuses[0].restartCount >= 2' pods -n edge
  dump edge
}

node_not_ready() {
  namespaces core web
  install core database &
  install core cache
  wait $!
  kill -KILL "$(<"$(dirname "$KUBECONFIG")/pids/kubelet")"
  eventually holds 'any(.spec.taints[]?; .key == "node.kubernetes.io/unreachable")' nodes
  timeout=15s fails install web frontend
  dump core web
}
