package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/controllers"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file decides which running containers have their logs read during the test. follow_log.go reads one.

const (
	// planInterval is how often the containers are ranked again.
	planInterval = 200 * time.Millisecond
	// logRate and logBurst bound the bytes that are read each second from all logs, and with them the recorder's CPU time.
	logRate, logBurst = 4 << 20, 32 << 20
	// pollsAtOnce is how many logs without a stream may be asked for their new lines at a time.
	pollsAtOnce = 4
)

// logFollower reads the logs of running containers, and stores their errors and their ends.
type logFollower struct {
	session     *session
	recorder    *recorder
	controllers *controllers.Finder
	began       time.Time
	limiter     *rate.Limiter
	polls       chan struct{}
	// bytes and files measure what has been stored.
	bytes, files atomic.Int64
	// finishing is closed when the recording is about to end, and reading counts the logs that are still being read.
	finishing chan struct{}
	reading   atomic.Int64

	mu sync.Mutex
	// running holds the log of each running container, by its pod and name.
	running map[fetch.ObjectKey]map[string]*followedLog
	// instances counts the followed instances of each container name.
	instances map[logFile]int
	// born holds the namespaces that were created during the run, and forbidden those whose logs are refused.
	born, forbidden map[string]bool
	isChanged       bool
	told            map[string]bool
}

func newLogFollower(s *session, r *recorder, finder *controllers.Finder) *logFollower {
	return &logFollower{
		session: s, recorder: r, controllers: finder, began: r.began,
		limiter: rate.NewLimiter(logRate, logBurst), polls: make(chan struct{}, pollsAtOnce), finishing: make(chan struct{}),
		running: map[fetch.ObjectKey]map[string]*followedLog{}, instances: map[logFile]int{},
		born: map[string]bool{}, forbidden: map[string]bool{}, told: map[string]bool{},
	}
}

func (f *logFollower) seeNamespace(c change) {
	var namespace metav1.PartialObjectMetadata
	// In a cluster that the test created, Kubernetes's own namespaces are new too.
	isNew := json.Unmarshal(c.raw, &namespace) == nil && !namespace.CreationTimestamp.Time.Before(f.began) && !strings.HasPrefix(c.key.Name, "kube-")
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.born[c.key.Name], f.isChanged = true, true; !isNew || c.deleted {
		delete(f.born, c.key.Name)
	}
}

// seePod notes which containers run, and tells the logs of those that have stopped.
func (f *logFollower) seePod(c change) {
	pod := &fetch.Pod{}
	if !c.deleted && json.Unmarshal(c.raw, pod) != nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	before, now := f.running[c.key], map[string]*followedLog{}
	statuses := map[string]fetch.ContainerStatus{}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		statuses[status.Name] = status
		if status.State.Running == nil || pod.Spec.NodeName == "" {
			continue
		}
		if now[status.Name] = before[status.Name]; !now[status.Name].isOf(pod, status) {
			now[status.Name], f.isChanged = newFollowedLog(f, pod, status), true
		}
	}
	for container, log := range before {
		if now[container] != log {
			log.containerStopped(pod, statuses[container])
			f.isChanged = true
		}
	}
	if f.running[c.key] = now; len(now) == 0 {
		delete(f.running, c.key)
	}
}

// run ranks the containers whenever they, or the controllers, may have changed.
func (f *logFollower) run() {
	var accounts map[kube.Account]bool
	for client.Sleep(f.session.ctx, planInterval) {
		latest := f.controllers.Accounts()
		f.plan(latest, !maps.Equal(latest, accounts))
		accounts = latest
	}
}

// plan gives a stream to the containers that rank highest, and has the next ones polled.
func (f *logFollower) plan(accounts map[kube.Account]bool, isForced bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.isChanged && !isForced {
		return
	}
	f.isChanged = false
	var logs []*followedLog
	for key, containers := range f.running {
		if !f.forbidden[key.Namespace] {
			logs = slices.AppendSeq(logs, maps.Values(containers))
		}
	}
	for _, log := range logs {
		log.rank = f.rankOf(log, accounts)
	}
	slices.SortFunc(logs, func(a, b *followedLog) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), b.started.Compare(a.started), cmp.Compare(a.name(), b.name()))
	})
	limits := f.session.limits
	for i, log := range logs {
		switch {
		case i < limits.LogStreams:
			f.assign(log, streamed)
		case i >= limits.FollowedLogs:
			f.assign(log, unread)
			f.reportGap(bundle.Read{What: readname.Log, Outcome: bundle.CutOff, Detail: "more containers ran than the recorder could follow"}, log.rank)
		case log.rank == bystander:
			f.assign(log, polledSeldom)
		default:
			f.assign(log, polled)
		}
	}
}

// logRank orders containers by how likely their logs are to explain a failed test.
type logRank int

const (
	// involved is a controller, or a pod in one of the test's namespaces.
	involved logRank = iota
	// newcomer is any other pod that was created during the run.
	newcomer
	bystander
)

func (f *logFollower) rankOf(log *followedLog, accounts map[kube.Account]bool) logRank {
	namespace := log.file.Namespace
	switch {
	case log.isDeployer, accounts[log.account], f.born[namespace], slices.Contains(f.session.options.Namespaces, namespace):
		return involved
	case !log.podCreated.Before(f.began) && namespace != metav1.NamespaceSystem:
		return newcomer
	}
	return bystander
}

// assign says how a log is to be read, and starts its reader if it has none.
func (f *logFollower) assign(log *followedLog, mode readMode) {
	log.setMode(mode)
	if mode == unread || log.hasReader {
		return
	}
	f.instances[log.file]++
	log.number, log.hasReader = min(f.instances[log.file], logsPerContainer), true
	f.reading.Add(1)
	f.session.workers.Go(func() {
		defer f.reading.Add(-1)
		log.run(f.session.ctx)
	})
}

// reportGap reports a gap once. A missing log that no verdict needs is not reported. The caller holds the lock.
func (f *logFollower) reportGap(read bundle.Read, rank logRank) {
	if source := "followed-logs/" + read.Detail; rank != bystander && !f.told[source] {
		f.told[source] = true
		f.recorder.status(source, []bundle.Read{read})
	}
}

// refuse stops reading a namespace's logs after a 403. It reports no gap, because a request for a log that explains a
// failure reports its own 403.
func (f *logFollower) refuse(namespace string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.forbidden[namespace], f.isChanged = true, true
}

func (f *logFollower) outOfBudget(log *followedLog) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reportGap(bundle.Read{What: readname.Log, Outcome: bundle.CutOff, Detail: errLogBudget.Error()}, log.rank)
}

// finish has the polled logs read once more, and returns when all are stored or ctx ends.
func (f *logFollower) finish(ctx context.Context) {
	f.plan(f.controllers.Accounts(), false)
	close(f.finishing)
	for f.reading.Load() > 0 && client.Sleep(ctx, 10*time.Millisecond) {
		continue
	}
}
