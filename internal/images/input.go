package images

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads the input of images check: manifests in YAML or JSON, or a list of references.

// Read finds the images in rendered manifests, as YAML or JSON, or in a list of references. The text is UTF-8.
// Input that is only partly readable is an error, since the rest could name the image that is missing.
func Read(file string, text []byte) ([]Mention, error) {
	if list := words(file, text); !slices.ContainsFunc(list, func(m Mention) bool { return !LooksLikeReference(m.Ref) }) {
		return list, nil
	}
	documents, err := parse(text)
	if err != nil {
		if bytes.Contains(text, []byte("{{")) {
			err = fmt.Errorf("%w; %w", err, errTemplate)
		}
		return nil, fmt.Errorf("%s is not valid YAML or JSON: %w", file, err)
	}
	finder := finder{file: file}
	for _, document := range documents {
		finder.document(document, "")
	}
	return finder.mentions, finder.err
}

var errTemplate = errors.New("if it is a template, render it first, as in: helm template CHART | inquest images check -")

// ReadList reads a reference from each line. It refuses other text, every word of which would name an image on Docker Hub.
func ReadList(file string, text []byte) ([]Mention, error) {
	list := words(file, text)
	for i, mention := range list {
		sharesLine := i > 0 && list[i-1].Use.Line == mention.Use.Line
		if sharesLine && (!LooksLikeReference(mention.Ref) || !LooksLikeReference(list[i-1].Ref)) {
			return nil, fmt.Errorf("%s is not a list of references: want one on each line", mention.Use)
		}
	}
	return list, nil
}

// words returns each word of a text as a mention, and skips comments that start with #.
func words(file string, text []byte) (mentions []Mention) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		line, _, _ = strings.Cut(line, "#")
		for ref := range strings.FieldsSeq(line) {
			mentions = append(mentions, Mention{Ref: ref, Use: Use{File: file, Line: i + 1}})
		}
	}
	return mentions
}

var (
	pathLike = lazy.Regexp(`^[./~]|^[A-Za-z]:/|[\\"'{}\[\],]|[:/]$|(?i)\.(ya?ml|json|txt|tgz|tar|gz|list|lst|tpl)(:\d+)*$`)
	hostLike = lazy.Regexp(`^(localhost|[^/]+\.[a-z]{2,})/`)
)

// LooksLikeReference reports whether a word is a reference and not a mistyped path, which must not be sent to a
// registry. It needs a tag, a digest or a host, since "nginx" and "charts/app" would parse as references too.
func LooksLikeReference(word string) bool {
	return !pathLike.MatchString(word) && (strings.Contains(word, ":") || hostLike.MatchString(word))
}

// parse reads a file of JSON or YAML documents.
func parse(text []byte) (documents []*yaml.Node, err error) {
	if documents, ok := parseJSON(text); ok {
		return documents, nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		documents = append(documents, document.Content...)
	}
}

// parseJSON reads JSON that a YAML parser refuses: several values in a row, and surrogate pairs. ok is false if the
// text is not JSON.
func parseJSON(text []byte) (documents []*yaml.Node, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	lines := lineCounter{text: text, line: 1}
	for {
		document, err := jsonNode(decoder, &lines, maxJSONDepth)
		if err != nil {
			return documents, errors.Is(err, io.EOF) && document == nil
		}
		documents = append(documents, document)
	}
}

const maxJSONDepth = 1000

// jsonNode reads one JSON value into a YAML node with its line, so that one walker serves both formats. depth is how
// much nesting is still allowed.
func jsonNode(decoder *json.Decoder, lines *lineCounter, depth int) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: lines.at(int(decoder.InputOffset()))}
	switch token {
	case nil:
		return node, nil
	case json.Delim('{'):
		node.Kind = yaml.MappingNode
	case json.Delim('['):
		node.Kind = yaml.SequenceNode
	default:
		node.Tag, node.Value = "!!str", fmt.Sprint(token)
		return node, nil
	}
	if depth == 0 {
		return node, errors.New("nested too deeply")
	}
	for decoder.More() {
		child, err := jsonNode(decoder, lines, depth-1)
		if err != nil {
			return node, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = decoder.Token()
	return node, err
}

// lineCounter turns rising offsets into line numbers.
type lineCounter struct {
	text         []byte
	offset, line int
}

func (c *lineCounter) at(offset int) int {
	c.line += bytes.Count(c.text[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.line
}
