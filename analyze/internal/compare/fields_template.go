package compare

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file reads the fields of a pod template that fields.go does not name specially. Findings refer to them by their
// path in the manifest.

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
