package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/model/readname"
)

// tail is how much of the end of a log is kept.
type tail struct{ lines, Bytes int }

var (
	OrdinaryTail = tail{lines: 2000, Bytes: 512 << 10}
	// A controller logs for every release, and the first failure may be far back.
	controllerTail = tail{lines: 20000, Bytes: 8 << 20}
	// readyTail is the same on a pass and on a failure, so that the two can be compared.
	readyTail = tail{lines: 1000, Bytes: 256 << 10}
)

const (
	// maxLogStream is how much of one log is read in search of its end.
	maxLogStream = 64 << 20
	// scrubMargin is read before the part that is kept, so that a secret which spans the cut is still recognised.
	scrubMargin = 16 << 10
)

// kubeletFailures are the prefixes of the errors that the kubelet sends, with HTTP 200, in place of a log. They cannot
// match a real line, because every real line starts with a timestamp.
var kubeletFailures = []string{
	"unable to retrieve container logs",
	"failed to try resolving symlinks",
	"failed to open log file",
	"failed to read log file",
	"failed to create fsnotify watcher",
}

// LogSource names one log of one container.
type LogSource struct {
	Pod       *Pod
	Container string
	Previous  bool
	// Optional marks the log of a Ready pod. It explains no failure, so less of it is kept.
	Optional bool
}

// ErrLogGone says that the kubelet answered with an error text in place of a log.
var ErrLogGone = errors.New("the kubelet no longer has it")

// Log returns a scrubbed log, or nil if none arrived. With an error, the log is the part that did.
func (r *Reader) Log(ctx context.Context, want LogSource) (*bundle.Log, bundle.Read, error) {
	meta := want.Pod.Metadata
	read := bundle.Read{What: readname.Log, Namespace: meta.Namespace, Name: meta.Name + "/" + want.Container}
	if want.Previous {
		read.What = readname.PreviousLog
	}
	keep := OrdinaryTail
	if IsController(want.Pod, want.Container) {
		keep = controllerTail
	} else if want.Optional {
		keep = readyTail
	}
	// The API's limitBytes would keep the start of the log, so the log is cut to its end here instead.
	end := &tailBuffer{size: keep.Bytes + scrubMargin}
	err := r.kubelets.ask(want.Pod.Spec.NodeName, func() error {
		return r.Client.Stream(ctx, logRequest(want, keep), end.consume)
	})
	text, failure := splitKubeletFailure(string(end.bytes()))
	if failure != "" {
		err = fmt.Errorf("%w: %s", ErrLogGone, failure)
	}
	if err != nil {
		// A line that was cut short may end in part of a secret, which could not be recognised.
		text = text[:strings.LastIndexByte(text, '\n')+1]
		if text == "" {
			return nil, read, err
		}
	}
	text, cut := lastBytes(r.Redactor.Text(text), keep.Bytes, end.dropped)
	read.Count = strings.Count(strings.TrimSuffix(text, "\n"), "\n") + min(len(text), 1)
	if cut || read.Count >= keep.lines {
		read.Detail = fmt.Sprintf("only the last %d lines", read.Count)
	}
	return &bundle.Log{Namespace: meta.Namespace, Pod: meta.Name, Container: want.Container, Previous: want.Previous, Text: text}, read, err
}

func logRequest(want LogSource, keep tail) client.Request {
	query := url.Values{"container": {want.Container}, "timestamps": {"true"}, "tailLines": {strconv.Itoa(keep.lines)}}
	if want.Previous {
		query.Set("previous", "true")
	}
	pods := catalog.Pods.Path("v1", want.Pod.Metadata.Namespace)
	return client.Request{Path: path.Join(pods, want.Pod.Metadata.Name, "log"), Query: query, Accept: client.AcceptJSON + ",*/*", Relayed: true}
}

// splitKubeletFailure separates the lines of a log from the kubelet's error text, which can only come last.
func splitKubeletFailure(body string) (text, failure string) {
	start := strings.LastIndexByte(strings.TrimSuffix(body, "\n"), '\n') + 1
	for _, prefix := range kubeletFailures {
		if strings.HasPrefix(body[start:], prefix) {
			return body[:start], strings.TrimSpace(body[start:])
		}
	}
	return body, ""
}

// lastBytes returns at most the last size bytes of text, from the start of a line if they have one. headless says
// that the text has lost its start. Its first scrubMargin bytes are then dropped, since they may hold part of a
// secret.
func lastBytes(text string, size int, headless bool) (end string, cut bool) {
	start := max(len(text)-size, 0)
	if headless {
		start = max(start, min(scrubMargin, len(text)))
	}
	if start == 0 {
		return text, false
	}
	if _, lines, _ := strings.Cut(text[start-1:], "\n"); lines != "" {
		return lines, true
	}
	return strings.ToValidUTF8(text[start:], ""), true
}

// tailBuffer keeps the last size bytes written to it, in no more than about twice that memory.
type tailBuffer struct {
	size    int
	buffer  bytes.Buffer
	dropped bool
}

func (t *tailBuffer) consume(body io.Reader) error {
	n, err := io.Copy(t, io.LimitReader(body, maxLogStream+1))
	if n > maxLogStream {
		return client.ErrTooLarge
	}
	return err
}

func (t *tailBuffer) Write(p []byte) (int, error) {
	t.buffer.Write(p)
	if excess := t.buffer.Len() - t.size; excess > 0 {
		t.buffer.Next(excess)
		t.dropped = true
	}
	return len(p), nil
}

func (t *tailBuffer) bytes() []byte { return t.buffer.Bytes() }
