package codec

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/jsonlist"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

const (
	// maxReleaseSize caps a decompressed release. A Secret holds at most 1 MiB, and real charts expand about tenfold.
	maxReleaseSize      = 32 << 20
	maxValuesSize       = 8 << 20
	maxReleaseDocuments = 50_000
)

var errReleaseTooLarge = fmt.Errorf("release is larger than %d MiB", maxReleaseSize>>20)

// storedRelease is the part of Helm's release record that is read. Helm 3 and 4 share it.
type storedRelease struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Version   int    `json:"version"`
	Info      struct {
		Status        string   `json:"status"`
		Description   string   `json:"description"`
		FirstDeployed helmTime `json:"first_deployed"`
		LastDeployed  helmTime `json:"last_deployed"`
	} `json:"info"`
	Chart struct {
		Metadata struct {
			Name       string `json:"name"`
			Version    string `json:"version"`
			AppVersion string `json:"appVersion"`
		} `json:"metadata"`
		Files []storedChartFile `json:"files"`
	} `json:"chart"`
	Config   json.RawMessage `json:"config"`
	Manifest string          `json:"manifest"`
	Hooks    []storedHook    `json:"hooks"`
}

type storedChartFile struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

type storedHook struct {
	Name     string   `json:"name"`
	Kind     string   `json:"kind"`
	Manifest string   `json:"manifest"`
	Events   []string `json:"events"`
	LastRun  struct {
		Started   helmTime `json:"started_at"`
		Completed helmTime `json:"completed_at"`
		Phase     string   `json:"phase"`
	} `json:"last_run"`
}

// helmTime is a time in UTC that may be unset, which Helm 3 writes as "".
type helmTime time.Time

func (t *helmTime) UnmarshalJSON(data []byte) error {
	var parsed time.Time
	if parsed.UnmarshalJSON(data) == nil {
		*t = helmTime(parsed.UTC())
	}
	return nil
}

// fluxLabel is on every object that helm-controller renders.
const fluxLabel = tools.HelmReleaseNameLabel + ":"

// DecodeRevisionWithValues reads one record of Helm's storage. release is the value of the "release" key
// of its Secret or ConfigMap, as a typed client returns it.
//
// secrets are the credentials in the release's values and manifests, for a redactor to learn;
// they must not be written anywhere. The Description can quote them and is not scrubbed.
// If the record is unreadable, rev still has what its labels tell.
// rev holds the values in memory, so that runs can be compared.
func DecodeRevisionWithValues(meta metav1.ObjectMeta, release []byte) (rev *bundle.Revision, secrets []string, err error) {
	rev = revisionFromLabels(meta)
	stored, err := unpackRelease(release)
	if err != nil {
		return rev, nil, fmt.Errorf("helm storage %s/%s: %w", meta.Namespace, meta.Name, err)
	}
	stored.describe(rev)
	// Skip the values of a release that Flux installed, since Flux merges Secrets into them under any key. The values
	// that are not from Secrets are in its HelmRelease.
	if !strings.Contains(stored.Manifest, fluxLabel) {
		rev.Values = digest.Hold([]string{rev.Namespace}, stored.Config)
	}

	var rendered renderedObjects
	for _, file := range stored.Chart.Files {
		// Helm installs these itself and leaves them out of the manifest.
		if strings.HasPrefix(file.Name, "crds/") {
			rev.Objects = append(rev.Objects, rendered.scan(string(file.Data))...)
		}
	}
	rev.Objects = append(rev.Objects, rendered.scan(stored.Manifest)...)
	for _, hook := range stored.Hooks {
		rev.Hooks = append(rev.Hooks, hook.allowed(rendered.scan(hook.Manifest)))
	}
	secrets = append(redact.ValueSecrets(stored.Config), rendered.secrets...)
	slices.Sort(secrets)
	return rev, slices.Compact(secrets), nil
}

