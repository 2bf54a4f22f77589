package tools

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/inquest/inquest/internal/base/boundedyaml"
)

// applicationValues returns the Helm values of an Application's sources. If it has several, each is put under "sources[N]".
func applicationValues(application map[string]any) Values {
	var documents [][]byte
	sources, _ := member(application, "spec", "sources").([]any)
	if len(sources) == 0 {
		sources = []any{member(application, "spec", "source")}
	}
	for i, source := range sources {
		for _, values := range helmValues(member(source, "helm")) {
			if len(sources) > 1 {
				values = map[string]any{fmt.Sprintf("sources[%d]", i): values}
			}
			documents = append(documents, encode(values))
		}
	}
	return Values{Namespace: textAt(application, "spec", "destination", "namespace"), Documents: documents}
}

// helmValues returns the values in a source's helm section, in rising order of precedence, followed by the names of its
// value files.
func helmValues(helm any) (values []any) {
	// Argo CD ignores values where there is a valuesObject.
	if object := member(helm, "valuesObject"); object != nil {
		values = append(values, object)
	} else if text, _ := member(helm, "values").(string); text != "" {
		values = append(values, parseValues(text))
	}
	parameters, _ := member(helm, "parameters").([]any)
	for _, parameter := range parameters {
		name, _ := member(parameter, "name").(string)
		values = append(values, nested(name, member(parameter, "value")))
	}
	if files := member(helm, "valueFiles"); files != nil {
		values = append(values, map[string]any{"valueFiles": files})
	}
	return values
}

func parseValues(text string) any {
	document, err := boundedyaml.ToJSON([]byte(text))
	if err != nil {
		// There is no way to tell which parts of invalid YAML are secret, so none of it is used.
		return map[string]any{"values": "not YAML"}
	}
	return json.RawMessage(document)
}

// deepestParameter bounds the nesting that a parameter's name can ask for.
const deepestParameter = 32

// nested turns --set's a.b=value into the maps that it stands for, so that each key is judged as in values.
func nested(name string, value any) any {
	keys := strings.SplitN(name, ".", deepestParameter)
	for i := len(keys) - 1; i >= 0; i-- {
		if keys[i] == "value" && i > 0 && strings.HasSuffix(keys[i-1], "]") {
			value = "" // as in env[0].value: the name that would tell whether it is secret is in another parameter
		}
		value = map[string]any{keys[i]: value}
	}
	return value
}
