package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/inquest/inquest/bundle"
)

// Summary says in one line what was collected, and where it is.
func (c Collected) Summary() string {
	var objects, logs int
	for _, read := range c.Snapshot.Reads {
		switch read.What {
		case bundle.ReadLog, bundle.ReadPreviousLog:
			if read.Outcome == bundle.OK || read.Count > 0 {
				logs++
			}
		case bundle.ReadNodeUsage, bundle.ReadPodUsage:
		default:
			objects += read.Count
		}
	}
	return fmt.Sprintf("collected %s and %s into %s", counted(objects, "object"), counted(logs, "log"), c.Location)
}

// Shortfall says in one line which reads fell short, or is empty if none did.
// A kind that the cluster does not serve is not a shortfall.
func (c Collected) Shortfall() string {
	gaps := slices.DeleteFunc(slices.Clone(c.Snapshot.Reads), func(read bundle.Read) bool {
		return read.Outcome == bundle.OK || read.Outcome == bundle.NotServed
	})
	if len(gaps) == 0 {
		return ""
	}
	// A lost log is routine, so anything else makes the better example.
	slices.SortStableFunc(gaps, func(a, b bundle.Read) int { return cmp.Compare(logRank(a), logRank(b)) })
	var kinds []string
	for _, gap := range gaps {
		if !slices.Contains(kinds, gap.What) {
			kinds = append(kinds, gap.What)
		}
	}
	const named = 3
	list := strings.Join(kinds[:min(len(kinds), named)], ", ")
	if len(kinds) > named {
		list += fmt.Sprintf(" and %d more", len(kinds)-named)
	}
	return printable(fmt.Sprintf("%s fell short (%s); %s: %s", counted(len(gaps), "read"), list, gaps[0].Outcome, gaps[0].Detail))
}

func logRank(read bundle.Read) int {
	if read.What == bundle.ReadLog || read.What == bundle.ReadPreviousLog {
		return 1
	}
	return 0
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// printable keeps a server's words from steering a terminal or a CI runner.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, strings.ReplaceAll(text, "##[", "## ["))
}
