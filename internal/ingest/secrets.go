package ingest

import (
	"errors"
	"reflect"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// freeText names the fields of the evidence, at any depth, that a verdict can quote.
// None of them is used to match objects, so masking them is safe.
var freeText = []string{"Message", "Description", "Detail", "Text", "Command", "Why", "URL", "Label"}

// Load reads the inputs of one run and merges them.
func Load(paths []string, options Options) (*bundle.Evidence, error) {
	redactor, err := redact.WithPatterns(options.Redact)
	if err != nil {
		return nil, err
	}
	evidence, err := load(paths, options)
	if err != nil {
		if scrubbed := redactor.Text(err.Error()); scrubbed != err.Error() {
			err = errors.New(scrubbed)
		}
		return nil, err
	}
	if options.Redactor != nil {
		learn(options.Redactor, evidence)
	}
	// Analysis masks the known secret values and the built-in patterns later.
	// They must be applied here too, because a user's pattern might mask the part by which the rest of a secret is recognised.
	if len(options.Redact) > 0 {
		learn(redactor, evidence)
		scrubFreeText(reflect.ValueOf(evidence), redactor)
	}
	return evidence, nil
}

// learn teaches the redactor the secrets in the evidence. It also tells it not to mask the names of releases,
// workloads, containers and images.
func learn(redactor *redact.Redactor, evidence *bundle.Evidence) {
	redactor.Learn(evidence.Secrets...)
	for _, other := range evidence.Clusters {
		learn(redactor, other)
	}
	for object := range evidence.All() {
		if kind := kinds.InGroup(object.Group, object.Kind); kind.Is(kinds.Release) || kind.Is(kinds.Workload) {
			redactor.Keep(object.Name, object.Namespace)
		}
	}
	for _, pod := range evidence.Pods {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			redactor.Keep(container.Name, container.Image)
		}
	}
}

// scrubFreeText masks the secrets in every string field that freeText names, at any depth below a value.
func scrubFreeText(value reflect.Value, redactor *redact.Redactor) {
	switch value.Kind() {
	case reflect.Pointer:
		scrubFreeText(value.Elem(), redactor)
	case reflect.Slice:
		for i := range value.Len() {
			scrubFreeText(value.Index(i), redactor)
		}
	case reflect.Map:
		if fields, ok := reflect.TypeAssert[bundle.Fields](value); ok {
			scrubStrings(map[string]any(fields), redactor)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			switch field := value.Field(i); {
			case !field.CanSet():
			case field.Kind() != reflect.String:
				scrubFreeText(field, redactor)
			case field.Len() > 0 && slices.Contains(freeText, value.Type().Field(i).Name):
				field.SetString(redactor.Text(field.String()))
			}
		}
	default:
	}
}

// scrubStrings scrubs every string of decoded JSON, in place where it can: any of them may be an operator's message.
func scrubStrings(value any, redactor *redact.Redactor) any {
	switch value := value.(type) {
	case string:
		return redactor.Text(value)
	case []any:
		for i, item := range value {
			value[i] = scrubStrings(item, redactor)
		}
	case map[string]any:
		for key, member := range value {
			value[key] = scrubStrings(member, redactor)
		}
	}
	return value
}
