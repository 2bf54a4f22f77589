package redact

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/internal/base/lazy"
)

// passwordFlags lists, for each short flag, the programs or subcommands in which it takes a password: redis-cli -a.
var passwordFlags = map[string]map[string]bool{
	"-a": wordSet(`redis-cli valkey-cli keydb-cli redis-benchmark`),
	"-p": wordSet(`login sshpass mongo mongosh mongodump mongorestore cqlsh cypher-shell rabbitmqadmin couchbase-cli`),
	"-P": wordSet(`sqlcmd bcp mosquitto_pub mosquitto_sub ipmitool unzip`),
	"-w": wordSet(`ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd`),
}

// joinsPassword has the programs that take a password as -pSECRET. In "mysql -p shop", the word after the space is a
// database.
var joinsPassword = wordSet(`mysql mysqladmin mysqldump mysqlsh mariadb mariadb-admin mariadb-dump sshpass`)

// endsCommand has the words after which flags are another program's.
var endsCommand = wordSet(`| || && ssh scp sftp rsync`)

// runs reports whether the last command in words runs one of the programs.
func runs(words []string, programs map[string]bool) bool {
	for _, word := range slices.Backward(words) {
		if endsCommand[word] || strings.HasSuffix(word, ";") {
			return false
		}
		if programs[path.Base(word)] {
			return true
		}
	}
	return false
}

// wordsBefore returns the words of the command line or the printed list that leads up to offset i.
func wordsBefore(s string, i int) []string {
	const reach = 200
	start := lineChars.skipBack(s, i, reach)
	if isListItem := strings.Trim(s[afterTimestamp(s[:i], start):i], " \t-\"'") == ""; isListItem {
		start = max(0, i-reach)
	}
	return strings.FieldsFunc(s[start:i], separatesArguments)
}

func separatesArguments(r rune) bool {
	isGlue := r < utf8.RuneSelf && pairGlue[r] && r != ':'
	return isGlue || r == '[' || r == '('
}

// flagAfter judges a flag by itself and by the words before it.
func flagAfter(flag string, before func() []string) keyKind {
	if programs := passwordFlags[flag]; programs != nil && runs(before(), programs) {
		return passwordKey
	}
	return secretFlag(flag)
}

// hasJoinedPassword reports whether an argument is -pSECRET.
func hasJoinedPassword(arg string, before func() []string) bool {
	password, hasFlag := strings.CutPrefix(arg, "-p")
	if !hasFlag || password == "" || blanks[password[0]] {
		return false
	}
	return runs(before(), joinsPassword)
}

// stringsBefore returns a function that gives the arguments before list[i].
func stringsBefore(list []any, i int) func() []string {
	return func() (words []string) {
		const reach = 32
		for _, item := range list[max(0, i-reach):i] {
			word, _ := item.(string)
			words = append(words, word)
		}
		return words
	}
}

var (
	// refusedArgument matches the error with which Go's flag packages reject a value. It quotes the value first, and
	// then names the flag.
	refusedArgument = lazy.Regexp(`^invalid (?:argument|value) \\*"(.*?)\\*" for (?:flag |\\*"(?:-\w, )?)(-[\w.-]+)`)
	jaasUser        = lazy.Regexp(`\buser_[\w.-]+=\\*"([^"\\]+)`)
)

func (sc *scanner) maskRefusedArgument(at int) int {
	text := window(sc.text, at, maxName)
	if m := refusedArgument.FindStringSubmatchIndex(text); m != nil && secretFlag(text[m[4]:m[5]]) != plainKey {
		sc.add(at+m[2], at+m[3])
	}
	return at
}

// maskJAASUsers masks the passwords that a login module's options give as user_NAME="…".
func (sc *scanner) maskJAASUsers(at int) int {
	options, _, _ := strings.Cut(window(sc.text, at, maxLiteral), `";`)
	for _, match := range jaasUser.FindAllStringSubmatchIndex(options, -1) {
		sc.addMatch(at, match)
	}
	return at + len(options)
}
