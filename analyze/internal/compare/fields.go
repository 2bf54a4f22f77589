package compare

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/secret/digest"
)

// This file reads the fields that are compared. It fills in defaults, so that a manifest compares equal to the same
// object from an API server.

// fieldReader gathers the fields of one object.
type fieldReader struct {
	fields
	withoutRunID func(string) string
	// rule is that of the object's kind, or zero.
	rule manifestRule
}

func newFieldReader(d *deployed) fieldReader {
	steady := digest.Steady(d.Namespace)
	r := fieldReader{fields{}, steady, manifestRules[d.Row()]}
	if d.Namespace == "" {
		// A cluster-wide object may name the namespace of any test.
		r.withoutRunID = func(text string) string { return kube.WithoutAnyRun(steady(text)) }
	}
	return r
}

// show adds a field whose content a finding may quote, unless it is empty.
func (r fieldReader) show(partOf, name, content string) {
	if content != "" {
		r.fields[r.withoutRunID(name)] = field{value: r.withoutRunID(content), shown: content, partOf: r.withoutRunID(partOf), mayBeMasked: true}
	}
}

// hide adds a field that is compared, but whose content a finding never prints.
func (r fieldReader) hide(partOf, name, content string) {
	r.fields[r.withoutRunID(name)] = field{value: r.withoutRunID(content), partOf: r.withoutRunID(partOf), mayBeMasked: true}
}

// serviceFields returns the settings of a Service that are compared, or nil for any other object.
func serviceFields(d *deployed) fields {
	if d.object == nil || d.object.Service() == nil {
		return nil
	}
	r, spec := newFieldReader(d), d.object.Service().Spec
	kind := string(cmp.Or(spec.Type, corev1.ServiceTypeClusterIP))
	if spec.ClusterIP == corev1.ClusterIPNone {
		kind = "headless"
	}
	r.show("", "the type", kind)
	r.show("", "the externalName", spec.ExternalName)
	r.show("", "the selector", selectorOf(spec.Selector))
	for _, port := range spec.Ports {
		// A port may be unnamed only if the Service has no other port.
		name, target := "the port", "the targetPort"
		if len(spec.Ports) > 1 {
			name, target = "port "+port.Name, "the targetPort of port "+port.Name
		}
		r.show("", name, portWords(port.Port, port.Protocol))
		r.show(name, target, new(cmp.Or(port.TargetPort, intstr.FromInt32(port.Port))).String())
		if port.AppProtocol != nil {
			r.show(name, "the appProtocol of "+name, *port.AppProtocol)
		}
	}
	r.readManifest(d)
	return r.fields
}

// selectorOf formats a selector without labels such as pod-template-hash, which change with every revision.
func selectorOf(selector map[string]string) string {
	kept := labels.Set{}
	for key, value := range selector {
		if !strings.HasSuffix(key, "-hash") {
			kept[key] = value
		}
	}
	return kept.String()
}

func portWords(number int32, protocol corev1.Protocol) string {
	return strings.TrimSuffix(fmt.Sprintf("%d/%s", number, cmp.Or(protocol, corev1.ProtocolTCP)), "/TCP")
}

func podSpecOf(o *cluster.Object) *corev1.PodSpec {
	switch value := o.Value.(type) {
	case *bundle.Workload:
		return &value.Spec.Template.Spec
	case *bundle.Pod:
		return &value.Spec
	}
	return nil
}

// workloadFields returns the settings of a workload's or a pod's spec that are compared, or nil for any other object.
func workloadFields(d *deployed) fields {
	if d.object == nil || podSpecOf(d.object) == nil {
		return nil
	}
	r, spec := newFieldReader(d), podSpecOf(d.object)
	workload, isWorkload := d.object.Value.(*bundle.Workload)
	if isWorkload {
		r.readTemplateMetadata(workload)
		r.readReplicas(d)
		r.readManifest(d)
	}
	r.readPodSpec(*spec, !isWorkload)
	for _, container := range spec.InitContainers {
		r.readContainer("init container "+container.Name, container)
	}
	for _, container := range spec.Containers {
		r.readContainer("container "+container.Name, container)
	}
	return r.fields
}

