package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file holds the wordings of Argo CD's conditions and operations, from 2.8 to 3.5.

var (
	argoWrapper = lazy.Regexp(`^(?:(?:ComparisonError|InvalidSpecError|SyncError):? |Failed (?:last )?sync attempt to (?:\[[^\]]*\]|\S*): |` +
		`Failed to load target state: |failed to generate manifests? for source \d+ of \d+: |rpc error: code = \w+ desc = |` +
		`Manifest generation error \(cached\): |failed to execute helm template command: |failed running helm: |failed to get command args to log: |` +
		`one or more objects failed to apply(?: \(dry run\))?, reason: |one or more synchronization tasks (?:are not valid|completed unsuccessfully, reason): )+`)
	argoRetry = lazy.Regexp(`(?: due to application controller sync timeout)?\. Retrying attempt #\d+ at \S+$| \(retried \d+ times\)\.?$`)
	// argoCommand captures a quoted command and its verb, such as "helm template". Its flags follow, and may hold Helm's parameters.
	argoCommand = lazy.Regexp("(?s)`((?:\\S*/)?[\\w.-]+(?: [a-z]+){0,2})\\b.*?` failed (exit status \\d+|timeout after)")
	argoNoise   = lazy.Regexp(`error (?:when \w+|validating) "/(?:dev/shm|tmp)/\d+": |\s+Use --debug flag to render out invalid YAML`)
	argoAwaited = lazy.Regexp(`waiting for (?:healthy state of|completion of hook|deletion of(?: hook)?|pruning confirmation of) (\S*)/(\w+)/(\S+)`)
	argoApplied = lazy.Regexp(`^(\S+/\S+ (created|configured|unchanged|serverside-applied|replaced|reconciled)|pruned|ignored|Waiting for |Pending deletion)`)
)

// ArgoMessage returns a message of Argo CD's without the arguments of the commands that it quotes.
func ArgoMessage(text string) string {
	return argoCommand.ReplaceAllString(strings.TrimSpace(text), "`$1` failed $2")
}

// ArgoError returns the error inside a condition's or an operation's message.
func ArgoError(text string) string {
	text = argoWrapper.ReplaceAllString(argoRetry.ReplaceAllString(ArgoMessage(text), ""), "")
	return argoNoise.ReplaceAllString(text, "")
}

// ArgoWillRetry reports whether an operation's message says that it failed and is in back-off.
func ArgoWillRetry(text string) bool { return strings.Contains(text, ". Retrying attempt #") }

// ArgoAwaited returns the object that a running sync says it waits for. The message gives no namespace.
func ArgoAwaited(text string) (group string, object Object, ok bool) {
	m := argoAwaited.FindStringSubmatch(text)
	if m == nil {
		return "", Object{}, false
	}
	return m[1], Object{Kind: m[2], Name: m[3]}, true
}

// ArgoApplied reports whether what a sync says of one object is not an error.
func ArgoApplied(text string) bool { return text == "" || argoApplied.MatchString(text) }

// ArgoFault is what one of Argo CD's errors is about.
type ArgoFault int

// The faults. ArgoOther is an error of the API server, or one that is not known.
const (
	ArgoOther ArgoFault = iota
	ArgoProject
	ArgoDestination
	ArgoCache
	ArgoRepoServer
	ArgoRepository
	ArgoRevision
	ArgoRender
	ArgoSpec
	ArgoTimeout
	ArgoWait
)

// The order matters: every error of the repository server comes wrapped as one of rendering.
var argoFaults = []struct {
	fault   ArgoFault
	pattern string
}{
	{ArgoProject, `is not permitted in project|allowed destinations in project|referenc(ing|es) project \S+ which does not exist|appproject(\.argoproj\.io)? "[^"]+" not found|` +
		`is not permitted to use project`},
	{ArgoDestination, `no clusters with this name|error getting cluster by|cluster "[^"]+" not found|cluster '[^']+' has not been configured|Failed to get destination cluster|` +
		`(?s)(Failed to load live state|error synchronizing cache state|error getting server version|failed to get server version).*` +
		`(dial tcp|i/o timeout|Unauthorized|provide credentials|x509: |getting credentials|handshake timeout|Client\.Timeout)`},
	{ArgoCache, `(dial tcp|read tcp \S+->)\S*(: lookup [-\w]*argo[-\w]*redis| ?\S+:6379\b)|NOAUTH Authentication required|redis: all sentinels`},
	{ArgoRepoServer, `code = (Unavailable|DeadlineExceeded)|` + "` failed timeout after"},
	{ArgoRevision, `app path does not exist|unable to resolve '[^']*' to a commit SHA|(?i:couldn't find remote ref|reference not found|not our ref)|no version for constraints|` +
		`chart "[^"]+"( version "[^"]*")? not found|no chart (name|version) found|` + "(?s)`helm pull` failed.*not found"},
	{ArgoRepository, `(?i:repository not (found|accessible)|authentication required|authorization failed|failed to (list refs|get git client|fetch (chart|default)|initialize repository|get index)|` +
		`error (fetching chart|creating SSH agent|retrieving Git files|getting directories)|ssh: handshake failed|knownhosts: |is not a valid chart repository)|` +
		"`(git \\w+|helm (pull|registry|repo)[ a-z]*)` failed"},
	{ArgoRender, `Failed to load target state|failed to generate manifest|Manifest generation error|Unable to generate manifests|auto-sync will wipe out all resources|` +
		"`(helm|kustomize)[ a-z]*` failed|plugin sidecar failed"},
	{ArgoSpec, `spec\.source\S* .*(is|are) required|can't have both name and server|Namespace for .* is missing|multiple application sources defined|contains applications with duplicate name`},
	{ArgoTimeout, `terminating due to timeout|triggered by controller sync timeout`},
	{ArgoWait, `synchronization tasks completed unsuccessfully|^Operation terminated`},
}

var argoPatterns = func() (patterns []*lazy.Pattern) {
	for _, candidate := range argoFaults {
		patterns = append(patterns, lazy.Regexp(candidate.pattern))
	}
	return patterns
}()

// ClassifyArgo says what a condition's or an operation's whole message is about.
func ClassifyArgo(text string) ArgoFault {
	text = ArgoMessage(text)
	for i, pattern := range argoPatterns {
		if pattern.MatchString(text) {
			return argoFaults[i].fault
		}
	}
	return ArgoOther
}
