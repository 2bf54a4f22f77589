package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/archive"
	"github.com/inquest/inquest/internal/boundedyaml"
	"github.com/inquest/inquest/internal/ingest/paste"
)

const maxDocuments = 200_000

var (
	errTooManyDocuments = fmt.Errorf("%w: more than %d documents", boundedyaml.ErrTooLarge, maxDocuments)
	errEmpty            = errors.New("the file is empty")
	// kubectlNoise is what kubectl prints on stderr beside its output, and kubectlError instead of it.
	kubectlNoise = regexp.MustCompile(`\A(?:(?:Warning: |[IWE]\d{4} \d\d:)[^\n]*\n)+`)
	kubectlError = regexp.MustCompile(`\A(?:Error from server|error: |The connection to the server|Unable to connect|E\d{4} \d\d:)`)
	flowYAML     = regexp.MustCompile(`\A\{\s*(?:apiVersion|kind):`)
	topLevelKey  = regexp.MustCompile(`\A(?:apiVersion|kind|metadata):`)
)

// addObjects reads a file of JSON or YAML. What comes before a fault is kept.
func addObjects(evidence *bundle.Evidence, file archive.File, kindHint string) error {
	documents, err := jsonDocuments(file.Data)
	for _, document := range documents {
		err = cmp.Or(err, evidence.AddObjects(document, kindHint, bundle.Origin{Source: file.Path}))
	}
	return err
}

// addObjectsOrGap reads a file that vouches for nothing but its own objects.
func addObjectsOrGap(evidence *bundle.Evidence, file archive.File, kindHint string) {
	if err := addObjects(evidence, file, kindHint); err != nil {
		evidence.Reads = append(evidence.Reads, failedRead(file, err))
	}
}

// addList reads a file that is known to list all of a resource, in a namespace or everywhere.
func addList(evidence *bundle.Evidence, file archive.File, what, namespace string) {
	read := bundle.Read{What: what, Namespace: namespace, Outcome: bundle.OK}
	if err := addObjects(evidence, file, kinds[what]); err != nil {
		read.Outcome, read.Detail = outcomeOf(err.Error()), file.Path+": "+firstLine(err.Error())
	}
	evidence.Reads = append(evidence.Reads, read)
}

// jsonDocuments returns a file's documents as JSON, and those before a fault together with the error.
func jsonDocuments(data []byte) ([][]byte, error) {
	data = bytes.TrimSpace(paste.Decode(data))
	if rest := data[len(kubectlNoise.Find(data)):]; len(rest) > 0 {
		data = rest
	}
	switch {
	case len(data) == 0:
		return nil, errEmpty
	case kubectlError.Match(data):
		return nil, errors.New(firstLine(wholeWords(data, 1000)))
	case (data[0] == '{' || data[0] == '[') && !flowYAML.Match(data):
		return splitJSON(data)
	}
	var documents [][]byte
	count := 0
	for text := range splitYAML(data) {
		if count++; count > maxDocuments {
			return documents, errTooManyDocuments
		}
		document, err := boundedyaml.ToJSON(text)
		switch {
		case err != nil:
			return documents, yamlProblem(err)
		case document[0] == '{' || bytes.HasPrefix(document, []byte("[{")):
			documents = append(documents, document)
		case string(document) != "null" && string(document) != "[]":
			return documents, errors.New("not a Kubernetes object")
		}
	}
	return documents, nil
}

var yamlLine = regexp.MustCompile(`line \d+`)

// yamlProblem keeps the place of a fault and drops the rest, which can quote a value.
func yamlProblem(err error) error {
	if errors.Is(err, boundedyaml.ErrTooLarge) {
		return err
	}
	return errors.New(strings.TrimSuffix("not valid YAML at "+yamlLine.FindString(err.Error()), " at "))
}

func splitJSON(data []byte) (documents [][]byte, err error) {
	// Most files are one indented document, which need not be scanned to find its end.
	if end := bytes.Index(data, []byte("\n}")); end == len(data)-2 && end > 0 && bytes.IndexByte(data, '\n') <= 2 {
		return [][]byte{data}, nil
	}
	// On a Buffer this decoder makes no copy.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for end := 0; ; {
		document, err := decoder.ReadValue()
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			// The wording of encoding/json does not quote the keys around the fault.
			return documents, cmp.Or(json.NewDecoder(bytes.NewReader(data[end:])).Decode(new(json.RawMessage)), errors.New("not valid JSON"))
		case len(documents) == maxDocuments:
			return documents, errTooManyDocuments
		}
		end = int(decoder.InputOffset())
		documents = append(documents, data[end-len(document):end:end])
	}
}

// splitYAML cuts at "---", and where a top-level key comes again because one output was appended to another.
func splitYAML(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, at, keys := 0, 0, map[string]bool{}
		for line := range bytes.Lines(data) {
			var key string
			if c := line[0]; c == 'a' || c == 'k' || c == 'm' {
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
