package joblog

import (
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads the container logs and descriptions that a job printed into its own log.

const namespacedName = `([a-z0-9-]+)/([a-z0-9.-]+)`

var (
	previousLogHeading = lazy.Regexp(`^-{5} previous logs: ` + namespacedName + ` \[(?:container|init) ([a-z0-9-]+)\]`)
	// describeHeading matches the heading above the last lines of kubectl describe for a HelmRelease. Those lines do
	// not have its name.
	describeHeading = lazy.Regexp(`^--- ` + namespacedName + ` ---$`)
)

// takePreviousLogs removes the logs of restarted containers, so that nothing in them passes for the job's own output.
func takePreviousLogs(entries []entry, source string) (rest []entry, logs []*bundle.Log) {
	rest = make([]entry, 0, len(entries))
	for i := 0; i < len(entries); i++ {
		match := previousLogHeading.FindStringSubmatch(entries[i].Text)
		if match == nil {
			rest = append(rest, entries[i])
			continue
		}
		log := &bundle.Log{Namespace: match[1], Pod: match[2], Container: match[3], Previous: true}
		log.Origin = bundle.Origin{Source: source, Seen: entries[i].Time, Partial: true}
		var text strings.Builder
		for ; i+1 < len(entries) && !endsPreviousLog(entries[i+1]); i++ {
			text.WriteString(entries[i+1].Text + "\n")
		}
		log.Text, logs = text.String(), append(logs, log)
	}
	return rest, logs
}

func endsPreviousLog(e entry) bool {
	return e.kind >= stepBegan || strings.HasPrefix(e.Text, "----- end ") || previousLogHeading.MatchString(e.Text)
}
