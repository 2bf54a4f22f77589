package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/boundedyaml"
	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/ingest/joblog"
	"github.com/inquest/inquest/internal/ingest/paste"
	"github.com/inquest/inquest/internal/ingest/testreport"
	"github.com/inquest/inquest/internal/model/combine"
)

// This file reads the files that belong to no collector's output: saved kubectl output, job logs and pasted text.

const (
	formatDump   = "dump"
	formatJobLog = "job-log"
	formatText   = "text"
	formatPodLog = "pod-log"
)

// looseFile is a file that is no part of a collector's output.
type looseFile struct {
	archive.File
	// format is empty until the file has given evidence.
	format   string
	evidence *bundle.Evidence
	// problem is the error from reading a file that should hold objects.
	problem error
	// why is the likely reason that a text file gave no evidence, such as its being too long.
	why error
	// understood is the content of a file in a known format that is too little for a verdict by itself, such as an
	// empty list or a green job's log. It is nil for any other file.
	understood *bundle.Evidence
	// shown holds objects that say too little to be worth finding in a folder, such as an Ingress or a table of Services.
	// They are judged if the file is the whole input.
	shown *bundle.Evidence
}

// withGap returns the file's evidence. If the file has a problem, none of its lists counts as complete.
func (f looseFile) withGap() *bundle.Evidence {
	if f.problem != nil {
		f.evidence.Reads = slices.DeleteFunc(f.evidence.Reads, func(read bundle.Read) bool { return read.Outcome == bundle.OK })
		f.evidence.Reads = append(f.evidence.Reads, failedRead(f.File, f.problem))
	}
	return f.evidence
}

// findLoose reads the files that belong to none of the captures. It returns the dumps, job logs and text that it finds
// as new captures, and also the files themselves.
func findLoose(input tree, captures []*capture) (found []*capture, files []looseFile) {
	collected := slices.ContainsFunc(captures, func(c *capture) bool { return c.rank > rankLogs })
	alone := len(input.files) == 1
	files = parallel.Map(unclaimed(input, captures), func(file archive.File) looseFile { return readObjects(file, alone) })
	setAsidePodLogs(files)
	dumpFolders := map[string]bool{}
	for _, file := range files {
		if file.format == formatDump && size(file.evidence) > 0 {
			dumpFolders[folderOf(file.Path)] = true
		}
	}
	files = parallel.Map(files, func(file looseFile) looseFile {
		// If the input has dumps of objects, other files are read as kubectl output only if they are .txt files beside
		// a dump, or failed to parse as objects.
		saved := dumpFolders[folderOf(file.Path)] && path.Ext(file.Path) == ".txt" || file.problem != nil
		isLikelyOutput := saved || len(dumpFolders) == 0 && mayBePasted(file.Path)
		return readText(file, alone || !collected && isLikelyOutput)
	})
	setAsidePodLogs(files) // again, for the pods that only tables and descriptions show
	var rest []looseFile
	for _, file := range files {
		if file.format == formatJobLog {
			found = append(found, jobLogCapture(file))
		} else {
			rest = append(rest, file)
		}
	}
	clusters, rest := splitClusterFolders(rest)
	for _, group := range clusters {
		if c := dumpCapture(group); c != nil {
			c.isWholeCluster, collected = true, true
			found = append(found, c)
		}
	}
	for _, group := range splitRuns(rest) {
		// Beside a collector's output, stray objects are more likely a chart's sources than another capture.
		if c := dumpCapture(group); c != nil && (!collected || listsAnything(group)) {
			found = append(found, c)
		}
	}
	return found, files
}

// secretsOf returns the secrets of all the files: one that is not judged may still reveal what another quotes.
func secretsOf(files []looseFile) (secrets []string) {
	for _, file := range files {
		secrets = append(secrets, file.evidence.Secrets...)
	}
	return secrets
}

