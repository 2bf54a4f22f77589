package message

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Outcome is how an attempt to connect ended.
type Outcome int

const (
	// Unanswered was refused, or timed out.
	Unanswered Outcome = iota
	// NoSuchHost is the resolver's answer.
	NoSuchHost
	// ResolverDown means that the resolver gave no answer.
	ResolverDown
	// Awaited only says what a script waits for.
	Awaited
)

// Connection is a failed attempt to reach a server, as a client logs it.
type Connection struct {
	Line    Line
	Outcome Outcome
	// Hosts are the names and addresses that may be the server's. Port is 0 if it is not given.
	Hosts []string
	Port  int32
}

const hostName = `([a-zA-Z0-9][-a-zA-Z0-9.]*)`

var (
	resolverDown = regexp.MustCompile(`(?i)lookup \S+.*(i/o timeout|connection refused|server misbehaving|no route to host|operation not permitted)|` +
		`EAI_AGAIN|temporary failure in name resolution|no servers could be reached|resolving timed out|: Try again`)
	noSuchHost = regexp.MustCompile(`(?i)no such host|ENOTFOUND|UnknownHostException|name or service not known|name does not resolve|NXDOMAIN|bad address|` +
		`(could not|can't|cannot|failed to|unable to) (resolve|translate host)|unknown (mysql )?(server )?host|host not found|no address associated`)
	noAnswer = regexp.MustCompile(`(?i)refused|ETIMEDOUT|EHOSTUNREACH|i/o timeout|no route to host|connect: operation not permitted|- no response|` +
		`connect\w*.*(timed out|timeout)|Client\.Timeout|(can't|cannot|could not|couldn't|unable to|failed to) (connect|reach)|connect call failed|` +
		`error \d+ connecting|could not be established|connection attempt failed|communications link failure|connect\(\) failed|TCP/IP connections|server running on`)
	awaiting = regexp.MustCompile(`(?i)\bwait(ing)? (for|on|until)\b|\b(not (yet )?(ready|up|available|reachable)|is unavailable)\b`)

	// resolverAddress matches the addresses in a line that are not the server's.
	resolverAddress = regexp.MustCompile(` on \S+:53\b|read udp \S+|(read|write) tcp \S+->|/<unresolved>`)
	hostAndPort     = regexp.MustCompile(hostName + `(?:/[\d.]+)?(?::|['")]*,? (?:\([\d.]+\),? )?port[ =]|', )(\d{2,5})\b`)
	namedHost       = regexp.MustCompile(`(?i)(?:lookup|ENOTFOUND|EAI_AGAIN|UnknownHostException:|resolve(?: host:?)?|host(?: name)?|server at|address|upstream|can't find|://(?:[^/@\s]*@)?)` +
		`[ =]?\\?["']?` + hostName + `|\(([\d.]{7,})\)`)
	anyWord = regexp.MustCompile(`[a-z0-9][-a-z0-9.]*[a-z0-9]`)

	// givesUp is what a client logs on its way out, after the error that counts.
	givesUp = regexp.MustCompile(`(?i)giving up|gave up|exit|shut(ting )?down|retr(y|ies)|attempts|abort|startup failed|failed to (start|init)|run failed|` +
		`connect|database|unavailable|unreachable|background on this error|above exception|^npm |throw |errno|crashed|health|read(y|iness)`)
	survived = regexp.MustCompile(`(?i)\b(connected|connection (established|succe\w+)|ready to accept|is (up|ready)|listening|continuing|falling back)\b`)
)

// LastConnection returns the failed connection that a log ends with. One that the program got past is none.
func LastConnection(log string) (last Connection, found bool) {
	const searched = 150 // a Java stack trace is that long
	for _, line := range slices.Backward(Lines(log, searched)) {
		next, isConnection := connectionIn(line)
		if found && last.Outcome == Awaited && (!isConnection || len(next.Hosts) == 0) {
			break // only the line just before a wait's can say why it goes on
		}
		switch {
		case isConnection && (!found || last.Outcome == Awaited && next.Outcome != Awaited):
			last, found = next, true
		case isConnection && len(last.Hosts) == 0:
			// The innermost exception has no address, and the one around it does.
			last.Line, last.Hosts, last.Port = line, next.Hosts, next.Port
		case !found && isPastConnecting(line):
			return last, false
		}
		if len(last.Hosts) > 0 && last.Outcome != Awaited {
			break
		}
	}
	return last, found
}

func isPastConnecting(line Line) bool {
	isAnotherError := line.Severity >= Problem && !givesUp.MatchString(line.Text)
	return isAnotherError || line.Severity == Plain && survived.MatchString(line.Text) && !strings.Contains(line.Text, " not ")
}

func connectionIn(line Line) (Connection, bool) {
	const longest = 2000
	c, text := Connection{Line: line}, line.Text[:min(len(line.Text), longest)]
	switch {
	case strings.HasPrefix(text, "at "): // a stack frame
		return c, false
	case resolverDown.MatchString(text):
		c.Outcome = ResolverDown
	case noSuchHost.MatchString(text):
		c.Outcome = NoSuchHost
	case noAnswer.MatchString(text):
		c.Outcome = Unanswered
	case awaiting.MatchString(text):
		c.Outcome, c.Hosts = Awaited, anyWord.FindAllString(text, -1)
		return c, true
	default:
		return c, false
	}
	c.Hosts, c.Port = hostsIn(resolverAddress.ReplaceAllString(text, ""))
	return c, true
}

// notAHost matches the times, source files and plain words that stand where a host might.
var notAHost = regexp.MustCompile(`^[\d-]*T?\d+$|\.(go|py|js|java|rb|rs|ts|c|cc|conf|sh|php|cs|exs?|ya?ml)$|^(not|name|to|is|or|for|associated|resolved?|resolving|host|error|failed)$|[A-Z]`)

func hostsIn(text string) (hosts []string, port int32) {
	add := func(host string) bool {
		host = strings.TrimRight(host, ".")
		isHost := !notAHost.MatchString(host)
		if isHost && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
		return isHost
	}
	for _, m := range hostAndPort.FindAllStringSubmatch(text, -1) {
		if number, _ := strconv.ParseInt(m[2], 10, 32); add(m[1]) {
			port = cmp.Or(port, int32(number))
		}
	}
	for _, m := range namedHost.FindAllStringSubmatch(text, -1) {
		add(m[1] + m[2])
	}
	return hosts, port
}

// WordsOf returns the words of a command that may be a host's name.
func WordsOf(command []string) []string { return anyWord.FindAllString(strings.Join(command, " "), -1) }
