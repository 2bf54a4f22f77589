package schemas_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/images"
	"github.com/inquest/inquest/internal/images/registrytest"
	"github.com/inquest/inquest/internal/store/codec"
)

func TestImageReportsAreValid(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	r := registrytest.Start(t)
	old := r.PushImage("app:1", "linux/amd64")
	r.PushIndex("app:1", "linux/arm64")
	r.Inject("/private/", registrytest.Always, registrytest.Status(403))
	pod := fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {"containers": [{"image": "%[1]s/app:1@%[2]s"},
		{"image": "%[1]s/app:2"}, {"image": "%[1]s/app:"}, {"image": "%[1]s/private:1"}, {"image": "%[1]s/local:1", "imagePullPolicy": "Never"}]}}`, r.Host, old.Digest)

	var evidence bundle.Evidence
	mentions, readErr := images.Read("pod.json", pod)
	addErr := codec.AddObjects(&evidence, pod, "", bundle.Origin{})
	checked, checkErr := images.Check(t.Context(), append(mentions, images.Mention{Ref: r.Ref("app:1")}), images.CheckOptions{})
	drifted, driftErr := images.Drift(t.Context(), &evidence, images.DriftOptions{State: &images.State{}, Threshold: 3})
	schema := compile(t, "images")
	if err := errors.Join(readErr, addErr, checkErr, driftErr, validate(schema, encode(t, checked)), validate(schema, encode(t, drifted))); err != nil {
		t.Error(err)
	}
}
