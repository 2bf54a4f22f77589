package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// FluxRow is a row of kubectl get or flux get for a Flux object.
type FluxRow struct {
	// Ref has no kind until the table ends, unless the name has a prefix.
	Ref bundle.Ref
	// Ready is empty if the row does not show the Ready condition.
	Ready, Message string
	Suspended      bool
	Line           Line
	// atCommit is set if its revision is a commit or a digest, where a HelmRelease has a chart's version.
	atCommit bool
}

var (
	// Since Flux 0.28, SUSPENDED and READY stand side by side before the message.
	fluxRowShape = lazy.Regexp(`^((?:\S+\s+){1,7}?)(?:(True|False)\s+)?(True|False|Unknown)(?:\s+(.*))?$`)
	// Before that, REVISION and SUSPENDED followed it.
	oldFluxTail = lazy.Regexp(`^(.*?)(?:(?:\t| {2})\s*\S+)?(?:\t| {2})\s*(True|False)$`)
	sourceSays  = lazy.Regexp(`(?i)^(stored artifact|pulled '|packaged '|fetched revision|unable to clone|failed to (checkout|fetch Helm|pull artifact|determine artifact)|invalid chart reference|chart pull error|no artifact available|helm repository is ready)`)
	// Where the two controllers fail at the same thing, they word it differently.
	helmControllerSays      = lazy.Regexp(`^(could not get KubeConfig secret|Could not (load chart|determine release state))`)
	kustomizeControllerSays = lazy.Regexp(`(?i)^(running health checks|(fetching|building) manifests for|detecting drift for revision|source is not ready, artifact)|^(?-i:[A-Z])\w+/\S+ (validation error|apply failed|namespace not specified|is SOPS encrypted)`)
	commitCell              = lazy.Regexp(`sha(1|256):|^[\w./-]+/\S+$`)
	wholeAge                = lazy.Regexp(`^` + kinds.AgeShape + `$`)
	revisionOf              = lazy.Regexp(`^v?\d+\.\d|[@:/+]`)
)

// fluxRow returns nil for a line that has not the shape of Flux's rows.
func (t *Table) fluxRow(text string, line Line) *FluxRow {
	if t.has("AVAILABLE") && !t.has("READY") && line.Adjacent {
		return nil // an APIService's row has the same shape
	}
	row, cells := &FluxRow{Line: line}, strings.Fields(text)
	if m := fluxRowShape.FindStringSubmatch(text); m != nil {
		cells, row.Suspended, row.Ready, row.Message = strings.Fields(m[1]), m[2] == "True", m[3], m[4]
		if tail := oldFluxTail.FindStringSubmatch(row.Message); tail != nil && m[2] == "" {
			row.Message, row.Suspended = strings.TrimSpace(tail[1]), tail[2] == "True"
		}
	} else if !t.isFluxRowWithoutStatus(cells) {
		return nil
	}
	names := t.nameCells(cells)
	ref, ok := RefIn(t.command, "", names)
	if !ok {
		return nil
	}
	row.Ref, row.atCommit = ref, len(cells) > len(names) && commitCell.MatchString(cells[len(cells)-1])
	// The flux CLI invents this condition for an object that has none.
	if row.Message == "waiting to be reconciled" {
		row.Ready = ""
	}
	return row
}

// isFluxRowWithoutStatus recognises an object that has no status yet, and so only its name and age.
func (t *Table) isFluxRowWithoutStatus(cells []string) bool {
	showsReadiness := len(t.flux) > 0 || t.has("READY")
	return showsReadiness && len(cells) <= 3 && wholeAge.MatchString(cells[len(cells)-1])
}

