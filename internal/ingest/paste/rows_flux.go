package paste

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/tools"
)

// fluxRow is a row of kubectl get or flux get for a Flux object. Its kind may not be known yet.
type fluxRow struct {
	ref            bundle.Ref
	ready, message string
	suspended      bool
	// atCommit is set if its revision is a commit or a digest, where a HelmRelease has a chart's version.
	atCommit bool
	line     Line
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
	revisionOf              = lazy.Regexp(`^v?\d+\.\d|[@:/+]`)
)

// isFluxKind reports whether a kind's rows have Flux's columns.
func isFluxKind(name string) bool {
	kind := kinds.Named(name)
	return kind != nil && kind.Controller != nil && kind.Controller.Tool == tools.HelmController.Tool
}

func (r *reader) readFluxRow(text string) bool {
	t := r.table
	if t.has("AVAILABLE") && !t.has("READY") && r.at == t.end {
		return false // an APIService's row has the same shape
	}
	row := fluxRow{line: r.lines[r.at]}
	cells := strings.Fields(text)
	if m := submatchIfAny(fluxRowShape, text, "True", "False", "Unknown"); m != nil {
		cells, row.suspended, row.ready, row.message = strings.Fields(m[1]), m[2] == "True", m[3], m[4]
		if tail := oldFluxTail.FindStringSubmatch(row.message); tail != nil && m[2] == "" {
			row.message, row.suspended = strings.TrimSpace(tail[1]), tail[2] == "True"
		}
	} else if len(t.flux) == 0 && !t.has("READY") || len(cells) > 3 || !wholeAge.MatchString(cells[len(cells)-1]) {
		return false // an object with no status yet has only its name and age
	}
	ref, ok := r.rowRef("", t.nameCells(cells))
	if ok {
		row.ref, row.atCommit = ref, len(cells) > len(t.nameCells(cells)) && commitCell.MatchString(cells[len(cells)-1])
		// The flux CLI invents this condition for an object that has none.
		if row.message == "waiting to be reconciled" {
			row.ready = ""
		}
		t.flux = append(t.flux, row)
	}
	return ok
}

// nameCells returns the namespace and name among the cells before READY.
func (t *table) nameCells(cells []string) []string {
	if at := slices.Index(t.columns, "NAME"); at >= 0 {
		return cells[:min(at+1, len(cells))]
	}
	if at := slices.IndexFunc(cells, func(cell string) bool {
		resource, _, prefixed := strings.Cut(cell, "/")
		return prefixed && isFluxKind(kindOf(resource))
	}); at >= 0 {
		return cells[:at+1]
	}
	for len(cells) > 1 && (wholeAge.MatchString(cells[len(cells)-1]) || revisionOf.MatchString(cells[len(cells)-1])) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// fluxKind settles the kind of a table's rows: by their messages, else by the columns, else by the command.
// Many other kinds have a READY column, so with none of those the rows are dropped.
func (r *reader) fluxKind(t *table) string {
	asked := r.command.target.Kind
	fluxLike := false
	for _, row := range t.flux {
		switch reason := message.Reason(row.message); {
		case strings.HasPrefix(row.message, "Helm "), strings.Contains(row.message, "HelmChart '"), strings.HasPrefix(row.message, "Release reconciliation"),
			strings.Contains(row.message, "retries exhausted"), strings.HasPrefix(row.message, "Running '"), reason == "ValuesError",
			helmControllerSays.MatchString(row.message):
			if !t.has("URL") && !t.has("CHART") {
				return "HelmRelease"
			}
		case strings.HasPrefix(row.message, "Applied revision"), reason == "BuildFailed", reason == "HealthCheckFailed",
			strings.Contains(row.message, "dry-run failed"), strings.HasPrefix(row.message, "Source artifact not found"), strings.HasPrefix(row.message, "decryption secret"),
			kustomizeControllerSays.MatchString(row.message):
			return "Kustomization"
		case sourceSays.MatchString(row.message) && !isFluxKind(asked):
			return sourceKind(t, row.message)
		default:
			fluxLike = fluxLike || reason != ""
		}
	}
	switch {
	case t.has("CHART") && t.has("SOURCE"):
		return "HelmChart"
	case isFluxKind(asked):
		return asked
	case slices.ContainsFunc(t.flux, func(row fluxRow) bool { return row.atCommit }) && (fluxLike || t.has("SUSPENDED")):
		return "Kustomization"
	case fluxLike || t.has("SUSPENDED"):
		return "HelmRelease"
	}
	return ""
}

// mayBeOfFlux reports whether a table has the columns that HelmReleases and Kustomizations share, and no command says that it is of another kind.
func (r *reader) mayBeOfFlux(t *table) bool {
	asked := r.command.target.Kind
	return strings.HasSuffix(strings.Join(t.columns, " "), "NAME AGE READY STATUS") && (asked == "" || kinds.Named(asked) != nil)
}

func sourceKind(t *table, says string) string {
	switch {
	case t.has("CHART") || strings.Contains(says, "chart") || strings.HasPrefix(says, "no artifact available"):
		return "HelmChart"
	case strings.Contains(says, "Helm repository"):
		return "HelmRepository"
	}
	return "GitRepository"
}
