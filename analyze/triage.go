package analyze

import (
	"cmp"
	"slices"
	"strings"
)

// Triage is many runs grouped by the signatures of their roots. A run with several roots is in several groups.
type Triage struct {
	Schema string `json:"schema"`
	Runs   int    `json:"runs"`
	// Groups has the most frequent first.
	Groups       []Group      `json:"groups"`
	Healthy      []string     `json:"healthy"`
	Inconclusive []string     `json:"inconclusive"`
	Unreadable   []Unreadable `json:"unreadable"`
}

// Group is the runs that share a root and its cause.
type Group struct {
	Signature string `json:"signature"`
	Root      Ref    `json:"root"`
	Cause     Cause  `json:"cause"`
	// Text is the root's sentence in the first of the runs.
	Text string   `json:"text"`
	Runs []string `json:"runs"`
}

// Unreadable is a run that gave no verdict.
type Unreadable struct {
	Run   string `json:"run"`
	Error string `json:"error"`
}

// NewTriage returns a triage of no runs.
func NewTriage() *Triage {
	return &Triage{Schema: "inquest.triage/v1", Groups: []Group{}, Healthy: []string{}, Inconclusive: []string{}, Unreadable: []Unreadable{}}
}

// Add files a run's verdict, or its error, keeping only what the triage shows. The order of the calls does not matter.
func (t *Triage) Add(run string, v *Verdict, err error) {
	t.Runs++
	insert := func(runs []string) []string {
		at, _ := slices.BinarySearch(runs, run)
		return slices.Insert(runs, at, run)
	}
	switch {
	case err != nil:
		t.Unreadable = append(t.Unreadable, Unreadable{run, err.Error()})
		slices.SortFunc(t.Unreadable, func(a, b Unreadable) int { return strings.Compare(a.Run, b.Run) })
		return
	case v.Outcome == Healthy:
		t.Healthy = insert(t.Healthy)
	case v.Outcome == Inconclusive:
		t.Inconclusive = insert(t.Inconclusive)
	}
	filed := map[string]bool{}
	for _, root := range v.Roots {
		if filed[root.Signature] {
			continue
		}
		filed[root.Signature] = true
		i := slices.IndexFunc(t.Groups, func(g Group) bool { return g.Signature == root.Signature })
		if i < 0 {
			i, t.Groups = len(t.Groups), append(t.Groups, Group{Signature: root.Signature, Cause: root.Cause})
		}
		group := &t.Groups[i]
		if group.Runs = insert(group.Runs); group.Runs[0] == run {
			group.Root, group.Text = root.Ref, root.Text
		}
	}
	slices.SortFunc(t.Groups, func(a, b Group) int {
		return cmp.Or(len(b.Runs)-len(a.Runs), strings.Compare(a.Signature, b.Signature))
	})
}

// Outcome is the worst of the runs': a run that could not be read leaves the whole inconclusive.
func (t *Triage) Outcome() Outcome {
	switch {
	case len(t.Groups) > 0:
		return Failed
	case len(t.Inconclusive)+len(t.Unreadable) > 0:
		return Inconclusive
	}
	return Healthy
}
