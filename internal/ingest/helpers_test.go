package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
)

type files map[string]string

func (f files) under(folder string) files {
	moved := files{}
	for name, text := range f {
		moved[folder+name] = text
	}
	return moved
}

func (f files) with(more ...files) files {
	all := maps.Clone(f)
	for _, other := range more {
		maps.Copy(all, other)
	}
	return all
}

func (f files) list() (list []archive.File) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		list = append(list, archive.File{Path: name, Data: []byte(f[name])})
	}
	return list
}

func (f files) read(t *testing.T, snapshot string) *bundle.Evidence {
	t.Helper()
	evidence, err := read(f.list(), snapshot)
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}

func object(apiVersion, kind, namespace, name string) string {
	return fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"namespace":%q,"name":%q,"uid":"uid-%s"},"status":{"phase":"Pending"}}`,
		apiVersion, kind, namespace, name, name)
}

func pod(namespace, name string) string { return object("v1", "Pod", namespace, name) }

func release(name string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a", name)
}

func list(kind string, items ...string) string {
	return fmt.Sprintf("{\n    \"kind\": \"%sList\",\n    \"items\": [%s]\n}\n", kind, strings.Join(items, ","))
}

// expect compares one line for each item with those wanted.
func expect[T any](t *testing.T, items []T, line func(T) string, want ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		got = append(got, line(item))
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, slices.Compact(got)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func podLine(p *bundle.Pod) string             { return p.Namespace + "/" + p.Name }
func releaseLine(r *bundle.HelmRelease) string { return r.Namespace + "/" + r.Name }
func inputLine(i bundle.Input) string          { return fmt.Sprint(i.Name, " ", i.Format, " ", i.Used) }

func readLine(r bundle.Read) string {
	return strings.Join(strings.Fields(fmt.Sprint(r.What, " ", r.Namespace, " ", r.Name, " ", r.Outcome)), " ")
}

func logLine(l *bundle.Log) string {
	return fmt.Sprintf("%s/%s/%s previous=%t %s", l.Namespace, l.Pod, l.Container, l.Previous, strings.TrimSpace(l.Text))
}

// read returns the run in one input.
func read(files []archive.File, snapshot string) (*bundle.Evidence, error) {
	in, err := readInput(files, "input", snapshot)
	if in == nil {
		return nil, err
	}
	return joinInputs([]*loadedInput{in}), err
}

func clusterLine(e *bundle.Evidence) string {
	line := e.Label + ":"
	for _, release := range e.HelmReleases {
		line += " hr/" + release.Name
	}
	for _, p := range e.Pods {
		line += " " + p.Name
	}
	return line
}
