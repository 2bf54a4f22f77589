package joblog

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads the output of two test harnesses: bats and Cozystack's cozytest.sh.

var (
	cozyBegin  = lazy.Regexp(`^╭ » Run test: (.*)$`)
	cozyLive   = lazy.Regexp(`^┊\[\d{2,}:\d\d\] ?`)
	cozyEnd    = lazy.Regexp(`^╰\[\d{2,}:\d\d\] .*?Test (?:OK: .*|failed: .* \(exit (\d{1,3})\))$`)
	cozyReplay = lazy.Regexp(`^----- captured output -+$`)
	// likelyCommand recognises commands in cozytest's live copy, which drops the "+ " of the trace.
	likelyCommand = lazy.Regexp(`^((kubectl|helm|flux|inquest|echo|cat) |(timeout|wait|exit|sleep) \d|(true|wait)$)`)

	tapResult    = lazy.Regexp(`^(not )?ok \d+ (.*)$`)
	prettyResult = lazy.Regexp(`^ ?(?:✓|(✗)) (.*)$`)
	batsPlace    = lazy.Regexp(`^(#|  ) +\(?(in test file|from function) .*, line \d+`)
	batsFailed   = lazy.Regexp("^\\s*`(.*)' failed(?: with status (\\d{1,3}))?")
)

func isHarnessLine(text string) bool {
	return cozyBegin.MatchString(text) || cozyLive.MatchString(text) || batsPlace.MatchString(text)
}

// unwrapCozytest removes the frames that Cozystack's cozytest.sh draws around each test. That script prints a failed test twice,
// live and then as a replay, and only one copy is kept.
func unwrapCozytest(entries []entry) []entry {
	plain := make([]entry, 0, len(entries))
	liveFrom := 0
	for i := 0; i < len(entries); i++ {
		e := entries[i]
		if prefix := cozyLive.FindString(e.Text); prefix != "" {
			if e = classify(e.as(output, e.Text[len(prefix):])); e.kind == output && likelyCommand.MatchString(e.Text) {
				e.kind = traced
			}
		} else if match := cozyBegin.FindStringSubmatch(e.Text); match != nil {
			e, liveFrom = e.as(testBegan, match[1]), len(plain)+1
		} else if match := cozyEnd.FindStringSubmatch(e.Text); match != nil {
			if replay, length := replayAt(entries[i+1:]); length > 0 {
				if i += length; replay != nil {
					plain = append(plain[:liveFrom], retimed(replay, plain[liveFrom:])...)
				}
			}
			e, liveFrom = e.ending(match[1]), len(plain)+1
		}
		plain = append(plain, e)
	}
	return plain
}

// replayAt returns the replay at the start of the entries, and the number of entries that it spans. replay is nil if it
// was cut off.
func replayAt(entries []entry) (replay []entry, length int) {
	if len(entries) == 0 || !cozyReplay.MatchString(entries[0].Text) {
		return nil, 0
	}
	rule := strings.Repeat("-", 64)
	end := slices.IndexFunc(entries, func(e entry) bool { return e.Text == rule || e.kind >= stepBegan })
	switch {
	case end < 0:
		return nil, len(entries)
	case entries[end].Text != rule:
		return nil, end
	}
	return entries[1:end], end + 1
}

// retimed copies the times of the live lines to the replay. The replay is the better copy, since its lines are whole and
// its commands are marked, but it was printed all at once.
func retimed(replay, live []entry) []entry {
	const lookahead = 20
	replay = slices.Clone(replay)
	if len(live) == 0 {
		return replay
	}
	now := live[0].Time
	for i, e := range replay {
		twin := slices.IndexFunc(live[:min(lookahead, len(live))], func(candidate entry) bool {
			start, cut := strings.CutSuffix(candidate.Text, "…")
			return candidate.Text == e.Text || cut && strings.HasPrefix(e.Text, strings.ToValidUTF8(strings.TrimRight(start, "\ufffd"), ""))
		})
		if twin >= 0 {
			now, live = live[twin].Time, live[twin+1:]
		}
		replay[i].Time = now
	}
	return replay
}

// unwrapBats turns each failed test in bats' report into a script. bats prints a test's output after its result.
func unwrapBats(entries []entry) []entry {
	plain := make([]entry, 0, len(entries))
	for i := 0; i < len(entries); i++ {
		result := entries[i]
		match, margin := tapResult.FindStringSubmatch(result.Text), "#"
		if match == nil {
			match, margin = prettyResult.FindStringSubmatch(result.Text), "  "
		}
		// Flux, kind and others print ticks and crosses too; only bats goes on to say where the test failed.
		isFailure := match != nil && match[1] != ""
		placeFollows := isFailure && i+1 < len(entries) && batsPlace.MatchString(entries[i+1].Text)
		if !placeFollows {
			plain = append(plain, result)
			continue
		}
		plain = append(plain, result.as(testBegan, match[2]))
		for ; i+1 < len(entries) && entries[i+1].kind == output; i++ {
			text, inside := strings.CutPrefix(entries[i+1].Text, margin)
			if !inside && (text != "" || margin == "#") {
				break
			}
			plain = append(plain, batsLine(entries[i+1].as(output, strings.TrimPrefix(text, " "))))
		}
		plain = append(plain, entries[i].ending("1"))
	}
	return plain
}

func batsLine(e entry) entry {
	if match := batsFailed.FindStringSubmatch(e.Text); match != nil {
		return e.ending(match[2]).as(fatal, match[1])
	}
	return classify(e)
}
