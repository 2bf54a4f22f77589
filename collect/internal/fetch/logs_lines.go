package fetch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/kube/message"
)

// maxLogLine is how much of one line is read.
const maxLogLine = 16 << 10

// LogLines names the lines of a container's log that are to be read one by one.
type LogLines struct {
	Pod              ObjectKey
	Container        string
	Follow, Previous bool
	// Since and Tail leave out older lines, unless they are zero. Since is rounded down to a second.
	Since time.Time
	Tail  int
}

// Request returns the request for the lines, with their timestamps.
func (l LogLines) Request() client.Request {
	query := url.Values{"container": {l.Container}, "timestamps": {"true"}}
	if l.Follow {
		query.Set("follow", "true")
	}
	if l.Previous {
		query.Set("previous", "true")
	}
	if !l.Since.IsZero() {
		query.Set("sinceTime", l.Since.UTC().Format(time.RFC3339))
	}
	if l.Tail > 0 {
		query.Set("tailLines", strconv.Itoa(l.Tail))
	}
	address := path.Join(catalog.Pods.Path("v1", l.Pod.Namespace), l.Pod.Name, "log")
	return client.Request{Path: address, Query: query, Accept: client.AcceptJSON + ",*/*", Relayed: true}
}

// EachLogLine hands over the lines of a log with their timestamps and without their newlines, until take returns an error.
// A line that a broken connection cut short is dropped, as it may end in part of a secret.
func EachLogLine(body io.Reader, take func(at time.Time, line string) error) error {
	reader := bufio.NewReaderSize(body, maxLogLine)
	for {
		line, readErr := readLogLine(reader)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		if at, _ := message.SplitTimestamp(line); !at.IsZero() {
			if err := take(at, line); err != nil {
				return err
			}
		} else if _, failure := splitKubeletFailure(line); failure != "" {
			return fmt.Errorf("%w: %s", ErrLogGone, failure)
		}
		if readErr != nil {
			return nil
		}
	}
}

// readLogLine cuts an overlong line between two words, so that no part of a secret is left at its end.
func readLogLine(reader *bufio.Reader) (string, error) {
	data, err := reader.ReadSlice('\n')
	line := strings.TrimRight(string(data), "\r\n")
	if errors.Is(err, bufio.ErrBufferFull) {
		line = line[:strings.LastIndexAny(line, " ,")+1] + "…"
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = reader.ReadSlice('\n')
	}
	return line, err
}
