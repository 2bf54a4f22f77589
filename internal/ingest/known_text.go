package ingest

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/ingest/paste"
	"github.com/inquest/inquest/internal/ingest/testreport"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/model/combine"
)

// This file handles text that is not enough for a verdict by itself, but is still useful beside other inputs.

// isKnownText recognises a job's log, kubectl's tables, and a test runner's output that ends with a pass. Any other
// text may report a failure in a form that inquest cannot read.
func isKnownText(format string, evidence *bundle.Evidence) bool {
	return format == formatJobLog || isOnlyTables(evidence) || endsWithPass(evidence)
}

func isOnlyTables(evidence *bundle.Evidence) bool {
	isOther := func(passage bundle.Passage) bool {
		isEmptyTable := strings.HasPrefix(passage.Text, "No resources found") && !strings.Contains(passage.Text, "\n")
		return passage.Place != bundle.InTable && !isEmptyTable
	}
	isBlank := len(evidence.Unread)+len(evidence.Reads) == 0 && !paste.ShowsAnything(evidence)
	return !isBlank && !slices.ContainsFunc(evidence.Unread, isOther)
}

func endsWithPass(evidence *bundle.Evidence) bool {
	var lines []string
	for _, passage := range evidence.Unread {
		lines = append(lines, strings.Split(passage.Text, "\n")...)
	}
	return slices.ContainsFunc(lines[max(0, len(lines)-paste.ClosingLines):], message.PassesJob)
}

// hasPassed reports whether a text is of a job or a test that passed. Its errors were then expected, or did no harm.
func hasPassed(evidence *bundle.Evidence) bool {
	if evidence.TestStatus != nil {
		return *evidence.TestStatus == 0
	}
	var last string
	if n := len(evidence.Unread); n > 0 {
		last = evidence.Unread[n-1].Text
	}
	return message.PassesJob(last[strings.LastIndexByte(last, '\n')+1:])
}

// errorsOf returns the errors found in the files. They count as evidence even if no file shows an object, as with a
// lone log.
func errorsOf(files []looseFile) (errors []bundle.TextError) {
	for _, file := range files {
		errors = append(errors, file.evidence.Errors...)
	}
	return errors
}

// withoutGoodNews removes a passing test status and the successful waits from a text that shows no workload. They must
// not make the other inputs look healthy, since those may be from a later moment. The errors of a test that passed are
// removed too.
func withoutGoodNews(evidence *bundle.Evidence) *bundle.Evidence {
	if hasPassed(evidence) {
		evidence.Errors = nil
	}
	if !hasFailedStatus(evidence) {
		evidence.TestStatus = nil
	}
	evidence.WaitResults = slices.DeleteFunc(evidence.WaitResults, func(result bundle.WaitResult) bool { return result.Met })
	return evidence
}

// aroundGoEvents reads the ordinary text between the events of go test -json, in the files that are test reports. Every
// test in a job's log may pass, and a later step may still end with "make: *** [e2e] Error 1".
func aroundGoEvents(files, noReports []looseFile) *bundle.Evidence {
	around := &bundle.Evidence{}
	isNoReport := map[string]bool{}
	for _, file := range noReports {
		isNoReport[file.Path] = true
	}
	for _, file := range files {
		if isNoReport[file.Path] || testreport.IsJUnit(file.Data) {
			continue
		}
		rest := archive.File{Path: file.Path, Data: withoutGoEvents(file.Whole().Data)}
		text := readText(looseFile{File: rest, evidence: &bundle.Evidence{}}, true)
		combine.Merge(around, cmp.Or(text.understood, text.evidence))
	}
	return around
}

// withoutGoEvents empties the lines of the events, so that the other lines keep their numbers.
func withoutGoEvents(text []byte) (rest []byte) {
	for line := range bytes.Lines(text) {
		isIndentedField := bytes.HasPrefix(bytes.TrimSpace(line), []byte(`"`))
		if isIndentedField || bytes.Contains(line, []byte(`"Action"`)) {
			line = []byte("\n")
		}
		rest = append(rest, line...)
	}
	return rest
}

// startsAsLog reports whether the first JSON value is a log entry. That tells a JSON log from a damaged list of
// objects.
func startsAsLog(lines []paste.Line) bool {
	i := slices.IndexFunc(lines, func(line paste.Line) bool { return strings.HasPrefix(strings.TrimSpace(line.Text), "{") })
	if i < 0 {
		return false
	}
	first := strings.TrimSpace(lines[i].Text)
	if first != "{" {
		return record.Parse(first).Text() != first
	}
	// jq puts each field on a line of its own.
	const firstFields = 5
	for _, line := range lines[i+1 : min(len(lines), i+1+firstFields)] {
		first += line.Text
	}
	return record.Parse(first).Level != record.Unstated
}
