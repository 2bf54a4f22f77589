package joblog

import (
	"fmt"
	"strings"
	"time"
)

var epoch = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)

// stamped puts a time before each line, a second apart.
func stamped(format, log string) string {
	var out strings.Builder
	for i, line := range strings.Split(log, "\n") {
		fmt.Fprintf(&out, format+"%s\n", epoch.Add(time.Duration(i)*time.Second).Format("2006-01-02T15:04:05"), line)
	}
	return out.String()
}

const (
	github = "%s.0000000Z "
	exit1  = "##[error]Process completed with exit code 1."

	waitAll = "kubectl wait hr --all -A --timeout=15m --for=condition=ready"
	blames  = "timed out waiting for the condition on helmreleases/app\ntimed out waiting for the condition on helmreleases/cni\ntimed out waiting for the condition on helmreleases/db"
	waitDB  = "kubectl wait hr/db -n data --for=condition=ready --timeout=4m"
	dbLate  = "error: timed out waiting for the condition on helmreleases/db"

	table = `NAMESPACE   NAME   AGE   READY     STATUS
data        db     15m   False     dependency 'net/cni' is not ready
net         cni    15m   Unknown   Running 'upgrade' action with timeout of 10m0s
web         app    15m   True      Helm install succeeded for release web/app.v1 with chart app@1.0.0`

	// twoWaiters is a loud wait that is forgiven, and a background script's wait that is not.
	twoWaiters = "+ prep=41\n+ " + waitAll + "\n" + blames + "\n+ true\n+ wait 41\n+ cat prep.log\n++ " + waitDB + "\n" + dbLate +
		"\n+ echo prep failed\nprep failed\n+ kubectl get hr -A\n" + table + "\n+ exit 1"
)

func step(script ...string) string {
	return "##[group]Run " + script[0] + "\n\x1b[36;1m" + strings.Join(script, "\x1b[0m\n\x1b[36;1m") + "\x1b[0m\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n"
}

func prefixed(prefix, log string) string { return prefix + strings.ReplaceAll(log, "\n", "\n"+prefix) }

// cozytest prints a failed test as cozytest.sh does, with live lines cut to a width.
func cozytest(log string, width int) string {
	out := "╭ » Run test: Install\n"
	for line := range strings.SplitSeq(log, "\n") {
		if line = strings.TrimPrefix(strings.TrimPrefix(line, "++ "), "+ "); len(line) > width {
			line = line[:width] + "…"
		}
		out += "┊[00:07] " + line + "\n"
	}
	return out + "╰[15:27] ❌ Test failed: Install (exit 1)\n----- captured output ------\n+ set -e\n" + log + "\n" + strings.Repeat("-", 64) + "\n"
}

const batsHead = "(in test file e2e.bats, line 12)\n  `install_platform' failed\n"

var envelopes = map[string]string{
	"set -x":            twoWaiters,
	"GitHub":            "\ufeff" + stamped(github, step("./e2e.sh", "# "+dbLate, "echo "+dbLate)+twoWaiters+"\n"+exit1),
	"GitHub with CRLF":  strings.ReplaceAll(stamped(github, twoWaiters+"\n"+exit1), "\n", "\r\n"),
	"gh run view":       stamped("e2e (a)\tUNKNOWN STEP\t"+github, step("./e2e.sh")+twoWaiters+"\n"+exit1),
	"gh without tabs":   stamped("e2e (a)    Run tests    "+github, twoWaiters+"\n"+exit1),
	"GitHub in browser": "Run ./e2e.sh\n  ./e2e.sh\n  shell: /usr/bin/bash -e {0}\n" + twoWaiters + "\nError: Process completed with exit code 1.",
	"GitLab": stamped("%s.000000Z 01O ", "section_start:1772359200:step_script\r\x1b[0KExecuting\n\x1b[32;1m$ ./e2e.sh\x1b[0;m\n"+twoWaiters+
		"\nsection_end:1772359300:step_script\r\x1b[0K\nRunning after_script\n$ ./upload.sh\n\x1b[31;1mERROR: Job failed: exit code 1"),
	"ts":              stamped("[%s+00:00] ", twoWaiters),
	"bats TAP":        "1..2\nok 1 cluster\nnot ok 2 install\n" + prefixed("# ", batsHead+twoWaiters),
	"bats pretty":     " ✓ cluster\n ✗ install\n" + prefixed("   ", batsHead+twoWaiters) + "\n\n2 tests, 1 failure",
	"cozytest":        stamped(github, cozytest(twoWaiters, 1000)+"make: *** [Makefile:9: install] Error 1\n"+exit1),
	"cozytest, older": stamped(github, cozytest(twoWaiters, 40)+exit1),
}
