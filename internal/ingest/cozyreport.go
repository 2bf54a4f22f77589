package ingest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/paste"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store/codec"
)

// cozyreport finds Cozystack's reports: tables of everything, details of what is unhealthy,
// and crust-gather snapshots from the moments at which tests failed.
type cozyreport struct{}

const (
	formatCozyreport = "cozyreport"
	// cozyHost is the folder of a snapshot of the host. That of a nested cluster is named after its kubeconfig.
	cozyHost = "host"
)

var (
	cozyGenerated   = lazy.Regexp(`(?m)^Generated: (\S+)`)
	cozyTable       = lazy.Regexp(`^kubernetes/(helmreleases|pods|nodes|pvcs)\.txt$`)
	cozyDetail      = lazy.Regexp(`^kubernetes/(helmreleases|pods|nodes|services|pvc)/(?:([^/]+)/)?([^/]+)/([^/]+)$`)
	cozyPreviousLog = lazy.Regexp(`(?:^|/)previous-logs/([^/_]+)_([^/_]+)_([^/_]+)\.log$`)
)

func (cozyreport) find(input tree) (captures []*capture) {
	for _, t := range input.holding("kubernetes/helmreleases.txt") {
		report := newCapture(formatCozyreport, t.root, rankReport, func() *bundle.Evidence { return readCozyreport(t) })
		report.taken, report.clusterName = generated(t), cozyHost
		snapshots := cozySnapshots(t)
		if slices.ContainsFunc(snapshots, func(c *capture) bool { return c.rank == rankSnapshot }) {
			report.rank = rankEarlier
		}
		captures = append(append(captures, report), snapshots...)
	}
	return captures
}

// cozySnapshots returns the report's snapshots, ranked so that each cluster is judged at its first failure. The report
// itself was made later, when the root cause may have gone away.
func cozySnapshots(report tree) []*capture {
	snapshots := crustGather{}.find(report.sub("snapshots/"))
	var first *capture
	nested := map[string]*capture{}
	for _, c := range snapshots {
		t := report.sub(c.place[len(report.root):])
		c.rank, c.clusterName = rankEarlier, path.Base(c.place)
		if c.clusterName != cozyHost {
			if other := nested[c.clusterName]; other == nil || c.taken.Before(other.taken) {
				nested[c.clusterName] = c
			}
			continue
		}
		read := c.read
		c.read = func() (*bundle.Evidence, error) {
			evidence, err := read()
			addMissingLogs(evidence, cozyPreviousLogs(report.sub(folderOf(c.place)[len(report.root):])).Logs)
			// The snapshot has no Helm storage from which to learn what to redact.
			evidence.Secrets = append(evidence.Secrets, cozyRevisions(report).Secrets...)
			return evidence, err
		}
		usable := len(t.holding("helmrelease/")) > 0 && len(t.holding("v1/pod/")) > 0
		if usable && (first == nil || c.taken.Before(first.taken)) {
			first = c
		}
	}
	if first != nil {
		first.rank, first.failed = rankSnapshot, true
	}
	for _, c := range nested {
		c.rank = rankNested
	}
	return snapshots
}

func generated(t tree) time.Time {
	if m := cozyGenerated.FindSubmatch(t.data("summary.txt")); m != nil {
		return parseTime(string(m[1]))
	}
	return time.Time{}
}

func readCozyreport(t tree) *bundle.Evidence {
	evidence := t.readEach(func(into *bundle.Evidence, file archive.File) { addCozyFile(into, t.name(file), file) })
	combine.Merge(evidence, cozyRevisions(t))
	settleSuffixes(evidence)
	addMissingLogs(evidence, cozyPreviousLogs(t.sub("snapshots/")).Logs)

	// The old layout does not say when it was written, and the newest time in it is the best guess.
	now := generated(t)
	if now.IsZero() {
		now = lastActivity(evidence)
	}
	addText := func(into *bundle.Evidence, file archive.File) { addCozyText(into, t.name(file), file, now) }
	combine.Merge(evidence, t.sub("kubernetes/").readable().readEach(addText))
	addCozyEvents(evidence, t, now)
	evidence.Time = generated(t)
	if now.IsZero() {
		evidence.Time = bundle.Undated
	}
	return evidence
}

