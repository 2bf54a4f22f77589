//go:build e2e

package faults

import (
	"slices"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	tc "github.com/inquest/inquest/internal/testing/testcluster"
)

// journalGap is the gap that says the recording is incomplete.
const journalGap = readname.Journal

// runHeld goes on until its stdin is closed.
var runHeld = capture{"run", []string{"--", "sh", "-c", "read line; exit 7"}, 7}

func (s *suite) testRecorder(t *testing.T) {
	parallel(t, "a watch expires", func(tt *testing.T) {
		const namespace = "expired"
		t := s.newTrial(tt)
		p := t.startRecording()
		t.failAndAwaitJournal(namespace, "before the expiry")
		t.expireWatchAfter(func() { s.failRelease(tt, namespace, "during the expiry") })
		t.awaitJournal("during the expiry")
		t.failAndAwaitJournal(namespace, "after the expiry")
		s.readyRelease(tt, namespace)
		p.release().expectStatus(7)
		t.analyze().expectRoot().expectGapsOnlyIn(journalGap)
		t.expectInJournal("before the expiry", "during the expiry", "after the expiry")
	})
	parallel(t, "a watch is cut in mid-event", func(tt *testing.T) {
		const namespace = "cut"
		t := s.newTrial(tt)
		p := t.startRecording()
		cut := t.inject(releaseWatch, tc.CutBody)
		t.proxy.DropConnections()
		// Only a watch that resumes can see this, as it is gone before any list.
		s.failRelease(tt, namespace, "while the watch was cut")
		s.readyRelease(tt, namespace)
		t.await("a cut watch is tried again", func() bool { return cut.Fired() > 1 })
		cut.Lift()
		t.awaitJournal("while the watch was cut")
		p.release().expectStatus(7)
		t.analyze().expectRoot().expectGap(journalGap, bundle.CutOff, "were not watched").expectGapsOnlyIn(journalGap)
	})
	parallel(t, "the server goes for good", func(tt *testing.T) {
		t := s.newTrial(tt)
		p := t.startRecording()
		t.failAndAwaitJournal("gone", "before the server went")
		t.proxy.Refuse(t)
		p.release().expectStatus(7)
		t.analyze().expectRoot().expectGap(readname.ClusterGone, bundle.CutOff, "connection refused")
		t.expectInJournal("before the server went")
	})
}

// testRestart has a recorder and a wait go through one restart.
func (s *suite) testRestart(t *testing.T) {
	const namespace = "restart"
	recorder, waiter := s.newTrial(t), s.newTrial(t)
	run := recorder.startRecording()
	recorder.failAndAwaitJournal(namespace, "before the restart")
	wait := waiter.command("wait", "-n", namespace, "--settle", "1s").start()
	waiter.awaitWatch()

	s.cluster.Restart(t, func() {
		for _, client := range []*trial{recorder, waiter} {
			retries := client.inject(tc.Everything, tc.Pass)
			client.await("a request meets the dead server", func() bool { return retries.Fired() > 0 })
			retries.Lift()
		}
	})
	recorder.failAndAwaitJournal(namespace, "after the restart")
	if !wait.running() {
		t.Error("wait ended before the release was Ready")
	}
	s.readyRelease(t, namespace)
	wait.expectStatus(0)
	run.release().expectStatus(7)
	recorder.analyze().expectRoot().expectGap(journalGap, bundle.CutOff, "were not watched").expectGapsOnlyIn(journalGap)
	recorder.expectInJournal("before the restart", "after the restart")
}

func (t *trial) startRecording() *process {
	t.Helper()
	p := t.commandFor(runHeld).start()
	t.awaitRecording()
	return p
}

func (t *trial) awaitRecording() {
	t.Helper()
	t.awaitWatch()
	t.await("the fixture is in the journal", func() bool {
		evidence := t.peek()
		return len(evidence.Pods) >= fixturePods && len(evidence.Events) >= fixtureEvents && len(evidence.Workloads) >= fixtureWorkloads
	})
}

// expireWatchAfter keeps a change from the watch of the releases, and lets no watch resume from before it.
func (t *trial) expireWatchAfter(change func()) {
	t.Helper()
	outage := t.proxy.Inject(releases, tc.Hang)
	t.proxy.DropConnections()
	change()
	// Every list has the version of the whole store, which now includes the change.
	namespaces, err := t.cluster.Client.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
	must(t.T, err)
	version, err := strconv.ParseUint(namespaces.ResourceVersion, 10, 64)
	must(t.T, err)
	expiry := t.inject(tc.All(releases, tc.ResumesBefore(version)), tc.ExpireWatch)
	outage.Lift()
	t.proxy.DropConnections()
	t.await("the watch has expired", func() bool { return expiry.Fired() > 0 })
}

func (t *trial) failAndAwaitJournal(namespace, message string) {
	t.Helper()
	t.failRelease(t.T, namespace, message)
	t.awaitJournal(message)
}

func (t *trial) awaitJournal(message string) {
	t.Helper()
	t.await("the journal has "+strconv.Quote(message), func() bool { return t.inJournal(message) })
}

func (t *trial) expectInJournal(messages ...string) {
	t.Helper()
	for _, message := range messages {
		if !t.inJournal(message) {
			t.Errorf("the journal has lost %q", message)
		}
	}
}

func (t *trial) inJournal(message string) bool {
	return slices.ContainsFunc(t.peek().ConditionChanges, func(c bundle.ConditionChange) bool { return c.Condition.Message == message })
}
