package images

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
)

// DriftOptions are the flags of images drift.
type DriftOptions struct {
	// Registry.Require takes the place of the nodes' platforms.
	Registry registry.Options
	Ignore   []string
	// Track gives the tag for pins of a repository that have only a digest.
	Track []registry.Reference
	// State, if there is one, is updated, and makes failures below Threshold a warning.
	State     *State
	Threshold int
	Now       time.Time
}

// Drift compares what a cluster runs or pins with what the tags resolve to now.
func Drift(ctx context.Context, evidence *bundle.Evidence, options DriftOptions) (*Report, error) {
	cluster := inCluster(evidence)
	subjects, skipped := group(cluster.mentions, options.Ignore)
	required := options.Registry.Require
	report := &Report{Skipped: skipped, Gaps: gapsIn(evidence, len(required) == 0)}
	if len(subjects) == 0 && len(report.Gaps) == 0 {
		return nil, nothingToCheck(skipped)
	}
	if len(required) == 0 && len(cluster.nodes) == 0 && len(subjects) > 0 {
		report.Notes = append(report.Notes, "platforms were not compared, since no node is known; --platform names them")
	}

	l := &lookup{options: options.Registry, answers: map[string]registry.Result{}, used: map[string]manifest{}}
	l.options.Require = nil
	if options.State != nil {
		l.remembered = options.State.Manifests
	}
	redactor, platforms := redact.New(), cluster.platforms()
	comparisons := make([]*comparison, len(subjects))
	for i, s := range subjects {
		comparisons[i] = newComparison(s, l, options.Track)
		comparisons[i].place(platforms, required)
		redactor.Keep(s.ref)
		for _, mention := range s.mentions {
			redactor.Keep(mention.Use.Name)
			redactor.Keep(mention.pod.Pod)
		}
	}
	report.Notes = append(report.Notes, idleTracks(options.Track, comparisons)...)
	redactor.Learn(evidence.Secrets...)

	// Each round depends on the one before, and asks for all images at once.
	l.read(ctx, gather(comparisons, (*comparison).pinAndTag))
	l.read(ctx, gather(comparisons, (*comparison).strangers))
	l.ask(ctx, gather(comparisons, (*comparison).neededChildren))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, c := range comparisons {
		report.Images = append(report.Images, c.judge())
	}
	if options.State != nil {
		report.Threshold = options.Threshold
		options.State.count(report, options.Now)
		options.State.Manifests = l.used
	}
	contrastRegistries(report.Images)
	return report.finish(redactor), nil
}

// idleTracks returns a note for each --track that has no effect, since a misspelt one would let drift pass.
func idleTracks(track []registry.Reference, comparisons []*comparison) (notes []string) {
	for _, tracked := range track {
		tag, why := tracked.Repository()+":"+tracked.Tag, "no image that was checked is from that repository"
		for _, c := range comparisons {
			if c.tracked && c.tag == tag {
				why = ""
				break
			} else if c.parsed.Repository() == tracked.Repository() {
				why = "every use of that repository already has a tag to compare with"
			}
		}
		if why != "" {
			notes = append(notes, fmt.Sprintf("--track %s had no effect: %s", tag, why))
		}
	}
	return notes
}

func gather(comparisons []*comparison, wanted func(*comparison) []string) (refs []string) {
	for _, c := range comparisons {
		refs = append(refs, wanted(c)...)
	}
	return refs
}

// driftNeeds reports whether drift depends on a read.
func driftNeeds(what string, needsNodes bool) bool {
	// A damaged file is named by its path, which ends as in pods.json.
	what = strings.TrimSuffix(path.Base(what), ".json")
	kind := kinds.OfRead(what)
	if kind == kinds.Node {
		return needsNodes
	}
	return kind.Is(kinds.Workload) || slices.Contains([]string{"cluster", readname.Snapshot, readname.ConnectionLost}, what)
}

// gapsIn describes the failed reads that drift depends on, with one line for each reason.
func gapsIn(evidence *bundle.Evidence, needsNodes bool) (gaps []string) {
	byReason := map[string][]string{}
	for _, read := range evidence.Reads {
		if read.Outcome == bundle.OK || read.Outcome == bundle.NotServed || !driftNeeds(read.What, needsNodes) {
			continue
		}
		why := strings.TrimSuffix(fmt.Sprintf("%s: %s", read.Outcome, read.Detail), ": ")
		byReason[why] = append(byReason[why], strings.TrimSuffix(read.What+" in "+read.Namespace, " in "))
	}
	for why, what := range byReason {
		slices.Sort(what)
		gaps = append(gaps, strings.Join(slices.Compact(what), ", ")+": "+why)
	}
	slices.Sort(gaps)
	return gaps
}

// contrastRegistries tells the user, for each image that could not be checked, whether other registries answered. That
// separates one blocked registry from a network that is down.
func contrastRegistries(images []Image) {
	var answered []string
	for _, image := range images {
		if ref, err := registry.Parse(image.Ref); err == nil && image.Status != registry.Unreachable {
			answered = append(answered, ref.Registry)
		}
	}
	slices.Sort(answered)
	answered = slices.Compact(answered)
	for i, image := range images {
		ref, err := registry.Parse(image.Ref)
		if err != nil || !image.Status.Unchecked() {
			continue
		}
		others := strings.Join(slices.DeleteFunc(slices.Clone(answered), func(host string) bool { return host == ref.Registry }), ", ")
		var contrast string
		switch {
		case image.Status != registry.Unreachable && others == "":
			continue
		case image.Status != registry.Unreachable:
			contrast = others + " did answer"
		case slices.Contains(answered, ref.Registry):
			contrast = strings.Join(answered, ", ") + " did answer for other images"
		case others != "":
			contrast = fmt.Sprintf("%s did answer, so check egress to %s and its token endpoint", others, ref.Registry)
		default:
			contrast = "no other registry answered, so check egress, DNS and the proxy"
		}
		images[i].Details = append(image.Details, contrast)
	}
}
