package codec

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

const storedManifest = `---
# Source: app/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata:
  name: app-access
data:
  a: aGlkZGVuLWluLWRhdGE=
stringData:
  url: postgres://app:hidden-in-url@db/app
---
kind: ConfigMap
data:
  example: |
    kind: Pod
    image: not-an-image
    ---
metadata:
  labels:
    name: not-the-name
  name: "settings" # quoted
  namespace: elsewhere
---
# Source: app/templates/empty.yaml
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: &name app
  labels: {a: b, a: twice}
spec:
  template:
    spec:
      initContainers: [{name: *name, image: &image "r.example.test/app:1"}]
      containers:
        - image: *image
          env:
            - {name: API_TOKEN, value: hidden-in-env}
            - {name: MODE, value: plain-in-env}
        - image: Bad Name
---
{"kind": "List", "items": [{"kind": "Service", "metadata": {"name": "app"}}]}
---
kind: Job
metadata:
  name: broken
spec: {image: [
`

func storedJSON(manifest string) string {
	quoted, _ := json.Marshal(manifest)
	crd := base64.StdEncoding.EncodeToString([]byte("kind: CustomResourceDefinition\nmetadata:\n  name: things.example.test\n"))
	return `{"name":"app","namespace":"target","version":2,
	"info":{"status":"failed","description":"bad value hidden-in-values","notes":"hidden-in-notes",
		"first_deployed":"2026-01-02T04:00:00+01:00","last_deployed":"2026-01-02T03:04:05.5Z","deleted":""},
	"chart":{"metadata":{"name":"chart","version":"1.2.3","appVersion":"4"},"values":{"a":"hidden-in-chart"},
		"files":[{"name":"crds/thing.yaml","data":"` + crd + `"},{"name":"examples/thing.yaml","data":"` + crd + `"}]},
	"config":{"auth":{"password":"hidden-in-values"}},"manifest":` + string(quoted) + `,
	"hooks":[{"name":"migrate","kind":"Job","events":["pre-upgrade"],
		"manifest":"kind: Job\nmetadata:\n  name: migrate\nspec: {containers: [{image: tool, env: [{name: PASSWORD, value: hidden-in-hook}]}]}",
		"last_run":{"started_at":"2026-01-02T03:04:06Z","completed_at":"","phase":"Running"}},
		{"name":"smoke","kind":"Pod","events":["test"],"last_run":{"phase":""}}]}`
}

func packRelease(doc string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(doc)) // a buffer takes every write
	_ = w.Close()
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

var storageMeta = metav1.ObjectMeta{
	Name: "sh.helm.release.v1.app.v2", Namespace: "storage",
	CreationTimestamp: metav1.Date(2026, 1, 2, 3, 4, 7, 0, time.UTC),
	Labels:            map[string]string{"name": "app", "version": "2", "status": "failed", "modifiedAt": "1767323100"},
}

