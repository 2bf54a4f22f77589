package watch

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
)

const (
	// logsPerContainer is how many logs of one container are kept: the first ones, and the latest.
	logsPerContainer = 3
	logWorkers       = 4
	maxQueuedLogs    = 512
)

var errLogBudget = errors.New("the recorder's budget for logs is spent")

// deathWatch saves a container's log before it is lost: when the container dies, or when its pod or namespace is
// deleted.
type deathWatch struct {
	session  *session
	recorder *recorder
	began    time.Time
	queue    chan logJob
	pending  atomic.Int64

	mu   sync.Mutex
	pods map[fetch.ObjectKey]*podState
	// sizes holds the size of each file that has been written, and bytes their sum.
	sizes map[logFile]int
	bytes int
	// followedBytes is what the logs of running containers take of the same budget.
	followedBytes func() int64
	// instances counts the logs of each container, including those of earlier pods with the same name.
	instances map[logFile]int
	// told holds the sources of failed reads that the journal has, so that none is repeated.
	told map[string]bool
}

// podState is what has been seen of one pod.
type podState struct {
	uid, node string
	// leaving is set once the pod is being deleted. ready then stays as it was when the deletion began.
	ready, leaving bool
	// running are the instances of its containers that run now.
	running []instance
	// numbers gives each instance of a container its file; asked holds the requests that were made.
	numbers map[instance]int
	asked   map[logRequest]bool
}

// instance is one run of a container, from a start to an exit.
type instance struct {
	container string
	started   int64
}

type logRequest struct {
	instance
	previous, ended bool
}

type logFile struct {
	fetch.ObjectKey
	container string
	number    int
}

// logJob is a log to fetch.
type logJob struct {
	fetch.LogSource
	file  logFile
	ended bool
}

func newDeathWatch(s *session, r *recorder) *deathWatch {
	return &deathWatch{
		session: s, recorder: r, began: time.Now().Truncate(time.Second),
		queue: make(chan logJob, maxQueuedLogs), pods: map[fetch.ObjectKey]*podState{},
		sizes: map[logFile]int{}, instances: map[logFile]int{}, told: map[string]bool{}, followedBytes: func() int64 { return 0 },
	}
}

// see follows a pod's containers, and asks for the logs that are about to be lost.
func (d *deathWatch) see(c change) {
	var p fetch.Pod
	readable := json.Unmarshal(c.raw, &p) == nil
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.deleted {
		// The API server gives no log of a pod that is gone.
		delete(d.pods, c.key)
	}
	if c.deleted || !readable {
		return
	}
	state := d.pods[c.key]
	if state == nil || state.uid != string(p.Metadata.UID) {
		state = &podState{uid: string(p.Metadata.UID)}
		d.pods[c.key] = state
	}
	state.node = p.Spec.NodeName
	if !state.leaving {
		state.ready, state.leaving = p.Ready() || p.Status.Phase == corev1.PodSucceeded, p.Metadata.DeletionTimestamp != ""
	}
	state.running = nil
	for _, status := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if running := status.State.Running; running != nil {
			state.running = append(state.running, instance{status.Name, running.StartedAt.Unix()})
		}
		for _, ask := range d.due(state, status) {
			d.request(&p, state, ask)
		}
	}
}

