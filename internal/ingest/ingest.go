// Package ingest turns whatever a user has into evidence, detecting its format from the content.
package ingest

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Options adjust how inputs are read.
type Options struct {
	// Snapshot picks one of several captures by the name that Evidence.Inputs gives it.
	Snapshot string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Redact holds regular expressions whose matches are masked in the evidence's free text, and in errors.
	Redact []string
	// Redactor, if set, learns the secrets and the public names of what is read.
	Redactor *redact.Redactor
	// Memory sets the limits on the size of each input.
	Memory archive.Memory
}

// A format finds the captures of one tool, at any depth of an input.
type format interface {
	find(input tree) []*capture
}

// formats are in order of precedence: of two that report the same place, the first has it.
var formats = []format{inquestBundle{}, cozyreport{}, crustGather{}, troubleshoot{}, mustGather{}, clusterInfo{}, kindLogs{}}

var errNoEvidence = errors.New("holds no evidence: expected an inquest bundle, a cozyreport, a support bundle, crust-gather, " +
	"must-gather, a cluster-info dump, kind logs, output of kubectl, flux or helm, a test report, or a CI job log")

func load(paths []string, options Options) (*bundle.Evidence, error) {
	var parts []*bundle.Evidence
	var empty []error
	for _, path := range paths {
		part, err := loadOne(path, options)
		if part == nil {
			return nil, err
		} else if err != nil {
			empty = append(empty, err)
		}
		parts = append(parts, part)
	}
	if len(empty) > 0 && len(empty) == len(paths) {
		return nil, empty[0]
	}
	all := mergeRun(parts)
	if err := checkPicked(all.Inputs, options.Snapshot); err != nil {
		return nil, err
	}
	return all, nil
}

// loadOne reads one path. If that holds no evidence, it returns a gap together with the error.
func loadOne(path string, options Options) (*bundle.Evidence, error) {
	files, name, err := open(path, options)
	if archive.IsEmpty(err) {
		return &bundle.Evidence{Reads: []bundle.Read{noEvidenceGap(name)}}, err
	} else if err != nil {
		return nil, err
	}
	part, err := read(files, name, options.Snapshot)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return part, err
}

// noEvidenceGap stands for an input that is empty, or in no format that we know. The user named it, so it may tell of a failure.
func noEvidenceGap(inputName string) bundle.Read {
	return bundle.Read{What: filepath.Base(inputName), Outcome: bundle.Failed, Detail: "it holds no evidence", Opaque: true}
}

// leftOver returns what the files of an input with no evidence still tell: their damage, and lines that speak of trouble.
func leftOver(files []looseFile) *bundle.Evidence {
	left := &bundle.Evidence{}
	for _, file := range files {
		left.Unread = append(left.Unread, file.evidence.Unread...)
		if file.problem != nil {
			left.Reads = append(left.Reads, failedRead(file.File, file.problem))
		}
	}
	left.Secrets = secretsOf(files)
	return left
}

func open(path string, options Options) (files []archive.File, name string, err error) {
	if path == "-" {
		files, err = options.Memory.Read("stdin", options.Stdin)
		return files, "stdin", err
	}
	files, err = options.Memory.Load(path)
	return files, path, err
}

// read returns the evidence in one input. A snapshot that it does not have may be in another.
// With errNoEvidence it returns what is left over.
func read(files []archive.File, inputName, snapshot string) (*bundle.Evidence, error) {
	if verdict := loneVerdict(files); verdict != nil {
		return nil, verdict
	}
	input := tree{files: files}
	var captures []*capture
	for _, format := range formats {
		for _, found := range format.find(input) {
			if !slices.ContainsFunc(captures, found.isSame) {
				captures = append(captures, found)
			}
		}
	}
	loose, looseFiles := findLoose(input, captures)
	captures = append(captures, loose...)
	if len(captures) == 0 {
		return readReportsAlone(inputName, looseFiles)
	}
	nameCaptures(captures, filepath.Base(inputName))
	evidence, err := assemble(captures, snapshot)
	if err == nil {
		evidence.Secrets = append(evidence.Secrets, secretsOf(looseFiles)...)
		reports, _ := readTestReports(looseFiles, captures)
		evidence.Merge(reports)
		noteBrokenArchives(evidence, files, captures)
	}
	return evidence, err
}

// noteBrokenArchives adds a gap for each unreadable member that no importer came across.
// A capture that was read from the intact part of one can vouch for nothing.
func noteBrokenArchives(evidence *bundle.Evidence, files []archive.File, captures []*capture) {
	for _, file := range files {
		if file.Err == nil {
			continue
		}
		gap := failedRead(file, file.Err)
		if slices.ContainsFunc(captures, func(c *capture) bool { return c.used && strings.HasPrefix(c.place, file.Path+"/") }) {
			evidence.Reads = slices.DeleteFunc(evidence.Reads, func(read bundle.Read) bool { return read.Outcome == bundle.OK || read == gap })
			gap = bundle.Read{What: bundle.ReadSnapshot, Outcome: bundle.CutOff, Detail: file.Path + ": " + gap.Detail, Opaque: true}
		} else if slices.ContainsFunc(captures, func(c *capture) bool { return !c.used && c.place != "" && strings.HasPrefix(file.Path, c.place) }) {
			continue
		}
		if !slices.Contains(evidence.Reads, gap) {
			evidence.Reads = append(evidence.Reads, gap)
		}
	}
}

func checkPicked(inputs []bundle.Input, snapshot string) error {
	var names []string
	for _, input := range inputs {
		names = append(names, input.Name)
	}
	if snapshot == "" || slices.Contains(names, snapshot) {
		return nil
	}
	return fmt.Errorf("no snapshot named %q: the input has %s", snapshot, strings.Join(names, ", "))
}
