// Package images finds the images that manifests or a cluster use, and judges them by what their registries say.
package images

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/secret/redact"
)

const schema = "inquest.images/v1"

// Drifted is the one status that a registry cannot give by itself.
const Drifted registry.Status = "drifted"

// Outcome is what a report comes to.
type Outcome string

const (
	Passed Outcome = "ok"
	// Tolerated means that something could not be checked, but not yet often enough to fail.
	Tolerated Outcome = "warning"
	Unchecked Outcome = "unchecked"
	Failed    Outcome = "failed"
)

// Report is the result of images check and images drift.
type Report struct {
	Schema string `json:"schema"`
	// Outcome gives the exit status: 0 for ok and warning, 1 for failed and 3 for unchecked.
	Outcome Outcome `json:"outcome" jsonschema:"enum=ok,enum=warning,enum=unchecked,enum=failed"`
	// Images has findings first, then what could not be checked, then the rest, each by ref.
	Images []Image `json:"images"`
	// Skipped are references that were left out on purpose.
	Skipped []Skipped `json:"skipped"`
	// Gaps are the parts of the cluster that could not be read.
	Gaps []string `json:"gaps"`
	// Notes are about the whole run, and do not change its outcome.
	Notes []string `json:"notes"`
	// Threshold is the number of consecutive failures that is no longer tolerated, if they are counted.
	Threshold int `json:"threshold,omitempty"`
}

// Image is the verdict on one reference.
type Image struct {
	// Ref is the reference as it was written.
	Ref    string          `json:"ref"`
	Status registry.Status `json:"status" jsonschema:"enum=ok,enum=not-found,enum=denied,enum=rate-limited,enum=unreachable,enum=invalid,enum=platform-missing,enum=drifted"`
	// Digest is what the reference resolves to, or empty. In drift it is what the tag resolves to, if there is one.
	Digest string `json:"digest"`
	// Details explain the status. On an image that is ok they are worth knowing, but no fault.
	Details []string `json:"details"`
	// Platforms are those of the image that would be pulled, if they were read.
	Platforms []string `json:"platforms"`
	// Running are the digests that pods report for a tag.
	Running []string `json:"running,omitempty"`
	// Outdated are the containers that run another image than the tag now names: the pods to restart.
	Outdated []Outdated `json:"outdated,omitempty"`
	// Endpoint is the registry or token endpoint that left the image unchecked.
	Endpoint string `json:"endpoint,omitempty"`
	// Failures counts the consecutive runs that could not check the image, this one included.
	Failures int   `json:"failures,omitempty"`
	Uses     []Use `json:"uses"`
}

// PodContainer is one container of a running pod.
type PodContainer struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Container string `json:"container"`
	Node      string `json:"node"`
}

func (p PodContainer) String() string {
	where := Use{Kind: "Pod", Namespace: p.Namespace, Name: p.Pod, Field: "container " + p.Container}.String()
	if p.Node != "" {
		where += ", on " + p.Node
	}
	return where
}

// Outdated is a container whose tag has moved on since it was pulled.
type Outdated struct {
	PodContainer
	// Digest is what it runs.
	Digest string `json:"digest"`
}

// Skipped is a reference that no registry was asked about.
type Skipped struct {
	Ref  string `json:"ref"`
	Why  string `json:"why"`
	Uses []Use  `json:"uses"`
}

// Use is a place that names an image. One given on the command line has none.
type Use struct {
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	// Field is as in "container app", "env SIDECAR_IMAGE" or "spec.image".
	Field string `json:"field,omitempty"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
}

func (u Use) String() string {
	object := strings.TrimSpace(u.Kind + " " + strings.TrimPrefix(u.Namespace+"/"+u.Name, "/"))
	place := u.File
	if u.File != "" && u.Line > 0 {
		place = fmt.Sprintf("%s:%d", u.File, u.Line)
	}
	return strings.Join(slices.DeleteFunc([]string{object, u.Field, place}, func(part string) bool { return part == "" }), ", ")
}

func sortUses(uses []Use) []Use {
	slices.SortFunc(uses, func(a, b Use) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Field, b.Field))
	})
	return slices.Compact(uses)
}

func isFinding(status registry.Status) bool { return status != registry.OK && !status.Unchecked() }

func (r *Report) outcomeOf(image Image) Outcome {
	switch {
	case isFinding(image.Status):
		return Failed
	case image.Status == registry.OK:
		return Passed
	case image.Failures < r.Threshold:
		return Tolerated
	}
	return Unchecked
}

var worstFirst = []Outcome{Failed, Unchecked, Tolerated, Passed}

// finish orders and scrubs the report, and settles its outcome.
func (r *Report) finish(redactor *redact.Redactor) *Report {
	rank := func(image Image) int { return slices.Index(worstFirst, r.outcomeOf(image)) }
	slices.SortFunc(r.Images, func(a, b Image) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Ref, b.Ref)) })
	slices.SortFunc(r.Skipped, func(a, b Skipped) int { return cmp.Or(cmp.Compare(a.Ref, b.Ref), cmp.Compare(a.Why, b.Why)) })
	r.Schema, r.Outcome = schema, Passed
	if len(r.Images) > 0 {
		r.Outcome = r.outcomeOf(r.Images[0])
	}
	if len(r.Gaps) > 0 && r.Outcome != Failed {
		r.Outcome = Unchecked
	}

	r.Images, r.Skipped = orEmpty(r.Images), orEmpty(r.Skipped)
	r.Gaps, r.Notes = scrubbed(redactor, r.Gaps), scrubbed(redactor, r.Notes)
	for i := range r.Images {
		image := &r.Images[i]
		image.Ref, image.Details = registry.Printable(image.Ref), scrubbed(redactor, image.Details)
		image.Platforms, image.Uses = orEmpty(image.Platforms), scrubbedUses(redactor, image.Uses)
		scrubOutdated(redactor, image.Outdated)
	}
	for i := range r.Skipped {
		skipped := &r.Skipped[i]
		skipped.Ref, skipped.Uses = registry.Printable(skipped.Ref), scrubbedUses(redactor, skipped.Uses)
	}
	return r
}

func scrubbed(redactor *redact.Redactor, texts []string) []string {
	for i, text := range texts {
		texts[i] = redactor.Text(text)
	}
	return orEmpty(texts)
}

func scrubbedUses(redactor *redact.Redactor, uses []Use) []Use {
	for i := range uses {
		uses[i].Name, uses[i].Field = redactor.Text(uses[i].Name), redactor.Text(uses[i].Field)
	}
	return orEmpty(sortUses(uses))
}

func scrubOutdated(redactor *redact.Redactor, outdated []Outdated) {
	for i := range outdated {
		o := &outdated[i]
		o.Pod, o.Container, o.Node = redactor.Text(o.Pod), redactor.Text(o.Container), redactor.Text(o.Node)
	}
	slices.SortFunc(outdated, func(a, b Outdated) int { return cmp.Compare(a.String(), b.String()) })
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// imageOf starts a verdict from a registry's answer.
func imageOf(ref string, result registry.Result, uses []Use) Image {
	image := Image{Ref: ref, Status: result.Status, Digest: result.Digest, Endpoint: result.Endpoint, Uses: uses}
	if result.Detail != "" {
		image.Details = []string{result.Detail}
	}
	for _, platform := range result.Platforms {
		image.Platforms = append(image.Platforms, platform.String())
	}
	return image
}
