package store

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store/codec"
)

// ReadSnapshot returns what one snapshot holds, without its journal. It loads every file, and not only those that the
// manifest's reads name: a killed collector may have written a file without recording its read.
func (b *Bundle) ReadSnapshot(snapshot Snapshot) *bundle.Evidence {
	e := &bundle.Evidence{Time: snapshot.Time, TestStatus: snapshot.TestStatus, Run: snapshot.Run, Health: snapshot.Health, Label: snapshot.Label}
	e.KeptFor = slices.Clone(snapshot.Health)
	if snapshot.Group != "" && snapshot.Member != nil {
		e.Label = snapshot.Member.Name
	}
	if b.Verbatim && snapshot.Member != nil {
		e.Stored.Name = snapshot.Member.Name
	}
	if b.Verbatim {
		e.Stored.Version = snapshot.Cluster.Version
	}
	dir := snapshotPath(snapshot.Name) + "/"
	loaded := map[string]error{}
	for _, source := range b.files {
		if file, ok := strings.CutPrefix(source, dir); ok {
			loaded[file] = b.loadFile(e, file, bundle.Origin{Source: source, Seen: snapshot.Time, HasSpec: snapshot.KeepSpecs})
		}
	}
	for _, object := range e.Stored.Objects {
		object.HasSpec = snapshot.KeepSpecs
	}
	e.Reads = checkReads(snapshot.Reads, dir, loaded)
	if !snapshot.Complete {
		e.Reads = append(e.Reads, bundle.Read{What: readname.Snapshot, Outcome: bundle.CutOff, Detail: "the collector did not finish"})
	}
	return e
}

// checkReads returns the manifest's reads, with those marked as failed whose file is missing or damaged.
func checkReads(recorded []bundle.Read, dir string, loaded map[string]error) []bundle.Read {
	reads := slices.Clone(recorded)
	unclaimed := maps.Clone(loaded)
	for i, read := range reads {
		if read.Outcome != bundle.OK && read.Count == 0 {
			continue
		}
		file := fileOf(read)
		delete(unclaimed, file)
		err, found := loaded[file]
		switch {
		case !found:
			read.Detail = dir + file + " is missing"
		case err != nil:
			read.Detail = fmt.Sprintf("%s%s is damaged: %v", dir, file, err)
		default:
			continue
		}
		read.Outcome, read.Count, read.Opaque = bundle.Failed, 0, holdsObjects(file)
		reads[i] = read
	}
	for _, file := range slices.Sorted(maps.Keys(unclaimed)) {
		if err := unclaimed[file]; err != nil {
			reads = append(reads, bundle.Read{What: dir + file, Outcome: bundle.Failed, Detail: err.Error(), Opaque: holdsObjects(file)})
		}
	}
	return reads
}

func holdsObjects(file string) bool { return path.Dir(file) == objectsDir || file == revisionsFile }

// loadFile adds one file of a snapshot to e. Files that hold no evidence of their own are skipped.
func (b *Bundle) loadFile(e *bundle.Evidence, file string, origin bundle.Origin) error {
	if log, ok := parseLogPath(file); ok {
		text, err := readAll(b.open, origin.Source)
		if err == nil {
			log.Text, log.Origin = string(text), origin
			e.Logs = append(e.Logs, log)
		}
		return err
	}
	switch {
	case path.Dir(file) == objectsDir && path.Ext(file) == ".json":
		origin.AllowListed = true
		return b.loadObjects(e, origin)
	case file == revisionsFile:
		revisions, err := loadArray[bundle.Revision](b, origin.Source)
		for i := range revisions {
			revisions[i].Origin = origin
			e.Revisions = append(e.Revisions, &revisions[i])
		}
		return err
	case file == testsFile:
		tests, err := loadArray[bundle.Test](b, origin.Source)
		for i := range tests {
			tests[i].Origin = origin
			e.Tests = append(e.Tests, &tests[i])
		}
		return err
	case file == kindsFile && b.Verbatim:
		definitions, err := loadArray[stored.Definition](b, origin.Source)
		e.Stored.Definitions = definitions
		return err
	case file == outputFile:
		text, err := readAll(b.open, origin.Source)
		e.Output = &bundle.Log{Text: string(text), Origin: origin}
		return err
	case file == nodeUsageFile || file == podUsageFile:
		usage, err := loadArray[bundle.Usage](b, origin.Source)
		e.Usage = append(e.Usage, usage...)
		return err
	}
	return nil
}

func loadArray[T any](b *Bundle, source string) ([]T, error) {
	data, err := readAll(b.open, source)
	if err != nil {
		return nil, err
	}
	var items []T
	if err := json.Unmarshal(data, &items); err != nil {
		return nil, err
	}
	return items, nil
}

// loadObjects reads a List. If the file still has one object on each line, as ListWriter wrote it, it is read line by
// line. That bounds memory and recovers every intact object of a damaged file. Any other file is read as one document.
func (b *Bundle) loadObjects(e *bundle.Evidence, origin bundle.Origin) error {
	file, err := b.open(origin.Source)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	r := bufio.NewReaderSize(file, 64<<10)
	if head, _ := r.Peek(len(listHead) + 1); string(head) == listHead+"\n" {
		_, _ = r.Discard(len(head))
		return b.loadLines(e, r, origin)
	}
	data, err := readAll(b.open, origin.Source)
	if err != nil {
		return err
	}
	if b.Verbatim {
		codec.KeepObjects(e, data, storedIn(origin.Source))
	}
	return codec.AddObjects(e, data, "", origin)
}

// storedIn describes the objects of a list's file, which is named after its read.
func storedIn(source string) stored.Object {
	return stored.Object{Read: strings.TrimSuffix(path.Base(source), ".json")}
}

func (b *Bundle) addItems(e *bundle.Evidence, items [][]byte, origin bundle.Origin) error {
	if b.Verbatim {
		codec.KeepItems(e, items, storedIn(origin.Source))
	}
	return codec.AddItems(e, items, metav1.TypeMeta{}, origin)
}

// batchSize is how many objects are decoded together, which lets them be decoded in parallel.
const batchSize = 1024

// loadLines reads a list that has one object on each line. It keeps what it can read, and returns the first damage that
// it meets.
func (b *Bundle) loadLines(e *bundle.Evidence, r io.Reader, origin bundle.Origin) (damage error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxFileSize)
	var batch [][]byte
	ended := false
	for !ended && lines.Scan() {
		ended = string(lines.Bytes()) == listTail
		if !ended {
			batch = append(batch, bytes.Clone(bytes.TrimSuffix(lines.Bytes(), []byte(","))))
		}
		if len(batch) == batchSize {
			damage, batch = cmp.Or(damage, b.addItems(e, batch, origin)), nil
		}
	}
	damage = cmp.Or(lines.Err(), damage, b.addItems(e, batch, origin))
	if !ended {
		return cmp.Or(damage, io.ErrUnexpectedEOF)
	}
	return damage
}
