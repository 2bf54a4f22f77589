package message

import (
	"cmp"
	"slices"
)

// This file picks the lines of a container's log that best explain why it exited.

// The score that a statement starts with, by its kind. The highest score is quoted first.
const (
	scoreRoutine = 0
	scorePlain   = 10
	scoreWarning = 20
	// scoreLastWords is for the last line, if it is plain: a program may give its reason in any words.
	scoreLastWords = 22
	// scoreVague is for an error that says only that something failed.
	scoreVague = 30
	scoreError = 50
)

// These move an error's score.
const (
	bonusCrash     = 10
	bonusInnermost = 8
	bonusReason    = 6
	// bonusEdge is for the first and the last error since the program last worked. A series of errors has its cause at one end.
	bonusEdge = 1
	// penaltyAside is for an indented line, or a line of a usage text.
	penaltyAside = 12
	// penaltySurvived is for an error after which the program went on. Each further line adds 1, up to maxAgePenalty.
	penaltySurvived = 15
	maxAgePenalty   = 25
)

// TellingLines picks up to limit lines that best explain why a process ended, best first. It prefers the innermost cause to
// the error that wraps it, a reason to a bare "exiting", and a final error to one that the program survived.
// A line that only announces an error comes with the lines that complete it.
func TellingLines(log string, limit int) []Line {
	statements := statementsOf(log)
	score(statements)
	slices.Reverse(statements)
	slices.SortStableFunc(statements, func(a, b *statement) int { return cmp.Compare(b.score, a.score) })
	var telling []Line
	seen := map[string]bool{}
	for _, s := range statements {
		if len(telling) == limit {
			break
		}
		if len(telling) > 0 && !s.addsTo(statements[0]) {
			continue
		}
		if shape := Shape(s.Text); !seen[shape] {
			seen[shape] = true
			telling = append(telling, s.Line)
		}
	}
	return telling
}

// addsTo reports whether a statement is worth quoting after the best one.
func (s *statement) addsTo(best *statement) bool {
	switch {
	case s.detailOf == best:
		return true
	case s.Severity >= Problem:
		return !s.aside || best.aside
	case best.Severity < Problem:
		return s.Severity == best.Severity
	}
	leavesDoubt := best.score < scoreError
	return leavesDoubt && s.score >= scoreWarning
}

// score rates the statements from the end of the log, because what follows an error shows whether the program survived it.
func score(statements []*statement) {
	var closing []*statement
	age, crashed := 0, false
	for i, s := range slices.Backward(statements) {
		s.score = s.baseScore()
		isLastWord := i == len(statements)-1 && !s.working && !s.leaving
		switch isSpecific := s.score >= scoreError-penaltyAside; {
		case isSpecific:
			s.score -= min(age, maxAgePenalty)
			if wasCaught := age > 0 && s.crash && s.Severity < Fatal; wasCaught || crashed {
				s.score -= bonusCrash // something later ended it
			}
			if age == 0 && !s.aside {
				closing = append(closing, s)
			}
			crashed = crashed || s.crash && !s.chained
		case s.score == scoreVague:
			s.score -= min(age, scoreVague-scoreWarning-1)
		case s.score == scoreWarning:
			s.score -= min(age, 1)
		case s.score == scorePlain && isLastWord:
			s.score = scoreLastWords
		}
		if s.working {
			age = max(age+1, penaltySurvived)
		}
	}
	if len(closing) > 2 {
		closing[0].score += bonusEdge
		closing[len(closing)-1].score += bonusEdge
	}
}

func (s *statement) baseScore() int {
	switch {
	case s.Severity == Plain && (s.leaving || s.aside):
		return scoreRoutine
	case s.Severity == Plain:
		return scorePlain
	case s.Severity == Warning:
		return scoreWarning
	case s.vague:
		return scoreVague
	}
	score := scoreError
	if s.crash {
		score += bonusCrash
	}
	if s.innermost {
		score += bonusInnermost
	}
	if s.hasReason {
		score += bonusReason
	}
	if s.aside {
		score -= penaltyAside
	}
	return score
}
