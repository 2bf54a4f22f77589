# An operator that is Ready, and logs as controller-runtime does that it cannot reconcile the Mailbox in the namespace TARGET.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mailboxes.post.example.test}
spec:
  group: post.example.test
  scope: Namespaced
  names: {kind: Mailbox, plural: mailboxes}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: courier}
spec:
  selector:
    matchLabels: {app: courier}
  template:
    metadata:
      labels: {app: courier}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: manager
          image: registry.example.test/lab/busybox:1
          command: [sh, -c]
          args:
            - |
              controller='"controller":"mailbox","controllerGroup":"post.example.test","controllerKind":"Mailbox"'
              object='"Mailbox":{"name":"support","namespace":"TARGET"},"namespace":"TARGET","name":"support"'
              log() { echo "{\"level\":\"$1\",\"ts\":\"$(date -u +%FT%TZ)\",\"msg\":\"$2\",$controller,$3}"; }
              log info "Starting workers" '"worker count":1'
              while sleep 1; do
                log error "Reconciler error" "$object"',"error":"registering the address: the domain is not verified"'
              done
