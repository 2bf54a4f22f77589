package watch

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/kube"
)

// readMode is how a running container's log is read.
type readMode int32

const (
	unread readMode = iota
	polledSeldom
	polled
	streamed
)

const (
	pollInterval, seldomPollInterval = 3 * time.Second, 15 * time.Second
	// The pause after a poll is pollCost times as long as the poll took, within bounds, because the kubelet reads the
	// whole log file for each poll.
	pollCost = 50
	// A broken stream is opened again after minReopenPause, and then less and less often.
	minReopenPause, maxReopenPause = 500 * time.Millisecond, 10 * time.Second
	// backlogLines is how much is read of what a container logged before the run.
	backlogLines = 1000
	// drainTime is how long a stream may go on after its container has stopped.
	drainTime = 2 * time.Second
)

// followedLog is the log of one instance of a container.
type followedLog struct {
	follower            *logFollower
	file                logFile
	podUID              types.UID
	account             kube.Account
	isDeployer          bool
	podCreated, started time.Time
	restarts            int32

	// The follower's lock guards these. number does not change once there is a reader.
	rank      logRank
	hasReader bool
	number    int

	mode atomic.Int32
	// wake tells the reader that the mode has changed.
	wake chan struct{}
	// stopped is closed when the container has stopped, after ending has been set.
	stopped chan struct{}
	ending  ending

	// mu guards what has been read.
	mu sync.Mutex
	logContent
}

// ending is what the pod's status showed when a container had stopped.
type ending struct {
	// isReplaced is set if the next instance runs, so that this one's log is the previous one.
	isReplaced bool
	// isLost is set if the kubelet no longer has the log, because the pod is gone or the container has restarted twice.
	isLost bool
	// isTeardown is set if the container stopped because its pod was deleted.
	isTeardown bool
}

func newFollowedLog(f *logFollower, pod *fetch.Pod, status fetch.ContainerStatus) *followedLog {
	meta := pod.Metadata
	return &followedLog{
		follower: f, file: logFile{ObjectKey: fetch.ObjectKey{Namespace: meta.Namespace, Name: meta.Name}, container: status.Name},
		podUID: meta.UID, podCreated: meta.CreationTimestamp.Time, started: status.State.Running.StartedAt.Time, restarts: status.RestartCount,
		account:    kube.Account{Namespace: meta.Namespace, Name: cmp.Or(pod.Spec.ServiceAccountName, "default")},
		isDeployer: fetch.IsController(pod, status.Name),
		wake:       make(chan struct{}, 1), stopped: make(chan struct{}),
	}
}

func (l *followedLog) name() string {
	return l.file.Namespace + "/" + l.file.Name + "/" + l.file.container
}

// isOf reports whether l, which may be nil, is the log of the instance that a running container's status shows.
func (l *followedLog) isOf(pod *fetch.Pod, status fetch.ContainerStatus) bool {
	return l != nil && l.podUID == pod.Metadata.UID && l.restarts == status.RestartCount
}

// containerStopped tells the log's reader that the container has stopped, and how. If the pod is gone, pass an empty
// one.
func (l *followedLog) containerStopped(pod *fetch.Pod, status fetch.ContainerStatus) {
	isGone := pod.Metadata.UID != l.podUID
	l.ending = ending{
		isReplaced: status.RestartCount > l.restarts,
		isLost:     isGone || status.RestartCount > l.restarts+1,
		isTeardown: isGone || pod.Metadata.DeletionTimestamp != "",
	}
	close(l.stopped)
}

func (l *followedLog) setMode(mode readMode) {
	if readMode(l.mode.Swap(int32(mode))) != mode {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// run reads the log until its container stops or the recording ends, and stores what it has read.
func (l *followedLog) run(ctx context.Context) {
	l.begin()
	defer l.store()
	for reopenPause := minReopenPause; ; {
		select {
		case <-l.wake:
		default:
		}
		mode, start := readMode(l.mode.Load()), time.Now()
		pause, err := l.readAs(ctx, mode)
		if client.StatusCode(err) == http.StatusForbidden {
			l.follower.refuse(l.file.Namespace)
			return
		}
		if mode == streamed {
			if time.Since(start) > maxReopenPause || l.follower.session.trouble() != nil {
				reopenPause = minReopenPause
			}
			pause, reopenPause = reopenPause, min(2*reopenPause, maxReopenPause)
		}
		if errors.Is(err, errDiscontinuous) {
			pause = max(pause, drainTime)
		}
		if errors.Is(err, errModeChanged) {
			continue
		}
		l.storeIfDue()
		select {
		case <-time.After(pause):
		case <-l.wake:
		case <-l.stopped:
			l.readToEnd(ctx)
			return
		case <-l.follower.finishing:
			if mode == polled || mode == streamed && !errors.Is(err, errFinishing) {
				_, _ = l.poll(ctx, false) // the scan says how far the log was read
			}
			return
		case <-ctx.Done():
			return
		}
	}
}

// readAs reads once in a mode, and returns how long to wait before the next poll.
func (l *followedLog) readAs(ctx context.Context, mode readMode) (pause time.Duration, err error) {
	switch {
	case mode == unread || l.follower.session.trouble() != nil:
		return pollInterval, nil
	case mode == streamed:
		return 0, l.stream(ctx)
	}
	took, err := l.poll(ctx, false)
	if mode == polledSeldom {
		return max(seldomPollInterval, min(pollCost*took, time.Minute)), err
	}
	return max(pollInterval, min(pollCost*took, seldomPollInterval)), err
}

var (
	errModeChanged = errors.New("the log lost its stream")
	errFinishing   = errors.New("the recording ends")
)

// stream reads the log as it is written.
func (l *followedLog) stream(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel(nil)
	watcher.Go(func() {
		defer client.OnPanic(l.follower.session.reportPanic)
		cancel(l.awaitEndOfStream(ctx))
	})
	err := l.read(ctx, true, false)
	return cmp.Or(context.Cause(ctx), err)
}

// awaitEndOfStream stores the log from time to time, and returns why its stream has to end.
func (l *followedLog) awaitEndOfStream(ctx context.Context) error {
	for tick := time.Tick(errorStoreDelay); ; {
		select {
		case <-tick:
			l.storeIfDue()
		case <-l.wake:
			return errModeChanged
		case <-l.stopped:
			client.Sleep(ctx, drainTime)
			return nil
		case <-l.follower.finishing:
			// A stream that has only just opened needs a moment to deliver.
			client.Sleep(ctx, inTransit)
			return errFinishing
		case <-ctx.Done():
			return nil
		}
	}
}

// poll reads the lines that are new, and returns how long the kubelet took.
func (l *followedLog) poll(ctx context.Context, previous bool) (time.Duration, error) {
	select {
	case l.follower.polls <- struct{}{}:
		defer func() { <-l.follower.polls }()
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	start := time.Now()
	err := l.read(ctx, false, previous)
	return time.Since(start), err
}

// readToEnd reads the last lines of a container that has stopped.
func (l *followedLog) readToEnd(ctx context.Context) {
	isEnded := l.streamEnded
	if !l.ending.isLost {
		_, err := l.poll(ctx, l.ending.isReplaced)
		isEnded = isEnded || err == nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isPrevious, l.scan.Ended, l.isDirty = !l.ending.isTeardown, isEnded, true
}
