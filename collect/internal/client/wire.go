package client

import (
	corev1 "k8s.io/api/core/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

// Values of the Accept header.
const (
	AcceptJSON           = "application/json"
	acceptProtobuf       = "application/vnd.kubernetes.protobuf"
	AcceptProtobufOrJSON = acceptProtobuf + "," + AcceptJSON
)

// WireDecoder decodes built-in kinds from protobuf or JSON.
var WireDecoder = func() apiruntime.Decoder {
	// client-go's scheme would link in every API group.
	scheme := apiruntime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.SecretList{}, &corev1.ConfigMapList{}, &corev1.EventList{})
	return serializer.NewCodecFactory(scheme).UniversalDeserializer()
}()
