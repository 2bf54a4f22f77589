package ingest

import (
	"encoding/json"
	"strconv"

	stats "k8s.io/kubelet/pkg/apis/stats/v1alpha1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
)

// addHelmHistory reads the helm collector's file. It leaves out pending releases, so it is no complete read of Helm's storage.
func addHelmHistory(evidence *bundle.Evidence, file archive.File) {
	var releases []struct {
		ReleaseName, Namespace, Chart, ChartVersion, AppVersion string

		ReleaseHistory []struct {
			Revision, Date, Status string
			Values                 json.RawMessage
		}
	}
	if err := json.Unmarshal(file.Data, &releases); err != nil {
		evidence.Reads = append(evidence.Reads, failedRead(file, err))
		return
	}
	for _, release := range releases {
		for _, entry := range release.ReleaseHistory {
			evidence.Secrets = append(evidence.Secrets, redact.ValueSecrets(entry.Values)...)
			if version, err := strconv.Atoi(entry.Revision); err == nil && release.ReleaseName != "" {
				evidence.Revisions = append(evidence.Revisions, &bundle.Revision{
					Name: release.ReleaseName, Namespace: release.Namespace, StorageNamespace: release.Namespace,
					Version: version, Status: entry.Status, Started: parseTime(entry.Date),
					Chart: release.Chart, ChartVersion: release.ChartVersion, AppVersion: release.AppVersion,
					Origin: bundle.Origin{Source: file.Path, Partial: true},
				})
			}
		}
	}
}

// addKubeletSummary reads the node-metrics collector's file, which is the kubelet's /stats/summary.
func addKubeletSummary(evidence *bundle.Evidence, file archive.File) {
	var summary stats.Summary
	if err := json.Unmarshal(file.Data, &summary); err != nil {
		evidence.Reads = append(evidence.Reads, bundle.Read{What: readname.NodeUsage, Outcome: bundle.Failed, Detail: file.Path + ": " + err.Error()})
		return
	}
	add := func(usage bundle.Usage, cpu *stats.CPUStats, memory *stats.MemoryStats) {
		usage.From = "kubelet"
		if cpu != nil && cpu.UsageNanoCores != nil {
			usage.Time, usage.MilliCPU = cpu.Time.UTC(), new(int64(*cpu.UsageNanoCores/1e6))
		}
		if memory != nil && memory.WorkingSetBytes != nil {
			usage.Time, usage.MemoryBytes = memory.Time.UTC(), new(int64(*memory.WorkingSetBytes))
		}
		if usage.MilliCPU != nil || usage.MemoryBytes != nil {
			evidence.Usage = append(evidence.Usage, usage)
		}
	}
	add(bundle.Usage{Node: summary.Node.NodeName}, summary.Node.CPU, summary.Node.Memory)
	for _, pod := range summary.Pods {
		add(bundle.Usage{Node: summary.Node.NodeName, Namespace: pod.PodRef.Namespace, Pod: pod.PodRef.Name}, pod.CPU, pod.Memory)
	}
}
