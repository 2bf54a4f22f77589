package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
)

const notCollected = "not-collected"

// gaps lists the reads that fell short, then the evidence that a verdict leans on and nobody tried to read.
func (q *inquiry) gaps() []Gap {
	type key struct {
		what    string
		outcome bundle.Outcome
	}
	short, tried := map[key][]bundle.Read{}, map[string]bool{}
	for _, read := range q.Reads {
		if tried[read.What] = true; read.Outcome != bundle.OK {
			short[key{read.What, read.Outcome}] = append(short[key{read.What, read.Outcome}], read)
		}
	}
	var gaps []Gap
	for k, reads := range short {
		// A kind that is not served has no objects, so nothing is missing. Usage exists whether served or not.
		isUsage := k.what == bundle.ReadNodeUsage || k.what == bundle.ReadPodUsage
		// A kind that the user named is told of as it was typed, and may be a typo. The usual ones are told of with their group.
		named := strings.HasPrefix(reads[0].Detail, k.what+" is ")
		if k.outcome == bundle.NotServed && (!isUsage && !named && k.what != "helmreleases" || q.collected(k.what)) {
			continue
		}
		gaps = append(gaps, Gap{What: k.what, Why: string(k.outcome), Detail: q.quote(describeReads(reads))})
	}
	for what, held := range map[string]bool{
		"helmreleases":         len(q.HelmReleases) > 0 || !q.hasFlux(),
		"pods":                 len(q.Pods) > 0,
		"events":               len(q.Events) > 0,
		"nodes":                len(q.Nodes) > 0,
		bundle.ReadHelmStorage: len(q.Revisions) > 0,
		bundle.ReadNodeUsage:   len(q.Usage) > 0,
		bundle.ReadLog:         len(q.Logs) > 0 || tried[bundle.ReadPreviousLog] || tried[bundle.ReadNodeUsage],
	} {
		if !held && !tried[what] {
			gaps = append(gaps, Gap{What: what, Why: notCollected})
		}
	}
	slices.SortFunc(gaps, func(a, b Gap) int { return cmp.Or(strings.Compare(a.Why, b.Why), strings.Compare(a.What, b.What)) })
	return gaps
}

func describeReads(reads []bundle.Read) string {
	var details []string
	for _, read := range reads {
		where := strings.Trim(read.Namespace+"/"+read.Name, "/")
		details = append(details, strings.Trim(where+": "+read.Detail, ": "))
	}
	slices.Sort(details)
	if details = slices.Compact(details); len(details) > 1 {
		return fmt.Sprintf("%s; and %d more", details[0], len(details)-1)
	}
	return details[0]
}

// hasFlux reports whether anything in the evidence shows that Flux manages the cluster.
func (q *inquiry) hasFlux() bool {
	return slices.ContainsFunc(q.units, (*unit).isFlux) ||
		slices.ContainsFunc(q.Resources, func(r *bundle.Resource) bool { return r.Kind == "HelmChart" || r.Kind == "HelmRepository" }) ||
		slices.ContainsFunc(q.pods, func(p *pod) bool { return runsController(p.spec, "helm-controller") }) ||
		slices.ContainsFunc(q.Workloads, func(w *bundle.Workload) bool { return runsController(&w.Spec.Template.Spec, "helm-controller") })
}
