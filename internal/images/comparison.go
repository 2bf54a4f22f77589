package images

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/images/registry"
)

// This file decides, for images drift, whether one image in a cluster has fallen behind its tag or lacks a platform.

// comparison judges one reference in a cluster.
type comparison struct {
	subject
	lookup *lookup
	parsed registry.Reference
	// pulled is what a node would ask for, and tag what the reference should keep up with. tag is empty if there is none.
	pulled, tag string
	// tracked is set if tag comes from --track.
	tracked bool
	// The image must run on each of nodes, and on at least one of anyOf.
	nodes, anyOf []registry.Platform
	running      []running
}

// running is what a pod reports as its imageID. That is the digest of an index, of a manifest or of a configuration.
type running struct {
	digest string
	// fromRepository is false for an image that was preloaded, or first pulled under another name.
	fromRepository bool
	nodes          []registry.Platform
	pod            PodContainer
}

var imageIDShape = lazy.Regexp(`^(?:[a-z-]+://)?(?:(.+)@)?(?:sha256:)?([0-9a-f]{64})$`)

// newComparison works out what to ask a registry about one reference: its tag, its digest, and the digests that pods
// run. track gives a tag to a pin that has only a digest.
func newComparison(s subject, l *lookup, track []registry.Reference) *comparison {
	c := &comparison{subject: s, lookup: l, pulled: s.ref}
	var err error
	c.parsed, err = registry.Parse(s.ref)
	if err != nil {
		return c
	}
	c.pulled = c.parsed.Pulled()
	if c.parsed.Digest != "" {
		for _, tracked := range track {
			if c.parsed.Tag == "" && tracked.Repository() == c.parsed.Repository() {
				c.parsed.Tag, c.tracked = tracked.Tag, true
			}
		}
		if c.parsed.Tag != "" {
			c.tag = c.parsed.Repository() + ":" + c.parsed.Tag
		}
		return c
	}
	c.tag = c.pulled
	for _, mention := range s.mentions {
		if id := imageIDShape.FindStringSubmatch(mention.imageID); id != nil {
			from, _ := registry.Parse(id[1])
			c.running = append(c.running, running{"sha256:" + id[2], from.Repository() == c.parsed.Repository(), mention.nodes, mention.pod})
		}
	}
	return c
}

// place sets the platforms that the image must run on: the required ones if there are any, or else those of the nodes
// that its pods can be scheduled to.
func (c *comparison) place(cluster, required []registry.Platform) {
	if len(required) > 0 {
		c.nodes = required
		return
	}
	for _, mention := range c.mentions {
		c.nodes = append(c.nodes, mention.nodes...)
		if mention.indirect {
			c.anyOf = cluster
		}
	}
	c.nodes = registry.SortPlatforms(c.nodes)
}

// at returns the reference to a digest in the image's repository.
func (c *comparison) at(digest string) string { return c.parsed.Repository() + "@" + digest }

func (c *comparison) answer(ref string) registry.Result { return c.lookup.answers[ref] }

// pinAndTag returns the references to ask for first: what a node would pull, and the tag that it should keep up with.
func (c *comparison) pinAndTag() []string { return []string{c.pulled, cmp.Or(c.tag, c.pulled)} }

// isCurrent reports whether a digest is the tag's, or that of one platform inside it.
func (c *comparison) isCurrent(digest string) bool {
	current := c.answer(c.tag).Digest
	return digest == current || slices.Contains(c.lookup.images(current), digest)
}

// strangers returns the manifests to read when a pod runs a digest that is not the tag's. They show whether it is
// really another image.
func (c *comparison) strangers() (refs []string) {
	for _, r := range c.running {
		if tag := c.answer(c.tag); tag.Status == registry.OK && !c.isCurrent(r.digest) {
			for _, digest := range append(c.lookup.images(tag.Digest, r.nodes...), r.digest) {
				refs = append(refs, c.at(digest))
			}
		}
	}
	return refs
}

// neededChildren returns the manifests in an index that the nodes need. They are asked for because a registry can have
// an index without them.
func (c *comparison) neededChildren() (refs []string) {
	pulled, nodes := c.answer(c.pulled), slices.Concat(c.nodes, c.anyOf)
	if pulled.Status == registry.OK && pulled.Index && len(nodes) > 0 {
		for _, digest := range c.lookup.images(pulled.Digest, nodes...) {
			refs = append(refs, c.at(digest))
		}
	}
	return refs
}

