package images

import (
	"context"
	"slices"

	"github.com/inquest/inquest/internal/images/registry"
)

// lookup gathers answers for drift. What is under a digest never changes, so a manifest is read
// once and then remembered: on a schedule, reading each every time would use up Docker Hub's pull limit.
type lookup struct {
	options registry.Options
	answers map[string]registry.Result
	// remembered is from earlier runs, and used is what this run wants kept.
	remembered, used map[string]manifest
}

// manifest is what is under a digest.
type manifest struct {
	Config string `json:"config,omitempty"`
	// Platforms has the platform of a single manifest, or of each child by its digest.
	Platforms map[string]string `json:"platforms"`
}

// ask resolves the references that have no answer yet.
func (l *lookup) ask(ctx context.Context, refs []string) {
	refs = slices.DeleteFunc(slices.Clone(refs), func(ref string) bool { return l.answers[ref].Status != "" })
	for _, result := range registry.Resolve(ctx, refs, l.options) {
		l.answers[result.Ref] = result
	}
}

// read is like ask, and also reads each manifest that is not known yet.
func (l *lookup) read(ctx context.Context, refs []string) {
	l.ask(ctx, refs)
	var unread, byDigest []string
	for _, ref := range refs {
		answer := l.answers[ref]
		if _, known := l.manifest(answer.Digest); answer.Status == registry.OK && !known {
			parsed, _ := registry.Parse(ref)
			unread, byDigest = append(unread, ref), append(byDigest, parsed.Repository()+"@"+answer.Digest)
		}
	}
	options := l.options
	options.Inspect = true
	for i, result := range registry.Resolve(ctx, byDigest, options) {
		if result.Status != registry.OK {
			l.answers[unread[i]] = result
			continue
		}
		read := manifest{Config: result.Config, Platforms: map[string]string{}}
		for _, child := range result.Children {
			read.Platforms[child.Digest] = child.Platform.String()
		}
		if !result.Index && len(result.Platforms) > 0 {
			read.Platforms[result.Digest] = result.Platforms[0].String()
		}
		l.used[result.Digest] = read
	}
}

func (l *lookup) manifest(digest string) (manifest, bool) {
	if known, ok := l.remembered[digest]; ok {
		l.used[digest] = known
	}
	known, ok := l.used[digest]
	return known, ok
}

// images returns the single manifests under a digest, itself included, that one of the nodes runs. No nodes means any.
func (l *lookup) images(digest string, nodes ...registry.Platform) (digests []string) {
	known, _ := l.manifest(digest)
	for child, text := range known.Platforms {
		platform, _ := registry.ParsePlatform(text)
		if len(nodes) == 0 || slices.ContainsFunc(nodes, func(node registry.Platform) bool { return node.Runs(platform) }) {
			digests = append(digests, child)
		}
	}
	slices.Sort(digests)
	return digests
}

func (l *lookup) platforms(digest string) (platforms []registry.Platform) {
	known, _ := l.manifest(digest)
	for _, text := range known.Platforms {
		if platform, err := registry.ParsePlatform(text); err == nil {
			platforms = append(platforms, platform)
		}
	}
	return registry.SortPlatforms(platforms)
}
