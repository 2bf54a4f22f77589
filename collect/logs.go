package collect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/inquest/inquest/bundle"
)

// tail is how much of the end of a log is kept.
type tail struct{ lines, bytes int }

var (
	ordinaryTail = tail{lines: 2000, bytes: 512 << 10}
	// A controller logs for every release, and the first failure may be far back.
	controllerTail = tail{lines: 20000, bytes: 8 << 20}
)

const (
	// maxLogStream is how much of one log is read in search of its end.
	maxLogStream = 64 << 20
	// scrubMargin is read before the part that is kept, so that a secret astride the cut is still recognised.
	scrubMargin = 16 << 10
)

// kubeletFailures start the bodies that the kubelet sends, with HTTP 200, in place of a log.
// No real line starts so, because every real line starts with a timestamp.
var kubeletFailures = []string{
	"unable to retrieve container logs",
	"failed to try resolving symlinks",
	"failed to open log file",
	"failed to read log file",
	"failed to create fsnotify watcher",
}

// logBudget is what is left to spend on logs.
type logBudget struct {
	mu          sync.Mutex
	logs, bytes int
	// skipped counts the logs that were not asked for, and why says what ran out.
	skipped int
	why     bundle.Read
	// dropped counts the logs of Ready pods that were not kept.
	dropped int
	// awaitOwed returns when the logs that explain a failure have had their share. Others are fetched meanwhile, but not kept.
	awaitOwed func()
	// forbidden holds the namespaces whose logs were refused: one refusal stands for all.
	forbidden map[string]bool
}

func (s *snapshot) collectLogs(ctx context.Context) {
	logs := s.index.wantedLogs()
	var suspects []bundle.Ref
	// Finding the suspects takes an analysis, which a few logs are not worth: they all come at once.
	isWorthIt := len(logs) > 2*s.limits.inFlight && len(s.index.pods) <= s.limits.podsToJudge
	if s.options.Suspects != nil && isWorthIt && ctx.Err() == nil {
		s.guard("log-order", func() { suspects = s.options.Suspects() })
	}
	s.index.orderLogs(logs, suspects)

	budget := &logBudget{logs: s.limits.logs, bytes: s.limits.logBytes, forbidden: map[string]bool{}}
	tasks := s.newTasks()
	tasks.limit(s.limits.inFlight)
	for _, log := range logs {
		if budget.admit(ctx, log) {
			tasks.start(bundle.ReadLog, func() { s.collectLog(ctx, log, budget) })
		}
	}
	if budget.skipped > 0 {
		budget.why.Detail = fmt.Sprintf("%d of %d logs not read: %s", budget.skipped, len(logs), budget.why.Detail)
		s.record(budget.why)
	}
	budget.awaitOwed = sync.OnceFunc(tasks.wait)
	defer budget.awaitOwed()
	if s.options.Test != nil {
		s.collectReadyLogs(ctx, s.index.readyLogs(logs, s.options.Test), budget)
	}
}

func (b *logBudget) admit(ctx context.Context, log wantedLog) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.forbidden[log.pod.Metadata.Namespace]:
		return false
	case ctx.Err() != nil:
		b.why = ended(ctx, bundle.Read{What: bundle.ReadLog}, context.Cause(ctx))
	case b.logs <= 0 || b.bytes <= 0:
		b.why = bundle.Read{What: bundle.ReadLog, Outcome: bundle.CutOff, Detail: "the budget for logs is spent"}
	default:
		b.logs--
		return true
	}
	b.skipped++
	return false
}

func (s *snapshot) collectLog(ctx context.Context, want wantedLog, budget *logBudget) {
	log, read, err := s.fetchLog(ctx, want)
	if want.orCurrent && log == nil && (errors.Is(err, errLogGone) || statusCode(err) == http.StatusBadRequest) {
		want.previous = false
		if current, currentRead, currentErr := s.fetchLog(ctx, want); current != nil {
			log, read, err = current, currentRead, currentErr
		}
	}
	if log != nil {
		if writeErr := s.writer.WriteLog(log); writeErr != nil {
			read.Count, err = 0, writeErr
		}
	}
	read = ended(ctx, read, err)

	budget.mu.Lock()
	defer budget.mu.Unlock()
	if log != nil {
		budget.bytes -= len(log.Text)
	}
	if read.Outcome == bundle.Forbidden {
		if budget.forbidden[read.Namespace] {
			return
		}
		budget.forbidden[read.Namespace] = true
		read.What, read.Name = bundle.ReadLog, ""
	}
	s.record(read)
}

var errLogGone = errors.New("the kubelet no longer has it")

// fetchLog returns a scrubbed log, or nil if none arrived. With an error, the log is the part that did.
func (s *snapshot) fetchLog(ctx context.Context, want wantedLog) (*bundle.Log, bundle.Read, error) {
	meta := want.pod.Metadata
	read := bundle.Read{What: bundle.ReadLog, Namespace: meta.Namespace, Name: meta.Name + "/" + want.container}
	if want.previous {
		read.What = bundle.ReadPreviousLog
	}
	keep := ordinaryTail
	if isController(want.pod, want.container) {
		keep = controllerTail
	} else if want.reason >= readyAndTouched {
		keep = readyTail
	}
	// The server's limitBytes keeps the start of a log, so the end is kept here.
	end := &tailBuffer{size: keep.bytes + scrubMargin}
	err := s.kubelets.ask(want.pod.Spec.NodeName, func() error {
		return s.client.stream(ctx, logRequest(want, keep), end.consume)
	})
	text, failure := splitKubeletFailure(string(end.bytes()))
	if failure != "" {
		err = fmt.Errorf("%w: %s", errLogGone, failure)
	}
	if err != nil {
		// A line that was cut short may end in part of a secret, which could not be recognised.
		text = text[:strings.LastIndexByte(text, '\n')+1]
		if text == "" {
			return nil, read, err
		}
	}
	text, cut := lastBytes(s.redactor.Text(text), keep.bytes, end.dropped)
	read.Count = strings.Count(strings.TrimSuffix(text, "\n"), "\n") + min(len(text), 1)
	if cut || read.Count >= keep.lines {
		read.Detail = fmt.Sprintf("only the last %d lines", read.Count)
	}
	return &bundle.Log{Namespace: meta.Namespace, Pod: meta.Name, Container: want.container, Previous: want.previous, Text: text}, read, err
}

func logRequest(want wantedLog, keep tail) request {
	query := url.Values{"container": {want.container}, "timestamps": {"true"}, "tailLines": {strconv.Itoa(keep.lines)}}
	if want.previous {
		query.Set("previous", "true")
	}
	pods := podsResource.path("v1", want.pod.Metadata.Namespace)
	return request{path: path.Join(pods, want.pod.Metadata.Name, "log"), query: query, accept: acceptJSON + ",*/*", relayed: true}
}

// splitKubeletFailure parts a body into real lines and the kubelet's complaint, which can only come last.
func splitKubeletFailure(body string) (text, failure string) {
	start := strings.LastIndexByte(strings.TrimSuffix(body, "\n"), '\n') + 1
	for _, prefix := range kubeletFailures {
		if strings.HasPrefix(body[start:], prefix) {
			return body[:start], strings.TrimSpace(body[start:])
		}
	}
	return body, ""
}

// lastBytes returns at most the last size bytes of text, from the start of a line if there is one in them.
// If the text is itself the end of something longer, its margin goes whatever its length.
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
		return errTooLarge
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
