package inquest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/kube/message"
)

// TB is the part of testing.TB that Record needs. Ginkgo's GinkgoT() has it too.
type TB interface {
	Name() string
	Failed() bool
	Cleanup(func())
	Logf(format string, args ...any)
	Helper()
}

// Record watches the cluster, and those that the test creates, until the test ends.
// If the test fails or panics, it writes a bundle and logs
// the verdict; if it passes, nothing is left. Call it first, so that its cleanup runs last.
//
// The bundle is a folder named after the test, in $INQUEST_OUT or else in inquest-bundles.
// What goes wrong in Record is logged, and never fails the test.
func Record(t TB, cluster Cluster) {
	t.Helper()
	settings, err := workflow.LoadSettings("")
	if err != nil {
		say(t, "some of the settings are ignored: "+err.Error())
	}
	r := &recording{request: collectRequest(cluster, settings, ""), test: bundle.Test{Name: t.Name(), Status: bundle.TestFailed, SuiteStart: processStart}}
	if err := r.start(); err != nil {
		say(t, "nothing is recorded: "+err.Error())
		return
	}
	t.Cleanup(func() {
		t.Helper()
		r.test.End = time.Now()
		failed := t.Failed() || isPanicking()
		if err := r.stop(); err != nil {
			say(t, "the recording failed: "+err.Error())
		}
		if failed {
			r.report(t)
		} else {
			r.discard()
			passed.add(r.test)
		}
	})
}

// processStart is when the suite began, so that what TestMain installed counts as part of the run, as under inquest run.
var processStart = time.Now()

// passed holds the recorded tests of this process that passed. A fault that one of them injected on purpose must not be
// reported as the root cause of a later test.
var passed passedTests

type passedTests struct {
	mu    sync.Mutex
	tests []*bundle.Test
}

func (p *passedTests) add(test bundle.Test) {
	p.mu.Lock()
	defer p.mu.Unlock()
	test.Status = bundle.TestPassed
	p.tests = append(p.tests, &test)
}

func (p *passedTests) all() []*bundle.Test {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.tests)
}

func say(t TB, line string) {
	t.Helper()
	t.Logf("inquest: %s", message.Inert(line))
}

// isPanicking is needed because package testing runs a test's cleanups before it counts a panic as a failure.
func isPanicking() bool { return strings.Contains(string(debug.Stack()), "\npanic(") }

type recording struct {
	request workflow.CollectRequest
	test    bundle.Test
	stop    func() error
	// handover delivers the recorder's message for the collector, once it has stopped.
	handover chan []byte
}

// startPatience is the longest that the test is delayed while the recorder first lists the cluster. inquest run waits
// as long.
const startPatience = 2 * time.Second

func (r *recording) start() (err error) {
	if err := r.request.Cluster.Validate(); err != nil {
		return err
	}
	if r.request.Out, err = newFolder(r.test.Name); err != nil {
		return err
	}
	started, ended := make(chan struct{}), make(chan error, 1)
	r.handover = make(chan []byte, 1)
	request := workflow.RecordRequest{
		Cluster: r.request.Cluster, Out: r.request.Out, ToolVersion: r.request.ToolVersion, Started: func(string) { close(started) },
	}
	request.HandOver = func(message []byte) { r.handover <- message }
	// Look for this process's other clusters only if the test did not name one. A test that names its cluster may run
	// in parallel with tests that use other clusters, all in one process.
	if cluster := request.Cluster; cluster.Config == nil && cluster.Kubeconfig == "" && cluster.Context == "" {
		request.Process = os.Getpid()
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() { ended <- workflow.Record(ctx, request) }()
	r.stop = func() error {
		cancel(errors.New("the test ended"))
		return <-ended
	}
	select {
	case <-started:
	case <-time.After(startPatience):
	}
	r.test.Start = time.Now()
	return nil
}

func (r *recording) report(t TB) {
	t.Helper()
	r.request.TestStatus, r.request.Tests = new(1), append(passed.all(), &r.test)
	select {
	case r.request.Handover = <-r.handover:
	default:
	}
	collected, err := workflow.Collect(context.Background(), r.request)
	if err != nil {
		say(t, "the bundle is not whole: "+err.Error())
	}
	if collected.Location != "" {
		say(t, collected.Summary())
	}
	if collected.Verdict != nil {
		t.Logf("\n%s", asText(collected.Verdict))
	}
}

// discard removes the recording, and the default folder if that leaves it empty.
func (r *recording) discard() {
	_ = os.RemoveAll(r.request.Out)
	if os.Getenv(outVariable) == "" {
		_ = os.Remove(filepath.Dir(r.request.Out))
	}
}

const (
	outVariable   = "INQUEST_OUT"
	defaultFolder = "inquest-bundles"
	longestName   = 100
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// newFolder makes a folder that no other test has, not even a repeat of the same one.
func newFolder(testName string) (string, error) {
	const mostRepeats = 10_000
	parent, err := filepath.Abs(cmp.Or(os.Getenv(outVariable), defaultFolder))
	if err != nil {
		return "", err
	}
	name := cmp.Or(unsafeInName.ReplaceAllString(testName, "_"), "test")
	stem := filepath.Join(parent, name[:min(len(name), longestName)])
	for folder, repeat := stem, 2; ; repeat++ {
		if err := os.MkdirAll(parent, 0o777); err != nil {
			return "", err
		}
		// A parallel test that passes removes the parent folder if it is empty, so it may be gone again.
		err := os.Mkdir(folder, 0o777)
		mayRetry := errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist)
		if !mayRetry || repeat > mostRepeats {
			return folder, err
		}
		folder = fmt.Sprint(stem, "-", repeat)
	}
}
