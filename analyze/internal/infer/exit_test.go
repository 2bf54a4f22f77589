package infer

import (
	"testing"

	"github.com/inquest/inquest/bundle"
)

func TestWhichWaitEndedTheJob(t *testing.T) {
	type context = bundle.WaitContext
	for _, c := range []struct {
		name   string
		change func(*context)
		want   string
	}{
		{"nothing follows", func(*context) {}, "ended it"},
		{"cleanup follows", func(c *context) { c.After.Commands = true }, "ended it"},
		{"|| true", func(c *context) { c.OrTrue = true }, "harmless"},
		{"the script passed", func(c *context) { c.Script.End = bundle.ScriptPassed }, "harmless"},
		{"work follows", func(c *context) { c.After = bundle.AfterWait{Commands: true, Work: true} }, "harmless"},
		{"an unknown program follows", func(c *context) { c.After = bundle.AfterWait{Commands: true, UnknownCommand: true} }, "unsettled"},
		{"the log is cut off", func(c *context) { c.Script.End = bundle.EndNotShown }, "unsettled"},
		{"two statuses were kept", func(c *context) { c.StatusKept, c.Script.StatusesKept = true, 2 }, "unsettled"},
		{"untraced, under set -e", func(c *context) { c.Traced, c.InSource = false, true }, "ended it"},
		{"untraced, under set +e", func(c *context) { c.Traced, c.InSource, c.Script.ErrexitOff = false, true, true }, "unsettled"},
		{"stopped while waiting", func(c *context) { c.Failed, c.Script.End = false, bundle.ScriptStopped }, "ended it"},
		{"it succeeded", func(c *context) { c.Failed, c.Succeeded = false, true }, "harmless"},
	} {
		failedWait := context{Failed: true, Traced: true, Script: bundle.ScriptFacts{End: bundle.ScriptFailed}}
		c.change(&failedWait)
		input := &bundle.Evidence{Waiters: []bundle.Waiter{{Context: &failedWait}}}
		decided, got := Resolve(input).Waiters[0], "unsettled"
		if decided.OwnsExit != nil {
			got = map[bool]string{true: "ended it", false: "harmless"}[*decided.OwnsExit]
		}
		if got != c.want || decided.Why == "" {
			t.Errorf("%s: %s because %q, want %s", c.name, got, decided.Why, c.want)
		}
		if input.Waiters[0].Why != "" {
			t.Errorf("%s: Resolve changed its input", c.name)
		}
	}
}
