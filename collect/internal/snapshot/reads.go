package snapshot

import (
	"context"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
)

// readsOf turns the scopes of a list into the manifest's entries. If its file could not be written,
// nothing of it was kept.
func readsOf(ctx context.Context, what string, scopes []fetch.Scope, counts map[string]int, writeErr error) []bundle.Read {
	var reads []bundle.Read
	for _, scope := range scopes {
		read := bundle.Read{What: what, Namespace: scope.Namespace, Count: counts[scope.Namespace]}
		if writeErr != nil {
			read.Count, scope.Err = 0, writeErr
		}
		reads = append(reads, client.Ended(ctx, read, scope.Err))
	}
	return reads
}

// gotAnswer reports whether any part of a list arrived, even an empty one.
func gotAnswer(scopes []fetch.Scope, counts map[string]int) bool {
	for _, scope := range scopes {
		if scope.Err == nil || counts[scope.Namespace] > 0 {
			return true
		}
	}
	return false
}
