package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/jsonlist"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

// An addFunc adds one decoded object to the evidence. Objects are decoded in parallel, and then added in order.
type addFunc func(*bundle.Evidence)

// object decodes one object by its kind, and returns the function that adds it to the evidence. hint gives the type of
// an item that has none of its own.
func (d *decoder) object(item []byte, hint metav1.TypeMeta, origin bundle.Origin) (addFunc, error) {
	if err := checkObjectSize(item); err != nil {
		return nil, err
	}
	meta, err := d.typeOf(item)
	if err != nil {
		return nil, err
	}
	if meta.Kind == "" {
		meta = metav1.TypeMeta{APIVersion: cmp.Or(meta.APIVersion, hint.APIVersion), Kind: hint.Kind}
	}
	if meta.Kind == "" {
		meta = typeByShape(unstructuredOf(item))
	}
	kind := kinds.Of(meta.APIVersion, meta.Kind)
	switch kind {
	case kinds.HelmRelease:
		return d.helmRelease(item, origin)
	case kinds.Pod:
		return d.pod(item, origin)
	case kinds.Event:
		return d.event(item, origin)
	case kinds.Node:
		return decodeInto(d, item, &bundle.Node{Origin: origin}, func(e *bundle.Evidence) *[]*bundle.Node { return &e.Nodes })
	case kinds.Service:
		return decodeInto(d, item, &bundle.Service{Origin: origin}, func(e *bundle.Evidence) *[]*bundle.Service { return &e.Services })
	case kinds.EndpointSlice:
		return decodeInto(d, item, &bundle.EndpointSlice{Origin: origin}, func(e *bundle.Evidence) *[]*bundle.EndpointSlice { return &e.EndpointSlices })
	case kinds.Claim:
		return decodeInto(d, item, &bundle.Claim{Origin: origin}, func(e *bundle.Evidence) *[]*bundle.Claim { return &e.Claims })
	case kinds.Quota:
		return decodeInto(d, item, &bundle.Quota{Origin: origin}, func(e *bundle.Evidence) *[]*bundle.Quota { return &e.Quotas })
	case kinds.ValidatingWebhooks, kinds.MutatingWebhooks:
		return decodeInto(d, item, &bundle.WebhookConfiguration{TypeMeta: meta, Settings: webhookSettings(item), Origin: origin},
			func(e *bundle.Evidence) *[]*bundle.WebhookConfiguration { return &e.Webhooks })
	case kinds.Secret, kinds.ConfigMap:
		return d.storage(item, meta, origin)
	}
	switch {
	case kind != nil && kind.Kept != nil:
		return d.allowListed(item, kind, &bundle.Resource{TypeMeta: meta, Origin: origin})
	case kind.Is(kinds.Workload):
		return d.workload(item, kind, &bundle.Workload{TypeMeta: meta, Origin: origin})
	case meta.Kind == "NodeMetrics", meta.Kind == "PodMetrics":
		return d.metrics(item, meta.Kind)
	case meta.Kind == "":
		return nil, dropped(item, "it has no kind")
	}
	return d.resource(item, kind, &bundle.Resource{TypeMeta: meta, Origin: origin})
}

func (d *decoder) pod(item []byte, origin bundle.Origin) (addFunc, error) {
	pod := &bundle.Pod{Origin: origin}
	err := d.unmarshal(item, pod)
	if !kube.PodIsFine(&pod.Status) && bytes.Contains(item, tokenVolume) {
		// The events of a failing pod may name its own kube-api-access volume. Decode it again, so that it does not
		// share the volumes of another replica.
		pod = &bundle.Pod{Origin: origin}
		err = (&decoder{options: jsonlist.Lenient}).unmarshal(item, pod)
	}
	secrets := d.newSecrets(&pod.Spec)
	return func(e *bundle.Evidence) { e.Pods, e.Secrets = append(e.Pods, pod), append(e.Secrets, secrets...) }, err
}

func (d *decoder) workload(item []byte, kind *kinds.Kind, workload *bundle.Workload) (addFunc, error) {
	switch kind {
	case kinds.CronJob:
		var cron batchv1.CronJob
		_ = d.unmarshal(item, &cron) // any error is reported when the workload is decoded below
		workload.Spec.Template = cron.Spec.JobTemplate.Spec.Template
	case kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet:
		workload.Fields = rolloutFields(item)
	}
	err := d.unmarshal(item, workload)
	workload.ManagedFields, workload.Settings = managersIn(item), workloadSettings(kind, item)
	secrets := d.newSecrets(&workload.Spec.Template.Spec)
	return func(e *bundle.Evidence) {
		e.Workloads, e.Secrets = append(e.Workloads, workload), append(e.Secrets, secrets...)
	}, err
}

