package ingest

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
)

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func gaps(e *bundle.Evidence) []bundle.Read {
	return slices.DeleteFunc(slices.Clone(e.Reads), func(read bundle.Read) bool { return read.Outcome == bundle.OK })
}

func gapLine(read bundle.Read) string { return fmt.Sprint(readLine(read), " opaque=", read.Opaque) }

func TestAByteOrderMarkChangesNothing(t *testing.T) {
	for name, text := range map[string]string{
		"x.json": list("Pod", pod("a", "p")),
		"x.yaml": "apiVersion: v1\r\nitems:\r\n- " + pod("a", "p") + "\r\nkind: List\r\n",
		"x.txt":  "NAMESPACE   NAME   READY   STATUS    RESTARTS   AGE\r\na           p      1/1     Running   0          9m\r\n",
	} {
		for encoding, data := range map[string]string{
			"UTF-8": "\ufeff" + text, "UTF-16LE": utf16(text, unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": utf16(text, unicode.BigEndian, unicode.UseBOM),
		} {
			t.Run(name+" "+encoding, func(t *testing.T) {
				var packed bytes.Buffer
				w := zip.NewWriter(&packed)
				member, err := w.Create(name)
				must(t, err)
				_, err = member.Write([]byte(data))
				must(t, errors.Join(err, w.Close()))
				dir := files{name: data}.write(t)
				for _, path := range []string{filepath.Join(dir, name), dir, filepath.Join(files{"x.zip": packed.String()}.write(t), "x.zip"), "-"} {
					e, err := Load([]string{path}, Options{Stdin: strings.NewReader(data)})
					must(t, err)
					expect(t, e.Pods, podLine, "a/p")
					expect(t, gaps(e), gapLine)
				}
			})
		}
	}
}

func TestUTF16WithNoMarkIsNotSkipped(t *testing.T) {
	wide := utf16(list("Pod", pod("a", "q")), unicode.LittleEndian, unicode.IgnoreBOM)
	dir := files{"infra.json": list("Pod", pod("a", "p")), "apps.json": wide, "logs/a/p/c.log": wide, "._infra.json": wide, "tool": wide}.write(t)
	expect(t, gaps(loadPaths(t, dir)), gapLine, "apps.json failed opaque=true", "logs/a/p/c.log failed opaque=false")
	for _, path := range []string{filepath.Join(dir, "apps.json"), files{"apps.json": wide}.write(t), "-"} {
		if _, err := Load([]string{path}, Options{Stdin: strings.NewReader(wide)}); err == nil || !strings.Contains(err.Error(), "UTF-16") {
			t.Errorf("%s gave %v", path, err)
		}
	}
}

func TestOnlyGapsThatMayHideObjectsAreOpaque(t *testing.T) {
	expect(t, gaps(supportTree.read(t, "")), gapLine, "events a failed opaque=true",
		"applications not-served opaque=false", "applicationsets not-served opaque=false",
		"kustomizations not-served opaque=false", "log a p/c failed opaque=false", "pods b forbidden opaque=false")
	expect(t, gaps(cozyTree.read(t, "")), gapLine, "pods cut-off opaque=true", "kubernetes/pods/COLLECTION-TRUNCATED.txt cut-off opaque=true",
		"nodes forbidden opaque=false", "ocirepositories not-served opaque=false", "previous-log a p/c cut-off opaque=false")
	stream := clusterInfoForms["json"]["stdin"]
	expect(t, gaps(files{"stdin": stream[:strings.Index(stream, "==== END")]}.read(t, "")), gapLine,
		"stdin cut-off opaque=true", "log a p/c cut-off opaque=false")

	damaged := errors.New("invalid checksum")
	e, err := read([]archive.File{
		{Path: "long.txt", Data: []byte(list("Pod", pod("a", "p"))), Cut: true}, {Path: "more.tgz", Err: damaged}, {Path: "screen.png", Err: damaged},
	}, "")
	must(t, err)
	expect(t, gaps(e), gapLine, "long.txt cut-off opaque=true", "more.tgz failed opaque=true", "screen.png failed opaque=false")
}

func yamlRelease(name string) string {
	return `- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    name: ` + name + `
    namespace: a
  status:
    conditions:
    - message: 'Helm install succeeded: all of it
        is there'
      status: "True"
      type: Ready
`
}

func TestAYAMLListCutAnywhereIsCutOff(t *testing.T) {
	const opening = "apiVersion: v1\nitems:\n"
	first := opening + yamlRelease("first")
	whole := first + yamlRelease("second") + "kind: List"
	for name, input := range map[string]struct {
		beside files
		path   string
	}{
		"stdin":        {nil, "stdin"},
		"dump":         {files{"pods.json": list("Pod", pod("a", "p"))}, "all.yaml"},
		"saved output": {files{"pods.json": list("Pod", pod("a", "p"))}, "releases.txt"},
		"must-gather":  {mustGatherTree, "one/namespaces/a/helm.toolkit.fluxcd.io/helmreleases.yaml"},
		"cluster-info": {clusterInfoForms["folder"], "out/helmreleases.yaml"},
		"cozyreport":   {files{"kubernetes/helmreleases.txt": "No resources found\n"}, "flux/helmreleases.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			for end := len(opening) - 1; end <= len(whole); end++ {
				text := whole[:end]
				e, err := read(files{input.path: text}.with(input.beside).list(), "")
				if err != nil && !strings.Contains(text, "name: first\n") {
					continue // no object is left
				}
				must(t, err)
				cutOff := slices.ContainsFunc(e.Reads, func(read bundle.Read) bool { return read.Outcome == bundle.CutOff && read.Opaque })
				listed := slices.Contains(e.Reads, bundle.Read{What: "helmreleases", Namespace: "a", Outcome: bundle.OK})
				if cutOff != (text != whole) || cutOff && listed {
					t.Fatalf("reads %v of:\n%s", e.Reads, text)
				}
				var want []string
				if strings.Contains(text, "name: first\n") {
					want = append(want, fmt.Sprint("first ", !strings.Contains(text[min(end, len(first)):], "\n")))
				}
				if strings.Contains(text, "name: second\n") {
					want = append(want, fmt.Sprint("second ", cutOff))
				}
				fromList := slices.DeleteFunc(e.HelmReleases, func(r *bundle.HelmRelease) bool { return r.Origin.Source != input.path })
				if expect(t, fromList, func(r *bundle.HelmRelease) string { return fmt.Sprint(r.Name, " ", r.Origin.Partial) }, want...); t.Failed() {
					t.Fatalf("of:\n%s", text)
				}
			}
		})
	}
}
