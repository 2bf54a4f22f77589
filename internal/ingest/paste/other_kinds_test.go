package paste_test

import "testing"

func TestRowsAndDescriptionsOfOtherKinds(t *testing.T) {
	const (
		unavailable = "Status:\n  Conditions:\n    Message:  failing or missing response from https://10.0.0.4/apis/shop.test/v1: refused\n" +
			"    Reason:   FailedDiscoveryCheck\n    Status:   False\n    Type:     Available\nEvents:  <none>\n"
		nameless     = "Status:\n  Conditions:\n    Message:  cannot open the vault: access denied\n    Reason:   Broken\n    Status:   False\n    Type:     Ready\n"
		describedPod = "Name:  ui-7c9f6d5b84-q2w4z\nNamespace:  shop\nLabels:  app=ui\nStatus:  Running\nContainers:\n  app:\n    Port:  8080/TCP\n" +
			"    State:  Running\n    Ready:  True\nConditions:\n  Type  Status\n  Ready  True\nEvents:  <none>\n"
		service = "Name:  ui\nNamespace:  shop\nSelector:  app=ui\nType:  ClusterIP\nPort:  http  80/TCP\nTargetPort:  "
	)
	for _, c := range []struct{ name, text, want, says string }{
		{
			"a count beside an error", "$ kubectl get bundles -n shop\nNAME   PARTS-READY   STATUS\nsite   0/1           ErrApplied(1) [the disk is broken]\n",
			"failed Bundle:shop/site=resource-not-ready", "the disk is broken",
		},
		{
			"a Machine of Cluster API 1.11", "NAME   CLUSTER   NODE NAME   READY   AVAILABLE   UP-TO-DATE   PHASE    AGE\nm-1    shop                  False   False       True         Failed   20m\n",
			"failed Machine:m-1=resource-not-ready", "Failed",
		},
		{"a Kafka of Strimzi 0.46", "NAME     READY   WARNINGS   KAFKA VERSION   METADATA VERSION\norders           True\n", "inconclusive", "kafka.strimzi.io"},
		{"an APIService with no name", unavailable + runningPod, "failed APIService:v1.shop.test=resource-not-ready", "refused"},
		{"a status with no kind, above pods", "The Service says:\n" + nameless + runningPod, "failed Resource:(unnamed)=resource-not-ready", "access denied"},
		{"a status with no kind, below pods", runningPod + "$ kubectl get all\n" + nameless, "failed Resource:(unnamed)=resource-not-ready", "access denied"},
		{"a port that is declared", runningPod + describedPod + service + "8080/TCP\n", "healthy", ""},
		{"a port by name", runningPod + describedPod + service + "web/TCP\n", "healthy", ""},
		{"a port that is not declared", runningPod + describedPod + service + "9090/TCP\n", "inconclusive", "its pods declare 8080/TCP"},
	} {
		if v := verdictOn(c.text); brief(v) != c.want || !mentions(v, c.says) {
			t.Errorf("%s: got %s with doubts %v, want %s and %q", c.name, brief(v), v.Doubts, c.want, c.says)
		}
	}
}