func decodeInto[T metav1.Object](d *decoder, item []byte, object T, list func(*bundle.Evidence) *[]T) (addFunc, error) {
	if err := d.unmarshal(item, object); err != nil {
		return nil, err
	}
	return func(e *bundle.Evidence) { *list(e) = append(*list(e), object) }, nil
}

// helmRelease decodes a HelmRelease. Its values are reduced to their secrets and digests, and are not kept.
func (d *decoder) helmRelease(item []byte, origin bundle.Origin) (addFunc, error) {
	release := &bundle.HelmRelease{Origin: origin}
	if err := d.unmarshal(item, release); err != nil {
		return addSecretsOnly(specSecrets(kinds.HelmRelease, item)), err
	}
	var values []byte
	if release.Spec.Values != nil {
		values = release.Spec.Values.Raw
	}
	secrets := redact.ValueSecrets(values)
	release.Values = cmp.Or(release.Values, digest.Hold([]string{release.Namespace, release.Spec.TargetNamespace}, values))
	release.Spec.Values, release.Spec.PostRenderers = nil, nil
	return func(e *bundle.Evidence) {
		e.HelmReleases = append(e.HelmReleases, release)
		e.Secrets = append(e.Secrets, secrets...)
	}, nil
}

// resource decodes an object that has no Go type of its own. An unknown kind whose fields have unexpected types keeps
// its metadata and its raw status.
func (d *decoder) resource(item []byte, kind *kinds.Kind, resource *bundle.Resource) (addFunc, error) {
	err := d.unmarshal(item, resource)
	if err != nil && kind != nil {
		return nil, err
	}
	if err != nil {
		// An unknown operator may use a field name of bundle.Resource with another type. Decode only the metadata then.
		// The status is still kept, in Fields.
		var outline metav1.PartialObjectMetadata
		if err := d.unmarshal(item, &outline); err != nil {
			return nil, err
		}
		*resource = bundle.Resource{TypeMeta: resource.TypeMeta, ObjectMeta: outline.ObjectMeta, Origin: resource.Origin}
	}
	if resource.Name == "" && kind == nil {
		return nil, dropped(item, "it has no name")
	}
	resource.Fields, resource.Settings = statusFields(item), resourceSettings(kind, resource, item)
	secrets := redact.EnvSecrets("", resource.Spec.URL)
	switch {
	case kind.Is(kinds.Release):
		secrets = specSecrets(kind, item)
	case kind == nil:
		// An operator's message may repeat what its spec holds.
		var object struct{ Spec json.RawMessage }
		_ = json.Unmarshal(item, &object) // it was just decoded
		secrets = append(secrets, redact.SpecSecrets(object.Spec)...)
		resource.Fields, resource.ManagedFields = withSpec(resource.Fields, object.Spec), managersIn(item)
	}
	return func(e *bundle.Evidence) {
		e.Resources = append(e.Resources, resource)
		e.Secrets = append(e.Secrets, secrets...)
	}, nil
}

// allowListed reduces an object from a dump to the fields that a snapshot would keep, so that no report can show more.
func (d *decoder) allowListed(item []byte, kind *kinds.Kind, resource *bundle.Resource) (addFunc, error) {
	object := unstructuredOf(item)
	if object == nil {
		return nil, errNoObject
	}
	if named := (unstructured.Unstructured{Object: object}); kind.Except.Covers(named.GetNamespace(), named.GetName()) {
		return addSecretsOnly(nil), nil
	}
	object["apiVersion"] = cmp.Or(resource.APIVersion, kind.Group+"/"+kind.Versions[0])
	secrets := redact.SourceSecrets(object)
	kind.Described().MarkIfStale(object)
	kept := redact.AllowListed(object, kind.Kept)
	redactor := redact.New()
	redactor.LearnObject(object)
	redactor.Object(kept)
	if err := d.unmarshal(EncodeLine(kept), resource); err != nil {
		return addSecretsOnly(secrets), err
	}
	var stored struct {
		Values *digest.Values `json:"inquestDigests"`
	}
	_ = json.Unmarshal(item, &stored) // damaged digests count as absent
	resource.Values = cmp.Or(stored.Values, digest.OfObject(kind, object))
	if maps.DeleteFunc(kept, isHeader); len(kept) > 0 {
		resource.Fields = kept
	}
	return func(e *bundle.Evidence) {
		e.Resources = append(e.Resources, resource)
		e.Secrets = append(e.Secrets, secrets...)
	}, nil
}

