package testreport

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
)

// goEvent is one object of go test -json, as in go doc test2json.
type goEvent struct {
	Time, Action, Package, Test, Output string
	// ImportPath names a build in the compiler's events, and FailedBuild names it in the event that ends the package.
	ImportPath, FailedBuild string
}

var (
	actionKey = []byte(`"Action"`)
	goActions = []string{"start", "run", "pause", "cont", "pass", "bench", "fail", "output", "skip", "build-output", "build-fail"}

	errDamagedEvent = errors.New("an event of go test -json is damaged or cut short")
)

func (e goEvent) isOfGo() bool {
	return slices.Contains(goActions, e.Action) && e.Package+e.Test+e.ImportPath != ""
}

// eachGoEvent passes on the events in a text of any length, however the JSON is spaced.
// Other text, such as a CI runner's prefix, may stand between them. It goes to takeText.
func eachGoEvent(text io.Reader, take func(goEvent), takeText func(string)) error {
	const longestEvent = 64 << 20
	isDamaged := false
	scanner := bufio.NewScanner(fullReader{text})
	scanner.Buffer(make([]byte, 64<<10), longestEvent)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		length, event := nextGoEvent(data, atEOF)
		switch {
		case length == 0:
			return 0, nil, nil
		case event != nil && event.isOfGo():
			take(*event)
		case event == nil && bytes.Contains(data[:length], actionKey):
			isDamaged = true
		case event == nil:
			takeText(string(data[:length]))
		}
		return length, data[:length], nil
	})
	for scanner.Scan() {
	}
	if isDamaged {
		return errDamagedEvent
	}
	return scanner.Err()
}

// nextGoEvent measures the JSON object, or else the other text, that data starts with. The event is nil for other text.
// The length is 0 if it takes more data to tell.
func nextGoEvent(data []byte, atEOF bool) (length int, _ *goEvent) {
	if start := bytes.IndexByte(data, '{'); start < 0 {
		return len(data), nil
	} else if start > 0 {
		return start, nil
	}
	var event goEvent
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&event)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return max(1, int(syntax.Offset)-1), nil
	}
	switch {
	case !errors.Is(err, io.ErrUnexpectedEOF): // a field of another type stays empty
		return int(decoder.InputOffset()), &event
	case atEOF:
		return len(data), nil
	}
	return 0, nil
}

// fullReader fills each buffer, so that a long event is not parsed again after every small read.
type fullReader struct{ io.Reader }

func (r fullReader) Read(buffer []byte) (int, error) {
	n, err := io.ReadFull(r.Reader, buffer)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}
