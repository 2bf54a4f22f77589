# Faults under Flux. Pods, Helm and the node are real; controllers.sh writes what Flux would.

controller_down() {
  kubectl delete deployment helm-controller -n flux-system --cascade=foreground
  kubectl delete events --all -n flux-system
  controller helm-controller v0.0.0
  namespaces infra
  chart_repository infra
  {
    helm_release infra network
    helm_release infra storage '{dependsOn: [{name: "network"}]}'
    helm_release infra monitoring
  } | kubectl create -f -
  eventually holds '.status.containerStatuses[0].state.waiting.reason == "ImagePullBackOff"' pods -n flux-system
  sleep 20
  dump infra flux-system
}

nested_release() {
  namespaces tenant
  chart_repository tenant
  { helm_release tenant suite; helm_release tenant dashboard '{dependsOn: [{name: "suite"}]}'; } | kubectl create -f -
  release_waits tenant dashboard suite
  local child
  child=$(helm_release tenant suite-queue '{timeout: "30s"}' "$(origin helm tenant suite)")
  install_fails tenant suite "timeout waiting for: [HelmRelease/tenant/suite-queue status: 'InProgress']" \
    install tenant suite "$(values tenant suite "{objects: [$child]}")" &
  local parent=$!
  eventually kubectl get helmrelease suite-queue -n tenant
  # The child starts late and so fails after its parent: the earliest failure is not the root.
  sleep 20
  timeout=30s install_fails tenant suite-queue "timeout waiting for: [Deployment/tenant/suite-queue status: 'InProgress']" \
    install tenant suite-queue "$(values tenant suite-queue '{script: $crash}')"
  wait $parent
  dump tenant flux-system
}

kustomization_health_check() {
  namespaces fleet
  git_repository fleet
  chart_repository fleet
  {
    kustomization fleet infrastructure '{wait: true}'
    kustomization fleet apps '{dependsOn: [{name: "infrastructure"}]}'
    helm_release fleet ingress '{}' "$(origin kustomize fleet infrastructure)"
  } | kubectl create -f -
  local began=$SECONDS error="failed early due to stalled resources: [HelmRelease/fleet/ingress status: 'Failed']"
  kustomization_waits fleet apps infrastructure
  install_fails fleet ingress "timeout waiting for: [Deployment/fleet/ingress status: 'InProgress']" \
    install fleet ingress "$(values fleet ingress "{image: \"$missing_image\"}")"
  condition Healthy False HealthCheckFailed "$error" |
    kustomization_fails fleet infrastructure HealthCheckFailed "health check failed after $((SECONDS - began))s: $error" \
      '{inventory: {entries: [{id: "fleet_ingress_helm.toolkit.fluxcd.io_HelmRelease", v: "v2"}]}}'
  dump fleet flux-system
}

kustomization_build_fails() {
  namespaces site
  git_repository site
  { kustomization site base; kustomization site overlays '{dependsOn: [{name: "base"}]}'; } | kubectl create -f -
  kustomization_fails site base BuildFailed "kustomize build failed: accumulating resources: accumulation \
err='accumulating resources from 'issuer.yaml': open /tmp/kustomization-1750361/base/issuer.yaml: no such file or directory'" </dev/null
  kustomization_waits site overlays base
  dump site flux-system
}

target_and_storage_namespace() {
  local helm=helm3 target=payments storage=helm-state release=payments-api
  local helm_log='Deployment is not ready: payments/payments-api. 0 out of 1 expected pods are ready'
  namespaces gitops $target $storage
  chart_repository gitops
  {
    helm_release gitops api "{targetNamespace: \"$target\", storageNamespace: \"$storage\"}"
    helm_release gitops storefront '{dependsOn: [{name: "api"}]}'
  } | kubectl create -f -
  release_waits gitops storefront api
  install_fails gitops api 'context deadline exceeded' \
    install $target $release "$(values gitops api "{image: \"$missing_image\"}")"
  # The Helm CLI cannot store a release outside its namespace, so the dump moves it.
  edit_storage=".items[].metadata.namespace = \"$storage\"" dump gitops $target $storage flux-system
}

remote_cluster() {
  local target=dns storage=dns release=resolver
  namespaces clusters dns
  chart_repository clusters
  {
    helm_release clusters east-resolver '{kubeConfig: {secretRef: {name: "east-kubeconfig"}},
      releaseName: "resolver", targetNamespace: "dns", storageNamespace: "dns"}'
    helm_release clusters east-mesh '{kubeConfig: {secretRef: {name: "east-kubeconfig"}}, dependsOn: [{name: "east-resolver"}]}'
  } | kubectl create -f -
  release_waits clusters east-mesh east-resolver
  # A decoy with the remote Deployment's namespace and name. There is no second cluster: the wait is a sleep.
  kubectl create deployment resolver -n dns --image $missing_image
  install_fails clusters east-resolver "timeout waiting for: [Deployment/dns/resolver status: 'InProgress']" \
    command timeout $timeout sleep infinity
  dump clusters dns flux-system
}
