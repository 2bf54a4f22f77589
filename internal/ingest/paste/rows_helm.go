package paste

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

const helmStatus = `(?i:(deployed|failed|superseded|uninstalled|uninstalling|pending[-_](?:install|upgrade|rollback)))`

var (
	helmListRow    = lazy.Regexp(`^(\S+)\s+(\S+)\s+(\d+)\s+(\d{4}-\d\d-\d\d .*?)\s+` + helmStatus + `\s+(\S+)`)
	helmHistoryRow = lazy.Regexp(`^(\d+)\s+\w{3} \w{3} +\d+ [\d:]+ \d{4}\s+` + helmStatus + `\s+(\S+)\s*(?:(?:v?\d\S*|latest)\s+)?(.*)$`)
	chartVersion   = lazy.Regexp(`-v?\d+\.\d+.*$`)
)

func (r *reader) readHelmRow(text string) bool {
	revision := &bundle.Revision{Origin: r.origin()}
	var version, chart string
	if m := submatchIfAny(helmListRow, text, "-"); m != nil {
		revision.Name, revision.Namespace, version, revision.Status, chart = m[1], m[2], m[3], m[5], m[6]
		revision.Started, _ = parseTime(m[4])
	} else if m := helmHistoryRow.FindStringSubmatch(text); m != nil {
		// helm history prints local time with no zone, so its dates are not used.
		version, revision.Status, chart, revision.Description = m[1], m[2], m[3], m[4]
		revision.Name, revision.Namespace = r.historyName(), r.found.helmTarget.Namespace
		revision.Name = cmp.Or(revision.Name, chartVersion.ReplaceAllString(chart, ""))
	} else {
		return false
	}
	revision.Version, _ = strconv.Atoi(version)
	revision.Status = strings.ReplaceAll(strings.ToLower(revision.Status), "_", "-")
	revision.Chart, revision.StorageNamespace = chartVersion.ReplaceAllString(chart, ""), revision.Namespace
	revision.ChartVersion = strings.TrimPrefix(chart, revision.Chart+"-")
	r.found.addRevision(revision)
	return true
}

// historyName finds the release of a history table: in the command, or in any failure that the table describes.
func (r *reader) historyName() string {
	if r.table.release != "" {
		return r.table.release
	}
	r.table.release = r.found.helmTarget.Name
	for i := r.at; i < len(r.lines) && i < r.at+300 && helmHistoryRow.MatchString(strings.TrimSpace(r.lines[i].Text)); i++ {
		r.table.release = cmp.Or(message.ReleaseNamedIn(r.lines[i].Text).Name, r.table.release)
	}
	return r.table.release
}

// addRevision gives the records of one release the namespace that any of them shows.
func (f *findings) addRevision(revision *bundle.Revision) {
	for _, known := range f.Revisions[max(0, len(f.Revisions)-300):] {
		if known.Name == revision.Name && (known.Namespace == "" || revision.Namespace == "") {
			known.Namespace = cmp.Or(known.Namespace, revision.Namespace)
			known.StorageNamespace, revision.Namespace, revision.StorageNamespace = known.Namespace, known.Namespace, known.Namespace
		}
	}
	f.Revisions = append(f.Revisions, revision)
}
