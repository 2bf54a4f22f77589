package watch

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/excerpt"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/base/parallel"
)

// This file takes in the lines of a followed log, each of them once, and stores the excerpt.

const (
	// A new error is stored within errorStoreDelay and any other line within storeDelay, in case the recorder is killed.
	errorStoreDelay, storeDelay = 2 * time.Second, time.Minute
	// busyStoreDelay replaces errorStoreDelay once a log has been stored eagerStores times.
	busyStoreDelay, eagerStores = 15 * time.Second, 5
	// filesPerLog times Limits.Logs is how many followed logs may be stored. They are small, so more are allowed than
	// of other logs.
	filesPerLog = 5
)

// errDiscontinuous says that an answer did not go on from the last line that was read. Either the kubelet has rotated
// the file, or the container has restarted and the pod's status does not show it yet.
var errDiscontinuous = errors.New("the log does not go on where it ended")

// logContent is what has been read of a log.
type logContent struct {
	excerpt *excerpt.Excerpt
	scan    bundle.LogScan
	// last is the time of the last line, and sameTime counts the lines that have it.
	last     time.Time
	sameTime int
	// wasDiscontinuous is set after errDiscontinuous. If the container still runs at the next try, the gap is accepted.
	wasDiscontinuous bool
	// isLive is set while a stream is open and keeps up. streamEnded is set if the kubelet closed the last one.
	isLive, streamEnded bool
	isPrevious          bool

	isDirty, hasNewError bool
	storedAt             time.Time
	stores, storedBytes  int
}

func (l *followedLog) begin() {
	l.excerpt, l.storedAt = excerpt.New(l.follower.recorder.redactor.Text), time.Now()
}

// read asks for the lines since the last one, and takes them in.
func (l *followedLog) read(ctx context.Context, follow, previous bool) error {
	// Logs have connections of their own, so that a busy one cannot hold up a watch.
	c, err := l.follower.session.link().client.Apart(l.follower.session.ctx)
	if err != nil {
		return err
	}
	want := fetch.LogLines{Pod: l.file.ObjectKey, Container: l.file.container, Follow: follow, Previous: previous, Since: l.last}
	if l.last.IsZero() && l.started.Before(l.follower.began) {
		want.Tail = backlogLines
	}
	asked, cursor := time.Now(), &logCursor{isResumed: !l.last.IsZero(), repeats: l.sameTime, tail: want.Tail}
	consume := func(body io.Reader) error {
		l.reached(time.Time{}, follow)
		defer l.reached(time.Time{}, false)
		return fetch.EachLogLine(body, func(at time.Time, line string) error {
			if err := l.take(cursor, at, line); err != nil {
				return err
			}
			return l.throttle(ctx, len(line), follow)
		})
	}
	if follow {
		err = c.Exchange(ctx, want.Request(), consume)
		l.streamEnded = err == nil
	} else if err = c.Stream(ctx, want.Request(), consume); err == nil {
		l.reached(asked, false)
	}
	return err
}

// reached notes up to when the log has been read. While a stream is live, that is the present.
func (l *followedLog) reached(until time.Time, isLive bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isLive {
		until = time.Now()
	}
	if until.After(l.scan.Until) {
		l.scan.Until = until
	}
	l.isLive = isLive
}

// throttle waits while all logs together exceed their rate. A stream that has to wait is not known to keep up.
func (l *followedLog) throttle(ctx context.Context, bytes int, follow bool) error {
	delay := l.follower.limiter.ReserveN(time.Now(), bytes).Delay()
	l.mu.Lock()
	l.isLive = follow && delay == 0
	l.mu.Unlock()
	if delay > 0 && !client.Sleep(ctx, delay) {
		return context.Cause(ctx)
	}
	return nil
}

// logCursor tracks the position within one response. sinceTime has whole seconds, so a resumed log repeats some lines.
type logCursor struct {
	// isResumed is set until the response is past the lines that were read before. repeats counts the lines still to
	// skip that have the same timestamp as the last line read.
	isResumed bool
	repeats   int
	// lines counts the response's lines, and first is the time of its first line. tail is the request's tailLines.
	lines, tail int
	first       time.Time
}

