package ingest

import (
	"bytes"
	"path"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file reads the markers and notes with which cozyreport says that it could not collect something.

var (
	cozyMarker    = lazy.Regexp(`(?m)^(?:# )?\[(?:cozyreport|capture-previous-logs)\] .*\n?`)
	cozyTruncated = lazy.Regexp(`\[(?:cozyreport|capture-previous-logs)\] (TRUNCATED.*)`)
)

// cozyRead says how the read that wrote a file ended. Any file may hold kubectl's error instead of data.
func cozyRead(file archive.File, what string) bundle.Read {
	read := bundle.Read{What: what, Outcome: bundle.OK}
	data := bytes.TrimSpace(file.Data)
	data = data[len(kubectlNoise.Find(data)):]
	switch m := cozyTruncated.FindSubmatch(data); {
	case file.Err != nil:
		read.Outcome, read.Detail = bundle.Failed, file.Err.Error()
	case m != nil:
		read.Outcome, read.Detail = bundle.CutOff, string(m[1])
	case file.Cut:
		read.Outcome, read.Detail = bundle.CutOff, errTooLong.Error()
	case kubectlError.Match(data):
		read.Detail = firstLine(string(data))
		read.Outcome = outcomeOf(read.Detail)
	}
	read.Opaque = isUnexplained(read.Outcome)
	return read
}

// addCozySidecar turns a note about missing data into a gap, and reports whether the file is such a note.
func addCozySidecar(evidence *bundle.Evidence, name string, file archive.File) bool {
	read := bundle.Read{What: file.Path, Detail: strings.TrimPrefix(strings.TrimPrefix(firstLine(string(file.Data)), "# "), "[cozyreport] ")}
	switch path.Base(name) {
	case "COLLECTION-FAILED.txt", "logs-UNAVAILABLE.txt":
		read.Outcome = bundle.Failed
	case "COLLECTION-TRUNCATED.txt", "CONTAINER-LOGS-TRUNCATED.txt", "CONTAINER-LIST-INCOMPLETE.txt":
		read.Outcome = bundle.CutOff
	default:
		return false
	}
	if m := cozyDetail.FindStringSubmatch(name); m != nil && m[1] == "pods" {
		read.What, read.Namespace, read.Name = readname.Log, m[2], m[3]
	}
	read.Opaque = read.What != readname.Log
	if strings.HasPrefix(name, "kubernetes/") {
		evidence.Reads = append(evidence.Reads, read)
	}
	return true
}

func addCozyLog(evidence *bundle.Evidence, file archive.File, log bundle.Log) {
	if m := cozyTruncated.FindSubmatch(file.Data); m != nil {
		addLogGap(evidence, log, bundle.CutOff, string(m[1]))
		file.Cut = true
	}
	file.Data = cozyMarker.ReplaceAll(file.Data, nil)
	// For an empty log, cozyreport writes a sentence that starts with "kubectl exited".
	if len(file.Data) > 0 && !bytes.HasPrefix(file.Data, []byte("kubectl exited ")) {
		addLog(evidence, file, log)
	}
}
