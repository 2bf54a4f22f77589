package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// Platform is what an image runs on.
type Platform struct{ OS, Architecture, Variant string }

var (
	platformShape = lazy.Regexp(`^([a-z0-9]+)/([a-z0-9_]+)(?:/([a-z0-9.]+))?$`)
	unameAliases  = map[string]string{"x86_64": "amd64", "aarch64": "arm64", "i386": "386"}
)

// ParsePlatform reads OS/ARCH or OS/ARCH/VARIANT.
func ParsePlatform(text string) (Platform, error) {
	parts := platformShape.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return Platform{}, fmt.Errorf("%q is not a platform; write OS/ARCH or OS/ARCH/VARIANT, as in linux/arm64", text)
	}
	return newPlatform(parts[1], parts[2], parts[3]), nil
}

// defaultVariants holds the variant that an architecture has if none is named.
var defaultVariants = map[string]string{"arm64": "v8", "amd64": "v1"}

// newPlatform gives each platform one spelling.
func newPlatform(os, architecture, variant string) Platform {
	architecture = cmp.Or(unameAliases[architecture], architecture)
	if variant == defaultVariants[architecture] {
		variant = ""
	}
	return Platform{os, architecture, variant}
}

func (p Platform) String() string {
	return strings.TrimSuffix(p.OS+"/"+p.Architecture+"/"+p.Variant, "/")
}

// Runs reports whether a machine of this platform runs the image. A machine runs its own variant and
// older ones. One that names no variant, as no node does, is taken to run them all; but containerd detects none of amd64.
func (p Platform) Runs(image Platform) bool {
	runsAll := p.Variant == "" && p.Architecture != "amd64"
	runsVariant := runsAll || image.Variant <= p.Variant
	return p.OS == image.OS && p.Architecture == image.Architecture && runsVariant
}

// SortPlatforms puts platforms in order, each once.
func SortPlatforms(platforms []Platform) []Platform {
	slices.SortFunc(platforms, func(a, b Platform) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(platforms)
}

// JoinPlatforms lists platforms for a sentence.
func JoinPlatforms(platforms []Platform) string {
	names := make([]string, len(platforms))
	for i, platform := range platforms {
		names[i] = platform.String()
	}
	return strings.Join(names, ", ")
}
