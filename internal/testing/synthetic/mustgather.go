package synthetic

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/internal/base/parallel"
)

// WriteMustGather writes the cluster as oc adm inspect does: a list of YAML for each kind and namespace, and each pod once more.
func (l Large) WriteMustGather(dir string) error {
	objects := l.Crashing()
	for resource, ready := range l.Ready() {
		objects[resource] = slices.AppendSeq(objects[resource], ready)
	}
	files := map[string][]byte{}
	for resource, texts := range objects {
		for _, o := range parallel.Map(texts, asYAML) {
			if o.err != nil {
				return o.err
			}
			scope, group := "cluster-scoped-resources", "core"
			if o.GetNamespace() != "" {
				scope = "namespaces/" + o.GetNamespace()
			}
			if named := o.GroupVersionKind().Group; named != "" {
				group = named
			}
			list := filepath.Join(scope, group, resource+".yaml")
			if files[list] == nil {
				files[list] = []byte("---\napiVersion: " + o.GetAPIVersion() + "\nitems:\n")
			}
			files[list] = append(files[list], "- "+strings.ReplaceAll(strings.TrimSpace(o.text), "\n", "\n  ")+"\n"...)
			if resource == "pods" {
				files[filepath.Join(scope, "pods", o.GetName(), o.GetName()+".yaml")] = []byte("---\n" + o.text)
			}
		}
	}
	for name, text := range files {
		if strings.Contains(string(text[:min(len(text), 100)]), "\nitems:\n") {
			text = append(text, "kind: List\n"...)
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

type yamlObject struct {
	*unstructured.Unstructured
	text string
	err  error
}

func asYAML(object string) yamlObject {
	fields := &unstructured.Unstructured{}
	if err := fields.UnmarshalJSON([]byte(object)); err != nil {
		return yamlObject{err: err}
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := errors.Join(encoder.Encode(fields.Object), encoder.Close())
	return yamlObject{fields, text.String(), err}
}
