package recipe

import (
	"slices"
	"strings"
)

// conditionals is the stack of open ifeq and ifdef blocks.
type conditionals []branch

type branch struct{ active, decided bool }

func (c conditionals) active() bool {
	return !slices.ContainsFunc(c, func(b branch) bool { return !b.active })
}

// follow reports whether the statement is part of a conditional, and applies it.
func (c *conditionals) follow(statement string, m *makefile) bool {
	last := len(*c) - 1
	switch word, rest := firstWord(statement); {
	case word == "ifeq", word == "ifneq", word == "ifdef", word == "ifndef":
		holds := m.holds(statement)
		*c = append(*c, branch{holds, holds})
	case word == "else" && last >= 0:
		open := &(*c)[last]
		open.active = !open.decided && (rest == "" || m.holds(rest))
		open.decided = open.decided || open.active
	case word == "endif" && last >= 0:
		*c = (*c)[:last]
	default:
		return false
	}
	return true
}

// holds evaluates the condition of an ifeq, ifneq, ifdef or ifndef.
func (m *makefile) holds(condition string) bool {
	word, rest := firstWord(condition)
	if word == "ifdef" || word == "ifndef" {
		return (m.variable(m.expand(rest)) != "") == (word == "ifdef")
	}
	sides := strings.Fields(rest)
	if inner, bracketed := strings.CutPrefix(rest, "("); bracketed {
		sides = arguments(strings.TrimSuffix(inner, ")"), 2)
	}
	if len(sides) != 2 {
		return false
	}
	value := func(side string) string { return strings.Trim(m.expand(side), ` "'`) }
	return (value(sides[0]) == value(sides[1])) == (word == "ifeq")
}
