package analyze

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file reports an API server that was down during a failed test. The outage is the root cause if the test's error
// shows it. Otherwise it is the test's first lead, that is, something else that happened while the test ran.

// apiOutage is the code of a lead about an outage.
const apiOutage = "api-outage"

// apiServer names the root. A managed cluster has no object for it.
var apiServer = Ref{Kind: "APIServer", Name: "kube-apiserver"}

const (
	// noticeDelay is how much later than a test the recorder may notice an outage.
	noticeDelay = 2 * time.Second
	// warmUp is how long an API server that answers again may still fail requests.
	warmUp = 5 * time.Second
)

// brokenRequest matches the errors of a Kubernetes client that do not say which server failed: a broken watch or exec,
// an HTTP 5xx, or a client in another language. They count only if they were printed during the outage.
var brokenRequest = lazy.Regexp(`(?m)^\s*error: (?:unexpected )?EOF$|watch closed|lost connection to pod|websocket: close 1006|http2: |` +
	`Error from server \((?:ServiceUnavailable|Timeout|InternalError)\)|Error from server: (?:etcdserver|rpc error)|the server is currently unable|` +
	`the server was unable to return a response|url: /apis?/|(?:127\.0\.0\.1|localhost|\]):6443\b|KubernetesClientException|ProtocolError`)

// addAPIOutages reports the API server's outages during each failed test: as a root if one of the test's errors shows
// the outage, and otherwise as a lead.
func (j judged) addAPIOutages() {
	for _, test := range j.Units.Suite.Failed {
		outages := list.Where(j.Index.Evidence().APIOutages, func(outage bundle.APIOutage) bool {
			return outage.Start.Before(test.FailedAt.Add(noticeDelay)) && (outage.End.IsZero() || outage.End.After(test.Span.Start))
		})
		if len(outages) == 0 {
			continue
		}
		last := outages[len(outages)-1]
		i := slices.IndexFunc(test.Errors, func(e suite.Error) bool { return showsOutage(e, last) })
		if i >= 0 {
			j.addOutageRoot(test, test.Errors[i], last)
			continue
		}
		// A test that had failed already, and then lost its cluster for good, most likely destroyed the cluster itself.
		failedEarlier := len(test.Errors) > 0 && test.FailedAt.Before(last.Start)
		if last.End.IsZero() && (j.explains(j.nameOf(test)) || failedEarlier) {
			outages = outages[:len(outages)-1]
		}
		if len(outages) > 0 {
			j.addOutageLead(test, outages)
		}
	}
}

func showsOutage(e suite.Error, outage bundle.APIOutage) bool {
	if wording.APIServerUnanswered.In(e.Text) || wording.APIServerSilent.In(e.Text) {
		return true
	}
	cameDuring := e.Time.After(outage.Start.Add(-noticeDelay)) && (outage.End.IsZero() || e.Time.Before(outage.End.Add(warmUp)))
	// kubectl wait logs that its watch is broken, and then says only that it timed out.
	if cameDuring && e.Waited && wording.APIServerUnanswered.In(e.WithLineBefore()) {
		return true
	}
	return cameDuring && brokenRequest.MatchString(e.Text) && !wording.WebhookFailed.In(e.Text)
}

// addOutageRoot makes the API server the root of a test that failed on the error e. Several tests share one such root.
func (j judged) addOutageRoot(test *suite.Test, e suite.Error, outage bundle.APIOutage) {
	ix, v, name := j.Index, j.verdict, j.nameOf(test)
	for i := range v.Tests {
		if v.Tests[i].Name == name {
			v.Tests[i].Remark = "" // it may say that nothing was found
		}
	}
	if i := slices.IndexFunc(v.Roots, func(root Root) bool { return root.Ref == apiServer }); i >= 0 {
		v.Roots[i].Tests = append(v.Roots[i].Tests, name)
		return
	}
	root := Root{
		Ref: apiServer, Cause: CauseAPIUnreachable, Signature: "v1:" + apiServer.Name + ":" + string(CauseAPIUnreachable), Culprit: Culprit{Ref: apiServer},
		Text: describeOutage(outage) + " The test failed on a request that it made then.", Tests: []string{name},
		Evidence: []Citation{{Source: e.Origin.Source, Time: cluster.Stamp(e.Time), Text: "the test: " + ix.Quote(e.Text)}, j.citeOutage(outage)},
		Next:     "find out from the control plane's logs why the API server or etcd stopped, and have the test retry its requests",
	}
	root.Fingerprint = digest(root.Signature, "")
	v.Roots = slices.Insert(v.Roots, 0, root)
	v.orderRootsByTest()
	j.failWithItsRoots()
}

// addOutageLead puts the latest of the outages first among a test's leads.
func (j judged) addOutageLead(test *suite.Test, outages []bundle.APIOutage) {
	v, name := j.verdict, j.nameOf(test)
	i := slices.IndexFunc(v.Tests, func(test Test) bool { return test.Name == name })
	if i < 0 {
		return
	}
	last := outages[len(outages)-1]
	lead := Finding{Ref: apiServer, Code: apiOutage, Text: describeOutage(last), Evidence: []Citation{j.citeOutage(last)}}
	if len(outages) > 1 {
		lead.Text += " That happened " + texts.Counted(len(outages), "time") + "."
	}
	listed := &v.Tests[i]
	if len(listed.Meanwhile) == 0 && !j.explains(name) && !last.End.IsZero() {
		listed.Remark = "The test's error does not show whether the API server's outage is why it failed."
	}
	listed.Meanwhile = slices.Insert(listed.Meanwhile, 0, lead)
}

func describeOutage(outage bundle.APIOutage) string {
	start := outage.Start.UTC().Format(time.TimeOnly)
	if outage.End.IsZero() {
		return "The API server stopped answering at " + start + ", and had not come back when the recording ended."
	}
	return "The API server did not answer for " + words.Span(outage.End.Sub(outage.Start)) +
		", from " + start + " to " + outage.End.UTC().Format(time.TimeOnly) + "."
}

func (j judged) citeOutage(outage bundle.APIOutage) Citation {
	return Citation{Source: outage.Origin.Source, Time: cluster.Stamp(outage.Start), Text: "the recorder: " + j.Index.Quote(outage.Error)}
}