func TestDecodeRevision(t *testing.T) {
	want := &bundle.Revision{
		Name: "app", Namespace: "target", StorageNamespace: "storage", Version: 2, Status: "failed",
		Description: "bad value hidden-in-values", Chart: "chart", ChartVersion: "1.2.3", AppVersion: "4",
		Started:       time.Date(2026, 1, 2, 3, 4, 5, 5e8, time.UTC),
		Modified:      time.Date(2026, 1, 2, 3, 5, 0, 0, time.UTC),
		FirstDeployed: time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC),
		Objects: []bundle.ReleaseObject{
			{Ref: bundle.Ref{Kind: "CustomResourceDefinition", Name: "things.example.test"}},
			{Ref: bundle.Ref{Kind: "Secret", Name: "app-access"}},
			{Ref: bundle.Ref{Kind: "ConfigMap", Namespace: "elsewhere", Name: "settings"}},
			{Ref: bundle.Ref{Kind: "Deployment", Name: "app"}, Images: []string{"r.example.test/app:1", "Bad Name"}},
			{Ref: bundle.Ref{Kind: "Service", Name: "app"}},
			{Ref: bundle.Ref{Kind: "Job", Name: "broken"}},
		},
		Hooks: []bundle.Hook{{
			ReleaseObject: bundle.ReleaseObject{Ref: bundle.Ref{Kind: "Job", Name: "migrate"}, Images: []string{"tool"}},
			Events:        []string{"pre-upgrade"}, Phase: "Running", Started: time.Date(2026, 1, 2, 3, 4, 6, 0, time.UTC),
		}, {
			ReleaseObject: bundle.ReleaseObject{Ref: bundle.Ref{Kind: "Pod", Name: "smoke"}}, Events: []string{"test"},
		}},
	}
	wantSecrets := []string{"hidden-in-data", "hidden-in-env", "hidden-in-hook", "hidden-in-url", "hidden-in-values",
		"postgres://app:hidden-in-url@db/app"}
	doc := storedJSON(storedManifest)
	for name, release := range map[string][]byte{"gzipped": packRelease(doc), "plain": base64.StdEncoding.AppendEncode(nil, []byte(doc))} {
		rev, secrets, err := DecodeRevisionWithValues(storageMeta, release)
		if rev.Values == nil {
			t.Errorf("%s: the values are not held", name)
		}
		rev.Values = nil
		if diff := cmp.Diff(want, rev) + cmp.Diff(wantSecrets, secrets); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestDecodeRevisionStartsAtCreationWithoutATime(t *testing.T) {
	rev, _, err := DecodeRevisionWithValues(storageMeta, packRelease(`{"name":"app","info":{"last_deployed":""}}`))
	if err != nil || !rev.Started.Equal(storageMeta.CreationTimestamp.Time) {
		t.Errorf("started %v, error %v", rev.Started, err)
	}
}

func TestUnreadableRevisionKeepsItsLabels(t *testing.T) {
	want := &bundle.Revision{
		Name: "app", Namespace: "storage", StorageNamespace: "storage", Version: 2, Status: "failed",
		Started: storageMeta.CreationTimestamp.Time, Modified: time.Unix(1767323100, 0),
	}
	for cause, release := range map[string][]byte{
		"no release data":    nil,
		"not base64":         []byte("!"),
		"corrupt gzip":       packRelease(storedJSON(""))[:40],
		"not the JSON":       packRelease(`{"name":"app","version":"hidden"}`),
		"parts":              packRelease(`{"name":"app","hooks":[` + strings.Repeat("{},", maxBraces) + `{}]}`),
		"MiB of values":      packRelease(`{"name":"app","config":"` + strings.Repeat("x", maxValuesSize) + `"}`),
		"documents":          packRelease(storedJSON(strings.Repeat("\n---", maxReleaseDocuments+1))),
		"larger than 32 MiB": packRelease(strings.Repeat(" ", maxReleaseSize+1)),
	} {
		rev, _, err := DecodeRevisionWithValues(storageMeta, release)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), storageMeta.Name) {
			t.Errorf("got %v, want the record's name and %q", err, cause)
		}
		if diff := cmp.Diff(want, rev); diff != "" {
			t.Errorf("%s: %s", cause, diff)
		}
	}
	rev, _, _ := DecodeRevisionWithValues(metav1.ObjectMeta{Name: "sh.helm.release.v1.my.vault.v12"}, nil)
	if rev.Name != "my.vault" || rev.Version != 12 {
		t.Errorf("without labels: got %s, version %d", rev.Name, rev.Version)
	}
}

func TestManifestAliasesAreNotExpanded(t *testing.T) {
	manifest := "kind: Pod\nmetadata: {name: a}\nl0: &l0 [{image: app}]\n"
	for i := range 60 {
		manifest += fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]\n", i+1, i)
	}
	want := []bundle.ReleaseObject{{Ref: bundle.Ref{Kind: "Pod", Name: "a"}, Images: []string{"app"}}}
	if diff := cmp.Diff(want, new(renderedObjects).scan(manifest)); diff != "" {
		t.Error(diff)
	}
}

func FuzzReleaseManifest(f *testing.F) {
	f.Add(storedManifest)
	f.Fuzz(func(t *testing.T, manifest string) {
		for _, object := range new(renderedObjects).scan(manifest) {
			if object.Kind == "" || object.Name == "" {
				t.Errorf("nameless object %+v", object)
			}
		}
	})
}

func BenchmarkDecodeRevision(b *testing.B) {
	crd := "---\nkind: CustomResourceDefinition\nmetadata:\n  name: a.example.test\nspec:\n" + strings.Repeat("  image:\n    type: string\n", 40_000)
	for name, manifest := range map[string]string{"small": storedManifest, "1MiB-CRD": storedManifest + crd} {
		release := packRelease(storedJSON(manifest))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := DecodeRevisionWithValues(storageMeta, release); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