func revisionFromLabels(meta metav1.ObjectMeta) *bundle.Revision {
	rev := &bundle.Revision{
		Name:             meta.Labels["name"],
		Namespace:        meta.Namespace,
		StorageNamespace: meta.Namespace,
		Status:           meta.Labels["status"],
		Started:          meta.CreationTimestamp.UTC(),
	}
	version := meta.Labels["version"]
	if key, ok := strings.CutPrefix(meta.Name, tools.HelmStoragePrefix); ok {
		if i := strings.LastIndex(key, ".v"); i > 0 {
			rev.Name, version = cmp.Or(rev.Name, key[:i]), cmp.Or(version, key[i+len(".v"):])
		}
	}
	if n, err := strconv.Atoi(version); err == nil {
		rev.Version = n
	}
	// A number of more than 32 bits is not a Unix time in seconds, and as a time it might not encode as JSON.
	if seconds, err := strconv.ParseUint(meta.Labels["modifiedAt"], 10, 32); err == nil {
		rev.Modified = time.Unix(int64(seconds), 0).UTC()
	}
	return rev
}

func unpackRelease(release []byte) (*storedRelease, error) {
	if len(release) == 0 {
		return nil, errors.New("it has no release data")
	}
	if base64.StdEncoding.DecodedLen(len(release)) > maxReleaseSize {
		return nil, errReleaseTooLarge
	}
	data, err := base64.StdEncoding.AppendDecode(nil, release)
	if err != nil {
		return nil, fmt.Errorf("release is not base64: %w", err)
	}
	if bytes.HasPrefix(data, []byte("\x1f\x8b\x08")) {
		data, err = inflateRelease(data)
		if err != nil {
			return nil, err
		}
	}
	if err := checkBraces(data); err != nil {
		return nil, fmt.Errorf("release is %w", err)
	}
	var stored storedRelease
	// The decoder's own errors can quote the payload, so they are not passed on.
	if jsonv2.Unmarshal(data, &stored, jsonlist.Lenient) != nil || stored.Name == "" {
		return nil, errors.New("release is not the JSON of a Helm release")
	}
	return &stored, stored.checkSize()
}

func (s *storedRelease) checkSize() error {
	documents := strings.Count(s.Manifest, "\n---")
	for _, hook := range s.Hooks {
		documents += 1 + strings.Count(hook.Manifest, "\n---")
	}
	for _, file := range s.Chart.Files {
		documents += bytes.Count(file.Data, []byte("\n---"))
	}
	switch {
	case len(s.Config) > maxValuesSize:
		return fmt.Errorf("release has more than %d MiB of values", maxValuesSize>>20)
	case documents > maxReleaseDocuments:
		return fmt.Errorf("release has more than %d documents", maxReleaseDocuments)
	}
	return nil
}

var inflaters = sync.Pool{New: func() any { return new(gzip.Reader) }}

func inflateRelease(packed []byte) ([]byte, error) {
	r := inflaters.Get().(*gzip.Reader)
	defer inflaters.Put(r)
	var data []byte
	err := r.Reset(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, maxReleaseSize+1))
	}
	if err != nil {
		return nil, fmt.Errorf("release has corrupt gzip data: %w", err)
	}
	if len(data) > maxReleaseSize {
		return nil, errReleaseTooLarge
	}
	return data, nil
}

func (s *storedRelease) describe(rev *bundle.Revision) {
	rev.Name = s.Name
	rev.Namespace = cmp.Or(s.Namespace, rev.Namespace)
	rev.Version = cmp.Or(s.Version, rev.Version)
	rev.Status = cmp.Or(s.Info.Status, rev.Status)
	rev.Description = s.Info.Description
	rev.Chart, rev.ChartVersion, rev.AppVersion = s.Chart.Metadata.Name, s.Chart.Metadata.Version, s.Chart.Metadata.AppVersion
	rev.FirstDeployed = time.Time(s.Info.FirstDeployed)
	if started := time.Time(s.Info.LastDeployed); !started.IsZero() {
		rev.Started = started
	}
}

// allowed returns what may be kept of a hook, given the objects in its manifest.
func (h storedHook) allowed(objects []bundle.ReleaseObject) bundle.Hook {
	hook := bundle.Hook{
		Events:    append([]string{}, h.Events...),
		Phase:     h.LastRun.Phase,
		Started:   time.Time(h.LastRun.Started),
		Completed: time.Time(h.LastRun.Completed),
	}
	if len(objects) > 0 {
		hook.ReleaseObject = objects[0]
	}
	hook.Kind, hook.Name = cmp.Or(h.Kind, hook.Kind), cmp.Or(h.Name, hook.Name)
	return hook
}
