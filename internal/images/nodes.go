package images

import (
	"iter"

	"go.yaml.in/yaml/v3"
)

// This file has helpers for reading YAML nodes. They follow aliases and merge keys.

// maxMerges bounds the YAML merge keys followed for one mapping, which may refer to itself.
const maxMerges = 32

func unalias(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// fields yields the keys and values of a mapping. Of a repeated key it yields the last, and a merged key only if the
// mapping does not override it.
func fields(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		seen, queue := map[string]bool{}, []*yaml.Node{mapping}
		for next := 0; next < min(len(queue), maxMerges); next++ {
			node := unalias(queue[next])
			if node == nil || node.Kind != yaml.MappingNode {
				continue
			}
			for i := len(node.Content) - 2; i >= 0; i -= 2 {
				key, value := node.Content[i].Value, unalias(node.Content[i+1])
				switch {
				case key == "<<":
					queue = append(append(queue, value), items(value)...)
				case !seen[key]:
					seen[key] = true
					if !yield(key, value) {
						return
					}
				}
			}
		}
	}
}

func field(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range fields(mapping) {
		if key == name {
			return value
		}
	}
	return nil
}

func items(sequence *yaml.Node) []*yaml.Node {
	if sequence == nil || sequence.Kind != yaml.SequenceNode {
		return nil
	}
	return sequence.Content
}

// scalar returns a value as it was typed, so that the tag 1.10 does not become 1.1. It returns "" for null, a list or a
// mapping.
func scalar(node *yaml.Node) string {
	node = unalias(node)
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	return node.Value
}

func textOf(mapping *yaml.Node, name string) string { return scalar(field(mapping, name)) }

// isAction recognises an unquoted {{ action }}, which YAML reads as a mapping whose key is a mapping.
func isAction(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode
}
