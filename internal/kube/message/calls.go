package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads failed connections in single log records of a running program.
// For a program that has exited, see LastConnection.

var (
	// telemetry matches the servers whose absence does not keep a program from doing its work.
	telemetry = lazy.Regexp(`(?i)otel|otlp|opentelemetry|jaeger|zipkin|statsd|telemetry|\bsentry\b|pushgateway|(export|upload|send|push)\w* (\w+ )?(traces|spans|metrics)|(traces|metrics) export`)
	dispensed = lazy.Regexp(`(?i)\b(optional|ignor(ed|ing)|falling back|continuing without)\b`)
)

// FailedConnection returns the failed connection that an error reports. A URL without a port has that of its scheme.
func FailedConnection(text string) (Connection, bool) {
	c, found := connectionIn(Line{Text: text})
	if !found || c.Outcome == Awaited {
		return Connection{}, false
	}
	for scheme, port := range map[string]int32{"http://": 80, "https://": 443} {
		if c.Port == 0 && len(c.Hosts) > 0 && strings.Contains(text, scheme+c.Hosts[0]) {
			c.Port = port
		}
	}
	return c, true
}

// HostsIn returns the names and addresses of the servers in a text, such as an error or the value of a variable.
func HostsIn(text string) []string {
	hosts, _ := hostsIn(notTheServer.ReplaceAllString(text, ""))
	return hosts
}

// IsDispensable reports whether an error is about a server that the program can do without, such as a trace collector.
func IsDispensable(text string) bool {
	return telemetry.MatchString(text) || dispensed.MatchString(text)
}

// relayedByGRPC matches the codes with which a gRPC server answers. A client that cannot connect itself gets Unavailable.
var relayedByGRPC = lazy.Regexp(`rpc error: code = (Internal|FailedPrecondition|Unknown)\b`)

// IsRelayed reports whether an error only passes on what a server answered, so that a failed call in it is the server's.
func IsRelayed(text string) bool { return relayedByGRPC.MatchString(text) }

// SaysConnected reports whether a line says that the program has reached a server, or carries on without it.
func SaysConnected(text string) bool { return hasRecovered(Line{Text: text, Severity: severity(text)}) }
