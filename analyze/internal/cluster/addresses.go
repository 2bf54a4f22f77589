package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// IsGateway reports whether an object is a Gateway of the Gateway API.
func (o *Object) IsGateway() bool {
	return o.IsCustom() && o.Kind == "Gateway" && o.Group == "gateway.networking.k8s.io"
}

// AwaitsGatewayAddress reports whether a Gateway lacks nothing but its address, as on any cluster without a load balancer.
func (o *Object) AwaitsGatewayAddress() bool {
	return o.IsGateway() && o.Condition("Programmed").Reason == "AddressNotAssigned" && o.Condition("Accepted").Status != metav1.ConditionFalse
}
