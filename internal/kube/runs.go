package kube

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file removes from names and values the parts that differ between runs, so that two runs can be compared.

// anyRun stands for the part of a name that differs from run to run.
const anyRun = "*"

var (
	// petName is what Chainsaw and KUTTL call a test's namespace: a prefix, an adjective and an animal.
	petName = lazy.Regexp(`^(?:chainsaw|kuttl-test)-([a-z]+-[a-z]+)$`)
	uuid    = lazy.Regexp(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// reviewNumber matches the number of a pull or merge request, such as pr-4312, anywhere in a text.
	reviewNumber = lazy.Regexp(`\b([pm]r-?)\d{2,}\b|\b([pm]r-)\d\b`)
	hash         = lazy.Regexp(`^[0-9a-f]{6,}$`)
	// random matches a word without vowels, like the suffixes that Kubernetes generates. Some real names have
	// none either, such as "mssql" and "smtp2", and abbreviation matches those.
	random       = lazy.Regexp(`^[bcdfghjklmnpqrstvwxz0-9]{5,}$`)
	abbreviation = lazy.Regexp(`sql|http|smtp|grpc|mqtt|xmpp|ftp|nfs|dns|tls|ssl|ssh|vpn|cdn|tcp|dhcp|snmp|rtmp|rtsp|sctp|k8s|k3s|gcp|rds|sqs|cnpg|` +
		`mgmt|mngmt|mgr|srv|svc|ctrl|prd|stg|tst|cfg|crm|cms|dwh|rmq|pxc|hdfs|zfs|lvm|drbd|db\d*$|mq\d*$`)
	// jumble matches a word such as "a1b2c3d4", which changes between letters and digits more often than "postgres16" does.
	jumble = lazy.Regexp(`^[a-z0-9]*(?:\d[a-z]+\d+[a-z]|[a-z]\d+[a-z]+\d)[a-z0-9]*$`)
)

var (
	// After a word in counters, any number identifies a run, as in build-7.
	// After a word in ciWords, the number needs at least four digits, as in e2e-4312.
	counters = []string{"pr", "mr", "run", "build"}
	ciWords  = []string{"ci", "e2e", "test", "job", "pull", "pipeline", "preview", "review"}
)

const (
	shortestRunNumber = 4
	shortestJumble    = 8
)

// StableNamespace replaces the parts of a namespace's name that differ between runs: pr-4312-shop becomes pr-*-shop.
func StableNamespace(namespace string) string {
	if pet := petName.FindStringSubmatch(namespace); pet != nil {
		return strings.TrimSuffix(namespace, pet[1]) + anyRun
	}
	parts := strings.Split(uuid.ReplaceAllString(withoutReview(namespace), anyRun), "-")
	for i := len(parts) - 1; i > 0; i-- {
		if isGenerated(parts[i], parts[i-1], i == len(parts)-1) {
			parts[i] = anyRun
		}
	}
	return strings.Join(parts, "-")
}

// isGenerated reports whether one part of a namespace's name differs from run to run.
// The test is looser for the last part, because that is where tools append their suffix, and after a word such as e2e.
func isGenerated(part, previous string, isLast bool) bool {
	hasDigit := strings.ContainsAny(part, "0123456789")
	switch isNumber := hasDigit && strings.Trim(part, "0123456789") == ""; {
	case hasDigit && hash.MatchString(part), len(part) >= shortestJumble && jumble.MatchString(part):
		return true
	case isNumber:
		isLongRunNumber := len(part) >= shortestRunNumber && (isLast || slices.Contains(ciWords, previous))
		return isLongRunNumber || slices.Contains(counters, previous)
	}
	mayBeSuffix := isLast || hasDigit || slices.Contains(ciWords, previous)
	return mayBeSuffix && random.MatchString(part) && !abbreviation.MatchString(part)
}

func withoutReview(text string) string {
	if !strings.Contains(text, "pr") && !strings.Contains(text, "mr") {
		return text
	}
	return reviewNumber.ReplaceAllString(text, "$1$2"+anyRun)
}

// WithoutRun returns a function that takes out of a name or a value what marks the run: the generated parts of
// the given namespaces, and the number of a pull request.
func WithoutRun(namespaces ...string) func(string) string {
	var pairs []string
	for _, namespace := range namespaces {
		pairs = append(pairs, runReplacements(namespace)...)
	}
	if len(pairs) == 0 {
		return withoutReview
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return withoutReview(replacer.Replace(text)) }
}

// runReplacements returns pairs for strings.NewReplacer: a text that identifies the run, and what replaces it.
func runReplacements(namespace string) (pairs []string) {
	stable := StableNamespace(namespace)
	if stable == namespace {
		return nil
	}
	pairs = []string{namespace, stable}
	parts, stableParts := strings.Split(namespace, "-"), strings.Split(stable, "-")
	for i := 1; i < len(parts) && len(parts) == len(stableParts); i++ {
		switch {
		case stableParts[i] != anyRun:
		case len(parts[i]) > len("65535") || strings.Trim(parts[i], "0123456789") != "":
			pairs = append(pairs, parts[i], anyRun)
		default: // alone, a short number may be a port
			pairs = append(pairs, parts[i-1]+"-"+parts[i], stableParts[i-1]+"-"+anyRun)
		}
	}
	return pairs
}

var namespaceLike = lazy.Regexp(`[a-z0-9]+(?:-[a-z0-9]+)+`)

// WithoutAnyRun takes the generated parts out of every word of a text that could be a namespace.
func WithoutAnyRun(text string) string {
	return namespaceLike.ReplaceAllStringFunc(text, StableNamespace)
}