// take adds one line of a followed log. After a reconnection it skips the lines that it already has, by their
// timestamps.
func (l *followedLog) take(c *logCursor, at time.Time, line string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.lines++; c.lines == 1 {
		c.first = at
		if err := l.checkContinuity(c.isResumed && at.After(l.last)); err != nil {
			return err
		}
	}
	if c.lines == c.tail {
		l.scan.From = c.first
	}
	isSeenBefore := at.Before(l.last) || at.Equal(l.last) && c.repeats > 0
	if c.isResumed && isSeenBefore {
		if at.Equal(l.last) {
			c.repeats--
		}
		return nil
	}
	c.isResumed = false
	if at.After(l.last) {
		l.last, l.sameTime = at, 0
	}
	if at.Equal(l.last) {
		l.sameTime++
	}
	isNewError := l.excerpt.Add(line)
	l.isDirty, l.hasNewError = true, l.hasNewError || isNewError
	return nil
}

func (l *followedLog) checkContinuity(hasGap bool) error {
	if hasGap && (!l.wasDiscontinuous || parallel.IsClosed(l.stopped)) {
		l.wasDiscontinuous, l.isLive = true, false
		return errDiscontinuous
	}
	l.wasDiscontinuous, l.scan.Interrupted = false, l.scan.Interrupted || hasGap
	return nil
}

// storeIfDue stores the log if it has changed and was last stored long enough ago. A new error shortens that time.
func (l *followedLog) storeIfDue() {
	l.mu.Lock()
	delay := storeDelay
	switch {
	case l.hasNewError && l.stores < eagerStores:
		delay = errorStoreDelay
	case l.hasNewError:
		delay = busyStoreDelay
	}
	isDue := l.isDirty && time.Since(l.storedAt) >= delay
	l.mu.Unlock()
	if isDue {
		l.store()
	}
}

// store writes the excerpt in place of its earlier version, if the budget allows.
func (l *followedLog) store() {
	log, fits := l.render()
	if !fits {
		l.follower.outOfBudget(l)
	}
	if log == nil {
		return
	}
	r := l.follower.recorder
	r.enqueue(func(at time.Time) {
		// A Secret may have become known since the lines were scrubbed.
		if r.redactor.Quotes(log.Text) {
			log.Text = r.redactor.Text(log.Text)
		}
		r.journal.Log(at, log, l.number)
	})
}

// render returns the log to store, or nil if there is nothing to store or no room. Followed logs get half of the budget
// for logs. Once half of that is spent, each keeps only its errors and a short tail.
func (l *followedLog) render() (log *bundle.Log, fits bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f, scan := l.follower, l.scan
	if l.isLive {
		scan.Until = time.Now()
	}
	if scan.Until.IsZero() && l.last.IsZero() {
		return nil, true // the kubelet never answered
	}
	budget := int64(f.session.limits.LogBytes / 2)
	tail := excerpt.LongTail
	if f.bytes.Load() > budget/2 {
		tail = excerpt.ShortTail
	}
	text, counts := l.excerpt.Render(tail)
	l.isDirty, l.hasNewError, l.storedAt = false, false, time.Now()
	if l.stores == 0 && f.files.Load() >= int64(filesPerLog*f.session.limits.Logs) {
		return nil, false
	}
	if growth := int64(len(text) - l.storedBytes); f.bytes.Add(growth) > budget && growth > 0 {
		f.bytes.Add(-growth)
		return nil, false
	}
	if l.stores++; l.stores == 1 {
		f.files.Add(1)
	}
	l.storedBytes = len(text)
	scan.Lines, scan.Errors, scan.LeftOut, scan.ErrorsCut = counts.Lines, counts.Errors, counts.LeftOut, counts.ErrorsCut
	return &bundle.Log{Namespace: l.file.Namespace, Pod: l.file.Name, Container: l.file.container, Previous: l.isPrevious, Text: text, Scan: &scan}, true
}
