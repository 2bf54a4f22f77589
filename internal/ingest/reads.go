package ingest

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/archive"
)

// kinds maps the resources that analysis reads to their kinds.
var kinds = map[string]string{
	"helmreleases": "HelmRelease", "kustomizations": "Kustomization", "helmcharts": "HelmChart", "helmrepositories": "HelmRepository",
	"ocirepositories": "OCIRepository", "gitrepositories": "GitRepository", "externalartifacts": "ExternalArtifact",
	"pods": "Pod", "events": "Event", "nodes": "Node", "services": "Service", "endpointslices": "EndpointSlice",
	"deployments": "Deployment", "replicasets": "ReplicaSet", "daemonsets": "DaemonSet", "statefulsets": "StatefulSet",
	"jobs": "Job", "cronjobs": "CronJob", "persistentvolumeclaims": "PersistentVolumeClaim", "resourcequotas": "ResourceQuota",
	"validatingwebhookconfigurations": "ValidatingWebhookConfiguration", "mutatingwebhookconfigurations": "MutatingWebhookConfiguration",
}

// resourceOf returns the key of kinds that a plural, a kind or another tool's spelling stands for, or "".
func resourceOf(name string) string {
	name = strings.ToLower(strings.ReplaceAll(name, "-", ""))
	if name == "pvcs" {
		return "persistentvolumeclaims"
	}
	for _, plural := range []string{name, name + "s", strings.TrimSuffix(name, "y") + "ies"} {
		if kinds[plural] != "" {
			return plural
		}
	}
	return ""
}

// resourceOfFile returns the read that a file named after a resource stands for, or "".
func resourceOfFile(name string) string {
	switch stem := stem(name); {
	case stem == "helm-secrets":
		return bundle.ReadHelmStorage
	case kinds[stem] != "":
		return stem
	}
	return ""
}

func failedRead(file archive.File, problem error) bundle.Read {
	detail := firstLine(problem.Error())
	if what := resourceOfFile(file.Path); what != "" {
		return bundle.Read{What: what, Outcome: outcomeOf(detail), Detail: file.Path + ": " + detail}
	}
	return bundle.Read{What: file.Path, Outcome: bundle.Failed, Detail: detail}
}

// outcomeOf classifies the error of a read.
func outcomeOf(problem string) bundle.Outcome {
	switch {
	case strings.Contains(problem, "doesn't have a resource type"):
		return bundle.NotServed
	case strings.Contains(strings.ToLower(problem), "forbidden"):
		return bundle.Forbidden
	}
	return bundle.Failed
}

var (
	listMark = regexp.MustCompile(`"kind": ?"(\w*)List"|"items": ?\[`)
	nextPage = regexp.MustCompile(`"continue": ?"[^"]`)
)

// listReads says what a document of unknown origin covers, given the objects in it. Only a list covers anything.
// One whose items share a namespace may have been asked for with -n, so it vouches for that namespace only.
func listReads(document []byte, list *bundle.Evidence, source string) (reads []bundle.Read) {
	// A list's own fields are at its ends, in either key order.
	const reach = 300
	ends := bytes.Join([][]byte{document[:min(reach, len(document))], document[max(0, len(document)-reach):]}, nil)
	if !listMark.Match(ends) {
		return nil
	}
	covered := namespacesByResource(list)
	for _, what := range slices.Sorted(maps.Keys(covered)) {
		read := bundle.Read{What: what, Outcome: bundle.OK}
		if namespaces := slices.Collect(maps.Keys(covered[what])); len(namespaces) == 1 {
			read.Namespace = namespaces[0]
		}
		if nextPage.Match(ends) {
			read.Outcome, read.Detail = bundle.CutOff, source+" is one page of a longer list"
		}
		reads = append(reads, read)
	}
	if what := resourceOfFile(source); len(covered) == 0 && what != "" {
		reads = append(reads, bundle.Read{What: what, Outcome: bundle.OK})
	}
	return reads
}

func namespacesByResource(e *bundle.Evidence) map[string]map[string]bool {
	covered := map[string]map[string]bool{}
	note := func(what, namespace string) {
		if covered[what] == nil {
			covered[what] = map[string]bool{}
		}
		covered[what][namespace] = true
	}
	for _, o := range e.HelmReleases {
		note("helmreleases", o.Namespace)
	}
	for _, o := range e.Resources {
		if o.Kind == "Kustomization" {
			note("kustomizations", o.Namespace)
		}
	}
	for _, o := range e.Pods {
		note("pods", o.Namespace)
	}
	for _, o := range e.Events {
		note("events", o.Namespace)
	}
	for _, o := range e.Services {
		note("services", o.Namespace)
	}
	for _, o := range e.Workloads {
		note(strings.ToLower(o.Kind)+"s", o.Namespace)
	}
	for _, o := range e.Revisions {
		note(bundle.ReadHelmStorage, o.StorageNamespace)
	}
	if len(e.Nodes) > 0 {
		note("nodes", "")
	}
	return covered
}

// withdrawDoubted drops the claim to have listed a resource wherever another read of it fell short.
func withdrawDoubted(evidence *bundle.Evidence) {
	doubted := map[string][]string{}
	for _, read := range evidence.Reads {
		if read.Outcome != bundle.OK && read.Outcome != bundle.NotServed {
			doubted[read.What] = append(doubted[read.What], read.Namespace)
		}
	}
	evidence.Reads = slices.DeleteFunc(evidence.Reads, func(read bundle.Read) bool {
		return read.Outcome == bundle.OK && slices.ContainsFunc(doubted[read.What], func(namespace string) bool {
			return namespace == "" || read.Namespace == "" || namespace == read.Namespace
		})
	})
}
