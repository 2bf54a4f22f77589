package joblog

import (
	"regexp"
	"slices"
	"strings"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

const namespacedName = `([a-z0-9-]+)/([a-z0-9.-]+)`

var (
	previousLogHeading = regexp.MustCompile(`^-{5} previous logs: ` + namespacedName + ` \[(?:container|init) ([a-z0-9-]+)\]`)
	// describeHeading precedes the tail of a release's description, which has lost the name.
	describeHeading   = regexp.MustCompile(`^--- ` + namespacedName + ` ---$`)
	conditionsHeading = regexp.MustCompile(`^--- Non-ready HelmRelease: ` + namespacedName + `$`)
	conditionLine     = regexp.MustCompile(`^\s*(\w+)=(True|False|Unknown) reason=(\w*): ?(.*)$`)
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

// addListedConditions reads the conditions that Cozystack's gate lists under each unready release.
func addListedConditions(evidence *bundle.Evidence, entries []entry, source string) {
	releases := map[bundle.Ref]*bundle.HelmRelease{}
	for _, release := range evidence.HelmReleases {
		releases[bundle.Ref{Namespace: release.Namespace, Name: release.Name}] = release
	}
	var about bundle.Ref
	for _, e := range entries {
		if heading := conditionsHeading.FindStringSubmatch(e.Text); heading != nil {
			about = bundle.Ref{Namespace: heading[1], Name: heading[2]}
		} else if e.kind >= stepBegan {
			about = bundle.Ref{}
		}
		if about.Name == "" || e.kind != output {
			continue
		}
		match := conditionLine.FindStringSubmatch(e.Text)
		if match == nil {
			continue
		}
		release := releases[about]
		if release == nil {
			release = &bundle.HelmRelease{Origin: bundle.Origin{Source: source, Seen: e.Time, Partial: true}}
			release.Namespace, release.Name = about.Namespace, about.Name
			releases[about], evidence.HelmReleases = release, append(evidence.HelmReleases, release)
		}
		if !release.Origin.Seen.After(e.Time) || e.Time.IsZero() {
			apimeta.RemoveStatusCondition(&release.Status.Conditions, match[1])
			release.Status.Conditions = append(release.Status.Conditions,
				metav1.Condition{Type: match[1], Status: metav1.ConditionStatus(match[2]), Reason: match[3], Message: match[4]})
		}
	}
}

// dropOutdatedRows forgets that a release was unready if kubectl wait found it Ready afterwards.
// That line has no namespace, so it counts only if the name is unique.
func dropOutdatedRows(evidence *bundle.Evidence, entries []entry) {
	met, namesakes := map[string]time.Time{}, map[string]int{}
	for _, e := range entries {
		if match := metLine.FindStringSubmatch(e.Text); match != nil && kindOf(match[1]) == "HelmRelease" {
			met[match[2]] = e.Time
		}
	}
	for _, release := range evidence.HelmReleases {
		namesakes[release.Name]++
	}
	evidence.HelmReleases = slices.DeleteFunc(evidence.HelmReleases, func(release *bundle.HelmRelease) bool {
		return namesakes[release.Name] == 1 && met[release.Name].After(release.Origin.Seen) &&
			!apimeta.IsStatusConditionTrue(release.Status.Conditions, "Ready")
	})
}
