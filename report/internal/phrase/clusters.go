package phrase

import (
	"reflect"
	"strings"

	"github.com/inquest/inquest/analyze"
)

// ClusterFacts has a line for each cluster of a run that has several.
func ClusterFacts(v *analyze.Verdict) (facts []Fact) {
	for _, cluster := range v.Clusters {
		state := string(cluster.Outcome)
		if cluster.Outcome == analyze.Failed {
			state = "failing"
		}
		summary := cluster.Summary
		if brief, caveat, _ := strings.Cut(summary, "; "); v.Outcome == analyze.Healthy || strings.HasSuffix(v.Summary, "; "+caveat) {
			summary = brief // the headline has the rest
		}
		facts = append(facts, Fact{Label: "cluster", Text: cluster.Name + " is " + state + ": " + summary, Lines: 2})
	}
	return facts
}

// ClusterTag is what follows the name of an object in a run of several clusters.
func ClusterTag(cluster string) string {
	if cluster == "" {
		return ""
	}
	return " [" + cluster + "]"
}

// Untagged removes the root's own cluster from a name, since the root's heading already shows it.
func Untagged(name string, root analyze.Root) string {
	return strings.TrimSuffix(name, ClusterTag(root.Cluster))
}

// TagVerdict returns a copy of a verdict in which the name of every object ends in its cluster, as in "web [workload]".
// Every format then shows the cluster, and can tell apart objects of the same name. A verdict on one cluster is
// returned as it is.
func TagVerdict(v *analyze.Verdict) *analyze.Verdict {
	if len(v.Clusters) == 0 {
		return v
	}
	tagged := *v
	tag(reflect.ValueOf(&tagged).Elem(), "")
	// An edge's target and a blocked release's roots can be in another cluster.
	for i, edge := range v.Edges {
		if edge.ToCluster != "" {
			tagged.Edges[i].To.Name = edge.To.Name + ClusterTag(edge.ToCluster)
		}
	}
	for i, blocked := range v.Blocked {
		for j := range min(len(blocked.Roots), len(blocked.RootClusters)) {
			tagged.Blocked[i].Roots[j].Name = blocked.Roots[j].Name + ClusterTag(blocked.RootClusters[j])
		}
	}
	return &tagged
}

// TagTriage is TagVerdict for a triage.
func TagTriage(t *analyze.Triage) *analyze.Triage {
	tagged := *t
	tag(reflect.ValueOf(&tagged).Elem(), "")
	return &tagged
}

// tag replaces each pointer and slice in a value by a copy, and tags each name with the nearest field called Cluster.
func tag(value reflect.Value, cluster string) {
	switch value.Kind() {
	case reflect.Pointer:
		if value.IsNil() {
			return
		}
		copied := reflect.New(value.Type().Elem())
		copied.Elem().Set(value.Elem())
		value.Set(copied)
		tag(copied.Elem(), cluster)
	case reflect.Slice:
		if value.Len() == 0 {
			return
		}
		value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
		for i := range value.Len() {
			tag(value.Index(i), cluster)
		}
	case reflect.Struct:
		if own := value.FieldByName("Cluster"); own.IsValid() {
			cluster = own.String()
		}
		tagOwnText(value.Addr().Interface(), cluster)
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				tag(field, cluster)
			}
		}
	default:
	}
}

// tagOwnText marks one part of a verdict with its cluster's name.
func tagOwnText(value any, cluster string) {
	if cluster == "" {
		return
	}
	switch value := value.(type) {
	case *analyze.Ref:
		if value.Name != "" {
			value.Name += ClusterTag(cluster)
		}
	case *analyze.NodeResources:
		value.Name += ClusterTag(cluster)
	case *analyze.Finding:
		if isShownWithoutName(*value) && value.Code != "test-failed" {
			value.Text = "[" + cluster + "] " + value.Text
		}
	}
}
