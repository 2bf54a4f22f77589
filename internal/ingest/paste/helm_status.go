package paste

import (
	"strconv"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
)

var helmStatusField = lazy.Regexp(`^(NAME|LAST DEPLOYED|NAMESPACE|STATUS|REVISION|DESCRIPTION): (.+)$`)

// readHelmStatus takes the head of helm status for a release that failed or is pending.
// "deployed" is no evidence: every install prints it, whatever becomes of the pods.
func (r *reader) readHelmStatus(text string) int {
	if !strings.HasPrefix(text, "NAME: ") {
		return 0
	}
	fields, taken := map[string]string{}, 0
	for i, line := range r.lines[r.at:min(r.at+12, len(r.lines))] {
		m := helmStatusField.FindStringSubmatch(strings.TrimSpace(line.Text))
		if line.Text == "" {
			continue
		}
		if m == nil || fields[m[1]] != "" {
			break
		}
		fields[m[1]], taken = m[2], i+1
	}
	version, err := strconv.Atoi(fields["REVISION"])
	status := fields["STATUS"]
	if err != nil || !output.IsName(fields["NAME"]) {
		return 0
	}
	// A dry run also prints a pending release. So pending counts as stuck only below a command that reads the stored release.
	if isStuck := strings.HasPrefix(status, "pending-") && r.command.readsStatus; status != "failed" && !isStuck {
		return 0
	}
	r.closeTable()
	r.found.addRevision(&bundle.Revision{
		Name: fields["NAME"], Namespace: fields["NAMESPACE"], StorageNamespace: fields["NAMESPACE"],
		Version: version, Status: status, Description: fields["DESCRIPTION"], Origin: r.origin(),
	})
	return taken
}
