package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// Summary says in one line what was collected, and where it is.
func (c Collected) Summary() string {
	var objects, logs int
	unread := map[string]bool{}
	for _, read := range c.Snapshot.Reads {
		if fellShort(read) && c.isOptional(read) {
			unread[read.What] = true
		}
		switch read.What {
		case readname.Log, readname.PreviousLog:
			if read.Outcome == bundle.OK || read.Count > 0 {
				logs++
			}
		case readname.NodeUsage, readname.PodUsage:
		default:
			objects += read.Count
		}
	}
	summary := fmt.Sprintf("collected %s and %s", texts.Counted(objects, "object"), texts.Counted(logs, "log"))
	if c.Clusters > 1 {
		summary += " of " + texts.Counted(c.Clusters, "cluster")
	}
	summary += " into " + c.Location
	if remark := secretsRemark(c.Snapshot); remark != "" {
		summary += "; " + remark
	}
	// Unread optional kinds are not mentioned if a required read failed, since the cluster may not have answered at all.
	if len(unread) == 0 || c.Shortfall() != "" {
		return summary
	}
	return fmt.Sprintf("%s; %s could not be read", summary, texts.Counted(len(unread), "optional kind"))
}

// secretsRemark says that Secrets could not be read. It is empty if they could, or if nothing else was read either.
func secretsRemark(snapshot store.Snapshot) string {
	if snapshot.SecretsUnread == "" || !slices.ContainsFunc(snapshot.Reads, func(read bundle.Read) bool { return read.Count > 0 }) {
		return ""
	}
	return fmt.Sprintf("Secrets could not be read (%s), so a value that a log quotes may not be masked", message.Inert(snapshot.SecretsUnread))
}

// fellShort reports whether a read failed or is incomplete. A mistake in the settings does not count, since it has had
// its own warning and must not fail --strict. A cluster that the test has deleted does not count either.
func fellShort(read bundle.Read) bool {
	isExcused := read.What == readname.Settings || read.Detail == journal.Removed
	return read.Outcome != bundle.OK && read.Outcome != bundle.NotServed && !isExcused
}

// isOptional reports whether a read is of a kind that is collected only on a best-effort basis, and that the user did
// not ask for.
func (c Collected) isOptional(read bundle.Read) bool {
	return kinds.IsOptionalRead(read.What) && !slices.Contains(c.Snapshot.Named, read.What)
}

// Shortfall says in one line which reads fell short, or is empty if none did.
// A kind that the cluster does not serve is not a shortfall, and neither is an optional one.
func (c Collected) Shortfall() string {
	gaps := slices.DeleteFunc(slices.Clone(c.Snapshot.Reads), func(read bundle.Read) bool {
		return !fellShort(read) || c.isOptional(read)
	})
	if len(gaps) == 0 {
		return ""
	}
	// The test made its cluster and removed it, so the snapshot's "no cluster is configured" would mislead.
	if c.Stored != nil && slices.ContainsFunc(c.Stored.Gaps, func(gap analyze.Gap) bool { return gap.What == readname.ClusterGone }) {
		return "the cluster was gone by the end, so the verdict rests on the recording"
	}
	// A missing log is common, so any other failed read is shown as the example first.
	slices.SortStableFunc(gaps, func(a, b bundle.Read) int { return cmp.Compare(logRank(a), logRank(b)) })
	var subjects []string
	for _, gap := range gaps {
		if !slices.Contains(subjects, gap.What) {
			subjects = append(subjects, gap.What)
		}
	}
	const named = 3
	list := strings.Join(subjects[:min(len(subjects), named)], ", ")
	if len(subjects) > named {
		list += fmt.Sprintf(" and %d more", len(subjects)-named)
	}
	return message.Inert(fmt.Sprintf("%s fell short (%s); %s: %s", texts.Counted(len(gaps), "read"), list, gaps[0].Outcome, gaps[0].Detail))
}

func logRank(read bundle.Read) int {
	if read.What == readname.Log || read.What == readname.PreviousLog {
		return 1
	}
	return 0
}
