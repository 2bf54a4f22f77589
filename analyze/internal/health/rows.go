package health

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/columns"
)

// This file checks the rows of kubectl tables that no parser understood for signs that an object is not ready.

var (
	fraction = regexp.MustCompile(`^(\d+)/(\d+)$`)

	goodWhenTrueColumn = regexp.MustCompile(`READY|AVAILABLE|SYNCED|HEALTHY|RECONCILED|SUCCEEDED|ACCEPTED|PROGRAMMED|UP-TO-DATE|ATTACHED|ESTABLISHED|SUCCESS`)
	countColumn        = regexp.MustCompile(`^(READY|AVAILABLE|UP-TO-DATE)$`)
	badWhenTrueColumn  = regexp.MustCompile(`DEGRADED|FAILED|STALLED`)
	// namingColumn holds a name or a setting, such as a webhook's FAILUREPOLICY or a LOG LEVEL of "error".
	namingColumn = regexp.MustCompile(`NAME|POLICY|LEVEL|SEVERITY|TYPE|ACTION`)
	stateColumn  = regexp.MustCompile(`STATUS|STATE|PHASE|HEALTH|SYNC|REASON|MESSAGE|CONDITION`)
)

// anyColumn is the column name for a cell whose header is unknown. It matches the patterns for both readiness and
// state columns.
const anyColumn = "READY STATUS"

// troubleInRow describes the cell that shows a table row to be unready, as in "its READY is False". It returns "" if
// there is none.
func troubleInRow(header, row string) string {
	cells := cellsOf(header, row)
	wanted, isCounted := wantedIn(cells)
	wantsNone := isCounted && wanted == 0
	for _, c := range cells {
		count, err := strconv.Atoi(c.Text)
		switch {
		case err == nil && count < wanted && countColumn.MatchString(c.Heading):
			return fmt.Sprintf("its %s is %d of %d", c.Heading, count, wanted)
		case !showsTrouble(c), c.Text == "0" && wantsNone:
		case c.Heading == anyColumn:
			return "it says " + c.Text
		default:
			return "its " + c.Heading + " is " + c.Text
		}
	}
	// Some operators, such as Strimzi, leave READY empty until it is True.
	empty := slices.IndexFunc(cells, func(c columns.Cell) bool { return c.Text == "" && isReadiness(c) })
	if empty < 0 || wantsNone || slices.ContainsFunc(cells, excusesEmptyCell) {
		return ""
	}
	return "its " + cells[empty].Heading + " is empty"
}

// cellsOf splits a row into cells. It leaves out the first, which is the object's name and could be any word.
func cellsOf(header, row string) columns.Cells {
	cells := columns.Split(header, row)
	for i, c := range cells {
		if c.Misaligned {
			cells[i].Heading = anyColumn
		}
	}
	return cells[min(1, len(cells)):]
}

// wantedIn returns how many replicas a row asks for: its DESIRED or REPLICAS, or the 3 of READY 2/3.
func wantedIn(cells columns.Cells) (wanted int, found bool) {
	_, total, _ := strings.Cut(cells.Get("READY"), "/")
	wanted, err := strconv.Atoi(cmp.Or(total, cells.Get("DESIRED", "REPLICAS")))
	return wanted, err == nil
}

func isReadiness(c columns.Cell) bool { return c.Heading == "READY" || c.Heading == "AVAILABLE" }

// excusesEmptyCell reports whether a cell makes an empty READY or AVAILABLE cell in its row harmless. It does if it
// shows that the object is ready or never has a status, or if it is misaligned, so that the empty cell may belong to
// another column.
func excusesEmptyCell(c columns.Cell) bool {
	isReady := isReadiness(c) && strings.EqualFold(c.Text, "true")
	return isReady || c.Misaligned || strings.HasPrefix(c.Text, "oci://") // Flux gives an OCI HelmRepository no status
}

// showsTrouble reports whether a cell of a kubectl table looks bad, such as 1/3, False under READY, or Failed under
// STATUS.
func showsTrouble(c columns.Cell) bool {
	if m := fraction.FindStringSubmatch(c.Text); m != nil {
		return m[1] != m[2]
	}
	// A reason may follow, as in an APIService's "False (MissingEndpoints)".
	switch value, _, _ := strings.Cut(c.Text, " ("); strings.ToLower(value) {
	case "false", "unknown":
		return goodWhenTrueColumn.MatchString(c.Heading) || kube.IsSetupStep(c.Heading) || stateColumn.MatchString(c.Heading)
	case "failed", "failure", "error", "faulted", "degraded", "unhealthy":
		return !namingColumn.MatchString(c.Heading)
	case "0":
		return c.Heading != anyColumn && goodWhenTrueColumn.MatchString(c.Heading)
	case "true":
		return badWhenTrueColumn.MatchString(c.Heading)
	}
	return stateColumn.MatchString(c.Heading) && kube.IsTroubledState(c.Text)
}
