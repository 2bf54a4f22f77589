package workflow

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/secret/redact"
)

// StoredRun is a run's evidence or, if only that was kept, its verdict.
type StoredRun struct {
	Evidence *bundle.Evidence
	verdict  *analyze.Verdict
	// paths are where it was read from. A live cluster has none.
	paths []string
}

// LoadEvidence reads the inputs of one run. The given health rules take precedence over those that a bundle has itself.
func LoadEvidence(paths []string, options ingest.Options, health []bundle.HealthRule) (*bundle.Evidence, error) {
	evidence, err := Load(paths, options)
	if err != nil {
		return nil, err
	}
	evidence.Health = slices.Concat(health, evidence.Health)
	return evidence, nil
}

// LoadRun is LoadEvidence, but also takes a single path that is a stored verdict.
func LoadRun(paths []string, options ingest.Options, health []bundle.HealthRule) (StoredRun, error) {
	evidence, err := LoadEvidence(paths, options, health)
	if stored, isVerdict := errors.AsType[*ingest.VerdictError](err); isVerdict && len(paths) == 1 {
		// A caller that passes a Redactor, as Triage does, scrubs its own result at the end.
		var scrub func(string) string
		if redactor, err := redact.WithPatterns(options.Redact); err == nil && options.Redactor == nil {
			scrub = redactor.Text
		}
		verdict, err := analyze.Internal(analysis.Key).ParseVerdict(stored.JSON, scrub)
		return StoredRun{verdict: verdict, paths: paths}, namePath(paths[0], err)
	}
	return StoredRun{Evidence: evidence, paths: paths}, err
}

func namePath(path string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(path + ": " + err.Error())
}

// Judge returns the verdict on a run, compared with any green ones.
func Judge(run StoredRun, green ...StoredRun) *analyze.Verdict {
	return judgeWith(analyze.Compare, run, green)
}

// JudgeFor is like Judge, but also fills in the verdict's details if the output format shows them, as HTML does.
func JudgeFor(format string, run StoredRun, green ...StoredRun) *analyze.Verdict {
	if format == "html" {
		return judgeWith(analyze.Internal(analysis.Key).Inspect, run, green)
	}
	return Judge(run, green...)
}

func (r StoredRun) name() string { return cmp.Or(strings.Join(r.paths, ", "), "the cluster") }

func judgeWith(compare func(*bundle.Evidence, ...*bundle.Evidence) *analyze.Verdict, run StoredRun, green []StoredRun) *analyze.Verdict {
	v := judgeUnnamed(compare, run, green)
	if d := v.Comparison; d != nil {
		d.Input = run.name()
		for _, pass := range green {
			d.BaselineInputs = append(d.BaselineInputs, pass.name())
		}
	}
	return v
}

// judgeUnnamed compares the runs by their evidence if all have it, and otherwise by their stored verdicts.
func judgeUnnamed(compare func(*bundle.Evidence, ...*bundle.Evidence) *analyze.Verdict, run StoredRun, green []StoredRun) *analyze.Verdict {
	var evidence []*bundle.Evidence
	for _, pass := range green {
		evidence = append(evidence, pass.Evidence)
	}
	switch {
	case run.Evidence != nil && !slices.Contains(evidence, nil):
		return compare(run.Evidence, evidence...)
	case len(green) == 0:
		return run.verdict
	}
	var verdicts []*analyze.Verdict
	for _, pass := range green {
		verdicts = append(verdicts, Judge(pass))
	}
	return analyze.Internal(analysis.Key).CompareVerdicts(Judge(run), verdicts...)
}
