package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestGateways(t *testing.T) {
	gateway := func(status, reason string) rt.Part {
		return rt.Object(`{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {%s}, spec: {gatewayClassName: envoy}, status: {conditions: [%s]}}`,
			made("edge"), rt.Condition("Programmed", status, reason, "no address is assigned", 10))
	}
	waited := failedSaying("error: timed out waiting for the condition on gateways/edge")
	checkGrades(t, map[string]graded{
		"programmed":      {beside(gateway("True", "Programmed")), "nothing", ""},
		"pending":         {beside(gateway("False", "AddressNotAssigned")), "doubt", "has no address"},
		"a test waited":   {beside(gateway("False", "AddressNotAssigned"), waited), "roots:no-address", "edge"},
		"a wrong address": {beside(gateway("False", "AddressNotUsable")), "roots:no-address", "edge"},
	})
}
