package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/words"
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
	// isPath is set if the field's name is its path in the manifest, and not a phrase.
	isPath bool
	// isDefault is set if the API server fills in this value, so that it equals a field that is not set.
	isDefault bool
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
		return a.isDefault || b.isDefault
	}
	if a.value == b.value {
		return true
	}
	hides := func(mask string) bool { return mayHide(a.value, b.value, mask) || mayHide(b.value, a.value, mask) }
	return a.mayBeMasked && hides(redact.Mask) || hides(supportBundleMask)
}

// supportBundleMask is what Troubleshoot writes in place of a secret in a support bundle, at any place in an object.
const supportBundleMask = "***HIDDEN***"

// mayHide reports whether a redacted text could be the redacted form of another text.
func mayHide(masked, text, mask string) bool {
	parts := strings.Split(masked, mask)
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

// specTopic is a part of a spec that is compared. read returns nil for an object of another kind. noun names the part if
// it cannot be compared, and is empty if that is not worth saying.
type specTopic struct {
	code, noun string
	read       func(*deployed) fields
}

var specTopics = []specTopic{
	{codeService, "Ports and selectors", serviceFields},
	{codeWorkload, "Pod templates", workloadFields},
	{codeSpec, "Specs", manifestFields},
	{codeSpec, "", releaseFields},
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
	whole := fullest(theirs)
	for _, topic := range specTopics {
		switch {
		case topic.read(about) == nil:
		case about.showsSpec() && len(whole) > 0:
			c.compareTopic(topic, topic.versionsOf(append([]counterpart{{about, c.failure}}, whole...)), missed)
		case topic.noun != "":
			missed.add(topic.noun+" not compared, since a run does not show the whole spec", about.Key)
		}
	}
}

// fullest returns the counterparts that show their whole spec. If there are none, it returns those of which a bundle
// kept a few fields.
func fullest(theirs []counterpart) []counterpart {
	shown := list.Where(theirs, counterpart.showsSpec)
	if whole := list.Where(shown, func(other counterpart) bool { return !other.hasOnlyAllowList() }); len(whole) > 0 {
		return whole
	}
	return shown
}

// versionsOf reads the topic's fields of an object in each run.
func (topic specTopic) versionsOf(all []counterpart) (versions []version) {
	hasBundle := slices.ContainsFunc(all, counterpart.isFromABundle)
	for _, one := range all {
		item := *one.deployed
		item.isBesideABundle = hasBundle
		read := topic.read(&item)
		if read == nil {
			read = fields{} // the object has another shape in this run
		}
		versions = append(versions, version{one, read})
	}
	return versions
}

// compareTopic reports how the first version, which is that of the compared run, differs from the others.
func (c *comparison) compareTopic(topic specTopic, versions []version, missed uncompared) {
	about, ours := versions[0].deployed, versions[0].fields
	if topic.code == codeWorkload && !addMaskedEnv(versions) {
		missed.add("Env values not compared, since a run has them masked and has no digest of them", about.Key)
	}
	if reason := whyNotWhole(versions); reason != "" {
		missed.add(reason, about.Key)
	}
	if slices.ContainsFunc(versions, version.hasOnlyAllowList) {
		keepCommonFields(versions)
	}
	c.lacksClassParameters = c.lacksClassParameters || c.failure.usesClass(about) && slices.ContainsFunc(versions, version.isFromABundle)
	if changed := c.changesAmong(versions, topic.code); len(changed) > 0 {
		c.Changed = append(c.Changed, c.changeOfFields(about, topic.code, changed, ours, versions[1].fields))
	}
}

// changesAmong returns the fields in which the first version differs from the others, and reports the rest as noise.
func (c *comparison) changesAmong(versions []version, code string) []string {
	green := map[*side][]fields{}
	for _, v := range versions[1:] {
		green[v.pass] = append(green[v.pass], v.fields)
	}
	changed, noise := differences(versions[0].fields, green)
	c.reportNoise(versions[0].deployed, code, noise, len(green))
	return c.withoutNewAddresses(withoutRepeatedEnv(changed), versions, len(green), code)
}

func (c *comparison) changeOfFields(about *deployed, code string, changed []string, ours, green fields) cause.Note {
	slices.SortStableFunc(changed, func(a, b string) int { return order.FalseFirst(ours[a].shown == "", ours[b].shown == "") })
	var clauses, sentences []string
	for _, name := range changed {
		clause := c.failure.Index.Quote(describeField(name, ours, green))
		clauses = append(clauses, clause)
		// A field's path keeps its case, so that it can be searched for.
		if !ours[name].isPath && !green[name].isPath {
			clause = words.Capitalized(clause)
		}
		sentences = append(sentences, clause+".")
	}
	return c.change(about, code, firstFew(sentences), clauses)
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