// addCozyFile reads what does not depend on the time of the report.
func addCozyFile(evidence *bundle.Evidence, name string, file archive.File) {
	if strings.HasPrefix(name, "snapshots/") {
		return
	}
	file = file.Whole() // the truncation marker can be anywhere in the file
	m := cozyDetail.FindStringSubmatch(name)
	switch {
	case addCozySidecar(evidence, name, file):
	case strings.HasPrefix(name, "flux/") && path.Ext(name) == ".yaml" && resourceOfFile(name) != "":
		if read := cozyRead(file, resourceOfFile(name)); read.Outcome == bundle.OK {
			addList(evidence, file, read.What, "")
		} else {
			evidence.Reads = append(evidence.Reads, read)
		}
	case m == nil && hasObjectExtension(name):
		addCozyExtra(evidence, file)
	case m == nil:
	case path.Ext(name) == ".yaml":
		// YAML that was cut off can still parse, without its status. The table's row is the better record then.
		if read := cozyRead(file, file.Path); read.Outcome == bundle.OK {
			addObjectsOrGap(evidence, file, "")
		} else {
			evidence.Reads = append(evidence.Reads, read)
		}
	case m[1] == "pods" && strings.HasPrefix(m[4], "logs-"):
		addCozyLog(evidence, file, suffixedLog(m[2], m[3], strings.TrimSuffix(strings.TrimPrefix(m[4], "logs-"), ".txt")))
	}
}

// addCozyExtra reads the objects that the report holds of other operators. It skips YAML files that are not Kubernetes
// objects.
func addCozyExtra(evidence *bundle.Evidence, file archive.File) {
	if !looksLikeObjects(file, false) {
		return
	}
	if read := cozyRead(file, file.Path); read.Outcome == bundle.CutOff {
		evidence.Reads = append(evidence.Reads, read)
		return
	}
	if loose := readObjects(file, false); !errors.Is(loose.problem, errFragment) && !kubectlError.Match(file.Data) {
		combine.Merge(evidence, loose.withGap())
	}
}

// addCozyText reads a table or a description.
func addCozyText(evidence *bundle.Evidence, name string, file archive.File, now time.Time) {
	if m := cozyTable.FindStringSubmatch(name); m != nil {
		combine.Merge(evidence, readCozyTable(file, resourceOf(m[1], ""), now))
	} else if m := cozyDetail.FindStringSubmatch(name); m != nil && m[4] == "describe.txt" {
		command := "kubectl describe " + m[1] + " " + m[3]
		if m[2] != "" {
			command += " -n " + m[2]
		}
		combine.Merge(evidence, readOutput(command, file, now))
	}
}

func readCozyTable(file archive.File, what string, now time.Time) *bundle.Evidence {
	table, read := readOutput("kubectl get "+what+" -A", file, now), cozyRead(file, what)
	saysItIsEmpty := bytes.Contains(file.Data, []byte("No resources found")) || bytes.Contains(file.Data, []byte("returned no rows"))
	if read.Outcome == bundle.OK && size(table) == 0 && !saysItIsEmpty {
		read.Outcome, read.Detail, read.Opaque = bundle.Failed, file.Path+" holds no table", true
	}
	table.Reads = []bundle.Read{read}
	return table
}

// readOutput parses a file as the output of the given command. It records no reads, so the caller must say which lists
// the output covers.
func readOutput(command string, file archive.File, now time.Time) *bundle.Evidence {
	data := cozyMarker.ReplaceAll(file.Data, nil)
	if cozyTruncated.Match(file.Data) {
		// The last row may end in the middle of a cell.
		data = data[:bytes.LastIndexByte(bytes.TrimRight(data, "\n"), '\n')+1]
	}
	lines := append([]paste.Line{{Text: "$ " + command}}, paste.Lines(data)...)
	for i := range lines {
		lines[i].Time = now
	}
	evidence := paste.Read(lines, file.Path)
	evidence.Reads, evidence.Time = nil, time.Time{}
	return evidence
}

// cozyRevisions reads the newest revision of each unready release, which the report has already unpacked.
func cozyRevisions(report tree) *bundle.Evidence {
	return report.sub("kubernetes/helmreleases/").readable().readEach(func(into *bundle.Evidence, file archive.File) {
		m := cozyDetail.FindStringSubmatch(report.name(file))
		if m == nil || m[4] != "helm-release.json" || len(bytes.TrimSpace(file.Data)) == 0 {
			return
		}
		revision, secrets, err := codec.DecodeRevisionWithValues(metav1.ObjectMeta{Namespace: m[2], Name: m[3]}, base64.StdEncoding.AppendEncode(nil, file.Data))
		if err != nil {
			into.Reads = append(into.Reads, bundle.Read{
				What: readname.HelmStorage, Namespace: m[2], Name: m[3], Outcome: bundle.Failed, Detail: file.Path + " is no Helm release",
			})
			return
		}
		revision.Origin = bundle.Origin{Source: file.Path}
		into.Revisions, into.Secrets = append(into.Revisions, revision), secrets
	})
}

func cozyPreviousLogs(t tree) *bundle.Evidence {
	return t.readEach(func(into *bundle.Evidence, file archive.File) {
		if m := cozyPreviousLog.FindStringSubmatch(t.name(file)); m != nil {
			addCozyLog(into, file, bundle.Log{Namespace: m[1], Pod: m[2], Container: m[3], Previous: true})
		}
	})
}
