package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/message"
)

// versioned holds the versions of one chart or image in a run.
type versioned struct {
	// what is "chart" or "image".
	what     string
	about    cluster.Key
	versions []string
	citation cluster.Citation
}

// versions returns each release's chart version and each container's image. Digests change with every build, and are left out.
func (s *side) versions() map[incidentKey]*versioned {
	ix, found := s.Index, map[incidentKey]*versioned{}
	add := func(key incidentKey, v versioned, version string) {
		key.code = v.what + "-version"
		if found[key] == nil {
			found[key] = &v
		}
		if !slices.Contains(found[key].versions, version) {
			found[key].versions = append(found[key].versions, version)
		}
	}
	for _, n := range s.Nodes {
		if version, _, _ := strings.Cut(n.Version, "+"); version != "" {
			citation := ix.Cite(n.Origin, n.Key, ix.Now(), "chart version "+version)
			add(incidentKey{subject: trace.Stable(n.Key)}, versioned{what: "chart", about: n.Key, citation: citation}, version)
		}
	}
	for _, p := range ix.Pods() {
		for _, c := range p.Containers {
			if image, _, _ := strings.Cut(c.Spec.Image, "@"); image != "" {
				citation := ix.CiteAt(p.Object, p.Born(), "image "+c.Spec.Image)
				add(incidentKey{subject: s.StableWorkload(p.Object), container: c.Name}, versioned{what: "image", about: p.Top().Key, citation: citation}, image)
			}
		}
	}
	// A workload with no pod has its images only in its template.
	for _, d := range s.deployed {
		if d.object == nil || podSpecOf(d.object) == nil || len(s.workloads[s.StableWorkload(d.object)]) > 0 {
			continue
		}
		spec := podSpecOf(d.object)
		for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
			if image, _, _ := strings.Cut(c.Image, "@"); image != "" {
				citation := ix.CiteNow(d.object, "image "+c.Image)
				add(incidentKey{subject: s.StableWorkload(d.object), container: c.Name}, versioned{what: "image", about: d.Key, citation: citation}, image)
			}
		}
	}
	return found
}

// runTag matches an image tag that CI generates for each run, such as e2e-x7k2p or build-4312. It does not match a
// bare commit hash.
var runTag = lazy.Regexp(`^(?:e2e|ci|test|run|build|job|pipeline)-`)

// withoutRunName returns a function that takes the generated name of a run out of an image, as in registry.test/pr-4312/web.
func (s *side) withoutRunName() func(image string) string {
	namespaces := map[string]bool{}
	for _, o := range s.Index.Objects() {
		namespaces[o.Namespace] = true
	}
	withoutRun := kube.WithoutRun(slices.Sorted(maps.Keys(namespaces))...)
	return func(image string) string {
		repository := message.Repository(image)
		tag := withoutRun(strings.TrimPrefix(image[len(repository):], ":"))
		if runTag.MatchString(tag) {
			tag = kube.WithoutAnyRun(tag)
		}
		return kube.WithoutAnyRun(withoutRun(repository)) + ":" + tag
	}
}

// compareVersions reports the charts and images whose version no green run has. An image that differs only in the run's
// generated name does not count as a change.
func (c *comparison) compareVersions() {
	green, steadyGreen := map[incidentKey][]string{}, map[incidentKey][]string{}
	for _, pass := range c.passes {
		steady := pass.withoutRunName()
		for key, v := range pass.versions() {
			green[key] = append(green[key], v.versions...)
			for _, version := range v.versions {
				steadyGreen[key] = append(steadyGreen[key], steady(version))
			}
		}
	}
	ours, steady := c.failure.versions(), c.failure.withoutRunName()
	for _, key := range slices.SortedFunc(maps.Keys(ours), incidentKey.compare) {
		v, theirs := ours[key], distinct(green[key])
		if fresh := onlyIn(v.versions, theirs); len(theirs) > 0 && len(fresh) > 0 {
			text := "The " + v.what + " is " + words.Listed(fresh, 2) + ", and was " + words.Listed(theirs, 2) + " when green."
			note := cause.Note{Key: v.about, Code: key.code, Text: text, Evidence: []cluster.Citation{v.citation}}
			if v.what == "chart" || slices.ContainsFunc(fresh, func(image string) bool { return !slices.Contains(steadyGreen[key], steady(image)) }) {
				c.OnlyInFailure = append(c.OnlyInFailure, note)
				continue
			}
			note.Text += " Only the run's generated name differs."
			c.InBoth = append(c.InBoth, note)
		}
	}
}

const codeRelease = "release"

// compareReleaseSets reports the releases that only one side has, if the other side listed their kind.
func (c *comparison) compareReleaseSets() {
	exists := func(s *side, n *trace.Node, text string) cause.Note {
		return cause.Note{Key: n.Key, Code: codeRelease, Text: text, Evidence: []cluster.Citation{s.Index.Cite(n.Origin, n.Key, n.Times.Created, "it exists")}}
	}
	names := map[*side]map[trace.StableName]bool{c.failure: c.failure.names()}
	for _, pass := range c.passes {
		names[pass] = pass.names()
	}
	lacks := func(s *side, n *trace.Node) bool { return !names[s][trace.Stable(n.Key)] && s.Index.Lists(n.Key) }
	reported := map[trace.StableName]bool{}
	for _, pass := range c.passes {
		for _, n := range pass.Releases() {
			if name := trace.Stable(n.Key); !reported[name] && lacks(c.failure, n) {
				reported[name] = true
				c.OnlyInPass = append(c.OnlyInPass, exists(pass, n, "This run does not have the release."))
			}
		}
	}
	for _, n := range c.failure.Releases() {
		if n.Standing != deploy.Unseen && c.countPasses(func(pass *side) bool { return lacks(pass, n) }) == len(c.passes) {
			c.OnlyInFailure = append(c.OnlyInFailure, exists(c.failure, n, "No green run has the release."))
		}
	}
}
