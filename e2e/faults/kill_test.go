//go:build e2e

package faults

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	tc "github.com/inquest/inquest/internal/testing/testcluster"
)

func (s *suite) testKills(t *testing.T) {
	for _, name := range []string{"folder", "archive.tar.gz"} {
		parallel(t, "collect to "+name, func(tt *testing.T) {
			t := s.newTrial(tt)
			t.out = filepath.Join(t.TempDir(), name)
			p := t.commandFor(collectOnly)
			if stem, isArchive := strings.CutSuffix(t.out, ".tar.gz"); isArchive {
				t.out = stem + ".partial"
			}
			t.stopHalfWay(p)
			must(tt, p.cmd.Process.Kill())
			p.expectStatus(killed)
			t.analyze().expectRoot().expectGap(readname.Snapshot, bundle.CutOff, "")
		})
	}
	parallel(t, "run's snapshot", func(tt *testing.T) {
		t := s.newTrial(tt)
		p := t.commandFor(runFailing)
		t.stopHalfWay(p)
		must(tt, syscall.Kill(p.child("collect"), syscall.SIGKILL))
		p.expectStatus(7)
		t.analyze().expectRoot().expectGap(readname.Snapshot, bundle.CutOff, "")
	})
	// SIGABRT ends a Go program as a fatal error does, with a stack dump and status 2.
	for name, signal := range map[string]syscall.Signal{"crashes": syscall.SIGABRT, "is killed": syscall.SIGKILL} {
		parallel(t, "run's recorder "+name, func(tt *testing.T) {
			t := s.newTrial(tt)
			p := t.startRecording()
			namespace := "recorder-" + strings.ReplaceAll(name, " ", "-")
			t.failAndAwaitJournal(namespace, "before the recorder "+name)
			recorder := p.child("record")
			must(tt, syscall.Kill(recorder, signal))
			t.awaitEnd("the recorder", recorder)
			s.readyRelease(tt, namespace)
			p.release().expectStatus(7).expectVerdictOnStdout()
			t.analyze().expectRoot().expectGap(journalGap, bundle.CutOff, "").expectGapsOnlyIn(journalGap)
			t.expectInJournal("before the recorder " + name)
		})
	}
	parallel(t, "run itself", func(tt *testing.T) {
		t := s.newTrial(tt)
		p := t.startRecording()
		t.failAndAwaitJournal("run-killed", "before run was killed")
		recorder := p.child("record")
		must(tt, p.cmd.Process.Kill())
		p.release().expectStatus(killed)
		t.awaitEnd("the orphaned recorder", recorder)
		t.analyze().expectRoot()
		t.expectInJournal("before run was killed")
	})
	parallel(t, "record", func(tt *testing.T) {
		t := s.newTrial(tt)
		p := t.command("record", "--out", t.out).start()
		t.awaitRecording()
		t.failAndAwaitJournal("record-killed", "before record was killed")
		must(tt, p.cmd.Process.Kill())
		p.expectStatus(killed)
		t.analyze().expectRoot().expectGap(journalGap, bundle.CutOff, "")

		s.readyRelease(tt, "record-killed")
		t.take(collectOnly)
		t.analyze().expectRoot().expectGap(journalGap, bundle.CutOff, "").expectGapsOnlyIn(journalGap)
		t.expectInJournal("before record was killed")
	})
}

// stopHalfWay starts a capture, and returns when its snapshot has the root and waits for the Services.
func (t *trial) stopHalfWay(p *process) {
	t.Helper()
	hang := t.inject(tc.Resource("services"), tc.Hang)
	p.start()
	t.await("the snapshot is half done", func() bool {
		return hang.Fired() > 0 && !slices.ContainsFunc([]string{"helmreleases", "deployments", "replicasets", "pods", "events"}, t.lacks)
	})
}
