package images

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestMain keeps the tests away from the developer's own credentials.
func TestMain(m *testing.M) {
	for _, name := range []string{"HOME", "DOCKER_CONFIG", "REGISTRY_AUTH_FILE", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		_ = os.Setenv(name, "testdata/absent")
	}
	m.Run()
}

func TestWhatCountsAsAnImage(t *testing.T) {
	pod := func(container string) string {
		return "{kind: Pod, spec: {containers: [{name: c, " + container + "}]}}"
	}
	custom := func(spec string) string { return "{kind: Thing, spec: {" + spec + "}}" }
	digest := "sha256:" + strings.Repeat("a", 64)
	// A reference in brackets is skipped.
	for input, want := range map[string]string{
		pod("image: nginx"):                                                          "nginx",
		pod("image: 'r.test/a:'"):                                                    "r.test/a:",
		pod("image: a:1, imagePullPolicy: Never"):                                    "[a:1]",
		pod("image: auto"):                                                           "[auto]",
		pod("env: [{name: A, value: 'redis:6379'}, {name: B}]"):                      "",
		pod("env: [{name: A, value: 'r.test/a:1,r.test/b:2'}]"):                      "r.test/a:1 r.test/b:2",
		pod("env: [{name: TOKEN_REFRESHER_IMAGE, value: 'r.test/a:1'}]"):             "r.test/a:1",
		pod("env: [{name: PASSWORD, value: 'r.test/a:hunter2'}]"):                    "",
		pod("args: ['--image=r.test/a:1', --sidecar, 'r.test/b:2']"):                 "r.test/a:1 r.test/b:2",
		pod("args: ['--destination=r.test/a:1', -t, 'r.test/b:2']"):                  "",
		pod("args: ['https://r.test/a:1', 'crane tag r.test/a:1 2']"):                "",
		custom("image: 'redis:7'"):                                                   "redis:7",
		custom("backupImage: 'r.test/A:1'"):                                          "r.test/A:1",
		custom("image: {repository: r.test/org, name: a, tag: 1}"):                   "r.test/org/a:1",
		custom("image: {repository: r.test/org/a, name: a, tag: 1}"):                 "r.test/org/a:1",
		custom("image: ubuntu-22.04"):                                                "[ubuntu-22.04]",
		custom("image: 'https://r.test/logo.png'"):                                   "",
		custom("image: r.test/a, version: v2"):                                       "[r.test/a]",
		custom("containers: [{image: '!*:latest'}]"):                                 "[!*:latest]",
		custom("image: {repository: r.test/a, tag: 1.10}"):                           "r.test/a:1.10",
		custom("image: {repository: org/a, tag: 1}"):                                 "[org/a:1]",
		custom("image: {registry: r.test, repository: a, tag: 1}"):                   "r.test/a:1",
		custom("image: {registry: r.test, image: a, digest: '" + digest + "'}"):      "r.test/a@" + digest,
		custom("volumes: [{name: v, image: {reference: 'r.test/a:1'}}]"):             "r.test/a:1",
		"{kind: ConfigMap, data: {image: 'r.test/a:1', cache: 'a:1'}}":               "r.test/a:1",
		"{kind: Secret, stringData: {image: 'a:1'}}":                                 "",
		"{kind: CustomResourceDefinition, spec: {default: {image: 'a:1'}}}":          "",
		"{kind: Pod, status: {containerStatuses: [{image: 'a:1'}]}}":                 "",
		"{kind: PodList, items: [{spec: {containers: [{image: 'A'}]}}]}":             "A",
		`{"image": "a:1", "x": "\ud83d\ude00"} [{"image": "b:1"}]`:                   "a:1 b:1",
		"a: &a {image: 'a:1', self: *a}\nb: {<<: *a, image: 'b:1'}":                  "b:1 a:1 a:1",
		"# needed at run time\r\nr.test/a:1 # console\r\n\r\nr.test/b\r\nnginx:1.27": "r.test/a:1 r.test/b nginx:1.27",
		"charts/app\n./deploy.yaml":                                                  "",
	} {
		mentions, err := Read("f", []byte(input))
		var got []string
		for _, mention := range mentions {
			if mention.skip != "" {
				mention.Ref = "[" + mention.Ref + "]"
			}
			got = append(got, mention.Ref)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s\ngot %q, %v; want %q", input, got, err, want)
		}
	}
}

