package analyze_test

import "testing"

func TestAFailedHookThatNoErrorNames(t *testing.T) {
	failedJob := func(annotations string) cluster {
		return newCluster(t).release("app", "", ready).add(`{apiVersion: batch/v1, kind: Job,
  metadata: {name: cleanup, namespace: ns, creationTimestamp: %s, annotations: {%s}}, status: {failed: 1, conditions: [%s]}}`,
			at(0), annotations, condition("Failed", "True", "BackoffLimitExceeded", "Job has reached the specified backoff limit", 30))
	}
	failedJob("helm.sh/hook: pre-delete").expect(t, "failed cleanup=hook-failed", "The pre-delete hook cleanup failed.")
	failedJob("").expect(t, "failed cleanup=job-failed", "Job cleanup failed.")
}
