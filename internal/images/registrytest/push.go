package registrytest

import (
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Attestation, as a platform of PushIndex, adds the entry that BuildKit adds for provenance.
const Attestation = "unknown/unknown"

// Pushed holds the digests of an image or index. Every push has new ones.
type Pushed struct {
	Digest string
	// Manifests and Configs are by platform, as it was given.
	Manifests, Configs map[string]string
}

// PushImage pushes a single manifest as "repository:tag", for a platform such as "linux/amd64".
func (r *Registry) PushImage(tag, platform string) Pushed {
	r.t.Helper()
	pushed := Pushed{Manifests: map[string]string{}, Configs: map[string]string{}}
	r.check(remote.Write(r.target(tag), r.image(platform, pushed)))
	pushed.Digest = pushed.Manifests[platform]
	return pushed
}

// PushIndex pushes an index with an image for each platform.
func (r *Registry) PushIndex(tag string, platforms ...string) Pushed {
	r.t.Helper()
	pushed := Pushed{Manifests: map[string]string{}, Configs: map[string]string{}}
	var index v1.ImageIndex = empty.Index
	for _, platform := range platforms {
		entry := v1.Descriptor{Platform: r.platform(platform)}
		if platform == Attestation {
			entry.Annotations = map[string]string{"vnd.docker.reference.type": "attestation-manifest"}
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: r.image(platform, pushed), Descriptor: entry})
	}
	r.check(remote.WriteIndex(r.target(tag), index))
	pushed.Digest = r.digest(index.Digest())
	return pushed
}

// Delete removes the manifest "repository@digest".
func (r *Registry) Delete(ref string) {
	r.t.Helper()
	r.check(remote.Delete(r.target(ref)))
}

func (r *Registry) image(platform string, into Pushed) v1.Image {
	image, err := random.Image(64, 1)
	r.check(err)
	config, err := image.ConfigFile()
	r.check(err)
	parsed := r.platform(platform)
	config.OS, config.Architecture, config.Variant = parsed.OS, parsed.Architecture, parsed.Variant
	image, err = mutate.ConfigFile(image, config)
	r.check(err)
	into.Manifests[platform], into.Configs[platform] = r.digest(image.Digest()), r.digest(image.ConfigName())
	return image
}

func (r *Registry) target(ref string) name.Reference {
	parsed, err := name.ParseReference(r.back + "/" + ref)
	r.check(err)
	return parsed
}

func (r *Registry) platform(text string) *v1.Platform {
	parsed, err := v1.ParsePlatform(text)
	r.check(err)
	return parsed
}

func (r *Registry) digest(hash v1.Hash, err error) string {
	r.check(err)
	return hash.String()
}

func (r *Registry) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
