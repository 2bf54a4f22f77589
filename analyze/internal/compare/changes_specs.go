package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/secret/redact"
)

// fields holds the settings of an object. A key is the name that a finding uses, such as "the selector".
type fields map[string]field

type field struct {
	// value is what is compared. Parts that vary in every run, such as a generated namespace, are removed.
	value string
	// shown is the value as a finding prints it. It is empty if the value may be secret.
	shown string
	// partOf names the parent field, such as the container of an env variable. If the parent was added or removed, its
	// details are not reported too.
	partOf string
	// mayBeMasked is set if redaction may have replaced any part of the value.
	mayBeMasked bool
}

func (f fields) has(name string) bool {
	_, has := f[name]
	return has
}

// agrees reports whether two objects may have the same value in a field. A redacted part matches anything.
func (f fields) agrees(other fields, name string) bool {
	a, b := f[name], other[name]
	if whole := cmp.Or(a.partOf, b.partOf); whole != "" && f.has(whole) != other.has(whole) {
		return true
	}
	if f.has(name) != other.has(name) {
		return false
	}
	if a.value == b.value {
		return true
	}
	return a.mayBeMasked && (mayHide(a.value, b.value) || mayHide(b.value, a.value))
}

// mayHide reports whether a redacted text could be the redacted form of another text.
func mayHide(masked, text string) bool {
	parts := strings.Split(masked, redact.Mask)
	rest, matches := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 || !matches {
		return false
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, matches = strings.Cut(rest, part); !matches {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// specTopics are the parts of a spec that are compared. Each reader returns nil for an object of another kind.
var specTopics = []struct {
	code, noun string
	read       func(*deployed) fields
}{
	{codeService, "Ports and selectors", serviceFields},
	{codeWorkload, "Pod templates", workloadFields},
	{codeSpec, "Specs", structureFields},
	{codeSpec, "Specs", customFields},
	{codeSpec, "Quotas", quotaFields},
	{codeSpec, "Webhooks", webhookFields},
	{codeSpec, "Roles and bindings", accessFields},
	{codeDependsOn, "", dependencyFields},
	{codeValues, "", valuesFromFields},
}

// version is an object in one run, and its fields.
type version struct {
	counterpart
	fields fields
}

// compareSpecs compares an object's spec with its counterparts', one topic at a time. If a run does not show the whole
// spec, it notes that in missed.
func (c *comparison) compareSpecs(about *deployed, theirs []counterpart, missed uncompared) {
	whole := list.Where(theirs, func(other counterpart) bool { return other.showsSpec() })
	for _, topic := range specTopics {
		ours := topic.read(about)
		if ours == nil {
			continue
		}
		if !about.showsSpec() || len(whole) == 0 {
			if topic.noun != "" {
				sentence := topic.noun + " not compared, since a run does not show the whole spec"
				missed[sentence] = append(missed[sentence], about.Key)
			}
			continue
		}
		versions, green := []version{{counterpart{about, c.failure}, ours}}, map[*side][]fields{}
		for _, other := range whole {
			theirs := topic.read(other.deployed)
			versions, green[other.pass] = append(versions, version{other, theirs}), append(green[other.pass], theirs)
		}
		if topic.code == codeWorkload && !addMaskedEnv(versions) {
			const sentence = "Env values not compared, since a run has them masked and has no digest of them"
			missed[sentence] = append(missed[sentence], about.Key)
		}
		if slices.ContainsFunc(versions, version.hasOnlyAllowList) {
			const sentence = "Specs of custom resources not compared, since a run was collected without --keep-specs"
			missed[sentence] = append(missed[sentence], about.Key)
			keepCommonFields(versions)
		}
		changed, noise := differences(ours, green)
		changed = withoutRepeatedEnv(changed)
		c.reportNoise(about, topic.code, noise, len(green))
		if len(changed) > 0 {
			c.Changed = append(c.Changed, c.changeOfFields(about, topic.code, changed, ours, green[whole[0].pass][0]))
		}
	}
}

func (c *comparison) changeOfFields(about *deployed, code string, changed []string, ours, green fields) cause.Note {
	slices.SortStableFunc(changed, func(a, b string) int { return order.FalseFirst(ours[a].shown == "", ours[b].shown == "") })
	var clauses []string
	for _, name := range changed {
		clauses = append(clauses, c.failure.Index.Quote(describeField(name, ours, green)))
	}
	return c.change(about, code, sentences(clauses), clauses)
}

func describeField(name string, ours, green fields) string {
	now, was := ours[name].shown, green[name].shown
	switch {
	case !green.has(name) && now == "":
		return name + " is new"
	case !ours.has(name) && was == "":
		return name + " is gone"
	case ours.has(name) && green.has(name) && (now == "" || was == ""):
		return name + " differs"
	}
	return name + " is " + cmp.Or(now, "not set") + ", and was " + cmp.Or(was, "not set") + " when green"
}