func isHeader(field string, _ any) bool {
	return field == "apiVersion" || field == "kind" || field == "metadata"
}

// addSecretsOnly is for a damaged object, whose secrets must still be masked in other text.
func addSecretsOnly(secrets []string) addFunc {
	return func(e *bundle.Evidence) { e.Secrets = append(e.Secrets, secrets...) }
}

// specSecrets returns the secrets in the spec fields that package tools lists for the kind. It works even if the rest
// of the release is damaged.
func specSecrets(kind *kinds.Kind, item []byte) (secrets []string) {
	var object struct{ Spec json.RawMessage }
	_ = json.Unmarshal(item, &object)
	for _, path := range kind.Described().SecretFields {
		value := object.Spec
		for _, field := range path {
			var members map[string]json.RawMessage
			_ = json.Unmarshal(value, &members) // anything but a map has no such field
			value = members[field]
		}
		secrets = append(secrets, redact.ValueSecrets(value)...)
	}
	return secrets
}

// dataSecrets returns the secrets in a Secret that is not Helm's.
func dataSecrets(item []byte) (secrets []string) {
	var secret struct {
		Data       map[string][]byte
		StringData map[string]string
	}
	_ = json.Unmarshal(item, &secret) // a collector may have masked some entries
	for key, value := range secret.Data {
		secrets = append(secrets, redact.DataSecrets(key, string(value))...)
	}
	for key, value := range secret.StringData {
		secrets = append(secrets, redact.DataSecrets(key, value)...)
	}
	slices.Sort(secrets)
	return secrets
}

// configSecrets returns the secrets in the data of a ConfigMap.
func configSecrets(data json.RawMessage) (secrets []string) {
	var entries map[string]string
	_ = json.Unmarshal(data, &entries) // in a bundle, a ConfigMap usually has no data
	for key, value := range entries {
		secrets = append(secrets, redact.ConfigSecrets(key, value)...)
	}
	slices.Sort(secrets)
	return secrets
}

// event decodes an event of either API, core/v1 or events.k8s.io.
func (d *decoder) event(item []byte, origin bundle.Origin) (addFunc, error) {
	event := &bundle.Event{Origin: origin}
	if err := d.unmarshal(item, event); err != nil {
		return nil, err
	}
	if event.InvolvedObject.Name == "" {
		var newer eventsv1.Event
		if err := d.unmarshal(item, &newer); err != nil {
			return nil, err
		}
		event.InvolvedObject, event.Message, event.Count = newer.Regarding, newer.Note, newer.DeprecatedCount
		event.FirstTimestamp, event.LastTimestamp = newer.DeprecatedFirstTimestamp, newer.DeprecatedLastTimestamp
	}
	return func(e *bundle.Evidence) { e.Events = append(e.Events, event) }, nil
}

