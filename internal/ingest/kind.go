package ingest

import (
	"bytes"
	"strconv"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
)

// kindLogs finds the output of kind export logs, which has container logs but no objects.
type kindLogs struct{}

func (kindLogs) find(input tree) (captures []*capture) {
	for _, t := range input.holding("kind-version.txt") {
		// kind writes only the nodes' folders. CI jobs often save other dumps beside them.
		c := newCapture("kind", t.root, rankLogs, func() *bundle.Evidence { return readKindLogs(t) })
		c.owns = []string{}
		for _, node := range t.holding("kubelet.log", "serial.log", "inspect.json") {
			c.owns = append(c.owns, node.root)
		}
		captures = append(captures, c)
	}
	return captures
}

var kubeletLog = lazy.Regexp(`^[^/]+/pods/([^/_]+)_([^/_]+)_[^/]+/([^/]+)/(\d{1,9})\.log$`)

// readKindLogs keeps the last two instances of each container, which the kubelet numbers by restart count.
func readKindLogs(t tree) *bundle.Evidence {
	instance := func(file archive.File) ([]string, int) {
		m := kubeletLog.FindStringSubmatch(t.name(file))
		if m == nil {
			return nil, 0
		}
		number, _ := strconv.Atoi(m[4]) // at most nine digits
		return m, number
	}
	newest := map[string]int{}
	for _, file := range t.files {
		if m, number := instance(file); m != nil {
			newest[folderOf(file.Path)] = max(newest[folderOf(file.Path)], number)
		}
	}
	return t.readEach(func(into *bundle.Evidence, file archive.File) {
		m, number := instance(file)
		if age := newest[folderOf(file.Path)] - number; m != nil && age <= 1 {
			file.Data = fromCRI(file.Data)
			addLog(into, file, bundle.Log{Namespace: m[1], Pod: m[2], Container: m[3], Previous: age == 1})
		}
	})
}

// fromCRI turns "<time> <stream> <F|P> <text>" into what kubectl logs --timestamps prints, joining partial lines.
func fromCRI(data []byte) []byte {
	text := make([]byte, 0, len(data))
	continued := false
	for line := range bytes.Lines(data) {
		fields := bytes.SplitN(bytes.TrimSuffix(line, []byte("\n")), []byte(" "), 4)
		if len(fields) < 3 || string(fields[1]) != "stdout" && string(fields[1]) != "stderr" {
			text, continued = append(text, line...), false
			continue
		}
		if !continued {
			text = append(append(text, fields[0]...), ' ')
		}
		if len(fields) == 4 {
			text = append(text, fields[3]...)
		}
		continued = string(fields[2]) == "P"
		if !continued {
			text = append(text, '\n')
		}
	}
	return text
}
