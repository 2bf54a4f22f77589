package health

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/kube"
)

var (
	// cell may have single spaces inside, as in "Cluster in healthy state".
	cell     = regexp.MustCompile(`\S+( \S+)*`)
	fraction = regexp.MustCompile(`^(\d+)/(\d+)$`)

	goodWhenTrueColumn = regexp.MustCompile(`READY|AVAILABLE|SYNCED|HEALTHY|RECONCILED|SUCCEEDED|ACCEPTED|PROGRAMMED|UP-TO-DATE`)
	countColumn        = regexp.MustCompile(`^(READY|AVAILABLE|UP-TO-DATE)$`)
	badWhenTrueColumn  = regexp.MustCompile(`DEGRADED|FAILED|STALLED`)
	stateColumn        = regexp.MustCompile(`STATUS|STATE|PHASE|HEALTH|SYNC|REASON|MESSAGE`)
)

// anyColumn is the column name for a cell whose header is unknown. It matches the patterns for both readiness and
// state columns.
const anyColumn = "READY STATUS"

// troubleInRow describes the cell that shows a table row to be unready, as in "its READY is False". It returns "" if
// there is none.
func troubleInRow(header, row string) string {
	cells := cellsByColumn(header, row)
	wanted, isCounted := wantedIn(cells)
	wantsNone := isCounted && wanted == 0
	for _, c := range cells {
		count, err := strconv.Atoi(c.text)
		switch {
		case err == nil && count < wanted && countColumn.MatchString(c.column):
			return fmt.Sprintf("its %s is %d of %d", c.column, count, wanted)
		case !c.showsTrouble(), c.text == "0" && wantsNone:
		case c.column == anyColumn:
			return "it says " + c.text
		default:
			return "its " + c.column + " is " + c.text
		}
	}
	if column := emptyColumn(header, row); column != "" && !wantsNone && !slices.ContainsFunc(cells, tableCell.excusesEmptyCell) {
		return "its " + column + " is empty"
	}
	return ""
}

// wantedIn returns how many replicas a row asks for: its DESIRED or REPLICAS, or the 3 of READY 2/3.
func wantedIn(cells []tableCell) (wanted int, found bool) {
	for _, c := range cells {
		if _, total, isFraction := strings.Cut(c.text, "/"); isFraction && c.column == "READY" {
			c = tableCell{"DESIRED", total}
		}
		if wanted, err := strconv.Atoi(c.text); err == nil && (c.column == "DESIRED" || c.column == "REPLICAS") {
			return wanted, true
		}
	}
	return 0, false
}

// emptyColumn returns READY or AVAILABLE if a row has nothing under it. Strimzi, for one, leaves READY empty until it is True.
// A row whose cells do not line up with the header gives "".
func emptyColumn(header, row string) string {
	header, row = strings.TrimSpace(header), strings.TrimSpace(row)
	columns, spans := cell.FindAllStringIndex(header, -1), cell.FindAllStringIndex(row, -1)
	for _, span := range spans {
		at := slices.IndexFunc(columns, func(column []int) bool { return column[0] == span[0] })
		if at < 0 {
			return ""
		}
		columns = slices.Delete(columns, at, at+1)
	}
	for _, column := range columns {
		if name := header[column[0]:column[1]]; len(spans) > 1 && (name == "READY" || name == "AVAILABLE") {
			return name
		}
	}
	return ""
}

type tableCell struct{ column, text string }

// excusesEmptyCell reports whether a cell says that the object is ready after all, or is one that never reports.
func (c tableCell) excusesEmptyCell() bool {
	isReady := (c.column == "READY" || c.column == "AVAILABLE") && strings.EqualFold(c.text, "true")
	return isReady || strings.HasPrefix(c.text, "oci://") // Flux gives an OCI HelmRepository no status
}

func (c tableCell) showsTrouble() bool {
	if m := fraction.FindStringSubmatch(c.text); m != nil {
		return m[1] != m[2]
	}
	// A reason may follow, as in an APIService's "False (MissingEndpoints)".
	switch value, _, _ := strings.Cut(c.text, " ("); strings.ToLower(value) {
	case "false", "unknown":
		return goodWhenTrueColumn.MatchString(c.column) || stateColumn.MatchString(c.column)
	case "0":
		return c.column != anyColumn && goodWhenTrueColumn.MatchString(c.column)
	case "true":
		return badWhenTrueColumn.MatchString(c.column)
	}
	return stateColumn.MatchString(c.column) && kube.IsTroubledState(c.text)
}

// cellsByColumn pairs cells with columns: in order if none is empty, and otherwise by where each starts.
func cellsByColumn(header, row string) (cells []tableCell) {
	header, row = strings.TrimSpace(header), strings.TrimSpace(row)
	columns, spans := cell.FindAllStringIndex(header, -1), cell.FindAllStringIndex(row, -1)
	for i, span := range spans {
		at := i
		if len(columns) != len(spans) {
			at = slices.IndexFunc(columns, func(column []int) bool { return column[0] == span[0] })
		}
		column := anyColumn
		if at >= 0 {
			column = header[columns[at][0]:columns[at][1]]
		}
		// The first cell is a name, which may be any word.
		if i > 0 {
			cells = append(cells, tableCell{column, row[span[0]:span[1]]})
		}
	}
	return cells
}
