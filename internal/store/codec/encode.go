package codec

import (
	"bytes"
	"encoding/json"
)

// EncodeLine encodes a value as one line of JSON. It does not escape < and >, so that grep finds a message as it was
// worded.
func EncodeLine(value any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	// What is encoded here was decoded from JSON, or is made of plain fields.
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(line.Bytes(), []byte("\n"))
}
