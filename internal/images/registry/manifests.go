package registry

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// maxNesting bounds indexes within indexes.
const maxNesting = 3

var errNoManifest = errors.New("its answer is not an image manifest")

// manifests reads one repository.
type manifests struct {
	repository name.Repository
	options    []remote.Option
}

// describe finds a reference's digest and, if the options ask for it, its platforms. It returns what it has learned
// even when it fails.
func (m manifests) describe(target name.Reference, options Options) (Result, error) {
	found, err := m.head(target)
	if err != nil {
		return Result{}, err
	}
	result := Result{Status: OK, Digest: found.Digest.String(), Index: bare(found.MediaType).IsIndex()}
	if !options.Inspect && len(options.Require) == 0 {
		return result, nil
	}
	// By digest, because the tag may move between two requests.
	images, config, err := m.images(result.Digest, maxNesting)
	if err != nil {
		return result, err
	}
	if result.Index {
		result.Children = images
	}
	result.Config = config
	for _, image := range images {
		result.Platforms = append(result.Platforms, image.Platform)
	}
	result.Platforms = SortPlatforms(result.Platforms)
	return result, m.require(&result, options.Require)
}

// head returns a manifest's digest and type. It falls back to GET for a registry that has no HEAD, or whose HEAD does
// not name the digest.
func (m manifests) head(target name.Reference) (*v1.Descriptor, error) {
	found, err := remote.Head(target, m.options...)
	if err == nil && isManifest(found.MediaType) {
		return found, nil
	}
	refusal, refused := errors.AsType[*transport.Error](err)
	_, unanswered := errors.AsType[*url.Error](err)
	lacksHead := refused && (refusal.StatusCode == http.StatusMethodNotAllowed || refusal.StatusCode == http.StatusNotImplemented)
	if unanswered || refused && !lacksHead {
		return nil, err
	}
	whole, err := remote.Get(target, m.options...)
	if err != nil {
		return nil, err
	}
	// A proxy's login page comes with status 200 too.
	if !isManifest(whole.MediaType) {
		return nil, errNoManifest
	}
	return &whole.Descriptor, nil
}

// bare removes the parameters from a media type.
func bare(mediaType types.MediaType) types.MediaType {
	withoutParameters, _, _ := strings.Cut(string(mediaType), ";")
	return types.MediaType(withoutParameters)
}

func isManifest(mediaType types.MediaType) bool {
	mediaType = bare(mediaType)
	return mediaType.IsImage() || mediaType.IsIndex() || mediaType.IsSchema1()
}

// images lists what can be run under a digest. config is set for a single manifest.
func (m manifests) images(digest string, nesting int) (images []Child, config string, err error) {
	found, err := remote.Get(m.repository.Digest(digest), m.options...)
	if err != nil {
		return nil, "", err
	}
	if !bare(found.MediaType).IsIndex() {
		return m.single(found)
	}
	index, err := v1.ParseIndexManifest(bytes.NewReader(found.Manifest))
	if err != nil || nesting == 0 {
		return nil, "", errNoManifest
	}
	for _, entry := range index.Manifests {
		switch p := entry.Platform; {
		case entry.Annotations["vnd.docker.reference.type"] == "attestation-manifest", p != nil && p.OS == "unknown":
		case p != nil && !entry.MediaType.IsIndex():
			images = append(images, Child{entry.Digest.String(), newPlatform(p.OS, p.Architecture, p.Variant)})
		default:
			nested, _, err := m.images(entry.Digest.String(), nesting-1)
			if err != nil && !isAbsent(err) {
				return nil, "", err
			}
			images = append(images, nested...)
		}
	}
	return images, "", nil
}

// single finds the platform in the configuration blob. An artifact, such as a chart, has none.
func (m manifests) single(found *remote.Descriptor) (images []Child, config string, err error) {
	manifest, err := v1.ParseManifest(bytes.NewReader(found.Manifest))
	if err != nil {
		return nil, "", errNoManifest
	}
	if !manifest.Config.MediaType.IsConfig() {
		return nil, "", nil
	}
	image, err := found.Image()
	if err != nil {
		return nil, "", err
	}
	file, err := image.ConfigFile()
	if err != nil {
		return nil, "", err
	}
	if file.OS != "" && file.OS != "unknown" {
		images = []Child{{found.Digest.String(), newPlatform(file.OS, file.Architecture, file.Variant)}}
	}
	return images, manifest.Config.Digest.String(), nil
}

// require marks the result if it lacks a required platform. It also asks for each platform's manifest, since a registry
// can have an index without them.
func (m manifests) require(result *Result, required []Platform) error {
	var unlisted []Platform
	var problems []string
	for _, platform := range required {
		if !slices.ContainsFunc(result.Platforms, platform.Runs) {
			unlisted = append(unlisted, platform)
			continue
		}
		child, listed := bestChild(result.Children, platform)
		if !listed {
			continue
		}
		if _, err := m.head(m.repository.Digest(child.Digest)); isAbsent(err) {
			problems = append(problems, fmt.Sprintf("the index lists %s, but its manifest %s is missing", platform, child.Digest))
		} else if err != nil {
			return err
		}
	}
	if len(unlisted) > 0 {
		has := "it names no platform"
		if len(result.Platforms) > 0 {
			has = "it has only " + JoinPlatforms(result.Platforms)
		}
		problems = slices.Insert(problems, 0, fmt.Sprintf("no image for %s; %s", JoinPlatforms(unlisted), has))
	}
	if len(problems) > 0 {
		result.Status, result.Detail = PlatformMissing, strings.Join(problems, "; ")
	}
	return nil
}

// bestChild returns the image of an index that a platform would pull: that of the exact platform, or else the newest
// variant that it can run.
func bestChild(children []Child, platform Platform) (best Child, found bool) {
	for _, child := range children {
		if child.Platform == platform {
			return child, true
		}
		if platform.Runs(child.Platform) && (!found || child.Platform.Variant > best.Platform.Variant) {
			best, found = child, true
		}
	}
	return best, found
}