// storage decodes a Secret or a ConfigMap. One that holds a Helm release becomes a revision. Of any other, it keeps the
// identity and the names of the keys, and collects the secrets in the values for masking. A ConfigMap's data is also
// held in memory, so that runs can be compared.
func (d *decoder) storage(item []byte, meta metav1.TypeMeta, origin bundle.Origin) (addFunc, error) {
	isSecret := meta.Kind == kinds.Secret.Name
	var stored struct {
		metav1.ObjectMeta `json:"metadata"`
		Data              json.RawMessage `json:"data"`
		BinaryData        json.RawMessage `json:"binaryData"`
		Type              string          `json:"type"`
		Values            *digest.Values  `json:"inquestDigests"`
	}
	if err := d.unmarshal(item, &stored); err != nil {
		return nil, err
	}
	if !tools.IsHelmStorage(stored.Labels) {
		var secrets []string
		var values *digest.Values
		if isSecret {
			secrets = dataSecrets(item)
		} else {
			values = cmp.Or(stored.Values, digest.Hold([]string{stored.Namespace}, stored.Data, stored.BinaryData))
			secrets = configSecrets(stored.Data)
		}
		// Annotations can repeat the data.
		named := metav1.ObjectMeta{Namespace: stored.Namespace, Name: stored.Name, UID: stored.UID, OwnerReferences: stored.OwnerReferences}
		named.DeletionTimestamp, named.Finalizers = stored.DeletionTimestamp, stored.Finalizers
		resource := &bundle.Resource{TypeMeta: meta, ObjectMeta: named, Origin: origin, Values: values}
		resource.Keys, resource.SecretType = kube.DataKeys(unstructuredOf(item)), stored.Type
		return func(e *bundle.Evidence) {
			e.Resources = append(e.Resources, resource)
			e.Secrets = append(e.Secrets, secrets...)
		}, nil
	}
	var data struct{ Release json.RawMessage }
	_ = json.Unmarshal(stored.Data, &data) // a record with no release is reported below
	var payload []byte
	var err error
	if isSecret {
		err = json.Unmarshal(data.Release, &payload)
	} else {
		payload = []byte(strings.Trim(string(data.Release), `"`))
	}
	revision, secrets, decodeErr := DecodeRevisionWithValues(stored.ObjectMeta, payload)
	if revision == nil {
		return nil, errors.Join(err, decodeErr)
	}
	revision.Origin = origin
	return func(e *bundle.Evidence) {
		e.Revisions = append(e.Revisions, revision)
		e.Secrets = append(e.Secrets, secrets...)
	}, cmp.Or(err, decodeErr)
}

func (d *decoder) metrics(item []byte, kind string) (addFunc, error) {
	type measured struct {
		Usage corev1.ResourceList `json:"usage"`
	}
	var metrics struct {
		metav1.ObjectMeta `json:"metadata"`
		measured
		Timestamp  metav1.Time `json:"timestamp"`
		Containers []measured  `json:"containers"`
	}
	if err := d.unmarshal(item, &metrics); err != nil {
		return nil, err
	}
	var cpu, memory int64
	for _, part := range append(metrics.Containers, metrics.measured) {
		cpu += part.Usage.Cpu().MilliValue()
		memory += part.Usage.Memory().Value()
	}
	usage := bundle.Usage{Time: metrics.Timestamp.Time, MilliCPU: &cpu, MemoryBytes: &memory, From: "metrics.k8s.io"}
	if kind == "NodeMetrics" {
		usage.Node = metrics.Name
	} else {
		usage.Namespace, usage.Pod = metrics.Namespace, metrics.Name
	}
	return func(e *bundle.Evidence) { e.Usage = append(e.Usage, usage) }, nil
}

// newSecrets returns the secrets in a pod's env values, arguments, probe headers and images. It returns nil if the
// previous pod had the same ones, as replicas do.
func (d *decoder) newSecrets(spec *corev1.PodSpec) (secrets []string) {
	last := d.lastSpec
	d.lastSpec = spec
	if last != nil && slices.EqualFunc(last.Containers, spec.Containers, sameSettings) && slices.EqualFunc(last.InitContainers, spec.InitContainers, sameSettings) {
		return nil
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, env := range container.Env {
			if env.Value != "" {
				secrets = append(secrets, redact.EnvSecrets(env.Name, env.Value)...)
				secrets = append(secrets, redact.HintedSecrets(env.Name, env.Value)...)
			}
		}
		secrets = append(secrets, redact.ArgumentSecrets(slices.Concat(container.Command, container.Args, []string{container.Image}))...)
		secrets = append(secrets, redact.ArgumentTokens(slices.Concat(container.Command, container.Args))...)
		for _, header := range probeHeaders(container) {
			secrets = append(secrets, redact.EnvSecrets(header.Name, header.Value)...)
		}
	}
	return secrets
}

func sameSettings(a, b corev1.Container) bool {
	sameCommand := a.Image == b.Image && slices.Equal(a.Command, b.Command) && slices.Equal(a.Args, b.Args)
	return sameCommand && slices.Equal(a.Env, b.Env) && slices.Equal(probeHeaders(a), probeHeaders(b))
}

func probeHeaders(container corev1.Container) (headers []corev1.HTTPHeader) {
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.ReadinessProbe, container.LivenessProbe} {
		if probe != nil && probe.HTTPGet != nil {
			headers = append(headers, probe.HTTPGet.HTTPHeaders...)
		}
	}
	return headers
}
