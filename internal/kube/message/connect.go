package message

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// Outcome is how an attempt to connect ended.
type Outcome int

const (
	// Unanswered means that the connection was refused or timed out.
	Unanswered Outcome = iota
	// NoSuchHost means that DNS answered that the host does not exist.
	NoSuchHost
	// ResolverDown means that the resolver gave no answer.
	ResolverDown
	// Awaited means that a script only says which server it waits for, and gives no error.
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
	resolverDown = lazy.Regexp(`(?i)lookup \S+.*(i/o timeout|connection refused|server misbehaving|no route to host|operation not permitted)|` +
		`\bEAI_AGAIN\b|temporary failure in name resolution|no servers could be reached|resolving timed out|: Try again`)
	noSuchHost = lazy.Regexp(`(?i)no such host|\bENOTFOUND\b|UnknownHostException|name or service not known|name does not resolve|NXDOMAIN|bad address '|` +
		`(resolve|translate) (host|server)|(?-i:Failed to resolve '|: can't resolve ')|unknown (mysql )?(server )?host|host not found|no address associated`)
	noAnswer = lazy.Regexp(`(?i)refused|ETIMEDOUT|EHOSTUNREACH|i/o timeout|no route to host|connect: operation not permitted|- no response|` +
		`\bconnect(ion|ing)?\b[^-].*(timed out|timeout)|ConnectTimeout|://.*context deadline exceeded|` +
		`(can't|cannot|could not|couldn't|unable to|failed to) (connect|reach)|UnableToConnect|connect call failed|error \d+ connecting|could not be established|` +
		`connection attempt failed|communications link failure|connect\(\) failed|server running on host`)
	awaiting = lazy.Regexp(`(?i)\bwait(ing)? (for|on|until)\b|\b(not (yet )?(ready|up|available|reachable)|is unavailable)\b`)

	// notTheServer matches the addresses and source positions in a line that are not the server's.
	notTheServer = lazy.Regexp(` on \S+:53\b|read udp \S+|(read|write) tcp \S+->|/<unresolved>|\bipv4:|\bnode:\S+|\bat [\w.$<>]+ \([^)]*:[^)]*\)|` + "`")
	hostAndPort  = lazy.Regexp(`(?:\[([0-9a-f]*:[0-9a-f:]+)\]|` + hostName + `)(?:/[\d.]+)?(?::|\\?['")]*,? (?:\([\d.]+\),? )?port[ =]|', )(\d{2,5})\b`)
	namedHost    = lazy.Regexp(`(?:lookup |ENOTFOUND |EAI_AGAIN |UnknownHostException: |resolve host: |can't find |://(?:[^/@\s]*@)?|` +
		`(?:resolve|[Hh]ost|name|server (?:at|on)|address|upstream)[ =]\\?["'])` + hostName + `|\(([\d.]{7,})\)`)
	// notAHost matches the times, source files and plain words that stand where a host might.
	notAHost = lazy.Regexp(`^[\d-]*T?\d+$|\.(go|py|js|java|rb|rs|ts|c|cc|conf|sh|php|cs|exs?|ya?ml)$|^(error|failed|for|of|timed)$|[A-Z]`)
	anyWord  = lazy.Regexp(`[a-z0-9][-a-z0-9.]*[a-z0-9]`)

	// givesUp matches what a client logs as it exits, such as "giving up".
	// The real error comes earlier, unless the line also matches ownFault.
	givesUp = lazy.Regexp(`(?i)giving up|gave up|\bexit|shut(ting)? ?down|\bretr(y|ies)|attempts|abort|startup failed|failed to (start|init|boot)|run failed|` +
		`connect|\bdatabase\b|jdbc|datasource|bootstrap|kafka|timed out|unavailable|unreachable|background on this error|above exception|^npm |throw |\berrno:|crashed|` +
		`\bhealth|\bread(y|iness)`)
	ownFault  = lazy.Regexp(`(?i)\b(invalid|unknown|denied|already|missing|not (found|set|defined)|undefined|no such file)\b`)
	survived  = lazy.Regexp(`(?i)\b(connected|connection (established|succe\w+)|ready to accept|is (up|ready)|listening|continuing|falling back)\b`)
	tolerated = lazy.Regexp(`(?i)\bwarn(ing)?\b|skip|ignor|optional`)
)

// LastConnection returns the failed connection that a log ends with. It ignores one from which the program recovered.
func LastConnection(log string) (last Connection, found bool) {
	const searched = 300 // a Java stack trace is that long
	namesOwnFault := false
	for _, line := range slices.Backward(Lines(log, searched)) {
		next, isConnection := connectionIn(line)
		switch {
		case found && last.Outcome == Awaited:
			// If a script says that it is waiting, only the line just before can say why.
			if next.Outcome != Awaited && len(next.Hosts) > 0 {
				last = next
			}
			return last, true
		case !isConnection && hasRecovered(line), !isConnection && !found && isAnotherError(line):
			return last, found
		case !isConnection:
			namesOwnFault = namesOwnFault || !found && ownFault.MatchString(line.Text)
		case !found && namesOwnFault && !endsTheProgram(line):
			return last, false
		case !found:
			last, found = next, true
		case len(next.Hosts) > 0:
			// The innermost exception has no address, and the one around it does.
			last.Line, last.Hosts, last.Port = line, next.Hosts, next.Port
		}
		if len(last.Hosts) > 0 && last.Outcome != Awaited {
			break
		}
	}
	return last, found
}

func endsTheProgram(line Line) bool {
	return line.Severity == Fatal && !tolerated.MatchString(line.Text)
}

func isAnotherError(line Line) bool {
	return line.Severity >= Problem && (!givesUp.MatchString(line.Text) || ownFault.MatchString(line.Text))
}

func hasRecovered(line Line) bool {
	return line.Severity < Problem && survived.MatchString(line.Text) && !strings.Contains(line.Text, " not ")
}

// connectionIn recognises a line about a connection that failed or is awaited, and finds its hosts and port.
func connectionIn(line Line) (Connection, bool) {
	const longest = 16 << 10
	c, text := Connection{Line: line}, line.Text[:min(len(line.Text), longest)]
	switch {
	case strings.HasPrefix(text, "at "), strings.HasPrefix(text, "--"): // a stack frame, or a flag's usage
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
	c.Hosts, c.Port = hostsIn(notTheServer.ReplaceAllString(text, ""))
	return c, true
}

// hostsIn returns the hosts that a text names, and the port of the first that has one.
func hostsIn(text string) (hosts []string, port int32) {
	add := func(host string) bool {
		// nslookup tries each search domain in turn, and reports the last one, as in db.cluster.local.
		// Remove it to get the name that was asked for.
		if host = strings.TrimRight(host, "."); !strings.Contains(host, ".svc.") {
			host = strings.TrimSuffix(host, ".cluster.local")
		}
		isHost := !notAHost.MatchString(host)
		if isHost && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
		return isHost
	}
	for _, m := range hostAndPort.FindAllStringSubmatch(text, -1) {
		if number, _ := strconv.ParseInt(m[3], 10, 32); add(m[1] + m[2]) {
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
