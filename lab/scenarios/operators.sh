# Failed tests of an operator whose pod stays Ready. The operator is a script that logs as controller-runtime does.

# script_operator NAMESPACE KIND: a CRD, and an operator that may write only that kind. Its name does not give it away.
script_operator() {
  local ns=$1 plural=${2,,}s
  resources=$plural.$ns.example.test
  namespaces "$ns"
  kubectl create -f - <<END
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: $resources}
spec:
  group: $ns.example.test
  scope: Namespaced
  names: {kind: $2, plural: $plural}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
END
  kubectl wait crd "$resources" --for condition=Established
  kubectl create role platform -n "$ns" --verb '*' --resource "$resources,$resources/status"
  kubectl create rolebinding platform -n "$ns" --role platform --serviceaccount "$ns:default"
  kubectl create deployment platform -n "$ns" --image registry.example.test/lab/busybox:1 -- sh -c 'touch /say; exec tail -f /say'
  kubectl rollout status deployment platform -n "$ns" --timeout 2m
  operator_logs "$ns" "$2" '{level: "info", msg: "Starting workers"}'
}

# operator_logs NAMESPACE KIND FIELDS [ERROR]: FIELDS is a jq expression, in which $error is the last argument.
operator_logs() {
  jq -cn --arg error "${4:-}" "$3 + {controllerGroup: \"$1.example.test\", controllerKind: \"$2\"}" |
    kubectl exec -i -n "$1" deployment/platform -- sh -c 'cat >>/say'
}

# resource NAMESPACE KIND NAME
resource() {
  kubectl create -f - <<<"{apiVersion: $1.example.test/v1, kind: $2, metadata: {name: $3, namespace: $1}, spec: {size: 1}}"
}

# failing_test NAME COMMAND...: prints a JUnit report with what the command printed as it failed.
failing_test() {
  local began=$SECONDS timestamp output
  timestamp=$(now)
  output=$(fails "${@:2}" 2>&1)
  jq -rn --arg name "$1" --arg output "$output" --arg timestamp "$timestamp" --arg time $((SECONDS - began)) \
    '@html "<testsuite><testcase name=\"\($name)\" timestamp=\"\($timestamp)\" time=\"\($time)\"><failure message=\"\($output)\"/></testcase></testsuite>"'
}

operator_logs_an_error() {
  local refusal
  script_operator caching Cache
  resource caching Cache sessions
  for delay in 0 1 2 4 8; do
    sleep $delay
    refusal=$(fails kubectl create deployment sessions -n caching --image registry.example.test/lab/busybox:1 --as system:serviceaccount:caching:default 2>&1)
    operator_logs caching Cache '{level: "error", msg: "Reconciler error", namespace: "caching", name: "sessions", $error}' "${refusal#error: }"
  done &
  report=$(failing_test 'a cache becomes ready' kubectl wait -n caching "$resources/sessions" --for condition=Ready --timeout 20s)
  wait $!
  plurals="$resources roles rolebindings" dump caching
}

operator_panics() {
  script_operator search Shard
  resource search Shard products
  for delay in 0 1 2 4 8; do
    sleep $delay
    operator_logs search Shard '{level: "error", msg: "Reconciler error", namespace: "search", name: "products", $error}' \
      'panic: assignment to entry in nil map [recovered]'
  done &
  report=$(failing_test 'a shard gets a server' kubectl wait -n search deployment/products --for create --timeout 20s)
  wait $!
  plurals="$resources roles rolebindings" dump search
}

operator_is_silent() {
  script_operator pools Pool
  resource pools Pool workers
  condition Ready True Reconciled '' | status "$resources" pools workers '{observedGeneration: 1}'
  kubectl patch -n pools "$resources" workers --type merge -p '{"spec": {"size": 2}}'
  report=$(failing_test 'a pool grows' kubectl wait -n pools "$resources/workers" --for 'jsonpath={.status.observedGeneration}=2' --timeout 20s)
  plurals="$resources roles rolebindings" dump pools
}
