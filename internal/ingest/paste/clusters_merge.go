package paste

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

// clusterView is what a text shows of one cluster.
type clusterView struct {
	cluster cluster
	*bundle.Evidence
}

// troubles rates everything that the view shows.
func (v clusterView) troubles() map[bundle.Ref]trouble {
	troubles := map[bundle.Ref]trouble{}
	for _, event := range v.Events {
		if _, known := troubles[refOf(event)]; !known {
			troubles[refOf(event)] = fine
		}
		if event.Type == corev1.EventTypeWarning {
			troubles[refOf(event)] = unready
		}
	}
	for ref, record := range records(v.Evidence) {
		troubles[ref] = troubleOf(record)
	}
	newest := map[bundle.Ref]int{}
	for _, revision := range v.Revisions {
		if ref := releaseRef(revision); revision.Version >= newest[ref] {
			if newest[ref], troubles[ref] = revision.Version, fine; revision.Status == "failed" {
				troubles[ref] = failing
			} else if strings.HasPrefix(revision.Status, "pending") {
				troubles[ref] = unready
			}
		}
	}
	return troubles
}

// mergeClusters joins the views so that one cluster's health cannot hide another's failure. If any shows trouble,
// those that show none are left out, and of objects with the same name the worst is kept.
func mergeClusters(views []clusterView, source string) *bundle.Evidence {
	if len(views) == 1 {
		return views[0].Evidence
	}
	all := &bundle.Evidence{}
	var shown, troubled []clusterView
	for _, view := range views {
		all.Secrets = append(all.Secrets, view.Secrets...)
		troubles := slices.Collect(maps.Values(view.troubles()))
		if len(troubles) == 0 {
			all.Reads = append(all.Reads, view.Reads...)
		} else if shown = append(shown, view); slices.Max(troubles) > fine {
			troubled = append(troubled, view)
		}
	}
	gap := bundle.Read{What: source, Outcome: bundle.CutOff, Detail: "the text is of several clusters: " + namesOf(shown)}
	judged := shown
	if len(troubled) > 0 {
		gap.What, judged = bundle.ReadSnapshot, troubled
	}
	if len(judged) < len(shown) {
		gap.Detail += "; judged: " + namesOf(judged)
	}
	addWorst(all, judged)
	if len(shown) > 1 {
		all.Reads = append(all.Reads, gap)
	}
	return all
}

func namesOf(views []clusterView) string {
	const most = 4
	var names []string
	for _, view := range views[:min(len(views), most)] {
		names = append(names, view.cluster.String())
	}
	if len(views) > most {
		names = append(names, fmt.Sprintf("and %d more", len(views)-most))
	}
	return strings.Join(names, ", ")
}

// addWorst takes each object, with its events, from the first of the clusters in which it fares worst.
func addWorst(all *bundle.Evidence, views []clusterView) {
	type choice struct {
		from    cluster
		trouble trouble
	}
	chosen, showing := map[bundle.Ref]choice{}, map[string]map[cluster]bool{}
	for _, view := range views {
		for ref, trouble := range view.troubles() {
			if best, known := chosen[ref]; !known || trouble > best.trouble {
				chosen[ref] = choice{view.cluster, trouble}
			}
			if showing[listOf(ref.Kind)] == nil {
				showing[listOf(ref.Kind)] = map[cluster]bool{}
			}
			showing[listOf(ref.Kind)][view.cluster] = true
		}
	}
	for _, view := range views {
		keeps := func(ref bundle.Ref) bool { return chosen[ref].from == view.cluster }
		appendKept(&all.HelmReleases, view.HelmReleases, keeps)
		appendKept(&all.Resources, view.Resources, keeps)
		appendKept(&all.Workloads, view.Workloads, keeps)
		appendKept(&all.Pods, view.Pods, keeps)
		appendKept(&all.Nodes, view.Nodes, keeps)
		appendKept(&all.Claims, view.Claims, keeps)
		appendKept(&all.Events, view.Events, keeps)
		all.Revisions = append(all.Revisions, slices.DeleteFunc(view.Revisions, func(r *bundle.Revision) bool { return !keeps(releaseRef(r)) })...)
		all.Services, all.Webhooks = append(all.Services, view.Services...), append(all.Webhooks, view.Webhooks...)
		// One cluster's table does not say what is missing from another.
		all.Reads = append(all.Reads, slices.DeleteFunc(view.Reads, func(read bundle.Read) bool { return read.Outcome == bundle.OK && len(showing[read.What]) > 1 })...)
		if view.Time.After(all.Time) {
			all.Time = view.Time
		}
	}
}

func appendKept[T metav1.Object](into *[]T, records []T, keeps func(bundle.Ref) bool) {
	for _, record := range records {
		if keeps(refOf(record)) {
			*into = append(*into, record)
		}
	}
}
