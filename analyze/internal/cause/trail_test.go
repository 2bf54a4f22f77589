package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAMissingSecretLeadsToItsFailingCertificate(t *testing.T) {
	certificateFor := func(secret string) rt.Cluster {
		return timedOut(web(rt.Waiting("CreateContainerConfigError", `secret "tls" not found`)),
			rt.Object(`{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {%s}, spec: {secretName: %s}, status: {conditions: [%s]}}`,
				ofRelease, secret, rt.Condition("Ready", "False", "Failed", "the order failed", 20)))
	}
	rt.Check(t, []rt.Rule{{Code: "roots:resource-not-ready", Match: certificateFor("tls"), NoMatch: certificateFor("other")}})
}