func TestUnmistakableReferencesBelowAnyImageKey(t *testing.T) {
	for spec, want := range map[string]string{
		"images: {csi: 'r.test/a:1'}":                                      "r.test/a:1 at spec.images.csi",
		"images: ['r.test/a:1']":                                           "r.test/a:1 at spec.images",
		"extraImages: [{name: x, ref: 'r.test/a:1'}]":                      "r.test/a:1 at spec.extraImages.ref",
		"imageRef: 'r.test/a:1'":                                           "r.test/a:1 at spec.imageRef",
		"RELATED_IMAGE_X: 'r.test/a:1'":                                    "r.test/a:1 at spec.RELATED_IMAGE_X",
		"image: {override: 'r.test/a:1'}":                                  "r.test/a:1 at spec.image.override",
		"images: {externalSecrets: 'r.test/a:1'}":                          "r.test/a:1 at spec.images.externalSecrets",
		"images: {push-gateway: 'r.test/a:1'}":                             "r.test/a:1 at spec.images.push-gateway",
		"images: {csi: {repository: r.test/a, tag: 1}}":                    "r.test/a:1 at spec.images.csi",
		"images: [{name: 'r.test/old:1', newName: 'r.test/a:1'}]":          "r.test/a:1 at spec.images.newName",
		"all: &all ['r.test/a:1', *all], images: *all":                     "r.test/a:1 at spec.images",
		"image: {repository: 'r.test/a:1'}":                                "r.test/a:1 at spec.image",
		"images: [{image: 'r.test/a:1'}]":                                  "r.test/a:1 at spec.images.image",
		"imagePuller: {args: ['r.test/a:1', -t, 'r.test/b:1']}":            "r.test/a:1 at argument",
		"images: ['redis:7', r.test/a, 'r.test/a:*', 'see r.test/a:1']":    "",
		"mirrors: ['r.test/a:1']":                                          "",
		"imageToken: 'r.test/a:x', images: {password: 'r.test/a:x'}":       "",
		"outputImages: ['r.test/a:1'], image: {destination: 'r.test/a:1'}": "",
		"podAnnotations: {images: 'r.test/a:1'}":                           "",
		"template: {metadata: {annotations: {images: 'r.test/a:1'}}}":      "",
		"openAPIV3Schema: {properties: {image: {default: 'r.test/a:1'}}}":  "",
	} {
		mentions, err := Read("f", []byte("{kind: Thing, spec: {"+spec+"}, status: {images: ['r.test/old:1']}}"))
		var got []string
		for _, mention := range mentions {
			got = append(got, mention.Ref+" at "+mention.Use.Field)
		}
		if err != nil || strings.Join(got, ", ") != want {
			t.Errorf("%s\ngot %q, %v; want %q", spec, got, err, want)
		}
	}
}

func TestUsesNameTheObjectAndTheLine(t *testing.T) {
	mentions, err := Read("f", []byte(`---
---
kind: CronJob
metadata: {name: backup, namespace: db}
spec: {jobTemplate: {spec: {template: {spec: {
  initContainers: [{name: prepare, image: "a:1"}],
  containers: [{name: dump, image: "docker.io/library/a:1"}]}}}}}`))
	subjects, _ := group(mentions, nil)
	if err != nil || len(subjects) != 1 {
		t.Fatal(subjects, err)
	}
	want := "[CronJob db/backup, init container prepare, f:6 CronJob db/backup, container dump, f:7]"
	if diff := cmp.Diff(want, fmt.Sprint(sortUses(subjects[0].uses()))); diff != "" {
		t.Error(diff)
	}
}

func TestInputThatIsPartlyReadableIsRefused(t *testing.T) {
	for input, want := range map[string]string{
		"image: a:1\n---\nimage: \"b":                              "not valid YAML",
		`{"image": "a:1"} {"image": `:                              "not valid YAML",
		"image: a:1\nspec:\n  image: {{ .Values.image }}":          "f:3 has a {{ }}",
		"{{- if .Values.on }}\nimage: a:1\n{{- end }}":             "render it first",
		"apiVersion: kustomize.config.k8s.io/v1beta1\nimages: [a]": "kubectl kustomize",
	} {
		if _, err := Read("f", []byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", input, err, want)
		}
	}
	if _, err := ReadList("f", []byte("kind: Pod")); err == nil {
		t.Error("a manifest passed for a list")
	}
}

func TestAPathIsNoReference(t *testing.T) {
	for word, want := range map[string]bool{
		"nginx:1": true, "r.test/app": true, "localhost/app": true, "127.0.0.1:5000/app": true,
		"nginx": false, "charts/app": false, "out.yaml": false, "out.yaml:12": false, "./a:1": false, `C:\out`: false, "v1.2/app": false, "": false,
	} {
		if LooksLikeReference(word) != want {
			t.Errorf("%q: want %t", word, want)
		}
	}
}
