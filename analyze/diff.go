package analyze

import (
	"github.com/inquest/inquest/analyze/internal/compare"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/combine"
)

// Diff is what a run has that green runs of the same install do not. The root's findings come first.
type Diff struct {
	Schema  string `json:"schema"`
	Summary string `json:"summary"`
	// Outcome is the verdict on the run that was compared, and Baselines how many green runs there were.
	Outcome   Outcome `json:"outcome"`
	Baselines int     `json:"baselines"`
	// Input names the compared run, and BaselineInputs the green runs in order. The command line sets them.
	Input          string   `json:"input,omitempty"`
	BaselineInputs []string `json:"baselineInputs,omitempty"`
	// Warnings say why the comparison itself is doubtful.
	Warnings []string `json:"warnings"`
	// PartsWays is the first release that went differently, or nil.
	PartsWays *Finding `json:"partsWays" jsonschema:"nullable"`

	// Changed is what was deployed differently, nearest to the failure first. Its codes are
	// values, config, service, depends-on, workload, spec, added and removed.
	Changed []Finding `json:"changed"`

	OnlyInFailure []Finding `json:"onlyInFailure"`
	InBoth        []Finding `json:"inBoth"`
	OnlyInPass    []Finding `json:"onlyInPass"`
	// NotComparable is what one side has and the other did not collect.
	NotComparable []Finding `json:"notComparable"`
	Releases      []Release `json:"releases"`
}

// Differs reports whether anything sets the run apart from the green ones.
func (d *Diff) Differs() bool { return len(d.Changed)+len(d.OnlyInFailure) > 0 }

// Same reports whether nothing sets the run apart, and nothing had to be left out of the comparison.
func (d *Diff) Same() bool { return !d.Differs() && len(d.NotComparable) == 0 }

// Baseline is how a release fared in the green runs that have its times. Offsets count from the run's start.
type Baseline struct {
	Runs                 int     `json:"runs"`
	StartedOffsetSeconds float64 `json:"startedOffsetSeconds"`
	ReadyOffsetSeconds   float64 `json:"readyOffsetSeconds"`
	// WorkingSeconds is the median, as are the offsets.
	WorkingSeconds    float64 `json:"workingSeconds"`
	MinWorkingSeconds float64 `json:"minWorkingSeconds"`
	MaxWorkingSeconds float64 `json:"maxWorkingSeconds"`
}

// Compare reaches a verdict as Run does, and sets its Comparison with one or more green runs. A finding that the green
// runs have too counts for less: a note moves to the end, and a root becomes a note.
func Compare(failure *bundle.Evidence, passes ...*bundle.Evidence) *Verdict {
	return compareAll(failure, passes).finished()
}

const diffSchema = "inquest.diff/v1"

// compareAll judges a run and the green runs, and compares each cluster with its counterparts. A secret that is known
// from any of the runs is masked in all of them.
func compareAll(failure *bundle.Evidence, passes []*bundle.Evidence) judgedRun {
	if len(passes) == 0 {
		return judgeRun(failure, nil)
	}
	// A secret that one run reveals may be quoted in another.
	secrets := combine.AllSecrets(failure)
	for _, pass := range passes {
		secrets = append(secrets, combine.AllSecrets(pass)...)
	}
	withSecrets := func(evidence bundle.Evidence) *bundle.Evidence {
		evidence.Secrets = secrets
		return &evidence
	}
	var green []judgedRun
	for _, pass := range passes {
		green = append(green, judgeRun(withSecrets(*pass), nil))
	}
	run := judgeRun(withSecrets(*failure), green)
	isPaired := map[*Verdict]bool{}
	for _, c := range run.clusters {
		if same := counterparts(c.Index.Evidence(), len(run.clusters), green); len(same) > 0 {
			c.compareWith(same)
			for _, pass := range same {
				isPaired[pass.verdict] = true
			}
		} else {
			c.verdict.Comparison = withoutCounterpart(c, len(passes))
		}
	}
	first := run.clusters[0].verdict.Comparison
	first.NotComparable = append(first.NotComparable, clustersOnlyInGreen(green, isPaired)...)
	return run
}

// compareWith sets the Comparison of one cluster with the same cluster in green runs.
func (j judged) compareWith(passes []judged) {
	var greenRuns []compare.Run
	for _, pass := range passes {
		greenRuns = append(greenRuns, pass.Run)
	}
	diff, v := compare.Runs(j.Run, greenRuns), j.verdict
	for i, t := range j.Timeline {
		if b, known := diff.Baselines[t.Key]; known {
			v.Releases[i].Baseline = &Baseline{
				Runs: b.Runs, StartedOffsetSeconds: b.StartedOffset.Seconds(), ReadyOffsetSeconds: b.ReadyOffset.Seconds(),
				WorkingSeconds: b.Working.Seconds(), MinWorkingSeconds: b.MinWorking.Seconds(), MaxWorkingSeconds: b.MaxWorking.Seconds(),
			}
		}
	}
	v.Notes = findings(diff.Notes)
	v.Comparison = &Diff{
		Schema: diffSchema, Summary: diff.Summary, Outcome: v.Outcome, Baselines: len(passes), Warnings: diff.Warnings,
		Changed: findings(diff.Changed), OnlyInFailure: append(j.rootsBesideTheGraph(), findings(diff.OnlyInFailure)...),
		InBoth: findings(diff.InBoth), OnlyInPass: findings(diff.OnlyInPass),
		NotComparable: findings(diff.NotComparable), Releases: v.Releases,
	}
	if diff.PartsWays != nil {
		v.Comparison.PartsWays = new(finding(*diff.PartsWays))
	}
}
