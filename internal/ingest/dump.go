package ingest

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/archive"
)

var dumpLog = regexp.MustCompile(`(?:^|/)logs/([^/]+)/([^/]+)/([^/]+?)(\.previous)?\.log$`)

// readDump reads files of kubectl get -o json or yaml, with logs under logs/<namespace>/<pod>/.
func readDump(files []archive.File) (*bundle.Evidence, error) {
	evidence := &bundle.Evidence{}
	var firstProblem error
	for _, file := range files {
		problem := file.Err
		if m := dumpLog.FindStringSubmatch(file.Path); m != nil && problem == nil {
			addLog(evidence, file, bundle.Log{Namespace: m[1], Pod: m[2], Container: m[3], Previous: m[4] != ""})
			continue
		}
		if problem == nil && looksLikeObjects(file) {
			problem = addObjects(evidence, file, "")
		}
		if problem != nil {
			evidence.Reads = append(evidence.Reads, failedRead(file, problem))
			if firstProblem == nil {
				firstProblem = errors.New(file.Path + ": " + problem.Error())
			}
		}
	}
	switch {
	case holdsEvidence(evidence):
		return evidence, nil
	case firstProblem != nil:
		return nil, firstProblem
	}
	return nil, errors.New("holds no evidence: expected an inquest bundle, or output of kubectl get -o json or -o yaml")
}

func looksLikeObjects(file archive.File) bool {
	switch strings.ToLower(path.Ext(file.Path)) {
	case ".json", ".yaml", ".yml":
		return true
	}
	start := bytes.TrimSpace(file.Data)
	return bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("apiVersion:"))
}

func holdsEvidence(e *bundle.Evidence) bool {
	return len(e.HelmReleases)+len(e.Resources)+len(e.Revisions)+len(e.Workloads)+len(e.Pods)+len(e.Events)+len(e.Nodes)+len(e.Claims) > 0
}
