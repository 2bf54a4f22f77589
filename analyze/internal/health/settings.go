package health

import (
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

// SettingsMistake is the code of the doubt that the user's health rules were not all applied.
const SettingsMistake = "settings-mistake"

// maxTypos is how many letters of a kind's name may be wrong for it to count as misspelt.
const maxTypos = 2

// UnmatchedRules returns the health rules whose kind is not in the evidence, not even as an empty list.
func UnmatchedRules(ix *cluster.Index) (unmatched []kube.HealthRule) {
	for _, rule := range ix.Evidence().Health {
		rule := kube.HealthRule(rule)
		coversObject := func(o *cluster.Object) bool { return rule.Covers(o.Group, o.Kind) }
		coversList := func(read bundle.Read) bool { return read.Outcome != bundle.NotServed && rule.CoversResource(read.What) }
		isListed := slices.ContainsFunc(unmatched, func(other kube.HealthRule) bool { return other.Kind == rule.Kind })
		if !isListed && !slices.ContainsFunc(ix.Objects(), coversObject) && !slices.ContainsFunc(ix.Evidence().Reads, coversList) {
			unmatched = append(unmatched, rule)
		}
	}
	return unmatched
}

// settingsDoubts reports mistakes in the settings file, and health rules whose kind seems misspelt. A rule for an
// operator that is not installed raises no doubt, because one file often serves several jobs.
func settingsDoubts(ix *cluster.Index) (doubts []Doubt) {
	for _, read := range ix.Evidence().Reads {
		if read.What == readname.Settings {
			doubts = append(doubts, doubt(cluster.Key{}, SettingsMistake, noFailureBut+"the settings have a mistake",
				"Some of the settings were ignored: "+ix.Quote(read.Detail), "correct the file, and collect again"))
		}
	}
	for _, rule := range UnmatchedRules(ix) {
		if meant := likelyMeant(ix, rule); meant != nil {
			problem := "the health rule for " + ix.Quote(rule.Kind) + " matches no kind"
			doubts = append(doubts, doubt(cluster.Key{}, SettingsMistake, noFailureBut+problem,
				"No rule judged "+meant.Kind+" "+meant.Name+", and "+problem, "write the rule's kind as "+meant.Kind+"."+meant.Group))
		}
	}
	return doubts
}

// likelyMeant returns a custom resource with no rule of its own that an unmatched rule may have been written for, or nil.
// For Queue.example.test, such rules are Queu.example.test, Queue.exampel.test and the short name qu.example.test.
func likelyMeant(ix *cluster.Index, rule kube.HealthRule) (meant *cluster.Object) {
	name, _, _ := strings.Cut(strings.ToLower(rule.Kind), ".")
	for _, o := range ix.Objects() {
		if !o.IsCustom() || kinds.InGroup(o.Group, o.Kind) != nil || hasRule(ix, o) {
			continue
		}
		if smetrics.WagnerFischer(name, strings.ToLower(o.Kind), 1, 1, 1) <= maxTypos {
			return o
		}
		if meant == nil && strings.HasSuffix(strings.ToLower(rule.Kind), "."+o.Group) {
			meant = o
		}
	}
	return meant
}

func hasRule(ix *cluster.Index, o *cluster.Object) bool {
	return slices.ContainsFunc(ix.Evidence().Health, func(rule bundle.HealthRule) bool { return kube.HealthRule(rule).Covers(o.Group, o.Kind) })
}
