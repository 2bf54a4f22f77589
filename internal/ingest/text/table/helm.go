package table

import (
	"strconv"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
)

const helmStatus = `(?i:(deployed|failed|superseded|uninstalled|uninstalling|pending[-_](?:install|upgrade|rollback)))`

var (
	helmListRow    = lazy.Regexp(`^(\S+)\s+(\S+)\s+(\d+)\s+(\d{4}-\d\d-\d\d .*?)\s+` + helmStatus + `\s+(\S+)`)
	helmHistoryRow = lazy.Regexp(`^(\d+)\s+\w{3} \w{3} +\d+ [\d:]+ \d{4}\s+` + helmStatus + `\s+(\S+)\s*(?:(?:v?\d\S*|latest)\s+)?(.*)$`)
	chartVersion   = lazy.Regexp(`-v?\d+\.\d+.*$`)
)

// IsHistoryRow reports whether a line, without its indentation, is a row of helm history.
func IsHistoryRow(text string) bool { return helmHistoryRow.MatchString(text) }

// helmRow reads a row of helm list or helm history, and returns nil for any other line.
func helmRow(text string) *bundle.Revision {
	revision := &bundle.Revision{}
	var version, chart string
	if m := helmListRow.FindStringSubmatch(text); m != nil {
		revision.Name, revision.Namespace, version, revision.Status, chart = m[1], m[2], m[3], m[5], m[6]
		revision.Started, _ = output.ParseTime(m[4])
	} else if m := helmHistoryRow.FindStringSubmatch(text); m != nil {
		// helm history prints local time with no zone, so its dates are not used.
		version, revision.Status, chart, revision.Description = m[1], m[2], m[3], m[4]
	} else {
		return nil
	}
	revision.Version, _ = strconv.Atoi(version)
	revision.Status = strings.ReplaceAll(strings.ToLower(revision.Status), "_", "-")
	revision.Chart, revision.StorageNamespace = chartVersion.ReplaceAllString(chart, ""), revision.Namespace
	revision.ChartVersion = strings.TrimPrefix(chart, revision.Chart+"-")
	return revision
}
