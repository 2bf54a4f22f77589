package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"strings"
	"unicode"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/boundedyaml"
	"github.com/inquest/inquest/internal/base/jsonlist"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/store/codec"
)

const maxDocuments = 200_000

var (
	errTooManyDocuments = fmt.Errorf("%w: more than %d documents", boundedyaml.ErrTooLarge, maxDocuments)
	errEmpty            = errors.New("the file is empty")
	// kubectlNoise matches the warnings that kubectl prints before its output. kubectlError matches an error that it
	// prints instead of output.
	kubectlNoise = lazy.Regexp(`\A(?:(?:Warning: |[IWE]\d{4} \d\d:)[^\n]*\n)+`)
	kubectlError = lazy.Regexp(`\A(?:Error from server|error: |The connection to the server|Unable to connect|E\d{4} \d\d:)`)
	flowYAML     = lazy.Regexp(`\A\{\s*(?:apiVersion|kind):`)
	topLevelKey  = lazy.Regexp(`\A(?:apiVersion|items|kind|metadata):`)
)

// document is an object or a list, as JSON.
type document struct {
	json []byte
	// cut marks the remains of a list that was cut short. partial marks the one item that the cut went through.
	cut, partial bool
}

// decoded is what one document held.
type decoded struct {
	*bundle.Evidence
	// problem is the error of the first item that could not be read.
	problem error
	// start and end are the document's first and last bytes. A list's own fields are in one or the other, depending on
	// the order of its keys.
	start, end     string
	cut, namesKind bool
	// hasNextPage marks a list of which the API server has more.
	hasNextPage bool
}

func (d document) decode(file archive.File, kindHint string) decoded {
	const reach = 300
	result := decoded{
		Evidence: &bundle.Evidence{}, cut: d.cut, namesKind: bytes.Contains(d.json, []byte(`"kind"`)), hasNextPage: hasNextPage(d.json),
		start: string(d.json[:min(reach, len(d.json))]), end: string(d.json[max(0, len(d.json)-reach):]),
	}
	result.problem = codec.AddObjects(result.Evidence, d.json, kindHint, bundle.Origin{Source: file.Path, Partial: d.partial})
	if file.Verbatim && !d.partial {
		codec.KeepObjects(result.Evidence, d.json, stored.Object{Kind: kindHint})
	}
	return result
}

// join adds the next piece of the same list.
func (d *decoded) join(next decoded) {
	combine.Merge(d.Evidence, next.Evidence)
	d.hasNextPage = d.hasNextPage || next.hasNextPage
	d.problem, d.end, d.cut, d.namesKind = cmp.Or(d.problem, next.problem), next.end, next.cut, d.namesKind || next.namesKind
}

// decodeFile reads a file of JSON or YAML. With a fault of syntax it returns the documents before it.
func decodeFile(file archive.File, kindHint string) (all []decoded, syntax error) {
	if file.IsLong() {
		return decodeLong(file, kindHint)
	}
	if !file.Verbatim {
		file.Data = withoutFieldSets(file.Data)
	}
	documents, syntax := jsonDocuments(file.Data)
	for _, document := range documents {
		all = append(all, document.decode(file, kindHint))
	}
	return all, syntax
}

func addObjects(evidence *bundle.Evidence, file archive.File, kindHint string) error {
	documents, err := decodeFile(file, kindHint)
	for _, document := range documents {
		combine.Merge(evidence, document.Evidence)
		err = cmp.Or(err, document.problem)
	}
	return err
}

// addObjectsOrGap reads a file of objects, without assuming that it holds a complete list.
func addObjectsOrGap(evidence *bundle.Evidence, file archive.File, kindHint string) {
	if err := addObjects(evidence, file, kindHint); err != nil {
		evidence.Reads = append(evidence.Reads, failedRead(file, err))
	}
}

// addList reads a file that is known to list all of a resource, in a namespace or everywhere.
// what is empty if the file's name does not tell the resource.
func addList(evidence *bundle.Evidence, file archive.File, what, namespace string) {
	list, kindHint := &bundle.Evidence{}, ""
	if kind := kinds.OfRead(what); kind.IsListed() {
		kindHint = kind.Name
	}
	err := addObjects(list, file, kindHint)
	if kindHint == "" && len(list.Resources) > 0 {
		what = kinds.ReadOf(kinds.GroupOf(list.Resources[0].APIVersion), list.Resources[0].Kind)
	}
	combine.Merge(evidence, list)
	if err != nil {
		evidence.Reads = append(evidence.Reads, failedList(file, what, namespace, err))
	} else if what != "" {
		evidence.Reads = append(evidence.Reads, bundle.Read{What: what, Namespace: namespace, Outcome: bundle.OK})
	}
}

