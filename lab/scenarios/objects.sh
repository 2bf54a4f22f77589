# Failed tests whose fault is in one object beside a workload, so that every pod stays Ready.

# ready_server NAMESPACE NAME: a Deployment that listens on port 8080, and its Service.
ready_server() {
  kubectl create deployment "$2" -n "$1" --image registry.example.test/lab/busybox:1 --port 8080 -- httpd -f -p 8080
  kubectl expose deployment "$2" -n "$1" --port 80 --target-port 8080
  kubectl rollout status deployment "$2" -n "$1" --timeout 2m
}

load_balancer_pending() {
  namespaces edge
  ready_server edge gateway
  kubectl patch service gateway -n edge -p '{"spec": {"type": "LoadBalancer"}}'
  report=$(failing_test 'the gateway gets an address' kubectl wait -n edge service/gateway --for 'jsonpath={.status.loadBalancer.ingress}' --timeout 20s)
  plurals='services endpointslices' dump edge
}

autoscaler_without_metrics() {
  namespaces scaling
  ready_server scaling renderer
  kubectl autoscale deployment renderer -n scaling --min 1 --max 3 --cpu 50%
  report=$(failing_test 'the renderer scales up' kubectl wait -n scaling deployment/renderer --for 'jsonpath={.status.readyReplicas}=2' --timeout 22s)
  plurals='services endpointslices horizontalpodautoscalers' dump scaling
}

# A dry run asks for the evictions, and leaves the node open for the other scenarios.
budget_blocks_a_drain() {
  namespaces books
  ready_server books ledger
  kubectl create poddisruptionbudget keep-one -n books --selector app=ledger --min-available 1
  eventually holds '.status.currentHealthy == 1' poddisruptionbudgets -n books
  report=$(failing_test 'the node can be drained' kubectl drain node-1 --dry-run=server --pod-selector app=ledger --timeout 12s)
  plurals='services endpointslices poddisruptionbudgets' dump books
}

rollout_paused() {
  namespaces docs
  ready_server docs site
  kubectl rollout pause deployment site -n docs
  kubectl set env deployment site -n docs THEME=dark
  report=$(failing_test 'the site is updated' kubectl rollout status deployment site -n docs --timeout 20s)
  plurals='services endpointslices' dump docs
}

# The lab enforces no NetworkPolicy, so a firewall rule drops what the policy does not admit.
policy_drops_a_call() {
  local server
  namespaces till
  ready_server till payments
  kubectl create -f - <<END
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-frontend, namespace: till}
spec:
  podSelector: {matchLabels: {app: payments}}
  ingress: [{from: [{podSelector: {matchLabels: {app: frontend}}}]}]
END
  iptables -I FORWARD -p tcp -d "$(kubectl get pods -n till -o 'jsonpath={.items[0].status.podIP}')" -j DROP
  server=$(kubectl get service payments -n till -o 'jsonpath={.spec.clusterIP}')
  kubectl create deployment front -n till --image registry.example.test/lab/busybox:1 -- sh -c \
    "while sleep 2; do timeout 2 nc $server 80 </dev/null || echo 'level=error msg=\"cannot pay\" error=\"dial tcp $server:80: i/o timeout\"'; done"
  kubectl rollout status deployment front -n till --timeout 2m
  report=$(failing_test 'an order is paid' sh -c 'sleep 12; echo "no payment was made in namespace till"; exit 1')
  plurals='services endpointslices networkpolicies' dump till
}
