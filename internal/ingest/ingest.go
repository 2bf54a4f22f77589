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
	"github.com/inquest/inquest/internal/model/readname"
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
	// Verbatim fills Evidence.Stored.
	Verbatim bool
}

// A format finds the captures of one tool, at any depth of an input.
type format interface {
	find(input tree) []*capture
}

// formats are in order of precedence: if two report the same capture, the first is kept.
var formats = []format{inquestBundle{}, cozyreport{}, crustGather{}, troubleshoot{}, mustGather{}, clusterInfo{}, kindLogs{}}

var errNoEvidence = errors.New("holds no evidence: expected an inquest bundle, a cozyreport, a support bundle, crust-gather, " +
	"must-gather, a cluster-info dump, kind logs, output of kubectl, flux or helm, a test report, or a CI job log")

func load(paths []string, options Options) (*bundle.Evidence, error) {
	// The paths are sorted, so that the order in which they were given changes nothing.
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	var inputs []*loadedInput
	var empty []error
	for _, path := range paths {
		in, err := loadOne(path, options)
		if in == nil {
			return nil, err
		} else if err != nil {
			empty = append(empty, err)
		}
		inputs = append(inputs, in)
	}
	if len(paths) == 0 {
		return &bundle.Evidence{}, nil
	}
	if len(empty) == len(paths) {
		return nil, empty[0]
	}
	run := joinInputs(inputs)
	if err := checkPicked(inputs, run.Inputs, options.Snapshot); err != nil {
		return nil, err
	}
	if !options.Verbatim {
		dropStored(run)
	}
	return run, nil
}

// loadOne reads one path. If that holds no evidence, it returns a gap together with the error.
func loadOne(path string, options Options) (*loadedInput, error) {
	files, name, err := open(path, options)
	if archive.IsEmpty(err) {
		in := &loadedInput{path: cleanPath(name)}
		in.addShared(&bundle.Evidence{Reads: []bundle.Read{noEvidenceGap(name)}})
		return in, err
	} else if err != nil {
		return nil, err
	}
	if options.Verbatim {
		markVerbatim(files)
	}
	in, err := readInput(files, name, options.Snapshot)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return in, err
}

func cleanPath(name string) string { return filepath.ToSlash(filepath.Clean(name)) }

// noEvidenceGap returns the gap for an input that is empty or in an unknown format. The user chose to pass it, so it
// may hold a failure that inquest cannot read.
func noEvidenceGap(inputName string) bundle.Read {
	return bundle.Read{What: filepath.Base(inputName), Outcome: bundle.Failed, Detail: "it holds no evidence", Opaque: true}
}

// leftOver returns what the files of an input with no evidence still show: their damage, and lines that mention trouble.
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

// readInput reads the files of one input. It is no error if the input lacks the named snapshot, since another input may
// have it. With errNoEvidence it also returns what leftOver found.
func readInput(files []archive.File, inputName, snapshot string) (*loadedInput, error) {
	if verdict := loneVerdict(files); verdict != nil {
		return nil, verdict
	}
	all := tree{files: files}
	var captures []*capture
	for _, format := range formats {
		for _, found := range format.find(all) {
			if !slices.ContainsFunc(captures, found.isSame) {
				captures = append(captures, found)
			}
		}
	}
	loose, looseFiles := findLoose(all, captures)
	captures = append(captures, loose...)
	in := &loadedInput{path: cleanPath(inputName), captures: captures, logs: possibleLogs(all, captures, looseFiles)}
	if len(captures) == 0 {
		left, err := readReportsAlone(inputName, looseFiles)
		in.addShared(left)
		return in, err
	}
	nameCaptures(captures, filepath.Base(inputName))
	if err := in.assemble(snapshot); err != nil {
		return nil, err
	}
	reports, _ := readTestReports(looseFiles, captures)
	reports.Secrets = append(reports.Secrets, secretsOf(looseFiles)...)
	in.addShared(reports)
	for _, cluster := range in.clusters {
		noteBrokenArchives(cluster, files, captures)
	}
	for _, c := range captures {
		c.read = nil // release the input's files, which the closure refers to
	}
	return in, nil
}

// noteBrokenArchives adds a gap for each unreadable file that no importer has reported. If a capture was read from the
// intact part of a damaged archive, none of its lists counts as complete.
func noteBrokenArchives(cluster *part, files []archive.File, captures []*capture) {
	evidence := cluster.Evidence
	for _, file := range files {
		if file.Err == nil {
			continue
		}
		gap := failedRead(file, file.Err)
		isInAnother := func(c *capture) bool {
			return !slices.Contains(cluster.captures, c) && c.place != "" && strings.HasPrefix(file.Path, c.place)
		}
		if slices.ContainsFunc(cluster.captures, func(c *capture) bool { return strings.HasPrefix(c.place, file.Path+"/") }) {
			evidence.Reads = slices.DeleteFunc(evidence.Reads, func(read bundle.Read) bool { return read.Outcome == bundle.OK || read == gap })
			gap = bundle.Read{What: readname.Snapshot, Outcome: bundle.CutOff, Detail: file.Path + ": " + gap.Detail, Opaque: true}
		} else if slices.ContainsFunc(captures, isInAnother) {
			continue
		}
		if !slices.Contains(evidence.Reads, gap) {
			evidence.Reads = append(evidence.Reads, gap)
		}
	}
}

// checkPicked returns an error if --snapshot names none of the captures. The error lists their names.
func checkPicked(inputs []*loadedInput, listed []bundle.Input, snapshot string) error {
	hasPicked := func(in *loadedInput) bool {
		return slices.ContainsFunc(in.captures, func(c *capture) bool { return c.picked })
	}
	if snapshot == "" || slices.ContainsFunc(inputs, hasPicked) {
		return nil
	}
	var names []string
	for _, entry := range listed {
		names = append(names, entry.Name)
	}
	return fmt.Errorf("no snapshot named %q: the input has %s", snapshot, strings.Join(names, ", "))
}
