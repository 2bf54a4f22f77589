package kube

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// anyRun stands for the part of a name that differs from run to run.
const anyRun = "*"

var (
	// petName is what Chainsaw and KUTTL call a test's namespace: a prefix, an adjective and an animal.
	petName = lazy.Regexp(`^(?:chainsaw|kuttl-test)-([a-z]+-[a-z]+)$`)
	uuid    = lazy.Regexp(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// review is the number of a pull or merge request, which means the same wherever it stands.
	review = lazy.Regexp(`\b([pm]r-?)\d{2,}\b|\b([pm]r-)\d\b`)
	hash   = lazy.Regexp(`^[0-9a-f]{6,}$`)
	// random has no vowels, like the suffixes that Kubernetes makes. So have some names, which abbreviation knows.
	random       = lazy.Regexp(`^[bcdfghjklmnpqrstvwxz0-9]{5,}$`)
	abbreviation = lazy.Regexp(`sql|http|smtp|grpc|mqtt|xmpp|ftp|nfs|dns|tls|ssl|ssh|vpn|cdn|tcp|dhcp|snmp|rtmp|rtsp|sctp|k8s|k3s|gcp|rds|sqs|cnpg|` +
		`mgmt|mngmt|mgr|srv|svc|ctrl|prd|stg|tst|cfg|crm|cms|dwh|rmq|pxc|hdfs|zfs|lvm|drbd|db\d*$|mq\d*$`)
	// jumble goes back and forth between letters and digits more often than a word with a version does.
	jumble = lazy.Regexp(`^[a-z0-9]*(?:\d[a-z]+\d+[a-z]|[a-z]\d+[a-z]+\d)[a-z0-9]*$`)
)

var (
	// counters are followed by the number of a run, however short it is, and ciWords by one of four digits or more.
	counters = []string{"pr", "mr", "run", "build"}
	ciWords  = []string{"ci", "e2e", "test", "job", "pull", "pipeline", "preview", "review"}
)

const (
	shortestRunNumber = 4
	shortestJumble    = 8
)

// StableNamespace returns what a namespace is called in any run: pr-4312-shop reads pr-*-shop.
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

// isGenerated judges one part of a namespace's name. More counts as generated at the end, where generators put it.
func isGenerated(part, previous string, isLast bool) bool {
	hasDigit := strings.ContainsAny(part, "0123456789")
	switch isNumber := hasDigit && strings.Trim(part, "0123456789") == ""; {
	case hasDigit && hash.MatchString(part), len(part) >= shortestJumble && jumble.MatchString(part):
		return true
	case isNumber:
		return slices.Contains(counters, previous) || len(part) >= shortestRunNumber && (isLast || slices.Contains(ciWords, previous))
	}
	return (isLast || hasDigit) && random.MatchString(part) && !abbreviation.MatchString(part)
}

func withoutReview(text string) string {
	if !strings.Contains(text, "pr") && !strings.Contains(text, "mr") {
		return text
	}
	return review.ReplaceAllString(text, "$1$2"+anyRun)
}

// WithoutRun returns a function that takes out of a name or a value what marks the run: the generated parts of
// the given namespaces, and the number of a pull request.
func WithoutRun(namespaces ...string) func(string) string {
	var pairs []string
	for _, namespace := range namespaces {
		pairs = append(pairs, marksOf(namespace)...)
	}
	if len(pairs) == 0 {
		return withoutReview
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return withoutReview(replacer.Replace(text)) }
}

// marksOf returns pairs of a text that stands for the run, and what to put in its place.
func marksOf(namespace string) (pairs []string) {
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
