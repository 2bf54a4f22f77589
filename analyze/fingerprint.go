package analyze

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file tells one fault from another by a verdict's own fields, so that it can also do so for a verdict of an earlier release.

var (
	// toldByLog are the causes in which the program's own words are the fault.
	toldByLog = []Cause{"crash-loop", "job-failed", "hook-failed"}
	// toldByCulprit are those whose sentence is about time or luck, and differs from run to run.
	toldByCulprit = []Cause{
		"helm-timeout", "in-progress", "image-pull-slow", "oom-killed", "evicted", "probe-failing", "node-not-ready", "controller-down", "operation-in-progress",
	}
)

// logLine returns the line of a log that is quoted first, or "".
func (r Root) logLine() string {
	for _, citation := range r.Evidence {
		if line, isLog := strings.CutPrefix(citation.Text, "log: "); isLog {
			return line
		}
	}
	return ""
}

// error returns the deployer's own error, if that is what the cause was read from.
func (r Root) error() string {
	if first := r.FirstFailure; first != nil && first.Cause == r.Cause && !kinds.Named(r.Culprit.Kind).Is(kinds.Workload) && !message.SpeaksOfTimeout(first.Text) {
		return first.Text
	}
	return ""
}

// said returns the error in the cluster's own words, or "".
func (r Root) said() string {
	if slices.Contains(toldByLog, r.Cause) {
		return r.logLine()
	}
	return r.error()
}

// gist returns the words that set a root apart from others of its signature.
func (r Root) gist() string {
	sentence, _, _ := strings.Cut(r.Text, " It has been failing since ")
	switch {
	case slices.Contains(toldByLog, r.Cause):
		return r.logLine()
	case slices.Contains(toldByCulprit, r.Cause):
		return ""
	case strings.HasPrefix(string(r.Cause), "image-"):
		return r.Culprit.Image
	case r.error() != "":
		return r.error()
	}
	sentence, _, _ = strings.Cut(sentence, " itself reports success")
	return sentence
}

func (r Root) fingerprint() string {
	gist := r.gist()
	for _, generated := range []string{r.Culprit.Name, r.Culprit.Node} {
		if generated != "" && (generated == r.Culprit.Node || r.Culprit.Kind == kinds.Pod.Name) {
			gist = strings.ReplaceAll(gist, generated, "#")
		}
	}
	if strings.HasPrefix(string(r.Cause), "image-") {
		gist = message.Repository(gist) // a tag is often the commit's
	}
	return digest(r.Signature, message.Essence(kube.WithoutRun(r.Namespace, r.Culprit.Namespace)(r.Culprit.Container+" "+gist)))
}

func (t Test) signature() string {
	return "v1:" + kube.WithoutAnyRun(t.Name) + ":" + string(testFailed)
}

func (t Test) fingerprint() string {
	// A long message ends in a dump, which is never twice the same.
	const compared = 160
	essence := message.Essence(kube.WithoutAnyRun(t.Message))
	return digest(t.signature(), essence[:min(len(essence), compared)])
}

func digest(signature, essence string) string {
	sum := sha256.Sum256([]byte(signature + "\n" + essence))
	return hex.EncodeToString(sum[:8])
}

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
