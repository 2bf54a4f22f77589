package analyze

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file makes fingerprints, which tell one fault from another across runs.

// logLine returns the line of a log that is quoted first, or "".
func (r Root) logLine() string {
	for _, citation := range r.Evidence {
		if line, isLog := strings.CutPrefix(citation.Text, "log: "); isLog {
			return line
		}
	}
	return ""
}

// deployerError returns the deployer's own error if the cause was read from it, and otherwise "".
func (r Root) deployerError() string {
	first := r.FirstFailure
	if first == nil || first.Cause != r.Cause {
		return ""
	}
	if kinds.Named(r.Culprit.Kind).Is(kinds.Workload) || message.SpeaksOfTimeout(first.Text) {
		return ""
	}
	return first.Text
}

func (r Root) identity() cause.Identity { return cause.IdentityOf(string(r.Cause)) }

// said returns the error as the log or the deployer worded it, or "".
func (r Root) said() string {
	if r.identity() == cause.ByLog {
		return r.logLine()
	}
	return r.deployerError()
}

// fingerprintOf returns the fingerprint of the root made from node n. It does not use the root's displayed text or
// citations, so those can be reworded without changing fingerprints.
func fingerprintOf(ix *cluster.Index, root Root, n *trace.Node) string {
	gist := n.Finding.FingerprintText()
	if reportsSuccess(n) {
		gist += " The " + n.Noun() // stored fingerprints include these words
	}
	// No secret may go into the hash. The verdict is scrubbed later, so this works on a copy.
	inputs := Root{Ref: root.Ref, Cause: root.Cause, Signature: root.Signature, Culprit: root.Culprit, Text: gist}
	for _, citation := range n.Finding.Evidence {
		inputs.Evidence = append(inputs.Evidence, Citation{Text: cmp.Or(citation.Gist, citation.Text)})
	}
	if root.FirstFailure != nil {
		inputs.FirstFailure = &FirstFailure{Cause: root.FirstFailure.Cause, Text: n.First.FingerprintText(ix)}
	}
	tidy(ix.Scrub, reflect.ValueOf(&inputs))
	return inputs.hash(inputs.Text)
}

// fingerprint returns the root's stored fingerprint, or computes one. The first release of inquest stored none. For its
// verdicts, the rule's text is recovered by cutting off the phrases which that release appended to it.
func (r Root) fingerprint() string {
	if r.Fingerprint != "" {
		return r.Fingerprint
	}
	gist, _, _ := strings.Cut(r.Text, " It has been failing since ")
	gist, _, _ = strings.Cut(gist, " itself reports success")
	return r.hash(gist)
}

// hash makes a fingerprint from the signature and the words that set the root apart. gist is the rule's text.
func (r Root) hash(gist string) string {
	var text string
	switch r.identity() {
	case cause.ByError:
		text = r.withoutGeneratedNames(cmp.Or(r.deployerError(), gist))
	case cause.ByLog:
		text = r.withoutGeneratedNames(r.logLine())
	case cause.ByImage:
		text = message.Repository(r.withoutGeneratedNames(r.Culprit.Image)) // a tag is often the commit's
	case cause.ByCulprit:
	}
	withoutRun := kube.WithoutRun(r.Namespace, r.Culprit.Namespace)
	return digest(r.Signature, message.Essence(withoutRun(r.Culprit.Container+" "+text)))
}

// withoutGeneratedNames masks the culprit's pod and node, which have other names in another run.
func (r Root) withoutGeneratedNames(text string) string {
	culprit := r.Culprit
	isGenerated := culprit.Kind == kinds.Pod.Name || culprit.Name == culprit.Node
	if culprit.Name != "" && isGenerated {
		text = strings.ReplaceAll(text, culprit.Name, "#")
	}
	if culprit.Node != "" {
		text = strings.ReplaceAll(text, culprit.Node, "#")
	}
	return text
}

func signatureOfTest(name string) string {
	return "v1:" + kube.WithoutAnyRun(name) + ":" + string(testFailed)
}

// signature is made from the test's name. The entry for the whole test command has no name of its own, so its error is
// used to tell one failure from another.
func (t Test) signature() string {
	if t.Name == suite.WholeCommand {
		const digits = 8
		return "v1:" + t.Name + "/" + t.fingerprint()[:digits] + ":" + string(testFailed)
	}
	return signatureOfTest(t.Name)
}

func (t Test) fingerprint() string {
	// A long message usually ends in a dump that differs in every run, so only its start is compared.
	const compared = 160
	essence := message.Essence(kube.WithoutAnyRun(t.Message))
	return digest(signatureOfTest(t.Name), essence[:min(len(essence), compared)])
}

func digest(signature, essence string) string {
	sum := sha256.Sum256([]byte(signature + "\n" + essence))
	return hex.EncodeToString(sum[:8])
}

// addFingerprints sets the fingerprints of failed tests, and of stored roots that have none.
func (v *Verdict) addFingerprints() {
	for i, root := range v.Roots {
		v.Roots[i].Fingerprint = root.fingerprint()
	}
	for i, test := range v.Tests {
		if test.Failed() {
			v.Tests[i].Fingerprint = test.fingerprint()
		}
	}
}
