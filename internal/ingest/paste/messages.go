package paste

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

var (
	kustomizeError = lazy.Regexp(`Kustomization reconciliation failed: \S|\b[A-Z]\w+/\S+ dry-run failed[ ,:]+\S|(kustomize (build|create) failed|kustomization path not found): \S|post build failed for '|[Hh]ealth check failed after \d\S*[:,] \S`)
	helmSucceeded  = lazy.Regexp(`^STATUS: deployed$|^Release "\S+" has been upgraded`)
	fluxFailure    = lazy.Regexp(`Helm (?:install|upgrade|test) failed|(?:install|upgrade) retries exhausted`)
	fluxCLIError   = lazy.Regexp(`^✗ (?:(?:HelmRelease|Kustomization) reconciliation failed: '?(.*?)'?|(.*))$`)
	fluxLogLine    = lazy.Regexp(`^(\d{4}-\S+) (error|info) (HelmRelease|Kustomization)/(\S+)\.([-a-z0-9]+) - (.*)$`)
	podTrouble     = lazy.Regexp(`[Ff]ailed to pull (?:and unpack )?image \\*".*|Back-off pulling image \\*".*|Back-off restarting failed container.*|0/\d+ nodes are available.*|Failed to create pod sandbox.*|MountVolume\.SetUp failed.*`)
)

// readMessage takes an error that was copied alone, out of a terminal or a status.
func (r *reader) readMessage(text string) int {
	switch {
	case fluxLogLine.MatchString(text):
		m := fluxLogLine.FindStringSubmatch(text)
		at, _ := output.ParseTime(m[1])
		r.addControllerEntry(bundle.Ref{Kind: m[3], Namespace: m[5], Name: m[4]}, m[2] == "error", strings.TrimPrefix(m[6], "Reconciler error "), at)
		return 1
	case strings.Contains(text, " FAILED: ") && r.holdsHelmError(text):
		return r.readHelmError()
	case submatchIfAny(helmSucceeded, text, "STATUS: ", "Release ") != nil:
		r.noteDeployed()
		return 1
	case strings.HasPrefix(text, "✗ ") && output.IsFluxKind(r.command.target.Kind) && r.command.target.Name != "":
		r.addFluxCLIError(text)
		return 1
	case submatchIfAny(fluxFailure, text, " failed", "retries exhausted") != nil:
		return r.readFluxFailure()
	case submatchIfAny(kustomizeError, text, " failed", "path not found") != nil:
		return r.readKustomizeError()
	case r.command.log == nil && r.holdsHelmError(text):
		return r.readHelmError()
	case submatchIfAny(podTrouble, text, "ailed", "Back-off", "nodes are") != nil:
		r.readCommand(text) // the same line may name the pod
		whole, taken := r.paragraph()
		r.addPodTrouble(podTrouble.FindString(whole))
		return taken
	}
	return 0
}

// addFluxCLIError records an error of the flux CLI on the object that it was waiting for.
// It ignores the CLI's own timeout and its closing summary, which say nothing about that object.
func (r *reader) addFluxCLIError(text string) {
	m := fluxCLIError.FindStringSubmatch(text)
	ofStatus, own := m[1], m[2]
	isSummary := strings.HasPrefix(own, "bootstrap failed") || strings.Contains(own, "deployment not ready")
	if !isSummary && !message.IsTimeout(own) {
		r.found.setReady(r.command.target, "False", ofStatus+own, false, r.origin())
	}
}

func (r *reader) holdsHelmError(text string) bool {
	_, isHelms := message.HelmError(text)
	isBelowHelm := r.command.target.Kind == "Release" && r.command.target.Name != ""
	return isHelms || isBelowHelm && message.MayBeHelmError(text)
}

func (r *reader) readHelmError() int {
	whole, taken := r.paragraph()
	r.readCommand(beforeError(whole)) // a wrapper may name the command on the same line
	err, isHelms := message.HelmError(whole)
	if !isHelms {
		err = message.AsHelmError(whole)
	}
	r.addHelmError(err)
	return taken
}

func beforeError(text string) string {
	before, _, found := strings.Cut(text, "Error: ")
	if !found {
		return ""
	}
	return before
}

// paragraph joins the current line with those that continue it: indented further, or items of Helm's error list.
func (r *reader) paragraph() (text string, lines int) {
	const longest = 30
	first := r.lines[r.at].Text
	text = strings.TrimSpace(first)
	for lines = 1; r.at+lines < len(r.lines) && lines < longest; lines++ {
		next := r.lines[r.at+lines].Text
		trimmed := strings.TrimSpace(next)
		isSetOff := indentOf(next) > indentOf(first) || strings.HasPrefix(trimmed, "* ") || strings.HasPrefix(trimmed, "ensure CRDs")
		if !isSetOff || trimmed == "" || tables.EventIn(trimmed) != nil {
			break
		}
		text += " " + trimmed
	}
	return record.Unwrap(text), lines
}

