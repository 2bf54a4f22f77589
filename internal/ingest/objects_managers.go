package ingest

import "bytes"

var fieldSetKey = []byte("fieldsType: FieldsV1\n")

// withoutFieldSets blanks the lines under fieldsV1 in the managedFields of YAML objects. They can be half of an
// object's lines, and are never kept. The other lines keep their numbers.
func withoutFieldSets(text []byte) []byte {
	if !bytes.Contains(text, fieldSetKey) {
		return text
	}
	kept := make([]byte, 0, len(text))
	// managers and fieldSet are the indentation of the keys managedFields and fieldsV1, while the line is under them.
	const outside = -1
	managers, fieldSet := outside, outside
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if fieldSet != outside && indent > fieldSet {
			kept = append(kept, '\n')
			continue
		}
		kept, fieldSet = append(kept, line...), outside
		switch {
		case string(content) == "managedFields:\n" && indent <= len("    "): // of an object, or of a list's item
			managers = indent
		case indent < managers, indent == managers && !bytes.HasPrefix(content, []byte("- ")):
			managers = outside
		case managers != outside && string(content) == "fieldsV1:\n":
			fieldSet = indent
		}
	}
	return kept
}
