package columns

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct{ name, header, row, want string }{
		{"spaces in cells", "NAME   NODE NAME   STATUS", "db  n1  Cluster in healthy state", "NAME=db|NODE NAME=n1|STATUS=Cluster in healthy state"},
		{"an empty cell", "NAME     READY   WARNINGS", "orders           True", "NAME=orders|READY=|WARNINGS=True"},
		{"a cell out of line", "NAME     READY   WARNINGS", "orders            True", "NAME=orders|READY=|WARNINGS=True?"},
		{"squeezed gaps", "NAME READY MESSAGE", "db False no disk", "NAME=db|READY=False?|MESSAGE=no disk?"},
		{"no header", "", "db  False", "=db?|=False?"},
	} {
		var got []string
		for _, cell := range Split(c.header, c.row) {
			text := cell.Heading + "=" + cell.Text
			if cell.Misaligned {
				text += "?"
			}
			got = append(got, text)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %s, want %s", c.name, strings.Join(got, "|"), c.want)
		}
	}
}