// readContainer reads a container's settings. Its command and env may hold secrets, so they are compared but not shown.
func (r fieldReader) readContainer(title string, c corev1.Container) {
	of := " of " + title
	r.hide("", title, "")
	r.readRestOfContainer(title, c)
	// A command line may hold a secret, so it is hidden. The argument count is compared too, so that one redacted
	// argument cannot match several.
	command := slices.Concat(c.Command, c.Args)
	r.hide(title, "the command"+of, strconv.Itoa(len(command))+" "+strings.Join(command, " "))
	for _, env := range c.Env {
		r.hide(title, "env "+env.Name+of, envSource(env))
	}
	for _, from := range c.EnvFrom {
		if from.ConfigMapRef != nil {
			r.hide(title, "envFrom ConfigMap "+withoutContentHash(from.ConfigMapRef.Name)+of, from.Prefix)
		}
		if from.SecretRef != nil {
			r.hide(title, "envFrom Secret "+withoutContentHash(from.SecretRef.Name)+of, from.Prefix)
		}
	}
	for _, port := range c.Ports {
		r.show(title, "port "+cmp.Or(port.Name, strconv.Itoa(int(port.ContainerPort)))+of, portWords(port.ContainerPort, port.Protocol))
		if port.HostPort != 0 && port.HostPort != port.ContainerPort {
			r.show(title, fmt.Sprintf("the hostPort of port %d%s", port.ContainerPort, of), strconv.Itoa(int(port.HostPort)))
		}
	}
	for kind, quantities := range map[string]corev1.ResourceList{"request": c.Resources.Requests, "limit": c.Resources.Limits} {
		for resource, quantity := range quantities {
			r.show(title, fmt.Sprintf("the %s %s%s", resource, kind, of), quantity.String())
		}
	}
	for kind, probe := range map[string]*corev1.Probe{"startup": c.StartupProbe, "readiness": c.ReadinessProbe, "liveness": c.LivenessProbe} {
		if probe != nil {
			r.readProbe(title, "the "+kind+" probe"+of, probe)
		}
	}
}

// envSource describes where a variable gets its value, in a form that can be compared between runs.
func envSource(env corev1.EnvVar) string {
	switch from := env.ValueFrom; {
	case from == nil:
		return "value " + env.Value
	case from.SecretKeyRef != nil:
		return "Secret " + withoutContentHash(from.SecretKeyRef.Name) + " " + from.SecretKeyRef.Key
	case from.ConfigMapKeyRef != nil:
		return "ConfigMap " + withoutContentHash(from.ConfigMapKeyRef.Name) + " " + from.ConfigMapKeyRef.Key
	case from.FieldRef != nil:
		return "field " + from.FieldRef.FieldPath
	case from.ResourceFieldRef != nil:
		return "resource " + from.ResourceFieldRef.Resource
	}
	return ""
}

func (r fieldReader) readProbe(container, title string, probe *corev1.Probe) {
	r.show(container, title, probeAction(probe.ProbeHandler))
	for setting, value := range map[string]int32{
		"initialDelaySeconds": probe.InitialDelaySeconds, "timeoutSeconds": cmp.Or(probe.TimeoutSeconds, 1), "periodSeconds": cmp.Or(probe.PeriodSeconds, 10),
		"successThreshold": cmp.Or(probe.SuccessThreshold, 1), "failureThreshold": cmp.Or(probe.FailureThreshold, 3),
	} {
		r.show(title, "the "+setting+" of "+title, strconv.Itoa(int(value)))
	}
}

// probeAction describes what a probe does. It leaves out the host, which is usually a node's address and varies
// between runs.
func probeAction(handler corev1.ProbeHandler) string {
	switch {
	case handler.HTTPGet != nil:
		get := handler.HTTPGet
		scheme := strings.ToLower(string(cmp.Or(get.Scheme, corev1.URISchemeHTTP)))
		return "GET " + scheme + "://" + net.JoinHostPort("", get.Port.String()) + cmp.Or(get.Path, "/")
	case handler.TCPSocket != nil:
		return "TCP port " + handler.TCPSocket.Port.String()
	case handler.GRPC != nil:
		return fmt.Sprintf("gRPC port %d", handler.GRPC.Port)
	case handler.Exec != nil:
		return "`" + strings.Join(handler.Exec.Command, " ") + "`"
	}
	return "empty"
}

func dependencyFields(d *deployed) fields {
	if d.release == nil {
		return nil
	}
	r := newFieldReader(d)
	for _, key := range d.release.Given.DependsOn {
		r.hide("", "the dependency on "+identityOf(key).title(), "")
	}
	return r.fields
}

// releaseFields returns the settings that the releases of every deployer have.
func releaseFields(d *deployed) fields {
	if d.release == nil || d.Row() == nil || d.Row().Virtual {
		return nil
	}
	r := newFieldReader(d)
	if d.release.Timeout > 0 {
		r.show("", "its timeout", words.Span(d.release.Timeout))
	}
	r.readValue(spot{path: "spec.suspend"}, "suspend", d.release.Suspended)
	return r.fields
}

func valuesFromFields(d *deployed) fields {
	if d.release == nil {
		return nil
	}
	r := newFieldReader(d)
	var sources []string
	for _, key := range d.release.Given.ValuesFrom {
		sources = append(sources, key.Kind+"/"+withoutContentHash(key.Name))
	}
	r.show("", "its valuesFrom", strings.Join(sources, " then "))
	return r.fields
}
