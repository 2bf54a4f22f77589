package compare

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/digest"
)

// This file compares Helm values and ConfigMap data with those of the green runs, by their digests.

// valuesTopic holds the wording for Helm values or for a ConfigMap's data. Both may hold secrets, so findings show
// only paths.
type valuesTopic struct{ code, noun, differ string }

var (
	helmValues    = valuesTopic{codeValues, "Helm values", "Its Helm values differ"}
	configMapData = valuesTopic{codeConfig, "ConfigMap data", "Its data differs"}
)

const pathsShown = 6

// compareValues compares path by path if both sides have digests for that, and otherwise compares the values as a
// whole. If neither is possible, it notes the reason in missed.
func (c *comparison) compareValues(ours *deployed, theirs []counterpart, missed uncompared) {
	topic := helmValues
	if ours.Is(kinds.ConfigMap) {
		topic = configMapData
	} else if ours.release == nil || !ours.release.Given.TakesValues {
		return
	}
	values := ours.values()
	at := func(detail digest.Detail) []counterpart {
		return list.Where(theirs, func(other counterpart) bool { return values.DetailWith(other.values()) == detail })
	}
	byPath, asAWhole := at(digest.ByPath), at(digest.AsAWhole)
	if len(byPath)+len(asAWhole) == 0 {
		sentence := topic.noun + " not compared, since no green run has them or their digest"
		if values.DetailWith(values) == digest.None {
			sentence = topic.noun + " not compared, since this run has neither them nor their digest"
		}
		missed.add(sentence, ours.Key)
		return
	}
	changed, noise := c.differencesAsAWhole(values, asAWhole)
	isLikeAGreenRun := len(asAWhole) > 0 && len(changed)+len(noise) == 0
	switch {
	case isLikeAGreenRun:
	case len(byPath) > 0:
		c.comparePaths(ours, byPath, topic)
	case len(noise) > 0:
		c.reportNoise(ours, topic.code, []string{"its " + topic.noun}, len(c.passes))
	default:
		text := topic.differ + ". " + whyNoPaths(values, asAWhole)
		c.Changed = append(c.Changed, c.change(ours, topic.code, text, []string{"the digest of its " + topic.noun + " is that of no green run"}))
	}
}

// differencesAsAWhole is differences for values that have only one digest each.
func (c *comparison) differencesAsAWhole(values *digest.Values, theirs []counterpart) (changed, noise []string) {
	if len(theirs) == 0 {
		return nil, nil
	}
	whole := func(values *digest.Values, run *side) fields {
		return fields{"": {value: values.Whole(run.Index.ScrubForDigest)}}
	}
	green := map[*side][]fields{}
	for _, other := range theirs {
		green[other.pass] = append(green[other.pass], whole(other.values(), other.pass))
	}
	return differences(whole(values, c.failure), green)
}

// whyNoPaths explains why the paths of a difference cannot be shown.
func whyNoPaths(values *digest.Values, theirs []counterpart) string {
	if values.KeyID != "" && slices.ContainsFunc(theirs, func(other counterpart) bool { return other.values().KeyID != "" }) {
		return "The runs had different digest keys, so the paths are not known."
	}
	return "To see where, collect both runs with INQUEST_DIGEST_KEY set."
}

// comparePaths reports the paths at which the values differ, and marks those that are new or gone.
func (c *comparison) comparePaths(about *deployed, theirs []counterpart, topic valuesTopic) {
	fieldsOf := func(item *deployed) fields {
		paths := fields{}
		for path, value := range item.values().ByPath() {
			paths[path] = field{value: value}
		}
		return paths
	}
	ours := fieldsOf(about)
	versions := []version{{counterpart{about, c.failure}, ours}}
	for _, other := range theirs {
		versions = append(versions, version{other, fieldsOf(other.deployed)})
	}
	changed := c.changesAmong(versions, topic.code)
	if len(changed) == 0 {
		return
	}
	for i, path := range changed {
		if !ours.has(path) {
			changed[i] += " (gone)"
		} else if !versions[1].fields.has(path) {
			changed[i] += " (new)"
		}
	}
	var details []string
	for _, path := range changed {
		details = append(details, "differs at "+path)
	}
	c.Changed = append(c.Changed, c.change(about, topic.code, c.failure.Index.Quote(topic.differ+" at "+words.Listed(changed, pathsShown)+"."), details))
}
