// Package paste reads what kubectl, flux and helm print, mixed with prompts and prose.
// All that it yields is marked partial, but for whole objects in JSON or YAML.
package paste

import (
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/redact"
)

// reader goes through the lines once, offering each to its recognisers in turn.
type reader struct {
	lines  []Line
	source string
	// at is the index of the current line.
	at int
	// command is the last one typed, which often holds the only mention of a name.
	command command
	// subject is the object last described, to which fragments belong.
	subject bundle.Ref
	table   *table
	found   *findings
	clocks  *clocks
	gaps    map[bundle.Read]bool
	// listing is the release whose conditions are being listed, one to a line.
	listing bundle.Ref
	// loggedSources are the sources whose state is known only from a log.
	loggedSources map[bundle.Ref]bool
}

// Read returns the evidence in the lines, which may be none.
func Read(lines []Line, source string) *bundle.Evidence {
	var views []clusterView
	for _, part := range splitByCluster(lines) {
		views = append(views, clusterView{part.cluster, readCluster(part.lines, source)})
	}
	return mergeClusters(views, source)
}

// readCluster reads lines that are all about one cluster.
func readCluster(lines []Line, source string) *bundle.Evidence {
	r := &reader{lines: lines, source: source, found: newFindings(), clocks: &clocks{}, gaps: map[bundle.Read]bool{}, loggedSources: map[bundle.Ref]bool{}}
	// Each returns how many lines it took, or 0 if the line is not its own.
	recognisers := []func(string) int{
		r.readJSON, r.readYAML, r.readDescription, r.readEvent, r.readListedCondition, r.readWaitResult,
		r.readHelmStatus, r.readHeader, r.readRow, r.readMessage, r.readCommand,
	}
	for r.at < len(lines) {
		text, taken := strings.TrimSpace(lines[r.at].Text), 0
		r.found.line = r.at
		if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "$ ") {
			r.found.Secrets = append(r.found.Secrets, redact.EnvSecrets("", text)...)
		}
		switch {
		case text == "":
		case elision.MatchString(text):
			r.table.markIncomplete()
		case isFence(text):
			r.closeTable()
		default:
			for i := 0; taken == 0 && i < len(recognisers); i++ {
				taken = recognisers[i](text)
			}
		}
		r.at += max(taken, 1)
	}
	r.closeTable()
	r.found.line = 0 // what is inferred from here on is no new sighting
	r.found.nameUnnamed()
	r.found.placeStrayEvents(r.origin())
	r.found.addRefusedWorkloads(r.origin())
	r.doubtUnlistedKustomizations()
	r.doubtPodExcerpts()
	r.clocks.settle(r.found)
	r.found.applyWaitResults()
	r.found.mergeRevisions()
	return r.found.evidence()
}

// addGap says each thing once, however often it happens.
func (r *reader) addGap(outcome bundle.Outcome, detail string) {
	r.addRead(bundle.Read{What: r.source, Outcome: outcome, Detail: detail})
}

func (r *reader) addRead(gap bundle.Read) {
	if !r.gaps[gap] {
		r.found.Reads, r.gaps[gap] = append(r.found.Reads, gap), true
	}
}

func (r *reader) origin() bundle.Origin { return bundle.Origin{Source: r.source, Partial: true} }
