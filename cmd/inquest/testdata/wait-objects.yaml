# Objects for the tests of wait. No controller runs, so each has the status that is written here.
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: shop}
spec:
  selector: {matchLabels: {app: cart}}
  template: {metadata: {labels: {app: cart}}, spec: {containers: [{name: app, image: registry.example.test/cart:1}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop, labels: {app: web}}
spec: {containers: [{name: app, image: registry.example.test/app:1}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: late, namespace: shop, labels: {app: late}}
spec: {containers: [{name: app, image: registry.example.test/app:1}]}
---
apiVersion: v1
kind: Service
metadata: {name: lb, namespace: shop}
spec: {type: LoadBalancer, selector: {app: cart}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: cart, namespace: shop}
spec: {selector: {app: cart}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: cart, namespace: shop}
spec: {defaultBackend: {service: {name: lb, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, namespace: shop}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
status: {desiredReplicas: 1, conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "True"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
status: {observedGeneration: 1, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1, disruptionsAllowed: 0}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old, namespace: shop}
spec:
  template: {metadata: {labels: {app: old}}, spec: {containers: [{name: app, image: registry.example.test/app:1}]}}
status: {observedGeneration: 1, replicas: 1}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: shop}
stringData: {password: planted-password}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: record, namespace: shop, labels: {owner: helm}}
---
apiVersion: example.test/v1
kind: Queue
metadata: {name: orders, namespace: shop, labels: {tier: gold}}
spec: {size: 3}
status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}, {type: Full, status: "False"}]}
---
apiVersion: example.test/v1
kind: Queue
metadata: {name: outdated, namespace: shop}
status: {observedGeneration: 1, conditions: [{type: Ready, status: "True", observedGeneration: 0}]}
---
apiVersion: example.test/v1
kind: Queue
metadata: {name: issuing, namespace: shop}
status: {conditions: [{type: Initialized, status: "True"}, {type: Provisioned, status: "False", reason: Waiting}]}
---
apiVersion: example.test/v1
kind: Queue
metadata: {name: phase-new, namespace: shop}
status: {phase: New}
---
apiVersion: example.test/v1
kind: Queue
metadata: {name: reconciling, namespace: shop}
status: {conditions: [{type: Progressing, status: "True", reason: Installing}]}
---
apiVersion: example.test/v1
kind: Queue
metadata: {name: elsewhere, namespace: other}
status: {conditions: [{type: Ready, status: "True"}]}
