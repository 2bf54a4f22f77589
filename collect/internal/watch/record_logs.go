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
)

const (
	// logsPerContainer is how many logs of one container are kept: the first ones, and the latest.
	logsPerContainer = 3
	logWorkers       = 4
	maxQueuedLogs    = 512
)

var errLogBudget = errors.New("the recorder's budget for logs is spent")

// deathWatch takes a container's log when it dies, or when its pod or its namespace is deleted.
type deathWatch struct {
	session  *session
	recorder *recorder
	began    time.Time
	queue    chan lastWords
	pending  atomic.Int64

	mu   sync.Mutex
	pods map[fetch.ObjectKey]*podTrack
	// sizes holds the size of each file that has been written, and bytes their sum.
	sizes map[logFile]int
	bytes int
	// followedBytes is what the logs of running containers take of the same budget.
	followedBytes func() int64
	// instances counts the logs of each container name, across the pods that have had one name.
	instances map[logFile]int
	// told holds the sources of failed reads that the journal has, so that none is repeated.
	told map[string]bool
}

// podTrack is what has been seen of one pod.
type podTrack struct {
	uid, node string
	// ready is whether it was ready when its deletion began.
	ready, leaving bool
	// running are the instances of its containers that run now.
	running []instance
	// numbers gives each instance of a container its file; asked holds the requests that were made.
	numbers map[instance]int
	asked   map[logAsk]bool
}

type instance struct {
	container string
	started   int64
}

type logAsk struct {
	instance
	previous, ended bool
}

type logFile struct {
	fetch.ObjectKey
	container string
	number    int
}

// lastWords is a log to fetch.
type lastWords struct {
	fetch.LogSource
	file  logFile
	ended bool
}

func newDeathWatch(s *session, r *recorder) *deathWatch {
	return &deathWatch{
		session: s, recorder: r, began: time.Now().Truncate(time.Second),
		queue: make(chan lastWords, maxQueuedLogs), pods: map[fetch.ObjectKey]*podTrack{},
		sizes: map[logFile]int{}, instances: map[logFile]int{}, told: map[string]bool{}, followedBytes: func() int64 { return 0 },
	}
}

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
	track := d.pods[c.key]
	if track == nil || track.uid != string(p.Metadata.UID) {
		track = &podTrack{uid: string(p.Metadata.UID)}
		d.pods[c.key] = track
	}
	track.node = p.Spec.NodeName
	if !track.leaving {
		track.ready, track.leaving = p.Ready() || p.Status.Phase == corev1.PodSucceeded, p.Metadata.DeletionTimestamp != ""
	}
	track.running = nil
	for _, status := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if running := status.State.Running; running != nil {
			track.running = append(track.running, instance{status.Name, running.StartedAt.Unix()})
		}
		for _, ask := range d.due(track, status) {
			d.request(&p, track, ask)
		}
	}
}

// seeNamespace takes the logs of a namespace that is being deleted. Its pods have a few seconds left, but then perhaps no grace.
func (d *deathWatch) seeNamespace(c change) {
	var namespace struct {
		Metadata struct{ DeletionTimestamp string }
	}
	if c.deleted || json.Unmarshal(c.raw, &namespace) != nil || namespace.Metadata.DeletionTimestamp == "" {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for key, track := range d.pods {
		if key.Namespace != c.key.Name {
			continue
		}
		for _, running := range track.running {
			d.request(track.placed(key), track, logAsk{running, false, false})
		}
	}
}

// placed returns the pod with no more than its name and node.
func (t *podTrack) placed(key fetch.ObjectKey) *fetch.Pod {
	p := &fetch.Pod{}
	p.Metadata.Namespace, p.Metadata.Name, p.Spec.NodeName = key.Namespace, key.Name, t.node
	return p
}

// due returns the logs that a container's status calls for. A dead instance is asked for twice, as the
// current log and as the previous one: the first can come too late, and the second may never be possible.
func (d *deathWatch) due(track *podTrack, status fetch.ContainerStatus) (asks []logAsk) {
	if last := status.LastState.Terminated; fetch.HasRun(status.LastState) && last != nil && (!track.ready || !last.FinishedAt.Time.Before(d.began)) {
		asks = append(asks, logAsk{instance{status.Name, last.StartedAt.Unix()}, true, true})
	}
	switch state := status.State; {
	case !fetch.HasRun(state):
	case state.Terminated != nil && state.Terminated.ExitCode != 0 && (!track.leaving || !track.ready):
		asks = append(asks, logAsk{instance{status.Name, state.Terminated.StartedAt.Unix()}, false, true})
	case state.Running != nil && track.leaving:
		asks = append(asks, logAsk{instance{status.Name, state.Running.StartedAt.Unix()}, false, false})
	}
	return asks
}

func (d *deathWatch) request(p *fetch.Pod, track *podTrack, ask logAsk) {
	if track.asked[ask] || p.Spec.NodeName == "" {
		return
	}
	if track.asked == nil {
		track.asked, track.numbers = map[logAsk]bool{}, map[instance]int{}
	}
	track.asked[ask] = true
	file := logFile{ObjectKey: fetch.ObjectKey{Namespace: p.Metadata.Namespace, Name: p.Metadata.Name}, container: ask.container}
	if track.numbers[ask.instance] == 0 {
		d.instances[file]++
		track.numbers[ask.instance] = min(d.instances[file], logsPerContainer)
	}
	file.number = track.numbers[ask.instance]
	want := fetch.LogSource{Pod: p, Container: ask.container, Previous: ask.previous, Optional: track.ready && !ask.ended}
	if want.Optional && d.isHalfSpent() || !d.affords(file) {
		return
	}
	select {
	case d.queue <- lastWords{want, file, ask.ended}:
		d.pending.Add(1)
	default:
		d.tell(bundle.Read{What: bundle.ReadLog, Outcome: bundle.CutOff, Detail: "containers died faster than their logs could be read"})
	}
}

func (d *deathWatch) spent() int { return d.bytes + int(d.followedBytes()) }

// isHalfSpent keeps the logs of Ready pods from using up what a later crash will need.
func (d *deathWatch) isHalfSpent() bool {
	return 2*d.spent() >= d.session.limits.LogBytes || 2*(len(d.sizes)+int(d.pending.Load())) >= d.session.limits.Logs
}

func (d *deathWatch) affords(file logFile) bool {
	_, replaces := d.sizes[file]
	if d.spent() < d.session.limits.LogBytes && (replaces || len(d.sizes) < d.session.limits.Logs) {
		return true
	}
	d.tell(bundle.Read{What: bundle.ReadLog, Outcome: bundle.CutOff, Detail: errLogBudget.Error()})
	return false
}

func (d *deathWatch) tell(read bundle.Read) {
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

func (d *deathWatch) fetch(want lastWords) {
	ctx, reader := d.session.ctx, d.session.reader()
	log, read, err := reader.Log(ctx, want.LogSource)
	d.mu.Lock()
	defer d.mu.Unlock()
	if log == nil && want.Optional {
		return // it was never owed
	}
	if log == nil {
		read.What = bundle.ReadLog
		if client.StatusCode(err) == http.StatusForbidden {
			read.Name = ""
		}
		d.tell(client.Ended(ctx, read, err))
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
	for key, track := range d.pods {
		pods = append(pods, track.placed(key))
	}
	return pods
}
