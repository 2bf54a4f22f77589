package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file reads the fields of a pod template that fields.go does not name specially. Findings refer to them by their
// path in the manifest.

// defaults holds the values that the API server fills in, by field name.
var defaults = map[string]string{
	"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "dnsPolicy": "ClusterFirst",
	"schedulerName": "default-scheduler", "terminationGracePeriodSeconds": "30", "enableServiceLinks": "true", "serviceAccountName": "default",
	"preemptionPolicy": "PreemptLowerPriority", "defaultMode": "420", "expirationSeconds": "3600", "apiVersion": "v1", "scheme": "HTTP",
	"volumeMode": "Filesystem", "operator": "Equal", "protocol": "TCP", "minReplicas": "1",
}

var (
	// freeText are the fields under which a user may put anything, including a secret. Their values are never shown.
	freeText = []string{"command", "httpHeaders", "httpGet", "volumeAttributes", "options"}
	// emptyMeansSomething are the fields that have an effect even when empty, as in `emptyDir: {}`.
	emptyMeansSomething = []string{"emptyDir"}
	// emptyMeansAll are the selectors and rules that match everything if they are empty, and nothing if they are absent.
	emptyMeansAll = []string{"podSelector", "namespaceSelector", "selector", "ingress", "egress"}
	// namedItems gives the noun for an item of a list whose order does not matter, and the field that names it.
	namedItems = map[string]struct{ noun, key string }{
		"volumes": {"volume", "name"}, "volumeMounts": {"the mount at", "mountPath"}, "imagePullSecrets": {"imagePullSecret", "name"},
	}
)

// spot is a place in a pod template. A finding calls it path + of, as in "securityContext.runAsUser of container web".
type spot struct {
	partOf, path, of string
	isHidden         bool
}

func (s spot) name() string { return strings.TrimPrefix(s.path, ".") + s.of }

// readRest reads all the fields of a pod's spec or of a container.
func (r fieldReader) readRest(at spot, typed any) {
	untyped, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // it is an API type
	r.readValue(at, "", untyped)
}

// readValue adds a field for each scalar at or below a value, except those that equal their default. key is the name
// under which the value stands.
func (r fieldReader) readValue(at spot, key string, value any) {
	at.isHidden = at.isHidden || slices.Contains(freeText, key)
	switch value := value.(type) {
	case nil:
	case map[string]any:
		if slices.Contains(emptyMeansSomething, key) {
			r.hide(at.partOf, at.name(), "")
		}
		if len(value) == 0 && slices.Contains(emptyMeansAll, key) {
			r.show(at.partOf, at.name(), "{}")
		}
		for child, member := range value {
			r.readValue(spot{at.partOf, at.path + "." + child, at.of, at.isHidden}, child, member)
		}
	case []any:
		for i, item := range value {
			if named, isNamed := namedItems[key]; isNamed {
				r.readNamedItem(at, named.noun, named.key, item)
			} else {
				r.readValue(spot{at.partOf, at.path + "[" + strconv.Itoa(i) + "]", at.of, at.isHidden}, key, item)
			}
		}
	default:
		switch text := withoutContentHash(fmt.Sprint(value)); {
		case text == defaults[key]:
		case at.isHidden:
			r.hide(at.partOf, at.name(), text)
		default:
			r.show(at.partOf, at.name(), text)
		}
	}
}

func (r fieldReader) readNamedItem(list spot, noun, key string, item any) {
	members, _ := item.(map[string]any)
	title := noun + " " + withoutContentHash(fmt.Sprint(members[key])) + list.of
	delete(members, key)
	r.hide(list.partOf, title, "")
	r.readValue(spot{partOf: title, of: " of " + title}, "", members)
}

// isTokenVolume recognises the volume that the API server adds to each pod, under a random name.
func isTokenVolume(name string) bool { return strings.HasPrefix(name, "kube-api-access-") }

// isDefaultToleration recognises the two tolerations that the API server adds to each pod.
func isDefaultToleration(t corev1.Toleration) bool {
	isOfALostNode := t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable
	return isOfALostNode && t.TolerationSeconds != nil && *t.TolerationSeconds == 300
}

// readPodSpec reads the fields of a pod spec other than its containers.
func (r fieldReader) readPodSpec(spec corev1.PodSpec, isPod bool) {
	spec.Containers, spec.InitContainers, spec.EphemeralContainers, spec.DeprecatedServiceAccount, spec.Priority = nil, nil, nil, "", nil
	spec.Volumes = slices.DeleteFunc(slices.Clone(spec.Volumes), func(v corev1.Volume) bool { return isTokenVolume(v.Name) })
	spec.Tolerations = slices.DeleteFunc(slices.Clone(spec.Tolerations), isDefaultToleration)
	if spec.RestartPolicy == corev1.RestartPolicyAlways {
		spec.RestartPolicy = ""
	}
	if isPod {
		spec.NodeName = "" // the scheduler chose it
	}
	r.readRest(spot{}, &spec)
}

// readRestOfContainer reads the fields that readContainer does not. It skips the image, which compareVersions
// compares.
func (r fieldReader) readRestOfContainer(title string, c corev1.Container) {
	if c.ImagePullPolicy == defaultPullPolicy(c.Image) {
		c.ImagePullPolicy = ""
	}
	c.Name, c.Image, c.Command, c.Args, c.Env, c.EnvFrom, c.Ports = "", "", nil, nil, nil, nil, nil
	c.Resources.Requests, c.Resources.Limits, c.StartupProbe, c.ReadinessProbe, c.LivenessProbe = nil, nil, nil, nil, nil
	c.VolumeMounts = slices.DeleteFunc(slices.Clone(c.VolumeMounts), func(m corev1.VolumeMount) bool { return isTokenVolume(m.Name) })
	r.readRest(spot{partOf: title, of: " of " + title}, &c)
}

func defaultPullPolicy(image string) corev1.PullPolicy {
	if image == message.Repository(image) || strings.HasSuffix(image, ":latest") {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

// readTemplateMetadata reads the labels and annotations of a workload's pods, without those that are new in each rollout.
func (r fieldReader) readTemplateMetadata(w *bundle.Workload) {
	for key, value := range w.Spec.Template.Labels {
		if !strings.HasSuffix(key, "-hash") && !strings.HasSuffix(key, "controller-uid") && !strings.HasSuffix(key, "job-name") {
			r.show("", "the pod label "+key, value)
		}
	}
	for key, value := range w.Spec.Template.Annotations {
		if !redact.IsChecksum(key) && !strings.HasSuffix(key, "/restartedAt") {
			r.hide("", "the pod annotation "+key, value)
		}
	}
}
