package ingest

import (
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/archive"
)

// notLogs are how the kubelet and kubectl say that there is no log, in the place where it would be.
var notLogs = []string{
	"unable to retrieve container logs for ", "failed to try resolving symlinks in path ", "failed to open log file ",
	"Error from server", "Request log error: ", "Create log request error: ",
}

// addLog files a container's log, or a gap if the text only says that it could not be read.
func addLog(evidence *bundle.Evidence, file archive.File, log bundle.Log) {
	log.Text, log.Origin = string(file.Data), bundle.Origin{Source: file.Path, Partial: file.Cut}
	read := bundle.Read{What: bundle.ReadLog, Namespace: log.Namespace, Name: log.Pod + "/" + log.Container, Outcome: bundle.Failed}
	if log.Previous {
		read.What = bundle.ReadPreviousLog
	}
	for _, prefix := range notLogs {
		if strings.HasPrefix(log.Text, prefix) {
			// A container that never ran, or never restarted, has no log to miss.
			if !strings.Contains(log.Text, "is waiting to start") && !strings.Contains(log.Text, "previous terminated container") {
				read.Detail, _, _ = strings.Cut(log.Text, "\n")
				evidence.Reads = append(evidence.Reads, read)
			}
			return
		}
	}
	evidence.Logs = append(evidence.Logs, &log)
}
