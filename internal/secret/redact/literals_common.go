package redact

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file is for a known password that logs also use as an ordinary word, such as "admin" or "test". Masking it
// everywhere would hide errors, and would give the password away by the words around each mask.

// commonWords are the words of three to five letters that fill logs and errors.
var commonWords = wordSet(`
	about after again all also and any are been but did done each ever from has have here into its just last like many
	more most much need new next nor now old once one only other out over own per same see since some still such than that
	the their them then there these they two under until very via were what when where which while who why will with would
	yet you your
	abort add allow apply bind block build call check close copy count crash deny drain drop end exec exist exit fail fetch
	find found gave give init keep kill known list load lock log login lost made make match mount move need pass patch ping
	pull push put reach retry run save scale send sent show skip start stop sync taken tried try use used using wait watch
	work write
	back bad best busy clean dead debug down early false fatal fine first free full good high info large late live local
	long low main null okay panic plain ready real short slow small stale stuck trace true valid warn
	addr agent api app apps arg args auth auto base basic batch body byte bytes cache case cert chain chart child claim cloud
	code conf core cpu data date demo dev dir disk dns env event file flag form group grpc guest hash hook host hosts http
	https image index item job jobs json kind label layer ldap lease level limit line link logs map mode name names net node
	nodes oauth oidc owner page path peer phase pod pods pool port probe prod proxy query queue quota range rate repo role
	root route rule spec sql ssh ssl stage state step store table tag taint task tcp test tests text time tls token type udp
	unit url user users web yaml zone
	admin argo etcd flux git helm kafka kube minio mongo mysql nats nginx redis vault`)

// isCommon reports whether a short secret is likely to turn up in text by chance, as "admin", "db" and "404" do.
func isCommon(word string) bool {
	const shortestRare = 3
	if digits.all(word) {
		return len(word) < minShort
	}
	return len(word) < shortestRare || commonWords[strings.ToLower(word)]
}

var (
	// passwordLead matches the end of a text after which a password is to be expected: "wrong password ",
	// "login failed for app with " or "credentials app:".
	passwordLead = lazy.Regexp(`(?i)(?:(?:password|passwd|passphrase|\bpwd|\bpin)(?: is| was)?` +
		`|\b(?:login|log in|logging in|sign in|auth\w*)\b.* (?:with|using)):? +[\\"'(<\[]*$|(?i)\b(?:credentials?|login):? +\S+:$`)
	nextWord = lazy.Regexp(`^ [a-z]+`)
)

// standsAsPassword reports whether the sentence around s[start:end] presents it as a password. It is true of the second
// word in "password admin was refused", but not in "password file missing".
func standsAsPassword(s string, start, end int) bool {
	const reach = 80
	before := s[lineChars.skipBack(s, start, reach):start]
	if !hintsAtSecret(before) && !hintsAtLogin(before) || !passwordLead.MatchString(before) {
		return false
	}
	next := strings.TrimSpace(nextWord.FindString(window(s, end, maxKey)))
	return next == "" || predicates[next]
}

// hintsAtLogin spares most lines the regular expression.
func hintsAtLogin(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "login") || strings.Contains(text, " in ") || strings.Contains(text, "pin")
}
