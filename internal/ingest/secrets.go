package ingest

import (
	"errors"
	"reflect"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/redact"
)

// freeText names the fields of the evidence, at any depth, that a verdict can quote and that no object is joined by.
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
	if options.Pupil != nil {
		teach(options.Pupil, evidence)
	}
	// The analysis knows the literals and the built-in patterns. They apply here too, as a user's
	// pattern might mask the part by which the rest of a secret is recognised.
	if len(options.Redact) > 0 {
		teach(redactor, evidence)
		scrubFreeText(reflect.ValueOf(evidence), redactor)
	}
	return evidence, nil
}

func teach(redactor *redact.Redactor, evidence *bundle.Evidence) {
	redactor.Learn(evidence.Secrets...)
	for _, release := range evidence.HelmReleases {
		redactor.Keep(release.Name, release.Namespace)
	}
	for _, workload := range evidence.Workloads {
		redactor.Keep(workload.Name, workload.Namespace)
	}
	for _, pod := range evidence.Pods {
		redactor.Keep(pod.Name, pod.Namespace)
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			redactor.Keep(container.Name, container.Image)
		}
	}
}

func scrubFreeText(value reflect.Value, redactor *redact.Redactor) {
	switch value.Kind() {
	case reflect.Pointer:
		scrubFreeText(value.Elem(), redactor)
	case reflect.Slice:
		for i := range value.Len() {
			scrubFreeText(value.Index(i), redactor)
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
