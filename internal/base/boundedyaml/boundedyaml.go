// Package boundedyaml converts YAML to JSON, with memory use in proportion to the input. That takes care: the parser
// needs about a hundred times a document's size, and a short alias can expand to a long string.
package boundedyaml

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

const (
	// maxPiece is five times what etcd stores of one object, which leaves room for indentation.
	maxPiece = 8 << 20
	// wholeUpTo is the size up to which a list is not worth taking apart.
	wholeUpTo = 256 << 10
	maxItems  = 500_000
)

// ErrTooLarge marks the errors that are about size. Unlike the parser's, they quote nothing.
var ErrTooLarge = errors.New("too large")

// ToJSON converts one document. A long list, such as kubectl get -o yaml prints, is converted item by item.
func ToJSON(document []byte) ([]byte, error) {
	if len(document) <= wholeUpTo {
		return convert(document)
	}
	converted, err := convertItems(document)
	isNoList := converted == nil && err == nil
	// Items that share an anchor parse only together. Parsing the whole also gives an error the right line number.
	mayParseWhole := converted == nil && !errors.Is(err, ErrTooLarge) && len(document) <= maxPiece
	if isNoList || mayParseWhole {
		return convert(document)
	}
	return converted, err
}

// convert turns one piece of YAML into JSON. It refuses a piece that is too large, or whose aliases would multiply its
// size.
func convert(piece []byte) ([]byte, error) {
	if len(piece) > maxPiece {
		return nil, fmt.Errorf("%w: one YAML object of more than %d MiB", ErrTooLarge, maxPiece>>20)
	}
	var root yamlv3.Node
	err := yamlv3.Unmarshal(piece, &root)
	if err != nil && mayHaveAliases(piece) {
		return nil, err
	}
	if converted, ok := appendPlain(make([]byte, 0, len(piece)), &root); ok && err == nil {
		return converted, nil
	}
	if limit := wholeUpTo + 16*len(piece); expandedSize(&root, limit, map[*yamlv3.Node]int{}) > limit {
		return nil, fmt.Errorf("%w: YAML aliases that multiply its size", ErrTooLarge)
	}
	return yaml.YAMLToJSON(piece)
}

func mayHaveAliases(piece []byte) bool {
	return bytes.IndexByte(piece, '*') >= 0 && bytes.IndexByte(piece, '&') >= 0
}

// expandedSize returns the size of a node with its aliases expanded. It stops counting just past the limit.
func expandedSize(node *yamlv3.Node, limit int, known map[*yamlv3.Node]int) int {
	if node.Alias != nil {
		node = node.Alias
	}
	if size, seen := known[node]; seen {
		return size
	}
	if node.Anchor != "" {
		known[node] = limit + 1 // an anchor that contains itself counts as over the limit
	}
	size := 1 + len(node.Value)
	for _, child := range node.Content {
		size = min(size+expandedSize(child, limit, known), limit+1)
	}
	if node.Anchor != "" {
		known[node] = size
	}
	return size
}

// convertItems converts a list one item at a time. It returns nil, nil if the document is not a list.
func convertItems(document []byte) ([]byte, error) {
	items, rest, err := splitList(document)
	if len(items) == 0 {
		return nil, err
	}
	array := []byte{'['}
	for _, item := range items {
		converted, err := convert(item)
		if err != nil || converted[0] != '[' {
			return nil, err
		}
		array = append(append(array, converted[1:len(converted)-1]...), ',')
	}
	array[len(array)-1] = ']'
	if rest == nil {
		return array, nil
	}
	others, err := convert(rest)
	switch {
	case err != nil:
		return nil, err
	case others[0] != '{':
		others = []byte("}")
	default:
		others[0] = ','
	}
	return slices.Concat([]byte(`{"items":`), array, others), nil
}

// splitList cuts a block sequence, bare or under the key items, into sequences of one.
// rest is the document's other keys, and nil for a bare sequence.
func splitList(document []byte) (items [][]byte, rest []byte, err error) {
	document = bytes.TrimPrefix(bytes.TrimPrefix(document, []byte("---\n")), []byte("---\r\n"))
	inList := bytes.HasPrefix(document, []byte("- "))
	if !inList {
		rest = []byte{}
	}
	var dash []byte
	start, at := -1, 0
	closeItem := func() {
		if start >= 0 {
			items, start = append(items, document[start:at]), -1
		}
	}
	for line := range bytes.Lines(document) {
		text := bytes.TrimLeft(line, " ")
		if inList && dash == nil && bytes.HasPrefix(text, []byte("- ")) {
			dash = line[:len(line)-len(text)+len("- ")]
		}
		switch {
		case len(items) > maxItems:
			return nil, nil, fmt.Errorf("%w: a list of more than %d items", ErrTooLarge, maxItems)
		case inList && dash != nil && bytes.HasPrefix(line, dash):
			closeItem()
			start = at
		case start >= 0 && bytes.IndexByte([]byte(" \t\r\n#"), line[0]) >= 0:
		case rest == nil || inList && dash == nil:
			return nil, nil, nil
		case dash == nil && string(bytes.TrimRight(line, " \r\n")) == "items:":
			inList = true
		default:
			closeItem()
			inList, rest = false, append(rest, line...)
		}
		at += len(line)
	}
	closeItem()
	return items, rest, nil
}