// judge turns the registry's answers into the image's status and details.
func (c *comparison) judge() Image {
	pulled := c.answer(c.pulled)
	digest := cmp.Or(pulled.Digest, c.parsed.Digest)
	pulled.Platforms = c.lookup.platforms(digest)
	image := imageOf(c.ref, pulled, c.uses())
	if tag := c.answer(c.tag); tag.Status == registry.OK {
		image.Digest = tag.Digest
	}
	for _, r := range c.running {
		image.Running = append(image.Running, r.digest)
	}
	slices.Sort(image.Running)
	image.Running = slices.Compact(image.Running)

	switch {
	case pulled.Status == registry.Invalid:
		image.Details = []string{whyInvalid(c.ref, pulled.Detail)}
	case pulled.Status.Unchecked():
		// The platforms of a pin may be remembered. They are worth showing, but this run did not check them.
		if lacking := c.lacking(digest, c.nodes, c.anyOf); lacking != "" {
			image.Details = append(image.Details, lacking)
		}
	case pulled.Status == registry.NotFound:
		if tag := c.answer(c.tag); tag.Status == registry.OK {
			image.Details = append(image.Details, c.tagNow())
		}
	default:
		c.judgePin(&image)
		c.judgeRunning(&image)
		c.judgePlatforms(&image, digest)
		for _, ref := range slices.Concat(c.pinAndTag(), c.strangers(), c.neededChildren()) {
			if answer := c.answer(ref); answer.Status.Unchecked() && image.Endpoint == "" {
				image.Endpoint = answer.Endpoint
				image.flag(answer.Status, answer.Detail)
			}
		}
	}
	return image
}

// flag adds a detail. The first status other than ok stays.
func (image *Image) flag(status registry.Status, detail string) {
	if image.Status == registry.OK {
		image.Status = status
	}
	if !slices.Contains(image.Details, detail) {
		image.Details = append(image.Details, detail)
	}
}

// tagNow says what the tag points at now.
func (c *comparison) tagNow() string {
	tag := c.answer(c.tag)
	now := fmt.Sprintf("tag %s now points at %s", cmp.Or(c.parsed.Tag, "latest"), tag.Digest)
	if platforms := c.lookup.platforms(tag.Digest); len(platforms) > 0 {
		now += " (" + registry.JoinPlatforms(platforms) + ")"
	}
	return now
}

// judgePin flags a pinned digest that is no longer the tag's.
func (c *comparison) judgePin(image *Image) {
	switch tag := c.answer(c.tag); {
	case c.parsed.Digest == "":
	case c.tag == "":
		image.flag(registry.OK, "no tag to compare with; --track names one")
	case tag.Status == registry.NotFound:
		image.flag(registry.OK, fmt.Sprintf("tag %s is not in the registry, but the pinned digest is", c.parsed.Tag))
	case tag.Status == registry.OK && !c.isCurrent(c.parsed.Digest):
		image.flag(Drifted, "the pin is behind: "+c.tagNow())
	}
}

// judgeRunning flags the pods that run an older image than the tag's. It does so only if their imageID is known to be
// another image.
func (c *comparison) judgeRunning(image *Image) {
	for _, r := range c.running {
		if c.isCurrent(r.digest) {
			continue
		}
		same, settled := false, true
		// A runtime names an image by the first index it came in, and an index can change around an image that does not.
		own := c.lookup.images(r.digest, r.nodes...)
		for _, current := range c.lookup.images(image.Digest, r.nodes...) {
			known, _ := c.lookup.manifest(current)
			same = same || known.Config == r.digest || slices.Contains(own, current)
			settled = settled && !c.answer(c.at(current)).Status.Unchecked()
		}
		switch old := c.answer(c.at(r.digest)).Status; {
		case same || !settled || old.Unchecked():
		case old == registry.OK || r.fromRepository:
			image.flag(Drifted, c.tagNow())
			image.flag(Drifted, "pods still run "+r.digest)
			image.Outdated = append(image.Outdated, Outdated{r.pod, r.digest})
		default:
			image.flag(registry.OK, "not compared: pods run "+r.digest+", which was preloaded or pulled under another name")
		}
	}
}

// judgePlatforms flags an image that lacks a platform, or whose index lists a manifest that the registry does not have.
func (c *comparison) judgePlatforms(image *Image, digest string) {
	if lacking := c.lacking(digest, c.nodes, c.anyOf); lacking != "" {
		image.flag(registry.PlatformMissing, lacking)
	} else if lacking := c.lacking(digest, c.anyOf, nil); lacking != "" {
		image.flag(registry.OK, lacking+", if it is started there")
	}
	for _, node := range slices.Concat(c.nodes, c.anyOf) {
		children := c.lookup.images(digest, node)
		if len(children) > 0 && !slices.ContainsFunc(children, func(child string) bool { return c.answer(c.at(child)).Status != registry.NotFound }) {
			image.flag(registry.PlatformMissing, fmt.Sprintf("the index lists %s, but its manifest %s is missing", node, children[0]))
		}
	}
}

// lacking says which platforms an image lacks. It returns "" if the image runs on each of all and on one of anyOf, or
// is an artifact with no platform.
func (c *comparison) lacking(digest string, all, anyOf []registry.Platform) string {
	has := c.lookup.platforms(digest)
	runs := func(node registry.Platform) bool { return slices.ContainsFunc(has, node.Runs) }
	missing := slices.DeleteFunc(slices.Clone(all), runs)
	if !slices.ContainsFunc(anyOf, runs) {
		missing = registry.SortPlatforms(append(missing, anyOf...))
	}
	if len(missing) == 0 || len(has) == 0 {
		return ""
	}
	what := "the image"
	if c.parsed.Digest != "" {
		what = "the pinned image"
	}
	return fmt.Sprintf("%s is %s only, and cannot run on %s nodes", what, registry.JoinPlatforms(has), registry.JoinPlatforms(missing))
}
