package journal

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

// play writes a step such as "+db": a sign for what happens, and the name of what it happens to.
func (k *take) play(step string) {
	const deleting = `deletionTimestamp: "2026-01-02T03:04:05Z"`
	name := step[1:]
	revision := func(status string) {
		k.Put(k.tick(), readname.HelmStorage, "shop", name+".v1", &bundle.Revision{Name: name, Namespace: "shop", Version: 1, Status: status})
	}
	switch step[0] {
	case '|':
		k.inSync("helmreleases", "deployments", readname.HelmStorage)
	case '+':
		k.helmRelease(name, "Progressing", "")
	case '!':
		k.helmRelease(name, "InstallFailed", "")
	case '~':
		k.helmRelease(name, "Uninstalling", deleting)
	case '-':
		k.Delete(k.tick(), "helmreleases", "shop", name)
	case 'R':
		k.put("helmreleases", name, `{kind: HelmRelease, metadata: {namespace: shop, name: `+name+`}, status: {conditions: [{type: Ready, status: "True"}]}}`)
	case '?':
		k.helmRelease(name, "UninstallFailed", deleting)
	case 'A':
		k.put("applications", name, `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {namespace: shop, name: `+name+`}}`)
	case 'E':
		k.put("applications", name, `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {namespace: shop, name: `+name+`, `+deleting+`},
status: {conditions: [{type: DeletionError, message: forbidden}]}}`)
	case 'G':
		k.Delete(k.tick(), "applications", "shop", name)
	case 'J':
		k.put("jobs", name, `{kind: Job, metadata: {namespace: shop, name: `+name+`, annotations: {helm.sh/hook: post-delete}},
status: {conditions: [{type: Failed, status: "True"}]}}`)
	case 'D':
		revision("deployed")
	case 'H':
		revision("uninstalling")
	case 'I':
		revision("failed")
	case 'P':
		revision("pending-install")
	case 'U':
		revision("uninstalling")
		k.Delete(k.tick(), readname.HelmStorage, "shop", name+".v1")
	case 'W':
		k.put("deployments", name, `{kind: Deployment, metadata: {namespace: shop, name: `+name+`}}`)
	case 'X':
		k.Delete(k.tick(), "deployments", "shop", name)
	case '.':
		k.now = k.now.Add(5 * time.Minute)
	case 'L':
		k.Reads(k.tick(), "helmreleases", []bundle.Read{{What: "helmreleases", Outcome: bundle.Failed}})
		k.Reachable(k.now, "connection refused")
	case 'F':
		k.Reachable(k.tick(), "")
		k.inSync("helmreleases")
	}
}

func TestTeardown(t *testing.T) {
	// "|" ends the first lists, and ">" marks the step with which the teardown begins, if there is one.
	for name, script := range map[string]string{
		"all releases are deleted":                  "| +a +b !a > ~a ~b -a -b",
		"long before the end":                       "| +a !a > -a .",
		"finalizers hold them":                      "| +a +b > ~a ~b",
		"most are":                                  "| +a +b +c > -a -b",
		"the test's own are, and others stay":       "+x +y +z | +a > -a",
		"an earlier deletion is no part of it":      "| +a +b +c -c . > -a -b",
		"nor is one before the failure":             "| +a +b +c -c !a > -a -b",
		"a failure in mid-teardown does not end it": "| +a +b +c > -a -b !c -c",
		"a slow teardown":                           "| +a +b +c > -a -b . -c",
		"Flux goes first":                           "Wcontroller | +a . > Xcontroller -a",
		"plain Helm":                                "| Ia Ib > Ua Ub",
		"bare workloads":                            "Ix | Wa Wb > Xa Xb",
		"the connection is lost":                    "| +a !a L",
		"Flux fails to uninstall":                   "| Ra ~a ?a",
		"and succeeds on a retry":                   "| Ra > ~a ?a -a",
		"it fails after an install has failed":      "| Ra +b !b > -b ~a ?a",
		"an uninstall never ends":                   "| Ra ~a . Wx",
		"Helm fails to uninstall":                   "| Da Ha",
		"Helm fails to uninstall a failed release":  "| Ia > Ha",
		"a post-delete hook fails":                  "| Da Ua Ja",
		"Argo CD fails to delete":                   "| Aa Ea",
		"Argo CD deletes on a retry":                "| Aa > Ea Ga",
		"releases, then the cluster":                "| +a > -a L",
		"one release in mid-test":                   "| +a +b +c -a",
		"one of two":                                "| +a +b -a",
		"one that was there before":                 "+a +b +c | -a",
		"an uninstall remediation":                  "| +a Ia !a Ua",
		"a release that comes back":                 "| +a -a +a",
		"the test goes on with another":             "| +a -a +b",
		"the test goes on for long":                 "| +a +b +c -a -b .",
		"a survivor fails afterwards":               "| +a +b +c -a -b !c",
		"the API server restarts":                   "| +a L F",
	} {
		t.Run(name, func(t *testing.T) {
			k := newTake(t, t.TempDir(), store.Journal{})
			var want time.Time
			for _, step := range strings.Fields(script) {
				if step == ">" {
					want = k.now.Add(time.Second)
				}
				k.play(step)
			}
			k.end()
			e := k.evidence()
			if torn := gapIn(e, readname.AfterTeardown, ""); torn == want.IsZero() || torn && !e.Time.Equal(want) {
				t.Errorf("teardown %t at %s, want %s", torn, e.Time, want)
			}
			if hidesFailure := !want.IsZero() && (strings.HasSuffix(script, "?a") || strings.HasSuffix(script, "Ha")); gapIn(e, readname.Uninstall, "") != hidesFailure {
				t.Errorf("want a gap for a failed uninstall: %t; reads: %+v", hidesFailure, e.Reads)
			}
			if !slices.Contains(e.Reads, bundle.Read{What: "helmreleases", Outcome: bundle.OK}) {
				t.Errorf("reads: %+v", e.Reads)
			}
		})
	}
}

func TestAnInstallThatHelmUndoesHasFailed(t *testing.T) {
	for script, want := range map[string]string{
		"| Pa Ua":          "failed",
		"| Ib Ic Pa Ua":    "failed",
		"| Pa Ib Ic Ub Uc": "pending-install",
	} {
		k := newTake(t, t.TempDir(), store.Journal{})
		for _, step := range strings.Fields(script) {
			k.play(step)
		}
		k.end()
		revisions := k.evidence().Revisions
		if !slices.ContainsFunc(revisions, func(r *bundle.Revision) bool { return r.Name == "a" && r.Status == want }) {
			t.Errorf("%s: no revision of a is %s", script, want)
		}
	}
}