// seeNamespace fetches the logs of a namespace that is being deleted. Its pods have a few seconds left, and may then
// go with no grace period.
func (d *deathWatch) seeNamespace(c change) {
	var namespace struct {
		Metadata struct{ DeletionTimestamp string }
	}
	if c.deleted || json.Unmarshal(c.raw, &namespace) != nil || namespace.Metadata.DeletionTimestamp == "" {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for key, state := range d.pods {
		if key.Namespace != c.key.Name {
			continue
		}
		for _, running := range state.running {
			d.request(state.placed(key), state, logRequest{running, false, false})
		}
	}
}

// placed returns the pod with no more than its name and node.
func (t *podState) placed(key fetch.ObjectKey) *fetch.Pod {
	p := &fetch.Pod{}
	p.Metadata.Namespace, p.Metadata.Name, p.Spec.NodeName = key.Namespace, key.Name, t.node
	return p
}

// due returns the logs that a container's status calls for. A dead instance is asked for twice, as the
// current log and as the previous one: the first can come too late, and the second may never be possible.
func (d *deathWatch) due(state *podState, status fetch.ContainerStatus) (asks []logRequest) {
	last := status.LastState.Terminated
	restarted := last != nil && fetch.HasRun(status.LastState)
	// A Ready pod's restart from before the recording is no part of the test.
	if restarted && (!state.ready || !last.FinishedAt.Time.Before(d.began)) {
		asks = append(asks, logRequest{instance{status.Name, last.StartedAt.Unix()}, true, true})
	}
	// The containers of a healthy pod may exit with 143 when it is deleted.
	isOrderlyShutdown := state.leaving && state.ready
	switch now := status.State; {
	case !fetch.HasRun(now):
	case now.Terminated != nil && now.Terminated.ExitCode != 0 && !isOrderlyShutdown:
		asks = append(asks, logRequest{instance{status.Name, now.Terminated.StartedAt.Unix()}, false, true})
	case now.Running != nil && state.leaving:
		asks = append(asks, logRequest{instance{status.Name, now.Running.StartedAt.Unix()}, false, false})
	}
	return asks
}

// request queues the read of one log, unless it was asked for before or the budget does not allow it.
func (d *deathWatch) request(p *fetch.Pod, state *podState, ask logRequest) {
	if state.asked[ask] || p.Spec.NodeName == "" {
		return
	}
	if state.asked == nil {
		state.asked, state.numbers = map[logRequest]bool{}, map[instance]int{}
	}
	state.asked[ask] = true
	file := logFile{ObjectKey: fetch.ObjectKey{Namespace: p.Metadata.Namespace, Name: p.Metadata.Name}, container: ask.container}
	if state.numbers[ask.instance] == 0 {
		d.instances[file]++
		state.numbers[ask.instance] = min(d.instances[file], logsPerContainer)
	}
	file.number = state.numbers[ask.instance]
	want := fetch.LogSource{Pod: p, Container: ask.container, Previous: ask.previous, Optional: state.ready && !ask.ended}
	if want.Optional && d.isHalfSpent() || !d.affords(file) {
		return
	}
	select {
	case d.queue <- logJob{want, file, ask.ended}:
		d.pending.Add(1)
	default:
		d.reportGap(bundle.Read{What: readname.Log, Outcome: bundle.CutOff, Detail: "containers died faster than their logs could be read"})
	}
}

func (d *deathWatch) spent() int { return d.bytes + int(d.followedBytes()) }

// isHalfSpent reports whether half of the budget for logs is used. Logs of Ready pods are then skipped, to leave room
// for a later crash.
func (d *deathWatch) isHalfSpent() bool {
	return 2*d.spent() >= d.session.limits.LogBytes || 2*(len(d.sizes)+int(d.pending.Load())) >= d.session.limits.Logs
}

func (d *deathWatch) affords(file logFile) bool {
	_, replaces := d.sizes[file]
	if d.spent() < d.session.limits.LogBytes && (replaces || len(d.sizes) < d.session.limits.Logs) {
		return true
	}
	d.reportGap(bundle.Read{What: readname.Log, Outcome: bundle.CutOff, Detail: errLogBudget.Error()})
	return false
}

func (d *deathWatch) reportGap(read bundle.Read) {
	if source := "log/" + read.Namespace + "/" + read.Name; !d.told[source] {
		d.told[source] = true
		d.recorder.status(source, []bundle.Read{read})
	}
}

func (d *deathWatch) work() {
	for {
		select {
		case want := <-d.queue:
			d.fetch(want)
			d.pending.Add(-1)
		case <-d.session.ctx.Done():
			return
		}
	}
}

// fetch reads one log and queues it for the journal. A failure is recorded as a gap, unless the log is optional.
func (d *deathWatch) fetch(want logJob) {
	ctx, reader := d.session.ctx, d.session.reader()
	log, read, err := reader.Log(ctx, want.LogSource)
	d.mu.Lock()
	defer d.mu.Unlock()
	if log == nil && want.Optional {
		return // no verdict needs a Ready pod's log
	}
	if log == nil {
		read.What = readname.Log
		if client.StatusCode(err) == http.StatusForbidden {
			read.Name = ""
		}
		d.reportGap(client.Ended(ctx, read, err))
		return
	}
	if !d.affords(want.file) {
		return
	}
	d.bytes += len(log.Text) - d.sizes[want.file]
	d.sizes[want.file] = len(log.Text)
	log.Previous = want.ended
	d.recorder.enqueue(func(at time.Time) {
		log.Text = d.recorder.redactor.Text(log.Text)
		d.recorder.journal.Log(at, log, want.file.number)
	})
}

// await returns when no log is under way, or ctx ends.
func (d *deathWatch) await(ctx context.Context) {
	for d.pending.Load() > 0 && client.Sleep(ctx, 10*time.Millisecond) {
		continue
	}
}

// placements returns each pod with no more than its name and node.
func (d *deathWatch) placements() (pods []*fetch.Pod) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for key, state := range d.pods {
		pods = append(pods, state.placed(key))
	}
	return pods
}
