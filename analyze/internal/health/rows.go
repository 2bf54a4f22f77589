package health

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/kube"
)

var (
	// cell may have single spaces inside, as in "Cluster in healthy state".
	cell     = regexp.MustCompile(`\S+( \S+)*`)
	fraction = regexp.MustCompile(`^(\d+)/(\d+)$`)

	goodWhenTrueColumn = regexp.MustCompile(`READY|AVAILABLE|SYNCED|HEALTHY|RECONCILED|SUCCEEDED|ACCEPTED|PROGRAMMED|UP-TO-DATE`)
	badWhenTrueColumn  = regexp.MustCompile(`DEGRADED|FAILED|STALLED`)
	stateColumn        = regexp.MustCompile(`STATUS|STATE|PHASE|HEALTH|SYNC|REASON|MESSAGE`)
)

// anyColumn stands in where the header is unknown, so that a cell is read in every way.
const anyColumn = "READY STATUS"

// troubleInRow tells of the cell by which a row of a table of any kind says that it is not ready, or returns "".
func troubleInRow(header, row string) string {
	cells := cellsByColumn(header, row)
	wantsNone := slices.Contains(cells, tableCell{"DESIRED", "0"})
	for _, c := range cells {
		switch {
		case !c.showsTrouble(), c.text == "0" && wantsNone:
		case c.column == anyColumn:
			return "it says " + c.text
		default:
			return "its " + c.column + " is " + c.text
		}
	}
	return ""
}

type tableCell struct{ column, text string }

func (c tableCell) showsTrouble() bool {
	if m := fraction.FindStringSubmatch(c.text); m != nil {
		return m[1] != m[2]
	}
	switch strings.ToLower(c.text) {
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