func (r *reader) addHelmError(text string) {
	r.closeTable()
	release := r.found.helmTarget
	named := message.ReleaseNamedIn(text)
	release.Namespace, release.Name = cmp.Or(named.Namespace, release.Namespace), cmp.Or(named.Name, release.Name)
	// Skip an error that a wrapper only printed again. A real second attempt would follow a new command.
	if n := len(r.found.Revisions); n > 0 && r.lastFailed == r.command.number {
		if last := r.found.Revisions[n-1]; last.Version == bundle.UnnumberedAttempt && last.Name == release.Name && message.SameError(last.Description, text) {
			return
		}
	}
	r.lastFailed = r.command.number
	if release.Name == "" && r.found.showsUnreadyRelease() {
		return // it cannot be told from a repetition of what is known
	}
	r.found.addRevision(&bundle.Revision{
		Name: cmp.Or(release.Name, bundle.Unnamed), Namespace: release.Namespace, StorageNamespace: release.Namespace,
		Version: bundle.UnnumberedAttempt, Status: "failed", Description: text, Modified: r.lines[r.at].Time, Origin: r.origin(),
	})
}

func isUnready(release *bundle.HelmRelease) bool {
	return !apimeta.IsStatusConditionTrue(release.Status.Conditions, "Ready")
}

func (f *findings) showsUnreadyRelease() bool {
	return slices.ContainsFunc(f.releases.all, isUnready) || slices.ContainsFunc(f.Revisions, isUnsuccessful)
}

func isUnsuccessful(revision *bundle.Revision) bool {
	return revision.Status != "deployed" && revision.Status != "superseded"
}

// noteDeployed records Helm's report that it deployed the release of the last command.
func (r *reader) noteDeployed() {
	if release := r.found.helmTarget; release.Name != "" {
		r.found.Mentions = append(r.found.Mentions, bundle.Mention{Ref: release, Deployed: true, Origin: r.origin()})
	}
	r.lastFailed = -1 // the same error after this line is a new failure
}

func (r *reader) readFluxFailure() int {
	r.closeTable()
	whole, taken := r.paragraph()
	at := fluxFailure.FindStringIndex(whole)
	said := strings.TrimRight(whole[at[0]:], "`*")
	if strings.Count(said, `"`)%2 == 1 {
		said = strings.TrimSuffix(said, `"`)
	}
	isOnlyMention := !strings.Contains(said, ": ") && !strings.Contains(whole[:at[0]], "reconciliation failed: ")
	isLessThanKnown := message.SaysNothing(said) && slices.ContainsFunc(r.found.releases.all, isUnready)
	if isOnlyMention || isLessThanKnown {
		return 0
	}
	ref, origin := r.subject, r.origin()
	release, namesRelease := message.Release(said)
	switch named := namedIn(whole[:at[0]], "HelmRelease", "Kustomization"); {
	case named.Name != "":
		ref = named
	case ref.Kind == "HelmRelease":
	case r.command.target.Kind == "HelmRelease" && r.command.target.Name != "":
		ref = r.command.target
	case namesRelease:
		ref, origin = r.installerOf(release)
	default:
		ref = bundle.Ref{Kind: "HelmRelease", Name: bundle.Unnamed}
	}
	r.found.setReady(ref, "False", said, false, origin)
	return taken
}

func (r *reader) readKustomizeError() int {
	r.closeTable()
	whole, taken := r.paragraph()
	at := kustomizeError.FindStringIndex(whole)
	if at == nil {
		return 0
	}
	said := strings.TrimPrefix(strings.TrimRight(whole[at[0]:], "`*"), "Kustomization reconciliation failed: ")
	ref := bundle.Ref{Kind: "Kustomization", Name: bundle.Unnamed}
	switch named := namedIn(whole[:at[0]], ref.Kind); {
	case named.Name != "":
		ref = named
	case r.command.target.Kind == ref.Kind && r.command.target.Name != "":
		ref = r.command.target
	}
	r.found.setReady(ref, "False", said, false, r.origin())
	return taken
}

// namedIn returns the first object of one of the kinds that a text names, or the zero Ref.
func namedIn(text string, kinds ...string) bundle.Ref {
	for _, name := range record.Names(record.Record{Message: text}) {
		if kind := kindOf(name.Resource()); slices.Contains(kinds, kind) {
			return bundle.Ref{Kind: kind, Namespace: name.Namespace, Name: name.Name}
		}
	}
	return bundle.Ref{}
}

func (r *reader) addPodTrouble(text string) {
	event := &bundle.Event{Origin: r.origin(), Prose: r.leadIn() + "\n" + strings.TrimSpace(r.lines[r.at].Text)}
	if at := strings.Index(text, "image "); strings.HasPrefix(strings.ToLower(text), "failed to pull") {
		text = "Failed to pull " + text[at:] // the runtime's own wording, from a node's log
	}
	event.Type, event.Message = corev1.EventTypeWarning, text
	for prefix, reason := range map[string]string{"Failed to pull": "Failed", "Back-off": "BackOff", "0/": "FailedScheduling", "Failed to create": "FailedCreatePodSandBox", "MountVolume": "FailedMount"} {
		if strings.HasPrefix(text, prefix) {
			event.Reason = reason
		}
	}
	r.setSubject(event, nil)
	r.found.addEvent(event)
}

// leadIn returns the sentence that introduces the current line, such as "Last week we saw:", or "".
func (r *reader) leadIn() string {
	const reach = 3 // a blank line and a fence may stand between the two
	if len(r.unread) == 0 {
		return ""
	}
	lines := r.unread[len(r.unread)-1].lines
	if last := lines[len(lines)-1]; r.lines[r.at].number-last.number <= reach {
		return strings.TrimSpace(last.Text)
	}
	return ""
}