// jsonDocuments returns a file's documents, and those before a fault together with the error.
func jsonDocuments(data []byte) ([]document, error) {
	data = bytes.TrimLeftFunc(data, unicode.IsSpace)
	if rest := data[len(kubectlNoise.Find(data)):]; len(bytes.TrimSpace(rest)) > 0 {
		data = rest
	}
	switch {
	case len(data) == 0:
		return nil, errEmpty
	case kubectlError.Match(data):
		return nil, errors.New(firstLine(wholeWords(data, 1000)))
	case (data[0] == '{' || data[0] == '[') && !flowYAML.Match(data):
		return splitJSON(bytes.TrimSpace(data))
	}
	return yamlDocuments(data)
}

// yamlDocuments converts each YAML document to JSON. It returns the documents that it could read even with an error,
// and keeps the whole items of a list that was cut short.
func yamlDocuments(data []byte) (documents []document, cut error) {
	count := 0
	for text := range splitYAML(data) {
		count++
		if count > maxDocuments {
			return documents, errTooManyDocuments
		}
		if isCutList(text) {
			kept, err := salvageList(text)
			if err != nil {
				return documents, yamlProblem(err)
			}
			documents, cut = append(documents, kept...), errCutList
			continue
		}
		if trailingError.Match(text[max(0, len(text)-longestLine):]) {
			cut = errTrailingError
		}
		converted, err := boundedyaml.ToJSON(text)
		switch {
		case err != nil:
			return documents, yamlProblem(err)
		case converted[0] == '{' || bytes.HasPrefix(converted, []byte("[{")):
			documents = append(documents, document{json: converted})
		case string(converted) != "null" && string(converted) != "[]":
			return documents, errors.New("not a Kubernetes object")
		}
	}
	return documents, cut
}

// trailingError matches an error message after a document, such as "error: ...", which YAML would parse as one more
// key.
var trailingError = lazy.Regexp(`(?i)\n(error|panic|fatal)[^:\n]*: .*\s*\z`)

const longestLine = 4096

var errTrailingError = errors.New("an error message follows the objects")

var yamlLine = lazy.Regexp(`line \d+`)

// yamlProblem returns an error that gives only the line of a YAML fault. The parser's own error can quote a value.
func yamlProblem(err error) error {
	if errors.Is(err, boundedyaml.ErrTooLarge) {
		return err
	}
	return errors.New(strings.TrimSuffix("not valid YAML at "+yamlLine.FindString(err.Error()), " at "))
}

// splitJSON splits a file into its JSON documents. One indented document is recognised by its layout, without parsing
// it.
func splitJSON(data []byte) (documents []document, err error) {
	// Most files are one indented document, which need not be scanned to find its end.
	closingBrace := bytes.Index(data, []byte("\n}"))
	closesAtEnd := closingBrace > 0 && closingBrace == len(data)-len("\n}")
	if closesAtEnd && bytes.IndexByte(data, '\n') <= len("{\r") {
		return []document{{json: data}}, nil
	}
	for stream := jsonlist.StreamOf(data); ; {
		text, err := stream.Whole()
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return documents, err
		case len(documents) == maxDocuments:
			return documents, errTooManyDocuments
		}
		documents = append(documents, document{json: text})
	}
}

// splitYAML cuts at "---", and where a top-level key comes again because one output was appended to another.
func splitYAML(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, at, keys := 0, 0, map[string]bool{}
		for line := range bytes.Lines(data) {
			var key string
			if c := line[0]; strings.IndexByte("aikm", c) >= 0 {
				key = string(topLevelKey.Find(line))
			}
			if keys[key] || bytes.HasPrefix(line, []byte("---")) {
				if !yield(data[start:at]) {
					return
				}
				start = at
				clear(keys)
			}
			keys[key], at = key != "", at+len(line)
		}
		yield(data[start:])
	}
}

func hasObjectExtension(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".json" || extension == ".yaml" || extension == ".yml"
}

// stem returns a file's name up to its first dot.
func stem(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return stem
}

// wholeWords returns at most limit bytes. It cuts between words, as half a secret is no longer recognised.
func wholeWords(text []byte, limit int) string {
	if len(text) > limit {
		text = text[:max(0, bytes.LastIndexAny(text[:limit], " \n"))]
	}
	return string(text)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
