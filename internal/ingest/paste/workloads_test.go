package paste_test

import "testing"

func TestTroubleThatLeavesThePodsReadyIsNotHealthy(t *testing.T) {
	const (
		deployment = "Name:  web\nNamespace:  shop\nReplicas:  1 desired | 1 updated | 2 total | 1 available | 1 unavailable\n" +
			"StrategyType:  RollingUpdate\nConditions:\n  Type  Status  Reason\n  ----  ------  ------\n  Available  True  MinimumReplicasAvailable\n"
		statefulSet = "Name:  db\nNamespace:  shop\nReplicas:  3 desired | 3 total\nUpdate Strategy:  RollingUpdate\nPods Status:  "
		daemonSet   = "Name:  agent\nNamespace:  shop\nDesired Number of Nodes Scheduled: 3\nNumber of Nodes Scheduled with Available Pods: "
		widePod     = "NAME  READY  STATUS  RESTARTS  AGE  IP  NODE  NOMINATED NODE  READINESS GATES\napi-0  1/1  Running  0  "
		job         = "Name:  seed\nNamespace:  shop\nParallelism:  1\n"
		service     = "Name:  api\nNamespace:  shop\nSelector:  app=api\nType:  ClusterIP\nPort:  <unset>  80/TCP\nTargetPort:  80/TCP\nEndpoints:  "
		ingress     = "Name:  ui\nNamespace:  shop\nAddress:  10.0.0.9\nDefault backend:  "
		autoscaler  = "Name:  web\nNamespace:  shop\nReference:  Deployment/wbe\nMin replicas:  1\nConditions:\n  Type  Status  Reason  Message\n  AbleToScale  "
		claim       = "Name:  data\nNamespace:  shop\nStorageClass:  fast\nFinalizers:  [kubernetes.io/pvc-protection]\nStatus:  "
		widget      = "$ kubectl get widgets\nNAME   VALID   ROBUSTNESS   LOG LEVEL   AGE\nw      "
		attachment  = "$ kubectl get volumeattachment\nNAME    ATTACHER   PV     NODE   ATTACHED   AGE\ncsi-4f  disk.test  pv-1   n1     "
	)
	for _, c := range []struct{ name, text, want, says string }{
		{"a finished rollout", deployment + "  Progressing  True  NewReplicaSetAvailable\n", "healthy", ""},
		{"a rollout past its deadline", deployment + "  Progressing  False  ProgressDeadlineExceeded\n", "failed Deployment:shop/web=unknown", "rollout"},
		{"a rollout that cannot create pods", deployment + "  ReplicaFailure  True  FailedCreate\n", "failed Deployment:shop/web=unknown", "cannot be created"},
		{"a whole StatefulSet", statefulSet + "3 Running / 0 Waiting / 0 Succeeded / 0 Failed\n", "healthy", ""},
		{"a StatefulSet that lacks pods", statefulSet + "1 Running / 0 Waiting / 0 Succeeded / 0 Failed\n", "inconclusive", "1 of 3"},
		{"a whole DaemonSet", daemonSet + "3\n", "healthy", ""},
		{"a DaemonSet that lacks pods", daemonSet + "2\n", "inconclusive", "2 of 3"},
		{"an open readiness gate", widePod + "25m  10.0.0.4  n1  <none>  1/1\n", "healthy", ""},
		{"a closed readiness gate", widePod + "25m  10.0.0.4  n1  <none>  0/1\n", "failed Pod:shop/api-0=probe-failing", "readiness gate"},
		{"a new pod's readiness gate", widePod + "5s  10.0.0.4  n1  <none>  0/1\n", "inconclusive", "api-0"},
		{"a rollout under way", deployment + "  Progressing  True  ReplicaSetUpdated\n", "inconclusive", "under way"},
		{"a completed Job", job + "Completed At:  Mon, 01 Jan 2024 10:00:09 +0000\n", "healthy", ""},
		{"a running Job", job, "inconclusive", "not complete"},
		{"a Service with endpoints", service + "10.0.0.4:80\n", "healthy", ""},
		{"a Service with none", service + "<none>\n", "inconclusive", "app=api"},
		{"no default backend", ingress + `default-http-backend:80 (<error: endpoints "default-http-backend" not found>)`, "healthy", ""},
		{"a missing backend", ingress + `api:80 (<error: services "api" not found>)`, "inconclusive", "api:80"},
		{"an autoscaler that works", autoscaler + "True  ReadyForNewScale  it is ready\n", "healthy", ""},
		{"one with no target", autoscaler + "False  FailedGetScale  not found\n", "failed HorizontalPodAutoscaler:shop/web=autoscaler-failing", "wbe"},
		{"a bound claim", claim + "Bound\n", "healthy", ""},
		{"one that is stuck", claim + "Terminating (lasts 25m)\n", "failed PersistentVolumeClaim:shop/data=stuck-deleting", "pvc-protection"},
		{"a level of error", widget + "True    healthy      error       9m\n", "healthy", ""},
		{"a step that is false", widget + "False   healthy      info        9m\n", "inconclusive", "VALID is False"},
		{"a failure in any column", widget + "True    faulted      info        9m\n", "inconclusive", "ROBUSTNESS is faulted"},
		{"an attached volume", attachment + "true       9m\n", "healthy", ""},
		{"a volume that is not attached", attachment + "false      9m\n", "inconclusive", "ATTACHED is false"},
	} {
		if v := verdictOn(runningPod + c.text); brief(v) != c.want || !mentions(v, c.says) {
			t.Errorf("%s: got %s with doubts %v, want %s and %q", c.name, brief(v), v.Doubts, c.want, c.says)
		}
	}
}
