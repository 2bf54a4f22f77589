//go:build e2e

package faults

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// verdict is what analyze says of a trial's bundle.
type verdict struct {
	analyze.Verdict
	t *trial
}

// analyze checks what must hold after every fault: the bundle can be read, holds no secret,
// is not called healthy, and was not ended by the overall timeout.
func (t *trial) analyze() *verdict {
	t.Helper()
	v := &verdict{t: t}
	p := t.command("analyze", "-o", "json", t.out).start().expectStatus(0)
	must(t.T, json.Unmarshal(p.stdout.Bytes(), &v.Verdict))
	if v.Outcome != analyze.Failed && v.Outcome != analyze.Inconclusive {
		t.Errorf("the verdict is %q (%s), with the gaps %v", v.Outcome, v.Summary, v.Gaps)
	}
	for _, gap := range v.Gaps {
		if strings.Contains(gap.Detail, "ran out") {
			t.Errorf("the fault used up the whole timeout: %v", gap)
		}
	}
	files, err := archive.DefaultMemory.Load(t.out)
	must(t.T, err)
	for _, file := range files {
		if bytes.Contains(file.Data, []byte(canary)) || bytes.Contains(file.Data, []byte(t.cluster.Config.BearerToken)) {
			t.Errorf("%s holds a secret", file.Path)
		}
	}
	return v
}

func (v *verdict) expectRoot() *verdict {
	v.t.Helper()
	var roots []string
	for _, root := range v.Roots {
		roots = append(roots, root.String()+" "+string(root.Cause))
	}
	if want := rootRelease + " " + rootCause; !slices.Contains(roots, want) {
		v.t.Errorf("the roots are %q, want %q among them; gaps: %v", roots, want, v.Gaps)
	}
	return v
}

func (v *verdict) expectGap(what string, why bundle.Outcome, detail string) *verdict {
	v.t.Helper()
	if !slices.ContainsFunc(v.Gaps, func(gap analyze.Gap) bool {
		return gap.What == what && gap.Why == string(why) && strings.Contains(gap.Detail, detail)
	}) {
		v.t.Errorf("no gap says that %s is %s with %q: %v", what, why, detail, v.Gaps)
	}
	return v
}

// expectGapsOnlyIn also proves that all the rest was read.
func (v *verdict) expectGapsOnlyIn(what ...string) {
	v.t.Helper()
	for _, gap := range v.Gaps {
		if !slices.Contains(what, gap.What) {
			v.t.Errorf("unexpected gap: %v", gap)
		}
	}
}

// peek returns what the bundle holds at this moment, or nothing if it cannot be read yet.
func (t *trial) peek() *bundle.Evidence {
	if b, err := store.Open(t.out); err == nil {
		if evidence, err := journal.Load(b, ""); err == nil {
			return evidence
		}
	}
	return &bundle.Evidence{}
}

// lacks reports whether no snapshot has a kind yet, whatever the journal has.
func (t *trial) lacks(what string) bool {
	b, err := store.Open(t.out)
	return err != nil || !slices.ContainsFunc(b.Manifest.Snapshots, func(snapshot store.Snapshot) bool {
		return slices.ContainsFunc(snapshot.Reads, func(read bundle.Read) bool { return read.What == what && read.Outcome == bundle.OK })
	})
}
