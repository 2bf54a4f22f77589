package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// versioned is a chart or an image, keyed as a mark is.
type versioned struct {
	ref      Ref
	versions []string
	citation Citation
}

// versions returns each release's chart version and each container's image. Digests change with every build, and are left out.
func (s *side) versions() map[markKey]*versioned {
	found := map[markKey]*versioned{}
	add := func(key markKey, ref Ref, version string, citation Citation) {
		if found[key] == nil {
			found[key] = &versioned{ref: ref, citation: citation}
		}
		if !slices.Contains(found[key].versions, version) {
			found[key].versions = append(found[key].versions, version)
		}
	}
	for _, u := range s.units {
		var version string
		if revision := u.lastRevision(); revision != nil {
			version = revision.ChartVersion
		}
		if hr := u.helmRelease; hr != nil {
			version = cmp.Or(hr.Status.LastAttemptedRevision, version)
		}
		if version, _, _ = strings.Cut(version, "+"); version != "" {
			add(markKey{code: "chart-version", subject: stableRef(u.ref)}, u.ref, version, s.cite(u.origin, u.ref, s.now, "chart version "+version))
		}
	}
	for _, p := range s.pods {
		for _, c := range p.containers {
			if image, _, _ := strings.Cut(c.spec.Image, "@"); image != "" {
				add(markKey{code: "image-version", subject: s.stableWorkload(p.object), container: c.name}, p.top().ref, image, s.cite(p.origin, p.ref, p.born(), "image "+c.spec.Image))
			}
		}
	}
	return found
}

func (c *comparison) compareVersions() {
	green := map[markKey][]string{}
	for _, pass := range c.passes {
		for key, v := range pass.versions() {
			green[key] = append(green[key], v.versions...)
		}
	}
	ours := c.failure.versions()
	for _, key := range slices.SortedFunc(maps.Keys(ours), compareKeys) {
		v, theirs := ours[key], slices.Compact(slices.Sorted(slices.Values(green[key])))
		if fresh := filter(v.versions, func(version string) bool { return !slices.Contains(theirs, version) }); len(theirs) > 0 && len(fresh) > 0 {
			what := map[string]string{"chart-version": "The chart is ", "image-version": "The image is "}[key.code]
			c.OnlyInFailure = append(c.OnlyInFailure, Finding{
				Ref: v.ref, Code: key.code, Text: what + listed(fresh, 2) + ", and was " + listed(theirs, 2) + " when green.", Evidence: []Citation{v.citation},
			})
		}
	}
	c.compareReleaseSets()
}

func (c *comparison) compareReleaseSets() {
	// A list of HelmReleases shows which exist; without Flux, Helm's storage does.
	lacks := func(s *side, names map[Ref]bool, u *unit) bool {
		listing := map[string]string{"HelmRelease": "helmreleases", "Kustomization": "kustomizations", "Release": "helm-storage"}[u.ref.Kind]
		return !names[stableRef(u.ref)] && s.complete(listing, u.ref.Namespace)
	}
	finding := func(s *side, u *unit, text string) Finding {
		return Finding{Ref: u.ref, Code: "release", Text: text, Evidence: []Citation{s.cite(u.origin, u.ref, u.created, "it exists")}}
	}
	ours, told := c.failure.names(), map[Ref]bool{}
	inNoPass := map[*unit]int{}
	for _, pass := range c.passes {
		theirs := pass.names()
		for _, u := range filter(c.failure.units, (*unit).isRelease) {
			if u.state != stateUnseen && lacks(pass, theirs, u) {
				inNoPass[u]++
			}
		}
		for _, u := range filter(pass.units, (*unit).isRelease) {
			if !told[u.ref] && lacks(c.failure, ours, u) {
				told[u.ref] = true
				c.OnlyInPass = append(c.OnlyInPass, finding(pass, u, "This run does not have the release."))
			}
		}
	}
	for _, u := range c.failure.units {
		if inNoPass[u] == len(c.passes) {
			c.OnlyInFailure = append(c.OnlyInFailure, finding(c.failure, u, "No green run has the release."))
		}
	}
}
