package paste_test

import "testing"

func TestTroubleThatLeavesThePodsReadyIsNotHealthy(t *testing.T) {
	const (
		deployment = "Name:  web\nNamespace:  shop\nReplicas:  1 desired | 1 updated | 2 total | 1 available | 1 unavailable\n" +
			"StrategyType:  RollingUpdate\nConditions:\n  Type  Status  Reason\n  ----  ------  ------\n  Available  True  MinimumReplicasAvailable\n"
		statefulSet = "Name:  db\nNamespace:  shop\nReplicas:  3 desired | 3 total\nUpdate Strategy:  RollingUpdate\nPods Status:  "
		daemonSet   = "Name:  agent\nNamespace:  shop\nDesired Number of Nodes Scheduled: 3\nNumber of Nodes Scheduled with Available Pods: "
		widePod     = "NAME  READY  STATUS  RESTARTS  AGE  IP  NODE  NOMINATED NODE  READINESS GATES\napi-0  1/1  Running  0  "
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
		{"an attached volume", attachment + "true       9m\n", "healthy", ""},
		{"a volume that is not attached", attachment + "false      9m\n", "inconclusive", "ATTACHED is false"},
	} {
		if v := verdictOn(runningPod + c.text); brief(v) != c.want || !mentions(v, c.says) {
			t.Errorf("%s: got %s with doubts %v, want %s and %q", c.name, brief(v), v.Doubts, c.want, c.says)
		}
	}
}
