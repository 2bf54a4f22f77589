package pins

import (
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func packed(t *testing.T, text string) string {
	t.Helper()
	var out strings.Builder
	packer := gzip.NewWriter(&out)
	fmt.Fprint(packer, text)
	if err := packer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryShapeOfAReference(t *testing.T) {
	const full = "r.test/o/app:v1@#A"
	values := func(text string) files { return files{"values.yaml": text} }
	vendored := files{"Chart.yaml": "name: a", "charts/b/values.yaml": "image: " + full}
	for name, c := range map[string]struct {
		files    files
		vendored bool
		want     string
	}{
		"one string":          {files: values(`client: "` + full + `" # pinned`), want: "1 " + full},
		"separate digest":     {files: values("repository: r.test/o/app\ntag: v1\ndigest: '#A'"), want: "3 " + full},
		"digest in the tag":   {files: values("i:\n  tag: v1@#A\n  repository: r.test/o/app"), want: "2 " + full},
		"separate registry":   {files: values("registry: r.test\nrepository: o/app\ntag: v1@#A"), want: "3 " + full},
		"image as repository": {files: values("registry: r.test\nimage: o/app\ntag: v1\ndigest: #A"), want: "4 " + full},
		"chart-wide registry": {files: values("global:\n  images:\n    a: {repository: app, tag: v1@#A}\n  registry: {address: r.test/o}"), want: "3 " + full},
		"artifact":            {files: values("sourceUrl: oci://r.test/o/app\nsourceRef: 'digest=#A'"), want: "2 r.test/o/app@#A"},
		"argument":            {files: values("args:\n- --migrate-image=" + full), want: "2 " + full},
		"container list":      {files: values("extra:\n- name: a\n  image: " + full), want: "3 " + full},
		"tag file":            {files: files{"images/a.tag": "busybox:1.37\n"}, want: "1 docker.io/library/busybox:1.37"},
		"template":            {files: files{"templates/a.yml": "{{- if .x }}\n  image: " + full + "\n  tag: {{ .y }}\n{{- end }}"}, want: "2 " + full},
		"named template":      {files: files{"templates/a.yaml": `image: {{ include "lib.image" (list "o/app:v1@#A" $) }}`}, want: "1 docker.io/o/app:v1@#A"},
		"gzip":                {files: files{"files/components.gz": packed(t, "a: b\nimage: r.test/o/app:v1@"+digest("a"))}, want: "2 " + full},
		"tag alone":           {files: values("proxy: r.test/o/app:0.2.1"), want: "1 r.test/o/app:0.2.1"},
		"appVersion":          {files: files{"Chart.yaml": "appVersion: 1.20", "values.yaml": "repository: r.test/o/app\ntag: ''"}, want: "2 r.test/o/app:1.20"},
		"vendored, asked for": {files: vendored, vendored: true, want: "1 " + full},
		"vendored":            {files: vendored},
		"own charts folder":   {files: files{"charts/b/values.yaml": "image: " + full}, want: "1 " + full},
		"registry and string": {files: values("registry: r.test\nimage: o/app:v1@#A"), want: "2 " + full},
		"tag is a number":     {files: values("repository: r.test/o/app\ntag: 1.10"), want: "2 r.test/o/app:1.10"},
		"kustomization":       {files: files{"kustomization.yaml": "images:\n- {name: x, newName: r.test/o/app, newTag: v1}"}, want: "2 r.test/o/app:v1"},
		"byte order mark":     {files: files{"a.tag": "\ufeff" + full + "\r\n"}, want: "1 " + full},
		"lookalikes":          {files: values("a: redis:6379\nb: admin:hunter2\nc: https://r.test/o/app:v1\nd: r.test:443\ne: r.test/o/app:v{{ .x }}\nf: $R/app:v1@#A")},
	} {
		t.Run(name, func(t *testing.T) {
			tree, err := openTree(t.Context(), c.files.write(t, t.TempDir()))
			if err != nil {
				t.Fatal(err)
			}
			defer tree.root.Close()
			s := &survey{tree: tree, Options: Options{Vendored: c.vendored}}
			s.findReferences()
			var got []string
			for _, ref := range s.refs {
				got = append(got, fmt.Sprint(ref.line, " ", strings.Replace(ref.String(), digest("a"), "#A", 1)))
			}
			if diff := cmp.Diff(c.want, strings.Join(got, "\n")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatADockerfileTakesFromItsContext(t *testing.T) {
	got := contextSources(`FROM a AS b
copy --chown=1 one \
  # a comment
  two/*.go /to/
COPY ["with space", "/to"]
COPY --from=b /built /to
ADD https://r.test/file /to
COPY <<EOF /to
COPY conf/${ARCH}.ini /to
RUN --mount=type=cache,target=/c --mount=type=bind,source=go.sum,target=go.sum cp not this
`)
	if diff := cmp.Diff([]string{"one", "two/*.go", "with space", "conf", "go.sum"}, got); diff != "" {
		t.Error(diff)
	}
}
