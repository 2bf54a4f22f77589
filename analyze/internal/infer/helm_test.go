package infer

import (
	"slices"
	"strings"
	"testing"
)

func TestOneRecordOfEachHelmAttempt(t *testing.T) {
	const (
		upgrade = "$ helm upgrade cart . -n shop\n"
		failure = "Error: UPGRADE FAILED: context deadline exceeded\n"
		history = "$ helm history cart -n shop\n4  Mon Jun  2 09:00:00 2025  failed  cart-2.0.0  2.0.0  Upgrade \"cart\" failed: context deadline exceeded\n"
		list    = "$ helm list -n shop\ncart  shop  4  2025-06-02 09:00:00.1 +0000 UTC  failed  cart-2.0.0  2.0.0\n"
		later   = "5  Mon Jun  2 09:05:00 2025  deployed  cart-1.0.0  1.0.0  "
		success = "Release \"cart\" has been upgraded. Happy Helming!\n"
	)
	for _, c := range []struct{ name, text, want string }{
		{"rolled back", upgrade + failure + history + later + "Rollback to 3", "cart deployed, cart failed"},
		{"listed", upgrade + failure + list, "cart failed"},
		{"listed twice", upgrade + failure + list + history, "cart failed"},
		{"a newer attempt", upgrade + failure + history + later + "Upgrade complete", "cart deployed, cart failed"},
		{"a row with another error", upgrade + failure + strings.Replace(history, "context deadline exceeded", "no such kind", 1), "cart failed, cart failed"},
		{"a row from before the error", history + upgrade + failure, "cart failed, cart failed"},
		{"deployed afterwards", upgrade + failure + upgrade + success, "cart deployed"},
		{"deployed before", upgrade + success + upgrade + failure, "cart failed"},
		{"an error with no command", failure + list, "cart failed (a guess)"},
	} {
		var records []string
		for _, revision := range resolve(t, c.text).Revisions {
			record := revision.Name + " " + revision.Status
			if revision.Origin.Guess != "" {
				record += " (a guess)"
			}
			records = append(records, record)
		}
		slices.Sort(records)
		if got := strings.Join(records, ", "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