// unclaimed returns the files outside every capture, and those at the top of one that could be a job's log or a test report.
func unclaimed(input tree, captures []*capture) []archive.File {
	claimed, closed := map[string]bool{}, map[string]bool{}
	for _, c := range captures {
		claimed[c.place] = claimed[c.place] || c.owns == nil
		for _, folder := range c.owns {
			claimed[folder], closed[folder] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(input.files), func(file archive.File) bool {
		folder := folderOf(file.Path)
		isAtTheTop := claimed[folder] && !closed[folder]
		isVerdict := strings.HasPrefix(path.Base(file.Path), "verdict.") // a bundle's own verdict quotes evidence, but is not evidence
		mayBeOfTheJob := isAtTheTop && !isVerdict && slices.Contains([]string{".log", ".txt", ".xml"}, path.Ext(file.Path))
		for folder != "" && !claimed[folder] {
			folder = folderOf(folder)
		}
		return claimed[file.Path] || claimed[folder] && !mayBeOfTheJob
	})
}

// readObjects reads a file of kubectl get -o json or yaml.
func readObjects(file archive.File, alone bool) looseFile {
	loose := looseFile{File: file, evidence: &bundle.Evidence{}, problem: file.Err}
	if file.Err != nil {
		return loose
	}
	file.Data = withoutTitle(file.Data)
	if !looksLikeObjects(file, alone) {
		return loose
	}
	if bytes.Contains(file.Data, logBlockMark) {
		file.Data, _ = takeLogBlocks(&bundle.Evidence{}, file) // placeLogs reads them
	}
	documents, syntax := decodeFile(file, "")
	if file.Cut {
		syntax = cmp.Or(syntax, errTooLong)
	}
	for _, document := range documents {
		document.Reads = listReads(document, file.Path)
		if !document.isKubernetes() {
			syntax = cmp.Or(syntax, errFragment)
		}
		loose.problem = cmp.Or(loose.problem, document.problem)
		combine.Merge(loose.evidence, document.Evidence)
	}
	if syntax != nil {
		loose.problem = cmp.Or(loose.problem, syntax)
		return loose
	}
	if size(loose.evidence) > 0 || loose.problem == nil && !alone {
		loose.format = formatDump
	} else if loose.problem == nil && slices.ContainsFunc(documents, decoded.isList) {
		loose.understood = new(*loose.evidence)
	}
	return loose
}

var errFragment = errors.New("not a Kubernetes object")

var objectStarts = []string{"{", "apiVersion:", "---\napiVersion:", "items:\n- ", "items:\r\n- "}

// liveMarks are strings that tell an API server's response from the manifests and settings in a source tree.
var liveMarks = []string{`"items"`, "\nitems:", `"status"`, "\nstatus:", "resourceVersion", "involvedObject"}

func looksLikeObjects(file archive.File, alone bool) bool {
	text := bytes.TrimSpace(file.Data)
	contains := func(mark string) bool { return bytes.Contains(text, []byte(mark)) }
	startsWith := func(mark string) bool { return bytes.HasPrefix(text, []byte(mark)) }
	switch {
	case !hasObjectExtension(file.Path) && !slices.ContainsFunc(objectStarts, startsWith):
		return false
	case alone, file.IsLong():
		return true
	case contains("kind"), contains("metadata") && (contains("apiVersion") || contains("creationTimestamp")):
		return slices.ContainsFunc(liveMarks, contains)
	}
	// It names no kind, but may be what is left of a list.
	return hasObjectExtension(file.Path) && resourceOfFile(file.Path) != "" || isCutList(text)
}

func mayBeOutput(name string) bool {
	return slices.Contains([]string{".log", ".txt", ".out", ""}, strings.ToLower(path.Ext(name)))
}

func mayBePasted(name string) bool { return mayBeOutput(name) || path.Ext(name) == ".md" }

// readText reads a file that is not plain objects as a job's log or, if allowed, as pasted text.
func readText(file looseFile, pasted bool) looseFile {
	if file.format != "" || file.Err != nil {
		return file
	}
	if mayBeText := pasted || mayBeOutput(file.Path); !mayBeText || testreport.IsJUnit(file.Data) {
		return file
	}
	text, shortened := []byte(nil), false
	if !errors.Is(file.problem, boundedyaml.ErrTooLarge) {
		text, shortened = shorten(file.Whole().Data)
	}
	cutList := errors.Is(file.problem, errCutList)
	if cutList {
		text = wholeLines(text)
	}
	lines := paste.Lines(text)
	format, evidence := formatText, &bundle.Evidence{}
	if joblog.Detect(lines) {
		format, evidence = formatJobLog, joblog.Read(lines, file.Path)
	} else if pasted {
		evidence = paste.Read(lines, file.Path)
	}
	if paste.ShowsAnything(evidence) {
		file.shown = new(*evidence)
	}
	evidence.Secrets = append(evidence.Secrets, file.evidence.Secrets...)
	file.evidence.Secrets = evidence.Secrets
	if resourceOfFile(file.Path) == "" && startsAsLog(lines) {
		file.problem = nil
	}
	// Text that only starts like YAML or JSON is not reported as damaged. A list that was cut short is, even if it is
	// read as text.
	asText, asObjects := size(evidence), size(file.evidence)
	textIsBetter := asText > asObjects || asText == asObjects && !cutList
	switch {
	case asText > 0 && textIsBetter:
		file.format, file.evidence = format, evidence
		if resourceOfFile(file.Path) == "" && !cutList {
			file.problem = nil
		}
		if file.Cut || shortened {
			evidence.Reads = append(evidence.Reads, tooLong(file.Path))
		}
	case asObjects > 0:
		file.format = formatDump
	case errors.Is(file.problem, errFragment) && resourceOfFile(file.Path) == "":
		file.problem = nil
	case file.problem == nil && pasted:
		file.evidence.Unread = evidence.Unread
		if !hasPassed(evidence) {
			file.evidence.Errors, file.evidence.Mentions = evidence.Errors, evidence.Mentions
		}
		file.why = reasonForNothing(evidence, file.Cut || shortened)
		if file.understood == nil && file.why == nil && isKnownText(format, evidence) {
			file.understood = withoutGoodNews(evidence)
		}
	}
	return file
}

func reasonForNothing(evidence *bundle.Evidence, cut bool) error {
	for _, read := range evidence.Reads {
		if read.Outcome == bundle.Failed {
			return errors.New(read.Detail)
		}
	}
	if cut {
		return errTooLong
	}
	return nil
}

func jobLogCapture(file looseFile) *capture {
	c := newCapture(formatJobLog, file.Path, rankJobLog, file.withGap)
	if status := file.evidence.TestStatus; status != nil {
		c.failed = *status != 0
	} else {
		c.failed = slices.ContainsFunc(file.evidence.Waiters, func(w bundle.Waiter) bool { return w.TimedOut })
	}
	return c
}

// whyNothing returns errNoEvidence, with the problem of the first file that has one. It names that file unless the file
// is the whole input.
func whyNothing(files []looseFile) error {
	for _, file := range files {
		switch problem := cmp.Or(file.problem, file.why); {
		case problem == nil:
		case len(files) == 1 && !strings.Contains(file.Path, "/"):
			return fmt.Errorf("%s, so it %w", firstLine(problem.Error()), errNoEvidence)
		default:
			return fmt.Errorf("%w (%s: %s)", errNoEvidence, file.Path, firstLine(problem.Error()))
		}
	}
	return errNoEvidence
}
