// Package inquest is the Go API of inquest. It explains why an install or a test on Kubernetes failed.
//
// A test only needs to call [Record]. [Wait] replaces a polling loop, [Snapshot] judges a cluster at any moment, and
// [Load] reads what a run left behind. None of them changes the cluster.
//
// A verdict is an [analyze.Verdict], which package report writes as text, JSON, HTML and more. Like the command, this
// package reads known failures and health rules from .inquest.yaml in the working folder.
package inquest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

// Cluster says which cluster to read. The zero value reads every namespace of the cluster that kubectl would use.
type Cluster struct {
	// Config, if set, overrides Kubeconfig and Context. Those two work like kubectl's flags of the same names.
	Config              *rest.Config
	Kubeconfig, Context string
	// Namespaces narrows what is read.
	Namespaces []string
	// Redact holds regular expressions whose matches are scrubbed, besides the secrets that inquest finds itself.
	Redact []string
	// KeepSpecs also keeps custom resources' specs and whole statuses, the data of ConfigMaps and env values, all scrubbed.
	KeepSpecs bool
}

func (c Cluster) options(settings workflow.Settings) collect.Options {
	return collect.Options{
		Config: c.Config, Kubeconfig: c.Kubeconfig, Context: c.Context, Namespaces: c.Namespaces, Redact: c.Redact,
		KeepSpecs: c.KeepSpecs, Health: settings.Health,
	}
}

// Load reads the inputs of one run: anything that inquest analyze takes, except a stored verdict. Pass the result to
// [analyze.Run], or to [analyze.Compare] with the evidence of a green run. Unlike a verdict, the evidence may contain
// secrets.
func Load(paths ...string) (*bundle.Evidence, error) {
	if len(paths) == 0 {
		return nil, errors.New("there is no path to load")
	}
	settings, err := workflow.LoadSettings("")
	if err != nil {
		return nil, err
	}
	return workflow.LoadEvidence(paths, ingest.Options{Stdin: os.Stdin}, settings.Health)
}

// snapshotTimeout is the same as the default timeout of inquest collect.
const snapshotTimeout = 2 * time.Minute

// Snapshot reads the cluster and returns its verdict. Unless out is empty it also writes a bundle there, as a folder or a .tar.gz.
// It takes two minutes at most. A cluster that does not answer is no error: the verdict is then inconclusive, and says why.
func Snapshot(ctx context.Context, cluster Cluster, out string) (*analyze.Verdict, error) {
	settings, err := workflow.LoadSettings("")
	if err != nil {
		return nil, err
	}
	request := collectRequest(cluster, settings, out)
	if err := request.Cluster.Validate(); err != nil {
		return nil, err
	}
	if out != "" {
		collected, err := workflow.Collect(ctx, request)
		return collected.Stored, err
	}
	evidence, err := workflow.LiveEvidence(ctx, request)
	if err != nil {
		return nil, err
	}
	verdict := analyze.Internal(analysis.Key).Inspect(evidence)
	analyze.Internal(analysis.Key).LabelKnown(verdict, settings.Known)
	return verdict, nil
}

func collectRequest(cluster Cluster, settings workflow.Settings, out string) workflow.CollectRequest {
	return workflow.CollectRequest{
		Cluster: cluster.options(settings), Out: out, ToolVersion: version(), Timeout: snapshotTimeout, Labels: workflow.Labels{Known: settings.Known},
	}
}

// version returns the version of this module that the importing program was built with, or "dev".
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/inquest/inquest" {
				return module.Version
			}
		}
	}
	return "dev"
}

func asText(verdict *analyze.Verdict) string {
	var text strings.Builder
	if err := report.Verdict(&text, "text", verdict, report.Style{}); err != nil {
		fmt.Fprintln(&text, err)
	}
	return strings.TrimRight(text.String(), "\n")
}
