// Package serve lets kubectl read a stored run: it gives each of its clusters a read-only API server on loopback.
package serve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Request says what to serve.
type Request struct {
	Path  string
	Input ingest.Options
	// Cluster picks one cluster of the run. At is a time or the name of a test. Either may be empty.
	Cluster, At string
	// Note is called with each remark for the user, such as which moment is being served.
	Note func(string)
}

// Cluster is a cluster to serve, with the name of its kubeconfig context.
type Cluster struct {
	Name string
	*view.Cluster
}

// unnamedCluster is the context name for a cluster that has no name of its own.
const unnamedCluster = "inquest"

// Load reads a run, and returns its clusters at the moment that was asked for.
func Load(request Request) ([]Cluster, error) {
	redactor, err := redact.WithPatterns(request.Input.Redact)
	if err != nil {
		return nil, err
	}
	request.Input.Redactor, request.Input.Verbatim = redactor, true
	run, err := workflow.Load([]string{request.Path}, request.Input)
	if err != nil {
		return nil, err
	}
	chosen, err := request.choose(combine.PerCluster(run))
	if err != nil {
		return nil, err
	}
	if request.At != "" {
		if chosen, err = request.goBack(chosen, redactor); err != nil {
			return nil, err
		}
	}
	var clusters []Cluster
	for _, evidence := range chosen {
		cluster := Cluster{nameOf(evidence), view.New(evidence, cmp.Or(ingest.CaptureTime(evidence), time.Now()), redactor)}
		for _, note := range cluster.Notes() {
			request.Note(prefixFor(evidence, chosen) + note)
		}
		clusters = append(clusters, cluster)
	}
	return clusters, nil
}

func nameOf(cluster *bundle.Evidence) string {
	return cmp.Or(cluster.Label, cluster.Stored.Name, unnamedCluster)
}

// prefixFor starts a note on one cluster with its name, if there are others.
func prefixFor(cluster *bundle.Evidence, all []*bundle.Evidence) string {
	if len(all) == 1 {
		return ""
	}
	return "cluster " + nameOf(cluster) + ": "
}

var errNoObjects = errors.New("holds no whole objects: inquest serve needs a bundle, a support bundle, a must-gather, " +
	"or the output of kubectl get -o json or -o yaml")

// choose returns the clusters that have objects, or the one of them that was asked for.
func (r Request) choose(all []*bundle.Evidence) (chosen []*bundle.Evidence, err error) {
	var names []string
	for _, cluster := range all {
		if len(cluster.Stored.Objects) == 0 {
			continue
		}
		names = append(names, nameOf(cluster))
		if r.Cluster == "" || r.Cluster == nameOf(cluster) {
			chosen = append(chosen, cluster)
		}
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%s %w", r.Path, errNoObjects)
	case len(chosen) == 0:
		return nil, fmt.Errorf("there are no objects of a cluster named %q: the input has %s", r.Cluster, strings.Join(names, ", "))
	}
	for _, cluster := range all {
		if r.Cluster == "" && !slices.Contains(chosen, cluster) {
			r.Note("cluster " + nameOf(cluster) + " is not served, since the input has none of its objects")
		}
	}
	return chosen, nil
}
