package locate

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
)

// This file decides which clusters a collector reads.

// identifyPatience is how long Plan waits for the clusters' UIDs, so that one which hangs does not hold up the others.
const identifyPatience = 2 * time.Second

const notHandedOver = "the recorder ended without saying how to reach the cluster"

// Handover is what a recorder tells the collector that stops it. It must never be written to a file.
type Handover struct {
	// Secrets are the values to mask. A log can still quote a Secret that has been rotated or deleted.
	Secrets []string
	// Parts has at least one entry. If the recorder saw no cluster, that entry says why.
	Parts []Part
}

// Part is one cluster that a collector is to read.
type Part struct {
	// Member is nil for the only cluster of a snapshot that no recorder has identified.
	Member *store.Member
	// Journal names its recording, if it has one.
	Journal string
	Access  fetch.Access
	// IsWhole is set if all namespaces are to be read, because the ones that the user chose are those of this cluster's
	// management cluster.
	IsWhole bool
}

// Options returns the options that lead to the part's cluster, and to no other.
func (p Part) Options(base fetch.Options) fetch.Options {
	if base.Access = p.Access; p.IsWhole {
		base.Namespaces = nil
	}
	return base
}

// Plan returns at least one cluster to read, with the recorded ones first. journals and handed come from the recorder
// that was stopped, if any. If it handed nothing over, a cluster that it recorded can be read only if the options lead
// to it.
func Plan(ctx context.Context, options fetch.Options, limits client.Limits, journals []store.Journal, handed []Part) []Part {
	// If the collector was given the same kubeconfigs and contexts as the recorder, the recorder decides which clusters
	// are the test's.
	wasRecorded := len(journals) > 0 || len(handed) > 0
	hasOtherTarget := len(journals) > 0 && journals[0].Target != options.Target()
	isInCharge := !wasRecorded || hasOtherTarget
	if !isInCharge && len(handed) > 0 {
		return handed
	}
	parts := slices.DeleteFunc(slices.Clone(handed), func(p Part) bool { return p.Journal == "" })
	if len(handed) == 0 {
		parts = unreachedParts(journals)
	}
	var left []string
	if !isInCharge {
		left = journals[0].Left
	}
	selections := withoutStrayFiles(NewFinder(options, time.Time{}).Look().Selections)
	if len(selections) == 1 && len(parts) == 0 {
		return []Part{{Access: accessTo(selections[0], left)}}
	}
	mayAdd := isInCharge || len(parts) == 0
	for i, uid := range identifyAll(ctx, options, limits, selections) {
		selection := selections[i]
		member := &store.Member{Name: selection.Name, UID: uid, Address: selection.Address}
		access := accessTo(selection, left)
		switch same := slices.IndexFunc(parts, func(p Part) bool { return isSame(p.Member, member) }); {
		case same >= 0 && parts[same].Access.Problem == notHandedOver:
			parts[same].Access = fetch.Access{Kubeconfig: access.Kubeconfig, UID: parts[same].Member.UID}
		case same < 0 && (mayAdd || selection.Standing == Named):
			access.UID = uid
			parts = append(parts, Part{Member: member, Access: access})
		}
	}
	taken := map[string]bool{}
	for _, part := range parts {
		part.Member.Name = UniqueName(part.Member.Name, taken)
	}
	return parts
}

// withoutStrayFiles drops the files that are not valid kubeconfigs, if their pattern also matches one that is.
func withoutStrayFiles(selections []Selection) []Selection {
	return slices.DeleteFunc(slices.Clone(selections), func(s Selection) bool {
		return s.Err != nil && slices.ContainsFunc(selections, func(other Selection) bool { return other.Err == nil && other.Flag == s.Flag })
	})
}

func unreachedParts(journals []store.Journal) (parts []Part) {
	for _, journal := range journals {
		if journal.Member != nil {
			parts = append(parts, Part{Member: journal.Member, Journal: journal.Name, Access: fetch.Access{Problem: notHandedOver}})
		}
	}
	return parts
}

func accessTo(selection Selection, left []string) fetch.Access {
	if selection.Err != nil {
		return fetch.Access{Problem: selection.Err.Error()}
	}
	return fetch.Access{Kubeconfig: selection.Kubeconfig, Left: left}
}

func isSame(a, b *store.Member) bool {
	if a.UID != "" && b.UID != "" {
		return a.UID == b.UID
	}
	return a.Address != "" && a.Address == b.Address
}

// identifyAll returns the UID of each selection's cluster, or "" where that is not known in time.
func identifyAll(ctx context.Context, options fetch.Options, limits client.Limits, selections []Selection) []string {
	ctx, cancel := context.WithTimeout(ctx, identifyPatience)
	defer cancel()
	uids := make([]string, len(selections))
	var asking sync.WaitGroup
	for i, selection := range selections {
		asking.Go(func() {
			defer client.OnPanic(func(error) {}) // the snapshot will meet the same fault, and report it
			if selection.Err == nil {
				uids[i] = identify(ctx, selection.Options(options), limits)
			}
		})
	}
	asking.Wait()
	return uids
}

// identify returns the UID of the cluster that the options lead to, or "" if it does not answer.
func identify(ctx context.Context, options fetch.Options, limits client.Limits) string {
	config, _, err := fetch.LoadConfig(options)
	if err != nil {
		return ""
	}
	c, err := client.New(ctx, config, limits, redact.New())
	if err != nil {
		return ""
	}
	defer c.Close()
	uid, _ := c.ClusterUID(ctx)
	return uid
}
