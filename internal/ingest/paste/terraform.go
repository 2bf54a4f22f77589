package paste

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file reads Terraform's diagnostics, which name the resource below the error and may hold more of it below that.

var (
	diagnosticStart = lazy.Regexp(`^(Error|Warning): (.+)`)
	resourceAddress = lazy.Regexp(`^with (?:module\.([\w-]+)(?:\[\S*\])?\.)*(\w+)\.([\w-]+)(?:\["(.*)"\]|\[\d+\])?,$`)
	resourceSource  = lazy.Regexp(`^on \S+ line \d+, in resource "(\w+)" "([\w-]+)":$`)
	sourceLine      = lazy.Regexp(`^\d+: `)
	resourceBlock   = lazy.Regexp(`^resource "helm_release" "([\w-]+)" \{$`)
	literalSetting  = lazy.Regexp(`^(name|namespace)\s*= "([-a-z0-9.]+)"$`)
	// resourceAffixes turns kubernetes_stateful_set_v1 into statefulset.
	resourceAffixes = strings.NewReplacer("kubernetes_", "", "_v1", "", "_", "")
	// stockLabel matches a generic label, such as the "this" of helm_release.this, which does not help to name the object.
	stockLabel = lazy.Regexp(`^(this|main|default|release|chart|helm|helm_release|addon|application)$`)
)

// diagnostic is one error or warning of Terraform's.
type diagnostic struct {
	text string
	// In helm_release.ingress, resourceType is helm_release and label is ingress. name is the likeliest name of the object that it creates.
	resourceType, label, name string
	lines                     int
}

func (r *reader) readDiagnostic(text string) int {
	if m := resourceBlock.FindStringSubmatch(text); m != nil {
		r.noteReleaseBlock(m[1])
		return 0
	}
	start := diagnosticStart.FindStringSubmatch(text)
	if start == nil {
		return 0
	}
	d := r.parseDiagnostic(start[2])
	switch {
	case d.resourceType == "helm_release" && start[1] == "Warning":
		named := r.terraformReleases[d.label]
		named.Name = cmp.Or(message.ReleaseNamedIn(d.text).Name, named.Name)
		r.terraformReleases[d.label] = named
		return 0
	case d.resourceType == "helm_release":
		named := r.terraformReleases[d.label]
		r.setHelmTarget(bundle.Ref{Kind: kinds.PlainRelease.Name, Namespace: named.Namespace, Name: cmp.Or(named.Name, d.name)})
		r.addHelmError(message.AsHelmError(d.text))
		return d.lines
	case start[1] == "Error" && d.resourceType != "":
		failure := message.ClientError{Text: d.text, Waited: message.IsProviderWait(d.text)}
		if kind := kinds.Spelled(resourceAffixes.Replace(d.resourceType)); kind != nil {
			failure.Kind, failure.Name = kind.Name, d.name
		}
		r.addFramedError(failure, d.lines)
		return d.lines
	}
	return 0
}

// parseDiagnostic reads the diagnostic that starts at the current line.
// Its resourceType is empty if the lines are not Terraform's.
func (r *reader) parseDiagnostic(summary string) diagnostic {
	const longest = 40
	d, said := diagnostic{}, []string{summary}
	// Without the bar on its left, nothing marks where it ends.
	isFramed := indentOf(r.lines[r.at].Text) > 0
	for i, line := range r.lines[r.at+1 : min(len(r.lines), r.at+longest)] {
		text := strings.TrimSpace(line.Text)
		isAtMargin, isMoreOfError := text != "" && indentOf(line.Text) == 0, !isFramed && message.MentionsFailure(text)
		hasEnded := text == "╵" || d.resourceType != "" && isAtMargin && !isMoreOfError
		startsAnother := isFence(text) || isTyped(text) || diagnosticStart.MatchString(text)
		if hasEnded || startsAnother {
			break
		}
		d.lines = i + 2
		if m := resourceAddress.FindStringSubmatch(text); m != nil {
			d.resourceType, d.label, d.name = m[2], m[3], cmp.Or(m[4], stockLabel.ReplaceAllLiteralString(m[3], cmp.Or(m[1], m[3])))
		} else if m := resourceSource.FindStringSubmatch(text); m != nil {
			d.resourceType, d.label, d.name = m[1], m[2], cmp.Or(d.name, m[2])
		} else if text != "" && !sourceLine.MatchString(text) {
			said = append(said, text)
		}
	}
	if len(said) > 1 {
		said[0] = strings.TrimRight(said[0], ".:") + ":"
	}
	d.text, d.name = strings.Join(said, " "), strings.ReplaceAll(d.name, "_", "-")
	return d
}

// noteReleaseBlock keeps the name and namespace that the configuration gives a release.
func (r *reader) noteReleaseBlock(label string) {
	const longest = 20
	var release bundle.Ref
	for _, line := range r.lines[r.at+1 : min(len(r.lines), r.at+longest)] {
		text := strings.TrimSpace(line.Text)
		if strings.ContainsAny(text[max(0, len(text)-1):], "{}[") {
			break
		}
		if m := literalSetting.FindStringSubmatch(text); m != nil && m[1] == "name" {
			release.Name = m[2]
		} else if m != nil {
			release.Namespace = m[2]
		}
	}
	r.terraformReleases[label] = release
}
