package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/archive"
)

// addObjects reads a file of JSON or YAML. A list counts as a complete read of the kinds in it.
func addObjects(evidence *bundle.Evidence, file archive.File, kindHint string) error {
	if len(bytes.TrimSpace(file.Data)) == 0 {
		return errors.New("the file is empty")
	}
	documents, err := jsonDocuments(file.Data)
	for _, document := range documents {
		part := &bundle.Evidence{}
		problem := part.AddObjects(document, kindHint, bundle.Origin{Source: file.Path})
		if problem == nil && bytes.Contains(document, []byte(`"items":`)) && isList(document) {
			part.Reads = listReads(part, file.Path)
		}
		merge(evidence, part)
		err = errors.Join(err, problem)
	}
	return err
}

// jsonDocuments returns a file's documents as JSON, and those before a fault together with the error.
func jsonDocuments(data []byte) (documents [][]byte, err error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")))
	if bytes.HasPrefix(data, []byte("{")) || bytes.HasPrefix(data, []byte("[")) {
		return [][]byte{data}, nil
	}
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err == nil {
			document, err = yaml.YAMLToJSON(document)
		}
		if err != nil {
			return documents, err
		}
		if bytes.HasPrefix(document, []byte("{")) || bytes.HasPrefix(document, []byte("[{")) {
			documents = append(documents, document)
		}
	}
}

// isList looks at the ends of a document, where a list's kind is in either key order.
func isList(document []byte) bool {
	const reach = 300
	return bytes.Contains(document[:min(reach, len(document))], []byte(`List"`)) || bytes.Contains(document[max(0, len(document)-reach):], []byte(`List"`)) ||
		bytes.Contains(document[:min(reach, len(document))], []byte(`"items":`))
}

// listReads says what a list covers. One whose items share a namespace may have been asked for with -n,
// so it vouches for that namespace only.
func listReads(list *bundle.Evidence, source string) (reads []bundle.Read) {
	namespaces := map[string]map[string]bool{}
	var order []string
	note := func(what, namespace string) {
		if namespaces[what] == nil {
			namespaces[what], order = map[string]bool{}, append(order, what)
		}
		namespaces[what][namespace] = true
	}
	for _, o := range list.HelmReleases {
		note("helmreleases", o.Namespace)
	}
	for _, o := range list.Resources {
		if o.Kind == "Kustomization" {
			note("kustomizations", o.Namespace)
		}
	}
	for _, o := range list.Pods {
		note("pods", o.Namespace)
	}
	for _, o := range list.Events {
		note("events", o.Namespace)
	}
	for _, o := range list.Services {
		note("services", o.Namespace)
	}
	for _, o := range list.Workloads {
		note(strings.ToLower(o.Kind)+"s", o.Namespace)
	}
	for _, o := range list.Revisions {
		note(bundle.ReadHelmStorage, o.StorageNamespace)
	}
	for _, what := range order {
		read := bundle.Read{What: what, Outcome: bundle.OK}
		for namespace := range namespaces[what] {
			if len(namespaces[what]) == 1 {
				read.Namespace = namespace
			}
		}
		reads = append(reads, read)
	}
	if what := kindOfFile(source); len(order) == 0 && what != "" {
		reads = append(reads, bundle.Read{What: what, Outcome: bundle.OK})
	}
	return reads
}

// kindOfFile returns the read that a file named after a resource stands for, or "".
func kindOfFile(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	switch stem {
	case "helmreleases", "kustomizations", "pods", "events", "nodes", "services", "jobs":
		return stem
	case "helm-secrets":
		return bundle.ReadHelmStorage
	}
	return ""
}

func failedRead(file archive.File, problem error) bundle.Read {
	detail, _, _ := strings.Cut(problem.Error(), "\n")
	if what := kindOfFile(file.Path); what != "" {
		return bundle.Read{What: what, Outcome: bundle.Failed, Detail: file.Path + ": " + detail}
	}
	return bundle.Read{What: file.Path, Outcome: bundle.Failed, Detail: detail}
}