func (t *Table) recordFluxRows() {
	kind := t.fluxKind()
	for _, row := range t.flux {
		if row.Ref.Kind = cmp.Or(row.Ref.Kind, kind); !output.IsFluxKind(row.Ref.Kind) {
			t.store.Leave(t.header, row.Line)
			if row.Ref.Kind == "" && t.mayBeOfFlux() {
				t.store.AddGap("the kind of a table's rows is ambiguous (include the command that printed it)")
			}
			continue
		}
		// A custom column may show the first condition, which can be Stalled. True then means the opposite of ready.
		if row.Ready == "True" && (t.hasChosenColumns() || message.MentionsFailure(row.Message)) {
			row.Ready = ""
		}
		t.store.SetReady(*row)
		t.List(row.Ref)
	}
}

// FluxKind returns the Flux kind whose conditions have these messages, or "".
func FluxKind(messages []string, command output.Command) string {
	t := &Table{command: command}
	for _, text := range messages {
		t.flux = append(t.flux, &FluxRow{Message: text})
	}
	return t.fluxKind()
}

// nameCells returns the namespace and name among the cells before READY.
func (t *Table) nameCells(cells []string) []string {
	if at := slices.Index(t.headings, "NAME"); at >= 0 {
		return cells[:min(at+1, len(cells))]
	}
	if at := slices.IndexFunc(cells, func(cell string) bool {
		resource, _, prefixed := strings.Cut(cell, "/")
		return prefixed && output.IsFluxKind(output.KindSpelled(resource).Name)
	}); at >= 0 {
		return cells[:at+1]
	}
	for len(cells) > 1 && (wholeAge.MatchString(cells[len(cells)-1]) || revisionOf.MatchString(cells[len(cells)-1])) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// fluxKind infers the kind of a table's rows from their messages, or else from the columns or the command.
// It returns "" if none of those shows it, because many other kinds have a READY column.
func (t *Table) fluxKind() string {
	asked := t.command.Target.Kind
	fluxLike := false
	for _, row := range t.flux {
		switch reason := message.Reason(row.Message); {
		case strings.HasPrefix(row.Message, "Helm "), strings.Contains(row.Message, "HelmChart '"), strings.HasPrefix(row.Message, "Release reconciliation"),
			strings.Contains(row.Message, "retries exhausted"), strings.HasPrefix(row.Message, "Running '"), reason == "ValuesError",
			helmControllerSays.MatchString(row.Message):
			if !t.has("URL") && !t.has("CHART") {
				return "HelmRelease"
			}
		case strings.HasPrefix(row.Message, "Applied revision"), reason == "BuildFailed", reason == "HealthCheckFailed",
			strings.Contains(row.Message, "dry-run failed"), strings.HasPrefix(row.Message, "Source artifact not found"), strings.HasPrefix(row.Message, "decryption secret"),
			kustomizeControllerSays.MatchString(row.Message):
			return "Kustomization"
		case sourceSays.MatchString(row.Message) && !output.IsFluxKind(asked):
			return sourceKind(t, row.Message)
		default:
			fluxLike = fluxLike || reason != ""
		}
	}
	switch {
	case t.has("CHART") && t.has("SOURCE"):
		return "HelmChart"
	case output.IsFluxKind(asked):
		return asked
	case slices.ContainsFunc(t.flux, func(row *FluxRow) bool { return row.atCommit }) && (fluxLike || t.has("SUSPENDED")):
		return "Kustomization"
	case fluxLike || t.has("SUSPENDED"):
		return "HelmRelease"
	}
	return ""
}

// mayBeOfFlux reports whether a table has the columns that HelmReleases and Kustomizations share, and no command says that it is of another kind.
func (t *Table) mayBeOfFlux() bool {
	asked := t.command.Target.Kind
	return strings.HasSuffix(strings.Join(t.headings, " "), "NAME AGE READY STATUS") && (asked == "" || kinds.Named(asked) != nil)
}

func sourceKind(t *Table, says string) string {
	switch {
	case t.has("CHART") || strings.Contains(says, "chart") || strings.HasPrefix(says, "no artifact available"):
		return "HelmChart"
	case strings.Contains(says, "Helm repository"):
		return "HelmRepository"
	}
	return "GitRepository"
}
